"""The elementwise parts of one step, compiled. Arrays are contiguous, [batch, columns], of one dtype.

Rows are sliced before the inner loops, and constants are float32, so that the loops vectorise at full width.
"""

import math
from typing import Any

import numpy as np

from rearing.stacks.compiling import kernel, subroutine

_ONE, _HALF = np.float32(1), np.float32(0.5)

# The rational approximation that Eigen and XLA use for float32, in powers of x squared, highest first.
_LIMIT = np.float32(7.90531110763549805)
_ABOVE = tuple(
    np.float32(coefficient)
    for coefficient in (
        -2.76076847742355e-16,
        2.00018790482477e-13,
        -8.60467152213735e-11,
        5.12229709037114e-08,
        1.48572235717979e-05,
        6.37261928875436e-04,
        4.89352455891786e-03,
    )
)
_BELOW = tuple(
    np.float32(coefficient)
    for coefficient in (
        1.19825839466702e-06,
        1.18534705686654e-04,
        2.26843463243900e-03,
        4.89352518554385e-03,
    )
)


@subroutine
def _tanh(x: Any) -> Any:
    """In float32, within 5e-7 of tanh. Unlike a call of the C library's, this vectorises."""
    if isinstance(x, np.float64):
        return math.tanh(x)
    x = _LIMIT if x > _LIMIT else x
    x = -_LIMIT if x < -_LIMIT else x
    square = x * x
    above, below = _ABOVE[0], _BELOW[0]
    for coefficient in _ABOVE[1:]:
        above = above * square + coefficient
    for coefficient in _BELOW[1:]:
        below = below * square + coefficient
    return x * above / below


@kernel
def tanh(values: Any) -> None:
    """Replaces each of the values by its tanh."""
    flat = values.ravel()
    for i in range(len(flat)):
        flat[i] = _tanh(flat[i])


@kernel
def tanh_backward(state: Any, d_state: Any, d_gates: Any) -> None:
    """Writes the gradient of tanh's input, given its output `state` and the gradient of that."""
    value, d_value, out = state.ravel(), d_state.ravel(), d_gates.ravel()
    for i in range(len(out)):
        out[i] = d_value[i] * (_ONE - value[i] * value[i])


@kernel
def lstm(gates: Any, slopes: Any, before: Any, cells: Any, squashed: Any, state: Any) -> None:
    """Activate the gates in place; write the new cells, their tanh and the new state."""
    batch, width = state.shape
    for b in range(batch):
        row = gates[b]
        for i in range(len(row)):
            row[i] = slopes[i] * _tanh(slopes[i] * row[i]) + (_ONE - slopes[i])
        forget, new = row[width:], row[2 * width :]
        for i in range(width):
            cells[b, i] = forget[i] * before[b, i] + row[i] * new[i]
    source, target = cells.ravel(), squashed.ravel()
    for i in range(len(target)):
        target[i] = _tanh(source[i])
    for b in range(batch):
        leave = gates[b, 3 * width :]
        for i in range(width):
            state[b, i] = leave[i] * squashed[b, i]


@kernel
def lstm_backward(gates: Any, before: Any, squashed: Any, d_state: Any, d_cells: Any, d_gates: Any) -> None:
    """`d_cells` comes in for the cells after the step, and goes out for those before it."""
    batch, width = d_state.shape
    for b in range(batch):
        row, d_row = gates[b], d_gates[b]
        enter, forget, new, leave = row, row[width:], row[2 * width :], row[3 * width :]
        d_enter, d_forget, d_new, d_leave = d_row, d_row[width:], d_row[2 * width :], d_row[3 * width :]
        for i in range(width):
            through = d_state[b, i] * leave[i]
            d_leave[i] = through * squashed[b, i] * (_ONE - leave[i])
            d_cells[b, i] += through * (_ONE - squashed[b, i] * squashed[b, i])
        for i in range(width):
            through = d_cells[b, i] * enter[i]
            d_enter[i] = through * new[i] * (_ONE - enter[i])
            d_new[i] = through * (_ONE - new[i] * new[i])
        for i in range(width):
            through = d_cells[b, i] * forget[i]
            d_forget[i] = through * before[b, i] * (_ONE - forget[i])
            d_cells[b, i] = through


@kernel
def send(state: Any, mask: Any, above: Any, own: Any) -> None:
    """Write the state, masked, at the start of `above`, and as it is before the last column of `own`."""
    batch, width = state.shape
    for b in range(batch):
        recurrent = own[b, own.shape[1] - 1 - width :]
        for i in range(width):
            above[b, i] = state[b, i] * mask[b, i]
            recurrent[i] = state[b, i]


@kernel
def collect(d_above: Any, mask: Any, d_own: Any, d_state: Any) -> None:
    """The derivative of `send`. `d_own` lacks the last column."""
    batch, width = d_state.shape
    for b in range(batch):
        d_recurrent = d_own[b, d_own.shape[1] - width :]
        for i in range(width):
            d_state[b, i] = d_above[b, i] * mask[b, i] + d_recurrent[i]


@kernel
def add_columns(source: Any, source_start: int, target: Any, target_start: int, count: int) -> None:
    """Adds `count` columns of the source to as many of the target, each from its own start."""
    for b in range(len(source)):
        extra, total = source[b, source_start:], target[b, target_start:]
        for i in range(count):
            total[i] += extra[i]


@kernel
def squash(controls: Any, actions: int, normalise: bool) -> None:
    """In place: a softmax over the first `actions` columns if `normalise`, and a sigmoid on the others."""
    for b in range(len(controls)):
        row, pushed = controls[b], controls[b, actions:]
        for i in range(len(pushed)):
            pushed[i] = _HALF * _tanh(_HALF * pushed[i]) + _HALF
        if normalise:
            largest, total = row[0], controls.dtype.type(0)
            for i in range(actions):
                largest = max(largest, row[i])
            for i in range(actions):
                row[i] = math.exp(row[i] - largest)
                total += row[i]
            for i in range(actions):
                row[i] /= total


@kernel
def squash_backward(controls: Any, actions: int, normalise: bool, d_controls: Any) -> None:
    """Turns `d_controls` from the gradient of the outputs of `squash` into that of its inputs."""
    for b in range(len(controls)):
        pushed, d_pushed = controls[b, actions:], d_controls[b, actions:]
        for i in range(len(pushed)):
            d_pushed[i] *= pushed[i] * (_ONE - pushed[i])
        if normalise:
            mean = controls.dtype.type(0)
            for i in range(actions):
                mean += controls[b, i] * d_controls[b, i]
            for i in range(actions):
                d_controls[b, i] = controls[b, i] * (d_controls[b, i] - mean)
