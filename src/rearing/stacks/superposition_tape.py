"""The compiled superposition stack, as seen from NumPy."""

from typing import Any

import numpy as np
from numba import njit

from rearing.stacks.compiling import kernel


class SuperpositionTape:
    """Goes forward through the steps, one at a call, then back. `done` is how many steps precede this one.

    A row of `controls` holds the probabilities of push, pop and keep, then the pushed vector.
    With the pushed vector laid above the old stack, each new cell is a blend of three neighbours.
    """

    def __init__(self, batch: int, steps: int, width: int, dtype: np.dtype) -> None:
        # Cells too deep to reach the top by the last step are left out, which changes no reading.
        depths = [min(t, steps - t + 1) for t in range(1, steps + 2)]
        self._cells = [np.zeros((batch, (depth + 2) * width), dtype) for depth in depths]
        self._actions = np.empty((steps, batch, 3), dtype)

    def forward(self, done: int, controls: np.ndarray, out: np.ndarray) -> None:
        """Write the reading in the last columns of `out`."""
        _blend(controls, self._actions[done], self._cells[done], self._cells[done + 1], out)

    def backward(self, done: int, d_out: np.ndarray, d_controls: np.ndarray) -> None:
        """Given the gradient of the reading, in the last columns of `d_out`, write that of the controls."""
        if done + 1 == len(self._actions):
            self._d_cells = np.zeros_like(self._cells[-1])
        d_old = np.zeros_like(self._cells[done])
        _unblend(self._actions[done], self._cells[done], d_out, self._d_cells, d_old, d_controls)
        self._d_cells = d_old


@kernel
def _blend(controls: Any, actions: Any, old: Any, new: Any, out: Any) -> None:
    width = controls.shape[1] - 3
    for b in range(len(controls)):
        push, pop, keep = controls[b, 0], controls[b, 1], controls[b, 2]
        actions[b, 0], actions[b, 1], actions[b, 2] = push, pop, keep
        above, level, below, cells = old[b], old[b, width:], old[b, 2 * width :], new[b, width:]
        pushed, reading = controls[b, 3:], out[b, out.shape[1] - width :]
        for i in range(width):
            above[i] = pushed[i]
        for i in range(len(below)):
            cells[i] = push * above[i] + keep * level[i] + pop * below[i]
        for i in range(width):
            reading[i] = cells[i]


@kernel
def _unblend(actions: Any, old: Any, d_out: Any, d_new: Any, d_old: Any, d_controls: Any) -> None:
    width = d_controls.shape[1] - 3
    count = old.shape[1] - 2 * width
    for b in range(len(actions)):
        d_cells, d_reading = d_new[b, width:], d_out[b, d_out.shape[1] - width :]
        for i in range(width):
            d_cells[i] += d_reading[i]
        for action, offset in ((0, 0), (1, 2 * width), (2, width)):
            d_controls[b, action] = _dot(d_cells, old[b, offset:], count)
            probability, d_source = actions[b, action], d_old[b, offset:]
            for i in range(count):
                d_source[i] += probability * d_cells[i]
        d_pushed = d_controls[b, 3:]
        for i in range(width):
            d_pushed[i] = d_old[b, i]


@njit(fastmath={"reassoc", "contract"})
def _dot(left: Any, right: Any, count: int) -> Any:
    """Reordered, so that it vectorises. A loop that also stored would pick its order by the addresses."""
    total = left.dtype.type(0)
    for i in range(count):
        total += left[i] * right[i]
    return total
