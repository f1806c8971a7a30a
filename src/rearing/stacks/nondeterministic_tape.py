"""The compiled nondeterministic stack, as seen from NumPy."""

import math
from typing import Any

import numpy as np
import torch

from rearing.stacks.chart import advance, retreat
from rearing.stacks.compiling import kernel, subroutine
from rearing.stacks.lanes import NUMBER
from rearing.stacks.memory import LANES


class NondeterministicTape:
    """Steps t = 1..steps forward, then back in the opposite order. Inside, all is float64.

    Moves and pushed vectors are the first and last columns of one contiguous array, `controls`.
    """

    def __init__(self, batch: int, steps: int, bottom: np.ndarray, states: int, symbols: int) -> None:
        blocks, size, width = -(-batch // LANES), states * symbols, len(bottom)
        self._steps, self._moves = steps, size * (2 * size + states)
        self._chart = _empty(blocks, (steps + 1) * (steps + 2) // 2 * size, size)
        self._alpha = _zeros(blocks, steps + 2, size)
        self._vectors = _zeros(blocks, steps + 1, width)
        self._weights = _empty(steps, blocks, size, 2 * size + states)
        self._readings = _empty(steps, blocks, size, width)
        self._scales = _empty(steps, blocks)
        self._chart["lanes"][:, :size] = 0
        self._chart["lanes"][:, 0, 0] = 1
        self._alpha["lanes"][:, :2, 0] = 1
        self._vectors["lanes"][:, 0] = bottom[:, None]

    def forward(self, t: int, controls: np.ndarray, out: np.ndarray) -> None:
        """Write the reading after step t, flattened, in the last columns of `out`."""
        values = self._values(t)
        _, _, vectors, weights, reading, _ = values
        _exponentiate(controls, _floats(weights))
        _interleave(controls, _floats(vectors), t * vectors.shape[2], vectors.shape[2])
        advance(t, *values)
        _separate(_floats(reading), 0, reading[0].size, out, out.shape[1] - reading[0].size)

    def backward(self, t: int, d_out: np.ndarray, d_controls: np.ndarray) -> None:
        """Given the gradient of the reading, in the last columns of `d_out`, write that of the controls."""
        values = self._values(t)
        if t == self._steps:
            self._gradients = (_empty(*self._chart.shape), *(_zeros(*value.shape) for value in values[1:5]))
        _, _, d_vectors, d_logits, d_reading = self._gradients
        width = d_vectors.shape[2]
        _interleave(d_out, _floats(d_reading), 0, d_reading[0].size)
        retreat(t, values, self._gradients)
        _separate(_floats(d_logits), 0, self._moves, d_controls, 0)
        _separate(_floats(d_vectors), t * width, width, d_controls, self._moves)
        if t == 1:
            self.d_bottom = d_vectors["lanes"][:, 0].sum((0, 2))  # Through the readings after steps 1 on.
            del self._gradients

    def _values(self, t: int) -> tuple[np.ndarray, ...]:
        step = self._weights[t - 1], self._readings[t - 1], self._scales[t - 1]
        return self._chart, self._alpha, self._vectors, *step


def _empty(*shape: int) -> np.ndarray:
    # From torch, whose memory is aligned to cache lines.
    return torch.empty(math.prod(shape) * LANES, dtype=torch.float64).numpy().view(NUMBER).reshape(shape)


def _zeros(*shape: int) -> np.ndarray:
    numbers = _empty(*shape)
    numbers.view(np.float64).fill(0)
    return numbers


def _floats(numbers: np.ndarray) -> np.ndarray:
    """The same memory as [blocks, numbers * LANES]."""
    return numbers.reshape(len(numbers), -1).view(np.float64)


@kernel
def _interleave(rows: Any, blocks: Any, start: int, count: int) -> None:
    """Copy the last `count` columns of each row to its lane, from number `start` on."""
    for b in range(len(rows)):
        source, target = rows[b, rows.shape[1] - count :], blocks[b // LANES, start * LANES + b % LANES :]
        for i in range(count):
            target[i * LANES] = source[i]


@kernel
def _separate(blocks: Any, start: int, count: int, rows: Any, column: int) -> None:
    """Copy `count` numbers of each lane, from `start` on, to its row, from `column` on."""
    for b in range(len(rows)):
        source, target = blocks[b // LANES, start * LANES + b % LANES :], rows[b, column:]
        for i in range(count):
            target[i] = source[i * LANES]


@kernel
def _exponentiate(logits: Any, weights: Any) -> None:
    """Interleaved weights, the largest of each sequence being 1. Spare lanes repeat the last sequence."""
    count = weights.shape[1] // LANES
    for block in range(len(weights)):
        target = weights[block]
        for lane in range(LANES):
            source = logits[min(block * LANES + lane, len(logits) - 1)]
            largest = source[0]
            for i in range(count):
                largest = source[i] if source[i] > largest else largest
            for i in range(count):
                target[i * LANES + lane] = np.float64(source[i]) - np.float64(largest)
        for i in range(len(target)):
            target[i] = _exp(target[i])


_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@subroutine
def _exp(x: float) -> float:
    """exp(x) for x <= 0, as 2**k exp(rest). Unlike a call of the C library's, this vectorises."""
    k = np.rint(x * (1 / math.log(2)))
    rest = x - k * math.log(2)
    series = 0.0
    for coefficient in _SERIES:
        series = series * rest + coefficient
    # Adding 2**52 leaves the biased exponent in the lowest bits, and the shift moves it to its place.
    power = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return 0.0 if x < -708 else series * power
