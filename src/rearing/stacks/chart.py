"""The nondeterministic stack's dynamic programme and its derivative, compiled.

The notation is that of `plain._Chart`. Steps count from 1, and `d_x` is the gradient of x.
"""

from typing import Any, NamedTuple

import numpy as np

from rearing.stacks.compiling import kernel, subroutine
from rearing.stacks.lanes import add_product, constant, exp, get, larger, put, shaped


class Tables(NamedTuple):
    """Arrays of `lanes.NUMBER`, with a first axis for the blocks of sequences. C counts configurations."""

    chart: Any  # [spans, C, C]: gamma[k] after step t, for all k <= t
    alpha: Any  # [steps + 2, C]
    vectors: Any  # [steps + 1, width]: the bottom, then what each step pushed
    weights: Any  # [steps, C, 2C + states]: logits until the step is taken. The gradient is the logits'.
    readings: Any  # [steps, C, width]
    scales: Any  # [steps]: what each gamma was multiplied by, to make its runs sum to 1


@kernel
def advance(first: int, last: int, sizes: Any, values: Tables, scratch: Any, floor: float) -> None:
    """Take the steps from first to last. `sizes` is (states, symbols), or None for the usual three of each.

    Numba compiles the two cases apart, and constant sizes let it unroll the small loops.
    `floor` is 0, except in the second pass that `underflow` describes, whose weights are logits no longer.
    """
    states, symbols = (3, 3) if sizes is None else sizes
    size = states * symbols
    for block in range(len(values.chart)):
        chart, alpha, vectors, weights, readings, scales = _block(values, block, states, size)
        for t in range(first, last + 1):
            popped, on_top = shaped(scratch[0], (t, size, states)), shaped(scratch[1], (t + 1, size))
            if floor:
                _add(weights[t - 1], floor)
            else:
                _exponentiate(weights[t - 1])
            _pop(t, chart, weights[t - 1], popped)
            _move(t, chart, weights[t - 1], popped)
            if floor:
                for k in range(t + 1):
                    _add(_gamma(chart, k, t), floor)
            _weigh_cells(t, chart, alpha, on_top)
            total = constant(0.0)
            for element in on_top.flat:
                total += get(element)
            scale = constant(1.0) / total
            put(scales[t - 1], scale)
            for k in range(t + 1):
                _multiply(_gamma(chart, k, t), scale)
            _multiply(on_top, scale)
            for d in range(size):
                total = constant(0.0)
                for k in range(t + 1):
                    total += get(on_top[k, d])
                put(alpha[t + 1, d], total)
            if floor:
                _add(alpha[t + 1], floor)
            _clear(readings[t - 1])
            add_product(readings[t - 1], on_top.T, vectors[: t + 1])


@subroutine
def _exponentiate(logits: Any) -> None:
    largest = constant(-np.inf)
    for element in logits.flat:
        largest = larger(largest, get(element))
    for element in logits.flat:
        put(element, exp(get(element) - largest))


@subroutine
def _pop(t: int, chart: Any, weights: Any, popped: Any) -> None:
    """popped[j, c, r]: from c, push a cell at step j, and pop it at step t into state r."""
    _clear(popped)
    for j in range(1, t):  # The bottom cell cannot be popped.
        before = _gamma(chart, j, t - 1)
        add_product(popped[j, : len(before)], before, weights[:, 2 * len(weights) :])


@subroutine
def _move(t: int, chart: Any, weights: Any, popped: Any) -> None:
    """Gamma after step t, not yet scaled."""
    size = len(weights)
    symbols = size // popped.shape[2]
    pushed = _gamma(chart, t, t)
    for c in range(len(pushed)):
        for d in range(size):
            put(pushed[c, d], get(weights[c, d]))
    for k in range(t):
        gamma = _gamma(chart, k, t)
        _clear(gamma)
        add_product(gamma, _gamma(chart, k, t - 1), weights[:, size : 2 * size])
        for j in range(k + 1, t):  # Popping the cell pushed at j uncovers the one before, symbol and all.
            covered = _gamma(chart, k, j - 1)
            for y in range(symbols):
                add_product(gamma[:, y::symbols], covered[:, y::symbols], popped[j, y::symbols])


@subroutine
def _weigh_cells(t: int, chart: Any, alpha: Any, on_top: Any) -> None:
    """on_top[k, d]: the weight of the runs that are in d with the cell pushed at k on top."""
    _clear(on_top)
    for k in range(t + 1):
        gamma = _gamma(chart, k, t)
        for c in range(len(gamma)):
            prefix = get(alpha[k, c])
            for d in range(gamma.shape[1]):
                put(on_top[k, d], get(on_top[k, d]) + prefix * get(gamma[c, d]))


