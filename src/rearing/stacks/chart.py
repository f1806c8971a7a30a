"""One step of the nondeterministic stack's dynamic programme, and its derivative, compiled.

The notation is that of `plain.NondeterministicStack`. With C configurations, a block of `LANES` sequences has

    chart    [rows, C]             gamma after each step; that of step t has a row for each (k <= t, c)
    alpha    [steps + 2, C]
    vectors  [steps + 1, width]    what each step pushed, the bottom first
    weights  [C, 2C + states]      this step's pushes, replacements and pops
    reading  [C, width]            after this step
    scale    one number            what this step's gamma was multiplied by, to make its runs sum to 1

The kernels take these with one more axis in front, for the blocks. `d_x` is the gradient of x.
"""

from typing import Any

import numpy as np

from rearing.stacks.compiling import kernel, subroutine
from rearing.stacks.lanes import NUMBER, add_product, constant, get, put


@kernel
def advance(t: int, chart: Any, alpha: Any, vectors: Any, weights: Any, reading: Any, scale: Any) -> None:
    size = chart.shape[2]
    popped = np.empty(((t - 1) * size, weights.shape[2] - 2 * size), NUMBER)
    on_top = np.empty((t + 1, size), NUMBER)
    for block in range(len(chart)):
        gamma = _gamma(chart[block], t)
        _move(t, chart[block], weights[block], popped)
        _weigh_cells(alpha[block], gamma, on_top)
        total = constant(0.0)
        for k in range(t + 1):
            for d in range(size):
                total += get(on_top[k, d])
        put(scale[block], constant(1.0) / total)
        _multiply(gamma, get(scale[block]))
        _multiply(on_top, get(scale[block]))
        for d in range(size):
            total = constant(0.0)
            for k in range(t + 1):
                total += get(on_top[k, d])
            put(alpha[block, t + 1, d], total)
        _clear(reading[block])
        add_product(reading[block], on_top.T, vectors[block, : t + 1])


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
        covered = _gamma(chart, j - 1)
        for y in range(symbols):
            part = popped[(j - 1) * size + y : j * size : symbols]
            add_product(gamma[: j * size, y::symbols], covered[:, y::symbols], part)


@kernel
def retreat(t: int, values: Any, gradients: Any) -> None:
    """Undo step t. Adds to the gradients of the chart, alpha and vectors; sets that of the step's logits."""
    chart, alpha, vectors, weights, reading, scale = values
    d_chart, d_alpha, d_vectors, d_logits, d_reading = gradients
    size, width = reading.shape[1:]
    popped = np.empty(((t - 1) * size, weights.shape[2] - 2 * size), NUMBER)
    d_popped = np.empty_like(popped)
    on_top = np.empty((t + 1, size), NUMBER)
    d_on_top = np.empty_like(on_top)
    for block in range(len(chart)):
        if t + 1 == vectors.shape[1]:
            _clear(d_chart[block])
        gamma, d_gamma = _gamma(chart[block], t), _gamma(d_chart[block], t)
        _weigh_cells(alpha[block], gamma, on_top)
        add_product(d_vectors[block, : t + 1], on_top, d_reading[block])

        # The scale counts as a constant, but the reading is still a ratio, whose denominator is now 1.
        through_total = constant(0.0)
        for d in range(size):
            for i in range(width):
                through_total += get(d_reading[block, d, i]) * get(reading[block, d, i])
        for k in range(t + 1):
            for d in range(size):
                put(d_on_top[k, d], get(d_alpha[block, t + 1, d]) - through_total)
        add_product(d_on_top, vectors[block, : t + 1], d_reading[block].T)

        factor = get(scale[block])
        for k in range(t + 1):
            for c in range(size):
                row, prefix, total = (
                    np.uintp(k * size + c),
                    get(alpha[block, k, c]),
                    get(d_alpha[block, k, c]),
                )
                for d in range(size):
                    total += get(gamma[row, d]) * get(d_on_top[k, d])
                    put(d_gamma[row, d], (get(d_gamma[row, d]) + prefix * get(d_on_top[k, d])) * factor)
                put(d_alpha[block, k, c], total)
        _unmove(t, chart[block], weights[block], popped, d_chart[block], d_logits[block], d_popped)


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
        for y in range(symbols):
            rows = slice((j - 1) * size + y, j * size, symbols)
            d_uncovered = d_gamma[: j * size, y::symbols]
            add_product(d_covered[:, y::symbols], d_uncovered, popped[rows].T)
            add_product(d_popped[rows], covered[:, y::symbols].T, d_uncovered)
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
def _gamma(chart: Any, t: int) -> Any:
    size = chart.shape[1]
    start = t * (t + 1) // 2 * size
    return chart[start : start + (t + 1) * size]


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
