import json
import math
from collections import defaultdict
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from rearing import stacks
from rearing.stacks import plain
from rearing.stacks.memory import move_count
from rearing.stacks.underflow import Underflow

both_forms = pytest.mark.parametrize("form", [stacks, plain], ids=["kernel", "plain"])


def superposition_inputs(batch, steps, width):
    torch.manual_seed(batch + steps)
    return double(torch.randn(batch, steps, 3).softmax(2), torch.randn(batch, steps, width))


def nondeterministic_inputs(batch, steps, width, states, symbols, deviation=2):
    torch.manual_seed(batch + steps)
    logits = deviation * torch.randn(batch, steps, move_count(states, symbols))
    return double(logits, torch.randn(batch, steps, width), torch.randn(width))


def double(*tensors):
    return [tensor.double().requires_grad_() for tensor in tensors]


def with_gradients(readings, inputs):
    weights = torch.randn(readings.shape, generator=torch.Generator().manual_seed(0)).double()
    return [readings, *torch.autograd.grad(readings, inputs, weights)]


@both_forms
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 1e-4)])
def test_readings_and_gradients_match_the_reference(shared_data, form, dtype, tolerance):
    files = sorted((shared_data / "stacks").glob("*.json"))
    assert sum("trap" in file.name for file in files) == 2
    tensor = partial(torch.tensor, dtype=dtype)
    for file in files:
        case = json.loads(file.read_text())
        inputs = {name: tensor(values, requires_grad=True) for name, values in case["inputs"].items()}
        expected = {"readings": case["readings"], **case["grads"]}
        expected = {name: tensor(values) for name, values in expected.items()}
        if case["kind"] == "sup":
            readings = form.superposition(**inputs)
        else:
            states, symbols = expected["readings"].shape[2:4]
            readings = form.nondeterministic(**inputs, states=states, symbols=symbols)
        readings.backward(tensor(case["loss_weights"]))
        found = {"readings": readings, **{name: value.grad for name, value in inputs.items()}}
        assert_close({file.name: found}, {file.name: expected}, atol=tolerance, rtol=0)


@both_forms
def test_superposition_is_the_expected_top_over_all_runs(form):
    actions, pushed = superposition_inputs(1, 6, 2)
    readings = form.superposition(actions, pushed)[0]
    runs = [(1.0, ())]  # A probability, and the steps whose vectors are on the stack.
    for t, (push, pop, keep) in enumerate(actions[0].tolist()):
        runs = [
            (weight * move, after)
            for weight, cells in runs
            for move, after in [(push, (*cells, t)), (pop, cells[:-1]), (keep, cells)]
        ]
        assert_close(readings[t + 1], sum(weight * pushed[0, cells[-1]] for weight, cells in runs if cells))


def sum_over_runs(logits, vectors, states, symbols):
    """Runs with the same state and stack are merged. A cell is (symbol, the step that pushed it)."""
    size = states * symbols
    runs = {(0, ((0, 0),)): 1.0}
    for t, rows in enumerate(logits.exp().unflatten(1, (size, -1)).tolist(), 1):
        before, runs = runs, defaultdict(float)
        for (q, cells), weight in before.items():
            x, origin = cells[-1]
            row = rows[q * symbols + x]
            for r in range(states):
                for y in range(symbols):
                    runs[r, (*cells, (y, t))] += weight * row[r * symbols + y]
                    runs[r, (*cells[:-1], (y, origin))] += weight * row[size + r * symbols + y]
                if len(cells) > 1:
                    runs[r, cells[:-1]] += weight * row[2 * size + r]
        on_top = defaultdict(float)
        for (r, cells), weight in runs.items():
            on_top[r, *cells[-1]] += weight
        reading = vectors.new_zeros(states, symbols, vectors.shape[1])
        for (r, y, origin), weight in on_top.items():
            reading[r, y] += weight * vectors[origin]
        yield reading / sum(runs.values())


