import pytest
import torch
from pydantic import ValidationError

from rearing.models.architectures import architecture
from rearing.models.architectures.gpt_sizes import SIZES
from rearing.models.loss import summed_loss
from rearing.models.networks.gpt import Layer


def gpt(**keys):
    return architecture({"type": "gpt", **keys})


def stirred(vocabulary=23, **keys):
    """At first every layer adds nothing, which would hide any fault in it."""
    network = gpt(**keys).build(vocabulary)
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.3)
    return network


@pytest.mark.parametrize(
    ("width", "heads", "batch", "time"), [(16, 2, 3, 7), (12, 1, 1, 1), (96, 2, 2, 64), (6, 3, 5, 33)]
)
def test_the_kernels_give_the_plain_loss_and_gradient(width, heads, batch, time, without_kernels):
    network, (inputs, targets) = (
        stirred(layers=2, width=width, heads=heads),
        torch.randint(23, (2, batch, time)),
    )

    def loss_and_gradient():
        loss = summed_loss(network, inputs, targets)
        return loss, torch.cat([part.flatten() for part in torch.autograd.grad(loss, network.parameters())])

    loss, gradient = loss_and_gradient()
    with without_kernels():
        plain_loss, plain_gradient = loss_and_gradient()
    assert loss.item() == pytest.approx(plain_loss.item(), rel=1e-5)
    assert not torch.equal(gradient, plain_gradient)  # So two paths were compared.
    assert (gradient - plain_gradient).norm() < 2e-4 * plain_gradient.norm()


@pytest.mark.parametrize("add_padding", [False, True])
@pytest.mark.parametrize("scale", [0.01, 30])
def test_nanochat_holds_it_exactly(add_padding, scale):
    network, inputs = stirred(layers=2, width=16, heads=2).eval(), torch.randint(23, (2, 40))
    network.embedding.data *= scale
    network.layers[0].narrow.data *= scale
    exported = gpt(size="tiny").exporter()(network, 64, add_padding).eval()
    with torch.no_grad():
        theirs, ours = exported(inputs).logits.log_softmax(-1), network.logits(inputs).log_softmax(-1)
    assert theirs.shape[-1] == 23 + add_padding
    torch.testing.assert_close(theirs[..., :23], ours, atol=1e-4, rtol=0)


def test_a_layer_compiles_as_one_graph():
    layer = gpt(layers=1, width=16, dropout=0.1).build(5).layers[0].to("meta")
    x, angles = torch.empty(2, 3, 16, device="meta"), torch.empty(3, 8, device="meta")
    assert (
        torch.compile(Layer.plain, fullgraph=True, backend="eager")(layer, x, angles, angles).shape == x.shape
    )


@pytest.mark.parametrize("size", SIZES)
def test_a_size_is_stored_as_what_it_stands_for(size):
    settings = gpt(size=size)
    assert settings == gpt(**SIZES[size]) == architecture(settings.model_dump())
    assert settings.size is None
    with torch.device("meta"):
        built = settings.build(1000)
    assert sum(parameter.numel() for parameter in built.parameters()) == settings.parameter_count(1000)


def test_stated_keys_win_over_the_size():
    settings = gpt(size="medium", heads=8, dropout=0)
    assert (settings.shape.heads, settings.dropout) == (8, 0)


def test_heads_follow_the_width():
    assert [gpt(layers=1, width=width).shape.heads for width in (16, 64, 96, 200, 768)] == [1, 1, 2, 4, 12]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"size": "tiny", "layers": 3}, "Remove `layers`, or replace `size`"),
        ({"size": "tiny", "width": 64}, "Remove `width`"),
        ({"size": "huge"}, "tiny"),
        ({"size": ["tiny"]}, "tiny"),
        ({}, "give a `size`"),
        ({"layers": 2}, "both `layers` and `width`"),
        ({"layers": 2, "width": 64, "heads": 3}, "multiple of heads"),
        ({"layers": 2, "width": 12, "heads": 4}, "multiple of 8"),
        ({"layers": 2, "width": 33}, "multiple of 2"),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(ValidationError, match=message):
        gpt(**keys)
