import math

import pytest
import torch
from torch.nn import functional as F

from rearing.models.kernels import attention
from rearing.stacks import plain


def textbook_features(network, settings, inputs):
    """The model as it is usually written, a token to a row, on torch's own attention."""
    time, size = inputs.shape[1], network.embedding.shape[1]

    def norm(module, x):
        return F.layer_norm(x, [size], module.gain, module.bias, 1e-5)

    def affine(module, x):
        return x @ module.weight.T + module.bias[:, 0]

    waves = [
        [(math.cos if i % 2 else math.sin)(p / 10000 ** ((i - i % 2) / size)) for i in range(size)]
        for p in range(time)
    ]
    tokens = F.pad(inputs[:, 1:], (1, 0), value=len(network.embedding) - 1)
    x = math.sqrt(size) * network.embedding[tokens] + torch.tensor(waves)
    for number, layer in enumerate(network.layers, 1):
        y, mix = norm(layer.mix_norm, x), layer.mix
        if settings.stack == "none" or number not in (2, 4):
            q, k, v = affine(mix.qkv, y).unflatten(2, (3, 4, -1)).permute(2, 0, 3, 1, 4)
            heads = F.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + affine(mix.out, heads.transpose(1, 2).flatten(2))
        elif settings.stack == "superposition":
            x = x + plain.superposition((y @ mix.actions.T).softmax(2), y @ mix.pushed.T)[:, 1:] @ mix.out.T
        else:
            pushed, bottom = (y @ mix.pushed.T).exp(), mix.bottom.sigmoid()
            readings = plain.nondeterministic(y @ mix.actions.T, pushed, bottom, states=3, symbols=3)
            x = x + readings[:, 1:].flatten(2) @ mix.out.T
        x = x + affine(layer.narrow, affine(layer.widen, norm(layer.feed_norm, x)).relu())
    return norm(network.norm, x)


def value_and_gradients(value, leaves):
    weights = torch.randn(value.shape, generator=torch.Generator().manual_seed(1))
    return [value, *torch.autograd.grad((value * weights).mean(), leaves)]


@pytest.mark.parametrize("stack", ["none", "superposition", "nondeterministic"])
@pytest.mark.parametrize("shape", [(37, 5), (16, 1), (2, 9)])
def test_features_and_gradients_are_the_textbook_ones(network_settings, stack, shape):
    settings = network_settings(type="transformer", stack=stack, width=12, dropout=0)
    network, inputs = settings.build(20), torch.randint(20, shape)
    parameters = list(network.parameters())
    with torch.no_grad():
        for parameter in parameters:
            parameter.add_(0.2 * torch.randn_like(parameter))
    found = value_and_gradients(network.features(inputs), parameters)
    expected = value_and_gradients(textbook_features(network, settings, inputs), parameters)
    torch.testing.assert_close(found[0], expected[0], atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(found[1:], expected[1:], atol=3e-6, rtol=1e-3)


def test_kernels_and_plain_forms_drop_alike(network_settings, without_kernels, monkeypatch):
    monkeypatch.setattr(attention, "MAX_TIME", 0)  # Its two forms draw differently: see the next test.
    network = network_settings(type="transformer", width=12, dropout=0.3).build(20)
    inputs = torch.randint(20, (7, 5))

    def step():
        torch.manual_seed(3)
        return value_and_gradients(network.features(inputs), list(network.parameters()))

    fast = step()
    with without_kernels():
        torch.testing.assert_close(fast, step(), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("spread", [1, 8])
def test_the_attention_kernel_drops_probabilities(spread):
    qkv = (spread * torch.randn(3, 2, 5, 6, 43)).requires_grad_()
    torch.manual_seed(2)
    found = value_and_gradients(attention.attend(qkv, 0.4), [qkv])
    torch.manual_seed(2)
    mask = torch.zeros(2, 6, 6, 43)
    mask[:, *torch.tril_indices(6, 6)] = attention.dropout_mask((2, 21, 43), 0.4, qkv)
    scores = torch.einsum("hdib,hdjb->hijb", qkv[0], qkv[1]) / math.sqrt(5)
    weights = scores.masked_fill(torch.ones(6, 6).triu(1).bool()[..., None], -math.inf).softmax(2)
    expected = value_and_gradients(torch.einsum("hijb,hdjb->hdib", weights * mask, qkv[2]), [qkv])
    torch.testing.assert_close(found[0], expected[0], atol=1e-4 * spread, rtol=1e-4)
    torch.testing.assert_close(found[1], expected[1], atol=1e-7 * spread**3, rtol=1e-3)


def test_only_stack_layers_start_from_xavier(network_settings):
    network = network_settings(type="transformer", stack="nondeterministic").build(1400)
    for name, parameter in network.named_parameters():
        largest = float(parameter.detach().abs().max())
        if "norm" in name:
            assert (parameter == name.endswith("gain")).all(), name
        elif name.endswith("bottom"):
            assert 0 < largest <= 0.1
        elif not name.startswith(("layers.1.", "layers.3.")):
            assert 0.085 < largest <= 0.1, name
        elif name.endswith("bias"):
            assert largest == 0, name
        else:
            bound = math.sqrt((12 if "widen" in name else 6) / sum(parameter.shape))
            assert 0.95 * bound < largest <= bound, name
