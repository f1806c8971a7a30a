"""What every network owes the scorer and the training loop."""

import pytest
import torch

from rearing.models.loss import summed_loss
from rearing.tokens import BOUNDARY

NETWORKS = [
    {"type": kind, "stack": stack}
    for kind in ("rnn", "lstm", "transformer")
    for stack in ("none", "superposition", "nondeterministic")
] + [{"type": "opt"}, {"type": "gpt", "layers": 2, "dropout": 0.1}]


@pytest.fixture(params=NETWORKS, ids=lambda keys: "-".join(map(str, keys.values())))
def network(request, network_settings):
    network = network_settings(**request.param, width=16).build(23)
    with torch.no_grad():  # At their initial size the weights could hide a leak under the tolerance.
        for parameter in network.parameters():
            parameter.add_(0.25 * torch.randn_like(parameter))
    return network


def test_later_tokens_padding_and_batch_mates_change_no_earlier_logit(network):
    def logits(inputs):
        with torch.no_grad():
            return network.eval().features(inputs) @ network.output_weight().T

    batch = torch.randint(1, 23, (19, 7))
    whole = logits(batch)[3]
    for length in range(1, 8):
        prefix = batch[3:4, :length]
        padded = torch.full((17, 41), BOUNDARY)
        padded[1:] = torch.randint(1, 23, (16, 41))
        padded[0, :length] = prefix
        for inputs in (prefix, padded[:1, : length + 1], padded[:, :9], padded[:2]):
            torch.testing.assert_close(logits(inputs)[0, :length], whole[:length], atol=1e-4, rtol=0)
    batch[3, 1] = batch[3, 1] % 22 + 1
    assert (logits(batch)[3, 2] - whole[2]).abs().max() > 1e-3  # An earlier token does count.


def test_the_first_column_counts_unless_the_network_has_its_own_start(network):
    first, second = network.eval().features(torch.tensor([[BOUNDARY, 4], [9, 4]]))
    assert torch.allclose(first, second, atol=1e-5) == network.own_start


def test_the_global_generator_decides_a_training_step_to_the_bit(network):
    inputs, targets = torch.randint(23, (2, 21, 6))

    def gradient(seed):
        torch.manual_seed(seed)
        parts = torch.autograd.grad(summed_loss(network, inputs, targets), list(network.parameters()))
        return torch.cat([part.flatten() for part in parts])

    assert torch.equal(gradient(1), gradient(1))
    assert not torch.allclose(gradient(1), gradient(2))
