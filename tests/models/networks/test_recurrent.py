import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from rearing.models.architectures import RecurrentSettings
from rearing.models.networks.recurrent import Recurrent, kernels, network, rows

VOCABULARY = 23
STACKS = ["none", "superposition", "nondeterministic"]
all_six = pytest.mark.parametrize(("kind", "stack"), [(k, s) for k in ("rnn", "lstm") for s in STACKS])


def model(kind, stack, width=11, **settings):
    """Weights are scaled up, so that the stack's actions matter and no unit stays linear."""
    torch.manual_seed(0)
    built = Recurrent(RecurrentSettings(type=kind, stack=stack, **settings), VOCABULARY, width)
    for parameter in built.parameters():
        parameter.data.uniform_(-0.4, 0.4)
    return built


def tokens(batch, time):
    return torch.randint(VOCABULARY, (batch, time), generator=torch.Generator().manual_seed(1))


def features_and_gradients(built, inputs):
    torch.manual_seed(2)
    features = built.features(inputs)
    weights = torch.randn_like(features.contiguous())
    parameters = list(built.parameters())
    return [features, *torch.autograd.grad(features, parameters, weights, materialize_grads=True)]


def check_against_plain(built, inputs, monkeypatch, tolerance):
    compiled = features_and_gradients(built, inputs)
    for module in (network, rows):
        monkeypatch.setattr(module, "kernels_take", lambda *tensors: False)
    for found, expected in zip(compiled, features_and_gradients(built, inputs), strict=True):
        assert_close(found, expected, atol=tolerance * expected.abs().max().item(), rtol=0)


@all_six
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-5), (torch.float64, 1e-12)])
def test_the_compiled_recurrence_equals_the_plain_one(kind, stack, dtype, tolerance, monkeypatch):
    check_against_plain(model(kind, stack, width=19).to(dtype), tokens(6, 9), monkeypatch, tolerance)


@all_six
@pytest.mark.parametrize(
    ("settings", "shape"),
    [
        ({"layers": 1, "short_circuit": False, "states": 2, "symbols": 4, "stack_width": 3}, (5, 7)),
        ({"layers": 4, "dropout": 0, "width": 1, "stack_width": 1}, (1, 2)),
        ({"layers": 2, "width": 5, "stack_width": 2}, (2, 65)),
    ],
)
def test_other_sizes_equal_the_plain_form(kind, stack, settings, shape, monkeypatch):
    check_against_plain(model(kind, stack, **settings).double(), tokens(*shape), monkeypatch, 1e-11)


@pytest.mark.parametrize("kind", ["rnn", "lstm"])
def test_without_a_stack_it_is_torchs_own_network(kind):
    ours = model(kind, "none").eval()
    theirs = (torch.nn.LSTM if kind == "lstm" else torch.nn.RNN)(11, 11, 3, batch_first=True)
    for (below, own, bias, second_bias), layer in zip(theirs.all_weights, ours.layers, strict=True):
        below.data[:], own.data[:] = layer.weight.data.chunk(2, 1)
        bias.data[:], second_bias.data[:] = layer.bias.data, 0
    inputs = tokens(4, 7)
    start = ours.start.tanh()[:, None].repeat(1, 4, 1)
    states, _ = theirs(ours.embedding[inputs[:, 1:]], (start, 0 * start) if kind == "lstm" else start)
    assert_close(ours.features(inputs), torch.cat([start[-1, :, None], states], 1))


@all_six
def test_later_tokens_batch_mates_and_column_zero_change_nothing(kind, stack):
    built, inputs = model(kind, stack).eval(), tokens(7, 10)
    together = built.features(inputs)
    for time in range(1, 11):
        alone = inputs[5:6, :time].clone()
        alone[0, 0] = time
        assert_close(built.features(alone), together[5:6, :time])


@all_six
def test_torchs_seed_decides_every_bit(kind, stack):
    built, inputs = model(kind, stack), tokens(9, 6)
    first = features_and_gradients(built, inputs)
    assert not torch.equal(built.features(inputs), first[0])
    assert_close(features_and_gradients(built, inputs), first, atol=0, rtol=0)


def test_dropout_falls_on_the_features_and_spares_what_drives_the_stack():
    built = model("rnn", "superposition", layers=1, dropout=0.25)
    built.embedding.data.zero_()  # Now the only dropout that has any effect is the last.
    inputs = tokens(64, 9)
    dropped, whole = built.features(inputs)[:, 1:], built.eval().features(inputs)[:, 1:]
    kept = dropped != 0
    assert kept.float().mean().item() == pytest.approx(0.75, abs=0.01)
    assert_close(dropped[kept], whole[kept] / 0.75)


@all_six
@pytest.mark.parametrize("short_circuit", [True, False])
def test_parameter_count(kind, stack, short_circuit):
    width, gates = 11, 4 if kind == "lstm" else 1
    reading, driving = {
        "none": (0, 0),
        "superposition": (50, 53 * 12),
        "nondeterministic": (45, 194 * 12 + 5),
    }[stack]
    embedding = width + reading * short_circuit
    layers = gates * width * (embedding + reading + width + 1) + 2 * gates * width * (2 * width + 1)
    count = sum(p.numel() for p in model(kind, stack, short_circuit=short_circuit).parameters())
    assert count == VOCABULARY * embedding + 3 * width + layers + driving


@pytest.mark.parametrize("stack", STACKS)
def test_initialisation(stack):
    torch.manual_seed(0)
    built = Recurrent(RecurrentSettings(type="lstm", stack=stack), VOCABULARY, 64)
    parameters = dict(built.named_parameters())
    if stack == "superposition":
        assert not parameters.pop("control.bias").any()
        for part in parameters.pop("control.weight").split([3, 50]):
            assert 0.9 < part.abs().max() / math.sqrt(6 / sum(part.shape)) <= 1
    for name, values in parameters.items():
        assert (0.09 if values.numel() > 50 else 0) < values.abs().max() <= 0.1, name


@pytest.mark.parametrize("token", [-1, VOCABULARY])
def test_a_token_outside_the_vocabulary_is_refused(token):
    with pytest.raises(IndexError):
        model("rnn", "none").features(torch.tensor([[0, 1, token]]))


def test_the_fast_tanh():
    values = np.r_[np.linspace(-12, 12, 200_001), 1e-20, -np.inf, np.inf, np.nan].astype(np.float32)[None]
    expected = np.tanh(values.astype(np.float64))
    kernels.tanh(values)
    np.testing.assert_allclose(values, expected, rtol=5e-7)
    assert np.nanmax(np.abs(values)) <= 1
