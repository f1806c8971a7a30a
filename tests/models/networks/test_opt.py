import pytest
import torch
from transformers import OPTForCausalLM

from rearing.models.loss import summed_loss
from rearing.tokens import BOUNDARY
from rearing.training.optimizer import Optimizer


def test_a_trained_opt_gives_the_same_logits_from_a_hugging_face_folder(network_settings, tmp_path):
    network = network_settings(type="opt", width=16, positions=6).build(11)
    optimizer = Optimizer(network)
    inputs, targets = torch.randint(11, (2, 8, 6))
    summed_loss(network, inputs, targets).backward()
    optimizer.step(0.1)
    network.causal_lm.save_pretrained(tmp_path)
    expected = OPTForCausalLM.from_pretrained(tmp_path)(inputs).logits
    torch.testing.assert_close(network.eval().features(inputs) @ network.output_weight().T, expected)


def test_every_token_learns_as_an_input(network_settings):
    network = network_settings(type="opt", width=16).build(3)
    network.features(torch.tensor([[BOUNDARY, 1, 2]]))[..., 0].sum().backward()
    assert network.output_weight().any(1).all()
    assert network.output_weight().grad.any(1).all()


@pytest.mark.parametrize(("shape", "heads"), [((1, 1), 1), ((3, 7), 2), ((5, 16), 4)])
def test_logits_and_gradients_are_those_of_transformers(network_settings, shape, heads):
    network = network_settings(type="opt", width=24, heads=heads, positions=16, dropout=0).build(11)
    with torch.no_grad():  # Biases start at zero, which would hide one that is left out.
        for parameter in network.parameters():
            parameter.add_(0.2 * torch.randn_like(parameter))
    inputs, targets = torch.randint(11, (2, *shape))
    logits = network.causal_lm(inputs).logits
    torch.testing.assert_close(network.logits(inputs), logits)
    expected = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
    parameters = list(network.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(summed_loss(network, inputs, targets), parameters),
        torch.autograd.grad(expected, parameters),
        atol=1e-4,
        rtol=1e-4,
    )


def test_dropout_falls_where_it_does_in_transformers(network_settings, without_kernels, monkeypatch):
    draws = torch.Generator()  # Some versions of transformers draw from the global one, to drop layers.

    def mask(shape, p, like):
        return torch.rand(like.numel(), generator=draws).ge(p).view(shape) / (1 - p)

    monkeypatch.setattr("rearing.models.dropout.dropout_mask", mask)
    monkeypatch.setattr("torch.nn.functional.dropout", lambda x, p, training: x * mask(x.shape, p, x))
    network, inputs = (
        network_settings(type="opt", width=16, dropout=0.3).build(11),
        torch.randint(11, (3, 5)),
    )
    draws.manual_seed(1)
    expected = network.causal_lm(inputs).logits
    draws.manual_seed(1)
    with without_kernels():
        torch.testing.assert_close(network.logits(inputs), expected)
