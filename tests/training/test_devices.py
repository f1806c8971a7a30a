"""What a GPU would run, as far as a CPU can try it. tests/gpu has the rest."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from rearing.errors import InputError
from rearing.models.architectures import architecture
from rearing.models.device import (
    choose_device,
    choose_precision,
    in_precision,
    usable_cards,
)
from rearing.models.loss import summed_loss
from rearing.tokens import NO_TARGET
from rearing.training import run as run_module
from rearing.training.batches import Batches
from rearing.training.run import Diverged, Run, validation_loss
from rearing.training.schedule import Progress
from rearing.training.settings import Training

NETWORKS = [
    {"type": kind, "stack": stack}
    for kind in ("rnn", "lstm", "transformer")
    for stack in ("none", "superposition", "nondeterministic")
] + [{"type": "opt"}, {"type": "gpt", "layers": 2}]
every_network = pytest.mark.parametrize("keys", NETWORKS, ids=lambda keys: "-".join(map(str, keys.values())))
RNN = architecture({"type": "rnn", "width": 12, "layers": 2})
BLOCKS = Training(block_length=8, batch_tokens=64, epochs=3, learning_rate=0.02)


def uneven_batch():
    inputs, targets = np.random.default_rng(0).integers(23, size=(2, 7, 6))
    targets[np.arange(6) >= np.array([6, 6, 5, 2, 1, 1, 3])[:, None]] = NO_TARGET
    return inputs, targets


def one_update(keys, device="cpu", **settings):
    """The run, and the gradient that its optimizer was given."""
    torch.manual_seed(0)
    network = architecture({"width": 16, "dropout": 0} | keys).build(23)
    if keys["type"] == "gpt":  # Its output layer starts at zero, and would hide the rest.
        for parameter in network.parameters():
            parameter.data.normal_(0, 0.2)
    run, gradients = Run(network, Training(**settings), Progress(1), device), []
    step = run.optimizer.step

    def noting(rate):
        gradients.extend(parameter.grad.flatten().clone() for parameter in network.parameters())
        return step(rate)

    run.optimizer.step = noting
    run.update(*uneven_batch(), 1e-3)
    return run, torch.cat(gradients)


@pytest.mark.parametrize("parts", [2, 3, 50])
@pytest.mark.parametrize("loss_per", ["token", "sequence"])
@pytest.mark.parametrize("keys", [{"type": "lstm"}, {"type": "opt"}])
def test_a_batch_in_parts_has_the_same_gradient(keys, loss_per, parts):
    whole, expected = one_update(keys, loss_per=loss_per)
    split, found = one_update(keys, loss_per=loss_per, accumulate=parts)
    torch.testing.assert_close(found, expected, atol=1e-6, rtol=1e-4)
    assert split.progress.recent_nats == pytest.approx(whole.progress.recent_nats, rel=1e-6)
    assert (split.progress.updates, split.progress.tokens) == (1, 24)


@every_network
def test_the_plain_paths_in_bfloat16_come_near_the_kernels(keys, monkeypatch):
    exact, expected = one_update(keys)
    monkeypatch.setattr("rearing.models.kernels.suitability.MAX_THREADS", 0)
    for module in ("models.networks.recurrent.network", "models.networks.recurrent.rows", "stacks.functions"):
        monkeypatch.setattr(f"rearing.{module}.kernels_take", lambda *_: False)
    low, found = one_update(keys, precision="bfloat16")
    assert 1e-4 < (found - expected).norm() / expected.norm() < 0.1
    assert low.progress.recent_nats == pytest.approx(exact.progress.recent_nats, rel=2e-3)


def test_the_gradients_of_a_weight_that_is_used_many_times_are_summed_in_float32():
    weight, ones = torch.ones(1, 1, requires_grad=True), torch.ones(1, 1)
    with in_precision("bfloat16", "cpu"):
        products = [ones @ weight for _ in range(300)]
    assert products[0].dtype == torch.bfloat16
    torch.stack(products).sum().backward()
    assert weight.grad.item() == 300  # In bfloat16, 256 + 1 is 256.


def test_a_long_recurrence_keeps_its_gradient_in_bfloat16(monkeypatch):
    monkeypatch.setattr("rearing.models.networks.recurrent.network.kernels_take", lambda *_: False)
    monkeypatch.setattr("rearing.models.kernels.suitability.MAX_THREADS", 0)
    torch.manual_seed(0)
    network = architecture({"type": "lstm", "width": 16, "layers": 1, "dropout": 0}).build(23)
    inputs = torch.randint(23, (2, 128))

    def gradient(precision):
        with in_precision(precision, "cpu"):
            loss = summed_loss(network, inputs, inputs)
        return torch.autograd.grad(loss, network.layers[0].weight)[0]

    exact = gradient("float32")
    assert (gradient("bfloat16") - exact).norm() / exact.norm() < 0.003


def test_validation_is_in_float32_and_the_same_in_parts(fit, counting):
    trained = fit(RNN, BLOCKS.model_copy(update={"precision": "bfloat16", "accumulate": 3}))
    assert (trained.progress.devices, trained.progress.precisions) == (["cpu"], ["bfloat16"])
    exact = validation_loss(trained.network.double(), Batches(counting(1, 20), BLOCKS))
    assert trained.validation_loss == pytest.approx(exact, rel=1e-6)


class OneDevice(TorchDispatchMode):
    """Refuses what a GPU would refuse or wait for: any tensor on the CPU, except a single number."""

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        tensors = [each for each in tree_leaves((arguments, keywords)) if isinstance(each, torch.Tensor)]
        assert not [each for each in tensors if each.is_cpu and each.ndim], function
        return function(*arguments, **keywords or {})


@every_network
def test_a_step_neither_leaves_its_device_nor_reads_a_number_back(keys):
    # Tensors on the meta device have no values, so reading one is an error.
    network = architecture(keys | {"width": 16}).build(23).to("meta")
    inputs, targets = (torch.from_numpy(array[:, :3]).to("meta") for array in uneven_batch())
    with OneDevice():
        summed_loss(network, inputs, targets).backward()
    assert all(parameter.grad.is_meta for parameter in network.parameters())


def test_losses_read_late_give_the_same_log_and_the_same_failure(fit, same, killed, tmp_path, monkeypatch):
    settings = BLOCKS.model_copy(update={"validate_every": 100})
    wild = settings.model_copy(update={"learning_rate": 1e38})
    prompt = fit(RNN, settings)
    with pytest.raises(Diverged) as first:
        fit(RNN, wild)
    monkeypatch.setitem(run_module.UNREAD_UPDATES, "cpu", 9)
    killed(RNN, settings, 5, tmp_path / "checkpoint")
    late = fit(RNN, settings, checkpoint=tmp_path / "checkpoint")
    assert same(late, prompt)
    assert late.progress.log == prompt.progress.log
    with pytest.raises(Diverged, match=str(first.value)):
        fit(RNN, wild)


def test_resuming_on_another_device_is_noted(fit, killed, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(run_module, "device_name", lambda device: "A Card")
        killed(RNN, BLOCKS, 5, tmp_path / "checkpoint")
    assert fit(RNN, BLOCKS, checkpoint=tmp_path / "checkpoint").progress.devices == ["A Card", "cpu"]
    assert "was A Card and is now cpu" in caplog.text


def pretend_cards(monkeypatch, capabilities, built_for="sm_75 sm_80 sm_86 sm_90a sm_100 compute_120"):
    monkeypatch.setattr("torch.version.cuda", "13.0")
    monkeypatch.setattr("torch.cuda.is_available", lambda: bool(capabilities))
    monkeypatch.setattr("torch.cuda.device_count", lambda: len(capabilities))
    monkeypatch.setattr("torch.cuda.get_arch_list", built_for.split)
    monkeypatch.setattr("torch.cuda.get_device_capability", capabilities.__getitem__)
    monkeypatch.setattr("torch.cuda.get_device_name", lambda number=0: "A Card")


@pytest.mark.parametrize("card", [(6, 1), (7, 0), (7, 5), (8, 9), (9, 0), (9, 1), (10, 3), (11, 0), (13, 0)])
def test_only_cards_that_torch_has_code_for_are_counted(monkeypatch, caplog, card):
    pretend_cards(monkeypatch, [(8, 0), card, (8, 0)])
    usable = card in [(7, 5), (8, 9), (9, 0), (10, 3), (13, 0)]
    assert usable_cards() == (3 if usable else 1)
    assert ("GPU 1 is not used" in caplog.text) != usable


def test_a_card_that_torch_has_no_code_for_is_passed_over_or_refused_with_the_cause(monkeypatch, caplog):
    pretend_cards(monkeypatch, [(7, 0)])
    assert choose_device("auto") == "cpu"
    assert "no code for the A Card, whose compute capability is 7.0" in caplog.text
    with pytest.raises(InputError, match=r"no code for the A Card.*sm_75"):
        choose_device("cuda")


def test_a_mac_is_told_that_its_gpu_is_not_used(monkeypatch):
    pretend_cards(monkeypatch, [])
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    assert choose_device("auto") == "cpu"
    with pytest.raises(InputError, match="does not use Apple's GPUs"):
        choose_device("cuda")


@pytest.mark.parametrize("present", [True, False])
def test_the_choice_of_device_and_precision(present, monkeypatch):
    pretend_cards(monkeypatch, [(8, 0)] * present)
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda including_emulation: present)
    assert [choose_device("cpu"), choose_precision("auto", "cpu")] == ["cpu", "float32"]
    assert choose_precision("float32", "cuda") == "float32"
    found = [choose_device("auto"), choose_precision("auto", "cuda")]
    assert found == (["cuda", "bfloat16"] if present else ["cpu", "float32"])
    if not present:
        with pytest.raises(InputError, match="auto or cpu"):
            choose_device("cuda")
        with pytest.raises(InputError, match="no bfloat16"):
            choose_precision("bfloat16", "cuda")
