import numpy as np
import pytest
import torch

from rearing.models import sampled_loss as module
from rearing.models.loss import summed_loss
from rearing.models.sampled_loss import draw_contests, sample_size, sampled_loss
from rearing.tokens import NO_TARGET


@pytest.fixture
def case(network_settings, monkeypatch):
    monkeypatch.setattr(module, "CHUNK_ROWS", 16)
    network = network_settings(type="gpt", layers=1, width=8).build(90)
    network.output.data.normal_(0, 0.5)
    inputs, targets = torch.randint(90, (2, 6, 9))
    targets[::2, 5:] = NO_TARGET
    return network, inputs, targets


def with_gradient(loss, network):
    return loss, *torch.autograd.grad(loss, [network.embedding, network.output])


def test_the_fused_form_equals_the_plain_one(case, without_kernels):
    network, inputs, targets = case

    def result():
        torch.manual_seed(3)
        return with_gradient(sampled_loss(network, inputs, targets.numpy(), 20), network)

    fused = result()
    with without_kernels():
        torch.testing.assert_close(result(), fused, atol=1e-3, rtol=1e-4)


def test_a_sample_of_every_token_gives_the_whole_loss(case):
    network, inputs, targets = case
    sampled = with_gradient(sampled_loss(network, inputs, targets.numpy(), 90), network)
    whole = with_gradient(summed_loss(network, inputs, targets), network)
    torch.testing.assert_close(sampled, whole, atol=1e-3, rtol=1e-4)


def test_its_value_is_near_the_whole_loss(case):
    network, inputs, targets = case
    values = [sampled_loss(network, inputs, targets.numpy(), 30).item() for _ in range(20)]
    assert np.mean(values) == pytest.approx(summed_loss(network, inputs, targets).item(), rel=0.02)


def test_the_true_probabilities_are_where_its_gradient_vanishes(monkeypatch):
    """So common and rare tokens are learned at their own rates, though common ones compete more often."""
    monkeypatch.setattr(module, "CHUNK_ROWS", 8)
    rng, truth = np.random.default_rng(0), 1 / np.arange(1, 41) ** 1.3
    truth /= truth.sum()
    expected, observed = np.zeros(40), np.zeros(40)
    for contest in draw_contests(rng.choice(40, 40_000, p=truth), 40, 5, rng):
        odds = np.tile(truth[contest.tokens] * np.exp(contest.raised), (8, 1))
        odds[np.arange(8), contest.places] *= np.exp(contest.own_raised)
        expected[contest.tokens] += (odds / odds.sum(1, keepdims=True)).sum(0)
        np.add.at(observed, contest.tokens[contest.places], 1)
    for band in (slice(0, 1), slice(1, 10), slice(10, 40)):
        assert expected[band].sum() == pytest.approx(observed[band].sum(), rel=0.02)


def test_a_small_vocabulary_is_not_sampled(network_settings):
    settings = network_settings(type="gpt", layers=1, width=2)
    assert [sample_size(settings.build(size), 0.125) for size in (1000, 2000, 16000)] == [None, 512, 2000]
    assert sample_size(settings.build(16000), None) is None
