"""The nondeterministic stack's dynamic programme and its derivative, compiled.

The notation is that of `plain.NondeterministicStack`. Steps count from 1, and `d_x` is the gradient of x.
"""

from typing import Any, NamedTuple

import numpy as np

from rearing.stacks.compiling import kernel, subroutine
from rearing.stacks.lanes import add_product, constant, exp, get, larger, put, shaped


class Tables(NamedTuple):
    """Arrays of `lanes.NUMBER`, with a first axis for the blocks of sequences. C counts configurations."""

    chart: Any  # [rows, C]: gamma after each step. That of step t has a row for each (k <= t, c).
    alpha: Any  # [steps + 2, C]
    vectors: Any  # [steps + 1, width]: the bottom, then what each step pushed
    weights: Any  # [steps, C, 2C + states]: logits until the step is taken. The gradient is the logits'.
    readings: Any  # [steps, C, width]
    scales: Any  # [steps]: what each gamma was multiplied by, to make its runs sum to 1


@kernel
def advance(first: int, last: int, sizes: Any, values: Tables, scratch: Any) -> None:
    """Take the steps from first to last. `sizes` is (states, symbols), or None for the usual three of each.

    Numba compiles the two cases apart, and with constant sizes the code is half as fast again.
    """
    states, symbols = (3, 3) if sizes is None else sizes
    size = states * symbols
    for block in range(len(values.chart)):
        chart, alpha, vectors, weights, readings, scales = _block(values, block, states, size)
        for t in range(first, last + 1):
            popped, on_top = shaped(scratch[0], ((t - 1) * size, states)), shaped(scratch[1], (t + 1, size))
            _exponentiate(weights[t - 1])
            _move(t, chart, weights[t - 1], popped)
            gamma = _gamma(chart, t)
            _weigh_cells(alpha, gamma, on_top)
            total = constant(0.0)
            for element in on_top.flat:
                total += get(element)
            scale = constant(1.0) / total
            put(scales[t - 1], scale)
            _multiply(gamma, scale)
            _multiply(on_top, scale)
            for d in range(size):
                total = constant(0.0)
                for k in range(t + 1):
                    total += get(on_top[k, d])
                put(alpha[t + 1, d], total)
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
def _move(t: int, chart: Any, weights: Any, popped: Any) -> None:
    """Gamma after step t, not yet scaled."""
    size = len(weights)
    symbols = size // popped.shape[1]
    before, gamma = _gamma(chart, t - 1), _gamma(chart, t)
    _clear(gamma)
    for c in range(size):
        for d in range(size):
            put(gamma[t * size + c, d], get(weights[c, d]))
    add_product(gamma[: t * size], before, weights[:, size : 2 * size])
    _clear(popped)
    add_product(popped, before[size:], weights[:, 2 * size :])  # The bottom cell cannot be popped.
    for j in range(1, t):  # Popping the cell pushed at j uncovers what was on top before j, symbol and all.
        covered, part = _gamma(chart, j - 1), _cell(popped, j - 1, size)
        for k in range(j):
            for y in range(symbols):
                add_product(
                    _cell(gamma, k, size)[:, y::symbols],
                    _cell(covered, k, size)[:, y::symbols],
                    part[y::symbols],
                )


@kernel
def retreat(first: int, last: int, sizes: Any, values: Tables, gradients: Tables, scratch: Any) -> None:
    """Go back through the steps from last to first, given the gradients of their readings."""
    states, symbols = (3, 3) if sizes is None else sizes
    size, width = states * symbols, values.vectors.shape[2]
    for block in range(len(values.chart)):
        chart, alpha, vectors, weights, readings, scales = _block(values, block, states, size)
        d_chart, d_alpha, d_vectors, d_logits, d_readings, _ = _block(gradients, block, states, size)
        if last == len(weights):
            _clear(d_chart)
        for t in range(last, first - 1, -1):
            popped, on_top = shaped(scratch[0], ((t - 1) * size, states)), shaped(scratch[1], (t + 1, size))
            d_popped, d_on_top = shaped(scratch[2], popped.shape), shaped(scratch[3], on_top.shape)
            gamma, d_gamma = _gamma(chart, t), _gamma(d_chart, t)
            reading, d_reading = readings[t - 1], d_readings[t - 1]
            _weigh_cells(alpha, gamma, on_top)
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
                for c in range(size):
                    row, prefix, total = np.uintp(k * size + c), get(alpha[k, c]), get(d_alpha[k, c])
                    for d in range(size):
                        total += get(gamma[row, d]) * get(d_on_top[k, d])
                        put(d_gamma[row, d], (get(d_gamma[row, d]) + prefix * get(d_on_top[k, d])) * scale)
                    put(d_alpha[k, c], total)
            _unmove(t, chart, weights[t - 1], popped, d_chart, d_logits[t - 1], d_popped)


