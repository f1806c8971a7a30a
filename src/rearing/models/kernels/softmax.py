"""Softmax and cross-entropy in one pass over a block of logits, in place."""

import math

import numba
import numpy as np

from rearing.models.kernels.rounding import fitted, wide
from rearing.stacks.compiling import kernel, subroutine

f32 = np.float32


@numba.njit(inline="always")
def exp(x: np.float32) -> np.float32:
    """e^x for x <= 0, as 2^whole times a series for the rest. Unlike libm's, it vectorises."""
    # The floor of 2^-80 keeps later products clear of subnormal numbers, which are slow. NaN passes it.
    power = x * f32(1 / math.log(2))
    power = f32(-80) if power < f32(-80) else power
    whole = np.rint(power)
    r = (power - whole) * f32(math.log(2))
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * tail))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@kernel
def cross_entropy(logits: np.ndarray, largest: np.ndarray, targets: np.ndarray) -> float:
    """The summed loss of [rows, vocabulary] logits, which it overwrites with their gradient."""
    picked, totals = np.empty(len(logits), f32), np.empty(len(logits), f32)
    for first in range(0, len(logits), 4):
        last = min(first + 3, len(logits) - 1)
        for n in range(first, last + 1):
            row, top = logits[n], largest[n]
            picked[n] = top - row[targets[n]]
            for i in range(len(row)):
                row[i] = exp(row[i] - top)
        _sum_rows(logits, first, min(first + 1, last), min(first + 2, last), last, totals)
        for n in range(first, last + 1):
            row, scale = logits[n], f32(1) / totals[n]
            for i in range(len(row)):
                row[i] *= scale
            row[targets[n]] -= f32(1)
    loss = 0.0
    for n in range(len(logits)):
        loss += picked[n]
        loss += math.log(totals[n])
    return loss


@kernel
def column_cross_entropy(logits: np.ndarray, raised: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The loss of each column of [tokens, columns] logits, which it overwrites with their gradient.

    They may be in bfloat16. `raised` is added to each token's logits first.
    """
    tokens, columns = logits.shape
    largest, totals = np.full(columns, -np.inf, f32), np.zeros(columns, f32)
    for token in range(tokens):
        rise = raised[token]
        for n in range(columns):
            logit = wide(logits[token, n]) + rise
            largest[n] = logit if logit > largest[n] else largest[n]
    losses = np.empty(columns, f32)
    for n in range(columns):
        losses[n] = largest[n] - wide(logits[targets[n], n]) - raised[targets[n]]
    for token in range(tokens):
        rise = raised[token]
        for n in range(columns):
            weight = exp(wide(logits[token, n]) + rise - largest[n])
            totals[n] += weight
            logits[token, n] = fitted(weight, logits)
    for n in range(columns):
        losses[n] += np.log(totals[n])
        totals[n] = f32(1) / totals[n]
    for token in range(tokens):
        for n in range(columns):
            logits[token, n] = fitted(wide(logits[token, n]) * totals[n], logits)
    for n in range(columns):
        logits[targets[n], n] = fitted(np.expm1(-losses[n]), logits)
    return losses


@subroutine
def _sum_rows(rows: np.ndarray, a: int, b: int, c: int, d: int, totals: np.ndarray) -> None:
    """Each addition of a sum waits for the one before, so four sums take hardly longer than one."""
    sum_a, sum_b, sum_c, sum_d = f32(0), f32(0), f32(0), f32(0)
    row_a, row_b, row_c, row_d = rows[a], rows[b], rows[c], rows[d]
    for i in range(len(row_a)):
        sum_a += row_a[i]
        sum_b += row_b[i]
        sum_c += row_c[i]
        sum_d += row_d[i]
    totals[a], totals[b], totals[c], totals[d] = sum_a, sum_b, sum_c, sum_d
