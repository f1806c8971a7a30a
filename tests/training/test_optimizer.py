import copy
import math

import pytest
import torch
from torch import nn

from rearing.training.optimizer import Optimizer


def tied_network():
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(40, 40), nn.Tanh(), nn.Linear(40, 40))
    network[2].weight = network[0].weight
    return network


def backward(network, step):
    x = torch.randn(5, 40, generator=torch.Generator().manual_seed(step))
    (network(x).square().mean() * 4 ** (step % 3)).backward()


@pytest.mark.parametrize(("weight_decay", "clip"), [(0.0, 1.0), (0.3, 1.0), (0.0, math.inf)])
def test_steps_are_torchs_clipped_adamw(weight_decay, clip):
    ours, theirs = tied_network(), tied_network()
    optimizer = Optimizer(ours, weight_decay, clip)
    adamw = torch.optim.AdamW(theirs.parameters(), weight_decay=weight_decay)
    norms = []
    for step in range(8):
        backward(ours, step)
        backward(theirs, step)
        norms.append(float(nn.utils.clip_grad_norm_(theirs.parameters(), clip)))
        adamw.param_groups[0]["lr"] = step * 1e-3
        adamw.step()
        adamw.zero_grad()
        assert optimizer.step(step * 1e-3).item() == pytest.approx(norms[-1], rel=1e-5)
    assert min(norms) < 1 < max(norms)
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_restored_optimizer_goes_on_to_the_bit():
    def train(network, optimizer, steps):
        for step in steps:
            backward(network, step)
            optimizer.step(1e-2)

    unbroken, resumed = tied_network(), tied_network()
    first, second = Optimizer(unbroken), Optimizer(resumed)
    train(unbroken, first, range(3))
    weights, state = copy.deepcopy(unbroken.state_dict()), first.state()
    train(unbroken, first, range(3, 6))
    resumed.load_state_dict(weights)
    second.restore(state)
    train(resumed, second, range(3, 6))
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)


def test_gradients_zeroed_elsewhere_are_an_error_and_not_a_run_that_never_learns():
    network = tied_network()
    optimizer = Optimizer(network)
    network.zero_grad()
    backward(network, 0)
    with pytest.raises(RuntimeError, match="zero_grad"):
        optimizer.step(1e-2)


def test_clipping_without_a_branch_as_on_a_gpu_gives_the_same_steps(monkeypatch):
    def trained():
        network = tied_network()
        optimizer = Optimizer(network)
        for step in range(6):
            backward(network, step)
            optimizer.step(1e-2)
        return network.state_dict()

    expected = trained()
    monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)
    torch.testing.assert_close(trained(), expected)