@both_forms
@pytest.mark.parametrize(("states", "symbols", "steps"), [(1, 1, 11), (2, 3, 5), (4, 2, 5), (3, 3, 5)])
def test_nondeterministic_is_the_sum_over_all_runs(form, states, symbols, steps):
    logits, pushed, bottom = (x.detach() for x in nondeterministic_inputs(1, steps, 2, states, symbols))
    readings = form.nondeterministic(logits, pushed, bottom, states=states, symbols=symbols)
    expected = sum_over_runs(logits[0], torch.cat([bottom[None], pushed[0]]), states, symbols)
    assert_close(readings[0, 1:], torch.stack(list(expected)), atol=1e-12, rtol=0)


@both_forms
def test_gradcheck(form):
    assert torch.autograd.gradcheck(form.superposition, superposition_inputs(2, 5, 2))
    function = partial(form.nondeterministic, states=2, symbols=2)
    assert torch.autograd.gradcheck(function, nondeterministic_inputs(2, 4, 2, 2, 2), fast_mode=form is plain)


@given(st.integers(1, 9), st.integers(1, 20), st.integers(1, 40))
def test_superposition_step_by_step_equals_at_once(batch, steps, width):
    inputs = actions, pushed = superposition_inputs(batch, steps, width)
    stack = stacks.SuperpositionStack()
    stepped = torch.stack([stack.step(actions[:, t], pushed[:, t]) for t in range(steps)], 1)
    assert_close(
        with_gradients(stacks.superposition(*inputs)[:, 1:], inputs), with_gradients(stepped, inputs)
    )


@given(st.integers(1, 9), st.integers(1, 18), st.integers(1, 7), st.integers(1, 4), st.integers(1, 4))
def test_nondeterministic_step_by_step_equals_at_once(batch, steps, width, states, symbols):
    inputs = logits, pushed, bottom = nondeterministic_inputs(batch, steps, width, states, symbols)
    stack = stacks.NondeterministicStack(bottom, batch, states=states, symbols=symbols)
    stepped = torch.stack([stack.reading, *(stack.step(logits[:, t], pushed[:, t]) for t in range(steps))], 1)
    at_once = stacks.nondeterministic(*inputs, states=states, symbols=symbols)
    assert_close(with_gradients(at_once, inputs), with_gradients(stepped, inputs), atol=1e-10, rtol=0)


def readings_in_log_space(logits, vectors, states, symbols):
    """The dynamic programme for one sequence, in a form that cannot underflow."""
    size, steps = states * symbols, len(logits)
    gamma = logits.new_full((steps + 1, steps + 1, size, size), -math.inf)  # [t, k, from, to]
    alpha = logits.new_full((steps + 2, size), -math.inf)
    gamma[0, 0, 0, 0] = alpha[:2, 0] = 0
    for t in range(1, steps + 1):
        gamma[t, t], replace, pop = logits[t - 1].view(size, -1).split([size, size, states], 1)
        popped = (gamma[t - 1, 1:t, ..., None] + pop).logsumexp(2).view(t - 1, 1, 1, states, symbols, states)
        covered = gamma[: t - 1, :t].unflatten(3, (states, symbols))[..., None]
        uncovered = (covered + popped).logsumexp((0, 3)).transpose(2, 3).flatten(2)
        gamma[t, :t] = (gamma[t - 1, :t, ..., None] + replace).logsumexp(2).logaddexp(uncovered)
        on_top = (alpha[: t + 1, :, None] + gamma[t, : t + 1]).logsumexp(1)
        alpha[t + 1] = on_top.logsumexp(0)
        yield (on_top - on_top.logsumexp((0, 1))).exp().T @ vectors[: t + 1]


@pytest.mark.parametrize("deviation", [5, 20])
def test_a_long_sequence_with_large_logits_loses_nothing_to_underflow(deviation):
    logits, pushed, bottom = (x.detach() for x in nondeterministic_inputs(1, 96, 2, 2, 2, deviation))
    expected = torch.stack(list(readings_in_log_space(logits[0], torch.cat([bottom[None], pushed[0]]), 2, 2)))
    for form in (stacks, plain):
        readings = form.nondeterministic(logits, pushed, bottom, states=2, symbols=2)
        assert_close(readings[0, 1:].flatten(1, 2), expected, atol=1e-10, rtol=0)