@kernel
def retreat(first: int, last: int, sizes: Any, values: Tables, gradients: Tables, scratch: Any) -> None:
    """Go back through the steps from last to first, given the gradients of their readings."""
    states, symbols = (3, 3) if sizes is None else sizes
    size, width = states * symbols, values.vectors.shape[2]
    for block in range(len(values.chart)):
        chart, alpha, vectors, weights, readings, scales = _block(values, block, states, size)
        d_chart, d_alpha, d_vectors, d_logits, d_readings, _ = _block(gradients, block, states, size)
        if last == len(weights):
            for t in range(last + 1):
                for k in range(t + 1):
                    _clear(_gamma(d_chart, k, t))
        for t in range(last, first - 1, -1):
            popped, on_top = shaped(scratch[0], (t, size, states)), shaped(scratch[1], (t + 1, size))
            d_popped, d_on_top = shaped(scratch[2], popped.shape), shaped(scratch[3], on_top.shape)
            reading, d_reading = readings[t - 1], d_readings[t - 1]
            _pop(t, chart, weights[t - 1], popped)
            _weigh_cells(t, chart, alpha, on_top)
            add_product(d_vectors[: t + 1], on_top, d_reading)

            # The scale counts as a constant, but the reading is still a ratio, whose denominator is now 1.
            through_total = constant(0.0)
            for d in range(size):
                for i in range(width):
                    through_total += get(d_reading[d, i]) * get(reading[d, i])
            for k in range(t + 1):
                for d in range(size):
                    put(d_on_top[k, d], get(d_alpha[t + 1, d]) - through_total)
            add_product(d_on_top, vectors[: t + 1], d_reading.T)

            scale = get(scales[t - 1])
            for k in range(t + 1):
                gamma, d_gamma = _gamma(chart, k, t), _gamma(d_chart, k, t)
                for c in range(len(gamma)):
                    prefix, total = get(alpha[k, c]), get(d_alpha[k, c])
                    for d in range(size):
                        total += get(gamma[c, d]) * get(d_on_top[k, d])
                        put(d_gamma[c, d], (get(d_gamma[c, d]) + prefix * get(d_on_top[k, d])) * scale)
                    put(d_alpha[k, c], total)
            _unmove(t, chart, weights[t - 1], popped, d_chart, d_logits[t - 1], d_popped)


@subroutine
def _unmove(
    t: int, chart: Any, weights: Any, popped: Any, d_chart: Any, d_logits: Any, d_popped: Any
) -> None:
    """The derivative of `_exponentiate`, `_pop` and `_move`."""
    size = len(weights)
    symbols = size // popped.shape[2]
    _clear(d_logits)
    _clear(d_popped)
    d_pushed = _gamma(d_chart, t, t)
    for c in range(len(d_pushed)):
        for d in range(size):
            put(d_logits[c, d], get(d_pushed[c, d]))
    for k in range(t):
        before, d_before, d_gamma = _gamma(chart, k, t - 1), _gamma(d_chart, k, t - 1), _gamma(d_chart, k, t)
        add_product(d_before, d_gamma, weights[:, size : 2 * size].T)
        add_product(d_logits[:, size : 2 * size], before.T, d_gamma)
        for j in range(k + 1, t):
            covered, d_covered = _gamma(chart, k, j - 1), _gamma(d_chart, k, j - 1)
            for y in range(symbols):
                add_product(d_covered[:, y::symbols], d_gamma[:, y::symbols], popped[j, y::symbols].T)
                add_product(d_popped[j, y::symbols], covered[:, y::symbols].T, d_gamma[:, y::symbols])
        if k:  # Only the cells under k add to d_popped[k], so it is complete.
            add_product(d_before, d_popped[k, : len(before)], weights[:, 2 * size :].T)
            add_product(d_logits[:, 2 * size :], before.T, d_popped[k, : len(before)])
    for c in range(size):
        for move in range(weights.shape[1]):  # So far these were the gradients of exp(logits).
            put(d_logits[c, move], get(d_logits[c, move]) * get(weights[c, move]))


@subroutine
def _block(tables: Tables, block: int, states: int, size: int) -> tuple[Any, ...]:
    steps, width = tables.weights.shape[1], tables.vectors.shape[2]
    return (
        shaped(tables.chart[block % len(tables.chart)], (tables.chart.shape[1], size, size)),
        shaped(tables.alpha[block], (steps + 2, size)),
        shaped(tables.vectors[block], (steps + 1, width)),
        shaped(tables.weights[block], (steps, size, 2 * size + states)),
        shaped(tables.readings[block], (steps, size, width)),
        shaped(tables.scales[block], (steps,)),
    )


@subroutine
def _gamma(chart: Any, k: int, t: int) -> Any:
    """gamma[k] after step t. Steps 0 and 1 always start from configuration 0, so they need just that row."""
    size = chart.shape[1]
    return shaped(chart[np.uintp((t * (t + 1) >> 1) + k)], (1 if k < 2 else size, size))


@subroutine
def _clear(matrix: Any) -> None:
    for element in matrix.flat:
        put(element, constant(0.0))


@subroutine
def _add(matrix: Any, amount: float) -> None:
    for element in matrix.flat:
        put(element, get(element) + constant(amount))


@subroutine
def _multiply(matrix: Any, factor: Any) -> None:
    for element in matrix.flat:
        put(element, get(element) * factor)
