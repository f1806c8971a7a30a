import math

import pytest
import torch
from torch import nn

from rearing.models.loss import summed_loss
from rearing.models.network import Network
from rearing.tokens import NO_TARGET


class Bigram(Network):
    def embedding_names(self):
        return set()

    def __init__(self, vocabulary, spread=1.0):
        super().__init__()
        self.table = nn.Parameter(spread * torch.randn(vocabulary, 6))

    def features(self, inputs):
        return self.table[inputs].flip(2)

    def output_weight(self):
        return self.table


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (149, 9)])
@pytest.mark.parametrize(("vocabulary", "spread"), [(2, 1), (77, 1), (77, 9), (1400, 0.1)])
@pytest.mark.parametrize(("dtype", "threads"), [(torch.float32, 1), (torch.float32, 2), (torch.float64, 1)])
def test_loss_and_gradient_are_the_cross_entropys(shape, vocabulary, spread, dtype, threads):
    torch.set_num_threads(threads)
    network = Bigram(vocabulary, spread).to(dtype)
    inputs, targets = torch.randint(vocabulary, (2, *shape))
    targets[::2, 2:] = NO_TARGET
    found = summed_loss(network, inputs, targets)
    (found / 7).backward()
    table = network.table.detach().double().requires_grad_()
    logits = (table[inputs].flip(2) @ table.T).transpose(1, 2)
    expected = nn.functional.cross_entropy(logits, targets, ignore_index=NO_TARGET, reduction="sum")
    (expected / 7).backward()
    torch.testing.assert_close(found.double(), expected, atol=1e-5, rtol=1e-6)
    torch.testing.assert_close(network.table.grad.double(), table.grad, atol=2e-5 * spread**2, rtol=1e-4)
    with torch.no_grad():
        assert summed_loss(network, inputs, targets) == found


def test_a_batch_of_padding_costs_nothing():
    assert summed_loss(Bigram(5), torch.ones(2, 3).long(), torch.full((2, 3), NO_TARGET)) == 0


@pytest.mark.parametrize("fault", [math.nan, math.inf])
def test_a_broken_weight_is_not_hidden(fault):
    network = Bigram(50)
    network.table.data[17] = fault
    assert not summed_loss(network, torch.tensor([[1, 2]]), torch.tensor([[2, 3]])).isfinite()


@pytest.mark.parametrize("target", [5, -2])
def test_a_target_outside_the_vocabulary_is_refused(target):
    with pytest.raises(IndexError):
        summed_loss(Bigram(5), torch.tensor([[1]]), torch.tensor([[target]]))
