import pytest
import torch

from rearing.errors import InputError
from rearing.models.architectures import architecture
from rearing.models.loss import summed_loss
from rearing.models.saved import save_network, weights
from rearing.models.tensor_file import read_tensors
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.loop import train
from rearing.training.phases import Handover, phase_seed, save_optimizer
from rearing.training.settings import Training

RNN = architecture({"type": "rnn", "width": 12, "layers": 2, "dropout": 0})
LSTM = architecture({"type": "lstm", "width": 8, "layers": 2, "stack": "superposition", "stack_width": 4})
TRANSFORMER = architecture({"type": "transformer", "width": 8, "layers": 2, "heads": 2})
OPT = architecture({"type": "opt", "width": 16, "heads": 2, "layers": 1})
BLOCKS = Training(block_length=8, batch_tokens=64, learning_rate=0.02, weight_decay=0.1, warmup=2)


def but(**changes):
    return BLOCKS.model_copy(update=changes)


@pytest.fixture
def first_phase(fit, tmp_path):
    def stored(network, settings=BLOCKS, **more):
        trained = fit(network, settings, **more)
        save_network(tmp_path, trained.network, network, 10)
        save_optimizer(tmp_path, trained)
        return trained

    return stored


@pytest.mark.parametrize(
    ("frozen_first", "reset"),
    [
        ((), ()),
        ((), ("embeddings",)),
        ((), ("body",)),
        ((), ("optimizer",)),
        (("body",), ()),
        (("embeddings",), ("body",)),
    ],
)
def test_two_phases_are_torchs_adamw_with_the_named_parts_made_afresh(
    frozen_first, reset, first_phase, fit, counting, tmp_path
):
    def part(name):
        return "embeddings" if name == "embedding" else "body"

    def plain_phase(network, adamw, seed):
        batches = Batches(counting(0), BLOCKS)
        for done, sequences in enumerate(batches.epoch(seed, 0)):
            inputs, targets = map(torch.from_numpy, batches.arrays(sequences))
            (summed_loss(network, inputs, targets) / (targets >= 0).sum()).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            share = (done + 1) / 2 if done < 2 else (len(batches) - done) / (len(batches) - 2)
            adamw.param_groups[0]["lr"] = 0.02 * share
            adamw.step()
            adamw.zero_grad()

    torch.manual_seed(1)
    plain = RNN.build(10)
    adamw = torch.optim.AdamW(plain.parameters(), weight_decay=0.1)
    for name, parameter in plain.named_parameters():
        parameter.requires_grad_(part(name) not in frozen_first)
    plain_phase(plain, adamw, 1)
    torch.manual_seed(phase_seed(1, 2))
    fresh = weights(RNN.build(10))
    for name, parameter in plain.requires_grad_().named_parameters():
        if part(name) in reset:
            parameter.detach().copy_(fresh[name])
        if part(name) in reset or "optimizer" in reset:
            adamw.state.pop(parameter, None)
    plain_phase(plain, adamw, phase_seed(1, 2))

    first_phase(RNN, freeze=frozen_first)
    second = fit(RNN, BLOCKS, handover=Handover(tmp_path, 2, reset))
    torch.testing.assert_close(weights(second.network), weights(plain), atol=2e-5, rtol=0)


@pytest.mark.parametrize("network", [LSTM, TRANSFORMER, OPT], ids=lambda network: network.type)
@pytest.mark.parametrize("frozen", ["embeddings", "body"])
def test_a_frozen_part_does_not_move_and_all_else_does(network, frozen, first_phase, fit, tmp_path):
    before = weights(first_phase(network).network)
    after = weights(fit(network, BLOCKS, handover=Handover(tmp_path, 2, ()), freeze=[frozen]).network)
    embeddings = {name for name, tensor in before.items() if len(tensor) in (10, 11)}
    assert len(embeddings) == 1
    unmoved = {name for name in before if torch.equal(before[name], after[name])}
    assert unmoved == (embeddings if frozen == "embeddings" else before.keys() - embeddings)


def test_reset_embeddings_are_not_those_that_the_body_learned_to_read(first_phase, fit, tmp_path):
    first = first_phase(RNN, freeze=["embeddings"])
    second = fit(RNN, BLOCKS, handover=Handover(tmp_path, 2, ("embeddings",)), freeze=["embeddings"])
    both = torch.stack([first.network.embedding.flatten(), second.network.embedding.flatten()])
    assert abs(torch.corrcoef(both)[0, 1]) < 0.3


