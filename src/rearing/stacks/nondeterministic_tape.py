"""The compiled nondeterministic stack, as seen from NumPy."""

import math
from typing import Any

import numpy as np

from rearing.stacks.chart import Tables, advance, retreat
from rearing.stacks.compiling import kernel
from rearing.stacks.lanes import NUMBER
from rearing.stacks.memory import LANES
from rearing.stacks.underflow import FLOOR, SAFE_GAIN, TOLERANCE, Underflow


class NondeterministicTape:
    """Goes forward through the steps, any number at a call, then back. Inside, all is float64.

    Arguments are [batch, steps of this call, :], with any strides. `done` is how many steps precede them.
    """

    def __init__(self, batch: int, steps: int, bottom: np.ndarray, states: int, symbols: int) -> None:
        blocks, size, width = -(-batch // LANES), states * symbols, len(bottom)
        self._batch, self._steps = batch, steps
        self._sizes = None if (states, symbols) == (3, 3) else (states, symbols)
        self._scratch = _empty(4, (steps + 1) * size * states)
        self._values = values = Tables(
            chart=_empty(blocks, (steps + 1) * (steps + 2) // 2, size, size),
            alpha=_zeros(blocks, steps + 2, size),
            vectors=_zeros(blocks, steps + 1, width),
            weights=_empty(blocks, steps, size, 2 * size + states),
            readings=_empty(blocks, steps, size, width),
            scales=_empty(blocks, steps),
        )
        values.chart["lanes"][:, 0, 0] = 0
        values.chart["lanes"][:, 0, 0, 0] = 1
        values.alpha["lanes"][:, :2, 0] = 1
        values.vectors["lanes"][:, 0] = bottom[:, None]

    def forward(self, done: int, logits: np.ndarray, pushed: np.ndarray, readings: np.ndarray) -> None:
        """Fills `readings`, which are flattened. The last step raises Underflow if any could be wrong."""
        values = self._values
        _interleave(logits, _floats(values.weights), done)
        _interleave(pushed, _floats(values.vectors), done + 1)
        last = done + logits.shape[1]
        advance(done + 1, last, self._sizes, values, self._scratch, 0.0)
        _separate(_floats(values.readings), done, readings)
        if last == self._steps:
            with np.errstate(all="ignore"):
                self._check_range()

    def _check_range(self) -> None:
        """The check that `underflow` describes. It uses no more memory than one block of sequences."""
        values = self._values
        scales = values.scales["lanes"]  # [blocks, steps, LANES]
        # No weight is over 1, so a step multiplies a run by at most the number of its moves.
        cleared = np.log(scales * values.weights.shape[3]).sum(1) <= SAFE_GAIN
        for block in np.flatnonzero(~cleared.all(1)):
            again = Tables(*(_copy(table[block : block + 1]) for table in values))
            advance(1, self._steps, self._sizes, again, self._scratch, FLOOR)
            agree = np.abs(again.scales["lanes"][0] / scales[block] - 1).max(0) <= TOLERANCE
            given_nan = np.isnan(values.weights["lanes"][block]).any((0, 1, 2))  # That shows by itself.
            if not (cleared[block] | agree | given_nan).all():
                raise Underflow

    def backward(self, done: int, d_readings: np.ndarray, d_logits: np.ndarray, d_pushed: np.ndarray) -> None:
        """Fills `d_logits` and `d_pushed`. The call with `done` = 0 also sets `d_bottom`."""
        values, last = self._values, done + d_readings.shape[1]
        if last == self._steps:
            # With all steps in one call, the blocks take turns with one chart, which stays in the cache.
            charts = len(values.chart) if done else 1
            self._gradients = values._replace(
                chart=_empty(charts, *values.chart.shape[1:]),
                alpha=_zeros(*values.alpha.shape),
                vectors=_zeros(*values.vectors.shape),
                weights=_empty(*values.weights.shape),
                readings=_empty(*values.readings.shape),
            )
        gradients = self._gradients
        _interleave(d_readings, _floats(gradients.readings), done)
        retreat(done + 1, last, self._sizes, values, gradients, self._scratch)
        _separate(_floats(gradients.weights), done, d_logits)
        _separate(_floats(gradients.vectors), done + 1, d_pushed)
        if not done:
            each = gradients.vectors["lanes"][:, 0].swapaxes(1, 2).reshape(-1, d_pushed.shape[2])
            self.d_bottom = each[: self._batch].sum(0)
            del self._gradients


def _empty(*shape: int, allocate: Any = np.empty) -> np.ndarray:
    """Aligned, so that no number straddles two cache lines."""
    memory = allocate((math.prod(shape) + 1) * NUMBER.itemsize, np.uint8)
    return np.ndarray(shape, NUMBER, memory, -memory.ctypes.data % NUMBER.itemsize)


def _zeros(*shape: int) -> np.ndarray:
    return _empty(*shape, allocate=np.zeros)


def _copy(table: np.ndarray) -> np.ndarray:
    copy = _empty(*table.shape)
    copy[:] = table
    return copy


def _floats(table: np.ndarray) -> np.ndarray:
    """The same memory as [blocks, steps, numbers * LANES]."""
    return np.ndarray((*table.shape[:2], table[0, 0].size * LANES), np.float64, table)


@kernel
def _interleave(sequences: Any, table: Any, start: int) -> None:
    """Copy each sequence to its lane, from step `start` on. Spare lanes repeat the last sequence."""
    batch, steps, count = sequences.shape
    for block in range(len(table)):
        for t in range(steps):
            target = table[block, start + t]
            for lane in range(LANES):
                source = sequences[min(block * LANES + lane, batch - 1), t]
                for i in range(count):
                    target[i * LANES + lane] = source[i]


@kernel
def _separate(table: Any, start: int, sequences: Any) -> None:
    batch, steps, count = sequences.shape
    for b in range(batch):
        for t in range(steps):
            source, target = table[b // LANES, start + t, b % LANES :], sequences[b, t]
            for i in range(count):
                target[i] = source[i * LANES]
