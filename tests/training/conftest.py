import numpy as np
import pytest
import torch

from rearing.models.saved import weights
from rearing.tokens import Tokens
from rearing.training.loop import train


@pytest.fixture
def counting():
    def runs(seed, size=80):
        """Runs of consecutive tokens, which are easy to learn."""
        rng = np.random.default_rng(seed)
        return Tokens.from_lists([range(first, first + 5) for first in rng.integers(1, 6, size)])

    return runs


@pytest.fixture
def fit(counting):
    def trained(network, settings, seed=1, validation=None, **more):
        held_out = validation or counting(1, 20)
        return train(lambda: network.build(10), counting(0), held_out, settings, seed, **more)

    return trained


@pytest.fixture
def same():
    def equal(one, other):
        one, other = weights(one.network), weights(other.network)
        return all(torch.equal(one[name], other[name]) for name in one)

    return equal


@pytest.fixture
def killed(fit, monkeypatch):
    def kill_after(network, settings, at, checkpoint, **more):
        def kill(done, total):
            if done == at:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setenv("REARING_CHECKPOINT_SECONDS", "0")
            fit(network, settings, checkpoint=checkpoint, on_update=kill, **more)

    return kill_after