@subroutine
def _unmove(
    t: int, chart: Any, weights: Any, popped: Any, d_chart: Any, d_logits: Any, d_popped: Any
) -> None:
    size = len(weights)
    symbols = size // popped.shape[1]
    before, d_before, d_gamma = _gamma(chart, t - 1), _gamma(d_chart, t - 1), _gamma(d_chart, t)
    _clear(popped)
    add_product(popped, before[size:], weights[:, 2 * size :])
    _clear(d_popped)
    for j in range(1, t):
        covered, d_covered = _gamma(chart, j - 1), _gamma(d_chart, j - 1)
        part, d_part = _cell(popped, j - 1, size), _cell(d_popped, j - 1, size)
        for k in range(j):
            for y in range(symbols):
                d_uncovered = _cell(d_gamma, k, size)[:, y::symbols]
                add_product(_cell(d_covered, k, size)[:, y::symbols], d_uncovered, part[y::symbols].T)
                add_product(d_part[y::symbols], _cell(covered, k, size)[:, y::symbols].T, d_uncovered)
    add_product(d_before[size:], d_popped, weights[:, 2 * size :].T)
    add_product(d_before, d_gamma[: t * size], weights[:, size : 2 * size].T)

    _clear(d_logits)
    add_product(d_logits[:, 2 * size :], before[size:].T, d_popped)
    add_product(d_logits[:, size : 2 * size], before.T, d_gamma[: t * size])
    for c in range(size):
        for d in range(size):
            put(d_logits[c, d], get(d_gamma[t * size + c, d]))
        for move in range(weights.shape[1]):  # So far these were the gradients of exp(logits).
            put(d_logits[c, move], get(d_logits[c, move]) * get(weights[c, move]))


@subroutine
def _block(tables: Tables, block: int, states: int, size: int) -> tuple[Any, ...]:
    steps, width = tables.weights.shape[1], tables.vectors.shape[2]
    return (
        shaped(tables.chart[block % len(tables.chart)], (tables.chart.shape[1], size)),
        shaped(tables.alpha[block], (steps + 2, size)),
        shaped(tables.vectors[block], (steps + 1, width)),
        shaped(tables.weights[block], (steps, size, 2 * size + states)),
        shaped(tables.readings[block], (steps, size, width)),
        shaped(tables.scales[block], (steps,)),
    )


@subroutine
def _gamma(chart: Any, t: int) -> Any:
    size = chart.shape[1]
    start = t * (t + 1) // 2 * size
    return chart[start : start + (t + 1) * size]


@subroutine
def _cell(matrix: Any, k: int, size: int) -> Any:
    return shaped(matrix[k * size], (size, matrix.shape[1]))


@subroutine
def _weigh_cells(alpha: Any, gamma: Any, on_top: Any) -> None:
    """on_top[k, d]: the weight of the runs that are in d with the cell pushed at k on top."""
    cells, size = on_top.shape
    for k in range(cells):
        for d in range(size):
            total = constant(0.0)
            for c in range(size):
                total += get(alpha[k, c]) * get(gamma[np.uintp(k * size + c), d])
            put(on_top[k, d], total)


@subroutine
def _clear(matrix: Any) -> None:
    for element in matrix.flat:
        put(element, constant(0.0))


@subroutine
def _multiply(matrix: Any, factor: Any) -> None:
    for element in matrix.flat:
        put(element, get(element) * factor)
