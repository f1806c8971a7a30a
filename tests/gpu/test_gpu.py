"""A GPU against the CPU, for every model."""

import numpy as np
import pytest
import torch

from rearing.errors import Interrupted
from rearing.models.architectures import architecture
from rearing.models.device import advice_on_memory, choose_precision
from rearing.models.loss import summed_loss
from rearing.models.saved import load_network, save_network, weights
from rearing.tokens import NO_TARGET, Tokens
from rearing.training.checkpoint import load_checkpoint
from rearing.training.loop import train
from rearing.training.run import Run
from rearing.training.schedule import Progress
from rearing.training.settings import Training

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

DEVICE = "cuda"
OWN = """from torch import nn

class Gru(nn.GRU):
    def forward(self, x):
        self.flatten_parameters()
        return super().forward(x)[0]

def build(vocabulary, width, dropout):
    layers = nn.Embedding(vocabulary, width), nn.Dropout(dropout), Gru(width, width, batch_first=True)
    return nn.Sequential(*layers, nn.Linear(width, vocabulary))
"""
NETWORKS = [
    {"type": kind, "stack": stack}
    for kind in ("rnn", "lstm", "transformer")
    for stack in ("none", "superposition", "nondeterministic")
] + [{"type": "opt"}, {"type": "python"}, {"type": "gpt"}]
TEXT = Tokens.from_lists([range(first, first + 2 + first % 4) for first in list(range(1, 11)) * 8])
SETTINGS = Training(block_length=8, batch_tokens=64, epochs=3, learning_rate=3e-3, precision="float32")


@pytest.fixture(params=NETWORKS, ids=lambda keys: "-".join(keys.values()))
def model(request):
    def settings(dropout=0.0):
        size = {"width": 16, "dropout": dropout}
        if request.param["type"] == "python":
            size = {"code": {"file": "mine.py", "name": "build", "source": OWN}, "options": size}
        if request.param["type"] == "gpt":
            size["layers"] = 2
        return architecture(request.param | size)

    torch.manual_seed(0)
    return settings


def fit(settings, device, training=SETTINGS, **more):
    return train(lambda: settings.build(23), TEXT, TEXT, training, 1, device=device, **more)


def padded_batch():
    inputs, targets = np.random.default_rng(0).integers(23, size=(2, 9, 11))
    targets[::2, 5:] = NO_TARGET
    return inputs, targets


def test_logits_loss_and_gradient_equal_the_cpus(model):
    network = model().build(23)
    for parameter in network.parameters():  # Those that start at zero would hide what comes before them.
        parameter.data += 0.02 * torch.randn_like(parameter)

    def on(device):
        inputs, targets = (torch.from_numpy(array).to(device) for array in padded_batch())
        loss = summed_loss(network.to(device), inputs, targets)
        gradients = torch.autograd.grad(loss, list(network.parameters()))
        return [each.detach().cpu() for each in (network.logits(inputs), loss, *gradients)]

    torch.testing.assert_close(on(DEVICE), on("cpu"), atol=2e-4, rtol=1e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 2e-3), ("auto", 5e-2)])
def test_a_short_run_ends_near_the_cpus(model, precision, tolerance, tmp_path):
    expected = fit(model(), "cpu")
    trained = fit(model(), DEVICE, SETTINGS.model_copy(update={"precision": precision, "accumulate": 2}))
    for found, entry in zip(trained.progress.log, expected.progress.log, strict=True):
        assert found == pytest.approx(entry, rel=tolerance)
    assert trained.progress.precisions == [choose_precision(precision, DEVICE)]
    save_network(tmp_path, trained.network, model(), 23)
    torch.testing.assert_close(weights(load_network(tmp_path)), weights(trained.network), atol=0, rtol=0)


def stopped(settings, device, checkpoint):
    done = []
    with pytest.raises(Interrupted):
        fit(
            settings,
            device,
            checkpoint=checkpoint,
            on_update=lambda *_: done.append(1),
            should_stop=lambda: len(done) >= 7,
        )


def test_a_resumed_run_goes_on_with_the_same_dropout(model, tmp_path):
    unbroken, state = fit(model(0.3), DEVICE), torch.cuda.get_rng_state()
    stopped(model(0.3), DEVICE, tmp_path / "checkpoint")
    assert "cuda" in load_checkpoint(tmp_path / "checkpoint").tensors["random"]
    resumed = fit(model(0.3), DEVICE, checkpoint=tmp_path / "checkpoint")
    assert torch.equal(torch.cuda.get_rng_state(), state)
    assert resumed.validation_loss == pytest.approx(unbroken.validation_loss, rel=1e-4)


@pytest.mark.parametrize("devices", [("cpu", DEVICE), (DEVICE, "cpu")])
def test_a_run_can_change_its_device(model, devices, tmp_path):
    stopped(model(), devices[0], tmp_path / "checkpoint")
    resumed = fit(model(), devices[1], checkpoint=tmp_path / "checkpoint")
    assert set(resumed.progress.devices) == {"cpu", torch.cuda.get_device_name()}
    assert resumed.validation_loss == pytest.approx(fit(model(), "cpu").validation_loss, rel=2e-3)


def test_an_update_never_waits_for_the_card(model):
    if model().stack_name == "nondeterministic":
        pytest.skip("its guard against underflow reads one truth value a step")
    update_without_waiting(Run(model(0.1).build(23), Training(), Progress(1), DEVICE))


def update_without_waiting(run):
    run.update(*padded_batch(), 1e-3)
    torch.cuda.set_sync_debug_mode("error")
    try:
        run.update(*padded_batch(), 1e-3)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    run.read_losses()
    assert run.progress.recent_nats > 0


@pytest.fixture
def gpt_with_its_training(monkeypatch):
    monkeypatch.setattr("rearing.models.sampled_loss.LEAST_SAMPLE", 8)
    gpt = architecture({"type": "gpt", "layers": 2, "width": 32})
    short = {"block_length": 8, "batch_tokens": 64, "epochs": 5, "warmup": 2, "average": 0.2}
    return gpt, Training(**{**gpt.default_training(5), **short})


def test_a_gpts_own_training_ends_near_the_cpus(gpt_with_its_training):
    gpt, training = gpt_with_its_training
    expected = fit(gpt, "cpu", training).validation_loss
    assert fit(gpt, DEVICE, training).validation_loss == pytest.approx(expected, abs=0.05)


def test_a_gpts_own_training_never_waits_for_the_card(gpt_with_its_training):
    gpt, training = gpt_with_its_training
    update_without_waiting(Run(gpt.build(23), training, Progress(1), DEVICE))


def test_a_full_card_gives_advice():
    with pytest.raises(MemoryError, match="accumulate"), advice_on_memory():
        torch.empty(2**42, device=DEVICE)