@both_forms
def test_a_run_that_is_lost_and_later_favoured_is_an_error_and_not_a_wrong_reading(form):
    # Two states that never mix. The second falls 800 nats behind, and then gains 1,000.
    logits = torch.full((1, 10, 2, 6), -math.inf).double()
    logits[0, 0, 0, 2:4] = 0
    logits[0, 1:, 0, 2] = torch.tensor([0.0] * 4 + [-200] * 5)
    logits[0, 1:, 1, 3] = torch.tensor([-200.0] * 4 + [0] * 5)
    ones = torch.ones(11, 1).double()
    exact = list(readings_in_log_space(logits[0].flatten(1), ones, 2, 1))[-1]
    assert exact.flatten().tolist() == pytest.approx([0, 1])
    with pytest.raises(Underflow, match="lower learning rate"):
        form.nondeterministic(logits.flatten(2), ones[None, 1:], ones[0], states=2, symbols=1)


@both_forms
def test_with_wild_logits_a_reading_is_right_or_refused(form):
    outcomes = set()
    for seed in range(60):
        torch.manual_seed(seed)
        logits = torch.randn(1, 12, move_count(2, 2)).double() * (100, 300, 600)[seed % 3]
        vectors = torch.randn(13, 2).double()
        try:
            readings = form.nondeterministic(logits, vectors[None, 1:], vectors[0], states=2, symbols=2)
        except Underflow:
            outcomes.add("refused")
            continue
        expected = torch.stack(list(readings_in_log_space(logits[0], vectors, 2, 2)))
        assert_close(readings[0, 1:].flatten(1, 2), expected, atol=1e-7, rtol=0)
        outcomes.add("right")
    assert outcomes == {"right", "refused"}


@both_forms
def test_minus_infinity_forbids_a_move(form):
    never = -math.inf
    push, pop = [0, never, never], [never, never, 0]
    logits = torch.tensor([[push, push, pop, pop]])
    pushed = torch.tensor([[[1.0], [2.0], [3.0], [4.0]]])
    readings = form.nondeterministic(logits, pushed, torch.tensor([9.0]), states=1, symbols=1)
    assert readings.flatten().tolist() == [9, 1, 2, 1, 9]


def test_nan_shows_in_its_own_sequence_only():
    logits, pushed, bottom = (x.detach() for x in nondeterministic_inputs(3, 4, 2, 3, 3))
    logits[1, 2, 7] = math.nan
    spoiled = stacks.nondeterministic(logits, pushed, bottom).isnan().flatten(2).any(2)
    assert spoiled.nonzero().tolist() == [[1, 3], [1, 4]]


def test_no_steps():
    assert stacks.superposition(*superposition_inputs(2, 0, 3)).tolist() == [[[0, 0, 0]]] * 2
    logits, pushed, bottom = nondeterministic_inputs(2, 0, 1, 1, 2)
    readings = stacks.nondeterministic(logits, pushed, bottom, states=1, symbols=2)
    assert readings.flatten().tolist() == [bottom.item(), 0] * 2


def test_wrong_shapes_are_refused():
    logits, pushed, bottom = nondeterministic_inputs(2, 4, 5, 3, 3)
    with pytest.raises(ValueError, match=r"logits must be \[2, 4, 40\]"):
        stacks.nondeterministic(logits, pushed, bottom, states=2, symbols=2)
    with pytest.raises(ValueError, match=r"bottom must be \[5\]"):
        stacks.nondeterministic(logits, pushed, bottom[:3])
    with pytest.raises(ValueError, match=r"actions must be \[2, 4, 3\]"):
        stacks.superposition(logits[:, :3, :3], pushed)
