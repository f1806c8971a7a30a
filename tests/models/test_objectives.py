import numpy as np
import pytest
import torch

from rearing.models.architectures import architecture
from rearing.models.loss import summed_loss
from rearing.models.objectives import MASK
from rearing.tokens import BOUNDARY, NO_TARGET, Tokens


def gpt(objective, **keys):
    return architecture({"type": "gpt", "layers": 2, "width": 16, "heads": 2, "objective": objective, **keys})


def stirred(objective):
    network = gpt(objective).build(23)
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.3)
    return network


def sentences(lengths, seed=0):
    rng = np.random.default_rng(seed)
    text = Tokens.from_lists([rng.integers(1, 23, length) for length in lengths])
    return text.batch(text.starts, text.lengths)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_the_targets_are_the_hidden_tokens_and_no_others_change(whole, seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, 40, 12)
    inputs, targets = sentences(lengths, seed)
    posed = gpt({"type": "masked", "rate": 0.4}).objective.for_training(inputs, targets, whole, lambda: rng)
    for row, length in enumerate(lengths):
        chosen, read = np.flatnonzero(posed.targets[row] != NO_TARGET), posed.in_view[row]
        assert len(chosen) == max(1, round(0.4 * (length + (not whole))))
        assert (posed.targets[row, chosen] == targets[row, chosen]).all()
        expected = np.array([*inputs[row, : length + 1], BOUNDARY])
        expected[chosen + 1] = MASK
        assert read == length + 1 + whole and (posed.inputs[row, :read] == expected[:read]).all()


def test_a_mixed_batch_has_causal_rows_as_they_were_and_masked_ones():
    inputs, targets = sentences([20] * 400)
    objective = gpt({"type": "mixed", "share": 0.25}).objective
    posed = objective.for_training(inputs, targets, False, lambda: np.random.default_rng(0))
    causal = posed.in_view == 0
    assert 0.68 < causal.mean() < 0.82
    assert (posed.inputs[causal] == inputs[causal]).all() and (posed.targets[causal] == targets[causal]).all()
    assert (posed.inputs[~causal] == MASK).any(1).all()


@pytest.mark.parametrize("lengths", [[5, 2, 7], [70, 33, 1, 40]])
def test_the_kernels_give_the_plain_loss_and_gradient(lengths, without_kernels):
    network, rng = stirred("mixed"), np.random.default_rng(3)
    posed = network.objective.for_training(*sentences(lengths), True, lambda: rng)
    assert 0 < np.count_nonzero(posed.in_view) < len(lengths)

    def loss_and_gradient():
        loss = summed_loss(network, *map(torch.from_numpy, (posed.inputs, posed.targets, posed.in_view)))
        return loss, torch.cat([part.flatten() for part in torch.autograd.grad(loss, network.parameters())])

    loss, gradient = loss_and_gradient()
    with without_kernels():
        plain_loss, plain_gradient = loss_and_gradient()
    assert loss.item() == pytest.approx(plain_loss.item(), rel=1e-5)
    assert 0 < (gradient - plain_gradient).norm() < 2e-4 * plain_gradient.norm()


def test_a_masked_row_sees_later_tokens_but_no_padding_and_a_causal_row_neither():
    network, inputs, in_view = stirred("mixed"), torch.randint(1, 22, (2, 9)), torch.tensor([6, 0])

    def first_column(changed):
        other = inputs.clone()
        other[:, changed] += 1
        return (network.features_with(other, in_view) != network.features_with(inputs, in_view))[:, 0].any(1)

    assert first_column(5).tolist() == [True, False] and first_column(6).tolist() == [False, False]


@pytest.mark.parametrize("objective", ["causal", "masked", "mixed"])
def test_the_count_of_parameters_is_exact(objective):
    built = gpt(objective).build(23)
    assert gpt(objective).parameter_count(23) == sum(one.numel() for one in built.parameters())