def test_another_vocabulary_needs_new_embeddings(first_phase, counting, tmp_path):
    network = architecture({"type": "lstm", "parameters": 2000}).sized_for(10)

    def second(*reset):
        handover = Handover(tmp_path, 2, reset)
        text = counting(0)
        return train(lambda: network.build(99), text, text, BLOCKS, 1, handover=handover, freeze=["body"])

    first = first_phase(network)
    later = second("embeddings").network
    assert later.vocabulary == 99
    assert torch.equal(later.start, first.network.start)
    with pytest.raises(InputError, match=r"phase 2 .*reset: \[embeddings\]"):
        second()


def test_a_kill_within_a_later_phase_loses_nothing(first_phase, fit, killed, same, tmp_path):
    first_phase(LSTM)
    settings, handover = but(tokens=1100, keep="best"), Handover(tmp_path, 2, ("embeddings",))
    unbroken = fit(LSTM, settings, handover=handover)
    killed(LSTM, settings, 11, tmp_path / "checkpoint", handover=handover)
    resumed = fit(LSTM, settings, checkpoint=tmp_path / "checkpoint", handover=handover)
    assert same(resumed, unbroken)
    expected = unbroken.optimizer.by_parameter()
    torch.testing.assert_close(resumed.optimizer.by_parameter(), expected, atol=0, rtol=0)
    assert (expected["step/embedding"], expected["step/start"]) == (19, 8 + 19)


def test_the_moments_that_are_handed_over_are_those_of_the_kept_weights(first_phase, tmp_path):
    unlike_training = Tokens.from_lists([[1] * 30])
    trained = first_phase(RNN, but(epochs=4, keep="best"), validation=unlike_training)
    assert trained.kept_update < trained.progress.updates
    assert read_tensors(tmp_path / "optimizer.safetensors")[0]["step/start"] == trained.kept_update


def test_lost_moments_are_not_taken_for_fresh_ones(first_phase, fit, tmp_path):
    first_phase(RNN)
    (tmp_path / "optimizer.safetensors").unlink()
    with pytest.raises(InputError, match=r"optimizer\.safetensors.*missing"):
        fit(RNN, BLOCKS, handover=Handover(tmp_path, 2, ()))
    assert fit(RNN, BLOCKS, handover=Handover(tmp_path, 2, ("optimizer",))).progress.updates == 8


@pytest.mark.parametrize("freeze", [["optimizer"], ["body", "embeddings"]])
def test_a_freeze_that_means_nothing_is_refused(freeze, fit):
    with pytest.raises(InputError, match="Freeze"):
        fit(RNN, BLOCKS, freeze=freeze)


def test_each_phase_of_each_seed_has_a_seed_of_its_own():
    assert [phase_seed(seed, 1) for seed in range(5)] == list(range(5))
    assert len({phase_seed(seed, number) for seed in range(50) for number in range(1, 6)}) == 250


@pytest.mark.parametrize("sequences", ["blocks", "sentences"])
@pytest.mark.parametrize("budget", [1, 64, 479, 480, 481, 1500])
def test_a_budget_ends_at_the_first_update_that_reaches_it(sequences, budget, fit, counting):
    settings = but(sequences=sequences, tokens=budget, epochs=2)
    progress, batches = fit(RNN, settings).progress, Batches(counting(0), settings)
    sizes = [batches.counts[each].sum() for each in batches.stream(1, 0, progress.updates)]
    assert sum(sizes[:-1]) < budget <= sum(sizes) == progress.tokens


def test_the_schedule_validations_and_snapshots_follow_a_budget(fit, same, tmp_path):
    by_epochs = fit(RNN, but(epochs=3, snapshots=2), snapshots=tmp_path / "epochs")
    by_tokens = fit(RNN, but(tokens=3 * 480, snapshots=2), snapshots=tmp_path / "tokens")
    assert same(by_tokens, by_epochs)
    assert by_tokens.progress.log == by_epochs.progress.log
    assert list(by_tokens.progress.snapshots) == ["8", "16"]
    assert fit(RNN, but(tokens=3 * 480, max_updates=5)).progress.updates == 5
