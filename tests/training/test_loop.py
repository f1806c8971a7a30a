import numpy as np
import pytest
import torch

from rearing.models.architectures import OptSettings, RecurrentSettings, TransformerSettings
from rearing.models.saved import load_network, save_network
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.checkpoint import load_checkpoint, save_checkpoint
from rearing.training.run import Diverged, validation_loss
from rearing.training.settings import UNTIL_CONVERGED, Training

RNN = RecurrentSettings(type="rnn", width=12, layers=2, stack="superposition", stack_width=4)
OPT = OptSettings(type="opt", width=16, heads=2, layers=1)
TRANSFORMER = TransformerSettings(type="transformer", width=8, layers=2, heads=2)
BLOCKS = Training(block_length=8, batch_tokens=64, epochs=3, warmup=3, learning_rate=0.02)
SENTENCES = UNTIL_CONVERGED.model_copy(update={"batch_tokens": 48, "epochs": 3, "learning_rate": 0.02})


@pytest.mark.parametrize(("network", "settings"), [(OPT, BLOCKS), (RNN, SENTENCES), (TRANSFORMER, SENTENCES)])
def test_a_run_killed_in_its_second_epoch_ends_as_an_unbroken_one(
    network, settings, tmp_path, fit, same, killed
):
    unbroken = fit(network, settings)
    middle, updates = unbroken.progress.updates // 2, []
    killed(network, settings, middle, tmp_path / "checkpoint")
    resumed = fit(
        network, settings, checkpoint=tmp_path / "checkpoint", on_update=lambda n, _: updates.append(n)
    )
    assert updates[0] == middle + 1
    assert same(resumed, unbroken)
    assert resumed.progress.log == unbroken.progress.log
    assert unbroken.validation_loss < 0.9 * np.log(10)
    assert not same(fit(network, settings, seed=2), unbroken)


def test_a_checkpoint_of_format_1_resumes(tmp_path, fit, same, killed):
    path = tmp_path / "checkpoint"
    killed(RNN, SENTENCES, 25, path)
    saved = load_checkpoint(path)
    # It had one count of updates, and no optimizer beside the best weights.
    saved.tensors["optimizer"]["step"] = saved.tensors["optimizer"]["step"].reshape(())
    del saved.tensors["best_optimizer"]
    save_checkpoint(path, saved)
    assert same(fit(RNN, SENTENCES, checkpoint=path), fit(RNN, SENTENCES))


def test_a_resumed_run_keeps_its_thread_count(tmp_path, fit, killed):
    before, counts = torch.get_num_threads(), set()
    killed(RNN, SENTENCES, 25, tmp_path / "checkpoint")
    torch.set_num_threads(before + 1)
    try:
        fit(
            RNN,
            SENTENCES,
            checkpoint=tmp_path / "checkpoint",
            on_update=lambda *_: counts.add(torch.get_num_threads()),
        )
    finally:
        torch.set_num_threads(before)
    assert counts == {before}


def test_early_stopping_keeps_the_best_weights(fit):
    backwards = Tokens.from_lists([[9, 7, 5, 3, 1, 8]] * 5)
    settings = SENTENCES.model_copy(update={"epochs": 50})
    trained = fit(RNN, settings, validation=backwards)
    losses = [entry["validation_loss"] for entry in trained.progress.log]
    assert np.argmin(losses) == len(losses) - 4
    assert trained.kept_update == trained.progress.log[-4]["update"]
    assert (
        validation_loss(trained.network, Batches(backwards, settings))
        == trained.validation_loss
        == min(losses)
    )


def test_validation_comes_by_sentences_with_the_remainder_carried_over(fit):
    settings = SENTENCES.model_copy(update={"batch_tokens": 20, "validate_every": 50, "stop_after": None})
    assert [entry["update"] for entry in fit(RNN, settings).progress.log] == [13, 25, 38, 50, 60]


def test_every_token_is_trained_on(fit, counting):
    assert fit(RNN, BLOCKS.model_copy(update={"block_length": 7})).progress.tokens == 3 * counting(0).size


def test_a_loss_that_is_not_finite_fails_the_run(fit):
    with pytest.raises(Diverged, match="not finite at update"):
        fit(OPT, BLOCKS.model_copy(update={"learning_rate": 1e30}))


def test_a_stack_that_underflows_fails_the_run_as_one_that_diverged(fit):
    network = RecurrentSettings(type="rnn", width=8, layers=1, stack="nondeterministic")
    with pytest.raises(Diverged, match=r"after update .* underflow"):
        fit(network, BLOCKS.model_copy(update={"learning_rate": 1e3}))


@pytest.mark.parametrize("network", [OPT, RNN])
def test_a_saved_network_is_the_trained_one(network, tmp_path, fit, counting):
    trained = fit(network, BLOCKS)
    save_network(tmp_path, trained.network, network, 10)
    assert (
        validation_loss(load_network(tmp_path), Batches(counting(1, 20), BLOCKS)) == trained.validation_loss
    )
