"""Softmax and cross-entropy in one pass over a block of logits, in place."""

import math

import numba
import numpy as np

from rearing.stacks.compiling import kernel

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
    loss = 0.0
    for n in range(len(logits)):
        row, top = logits[n], largest[n]
        loss += top - row[targets[n]]
        for i in range(len(row)):
            row[i] = exp(row[i] - top)
        total = f32(0)
        for i in range(len(row)):
            total += row[i]
        loss += math.log(total)
        scale = f32(1) / total
        for i in range(len(row)):
            row[i] *= scale
        row[targets[n]] -= f32(1)
    return loss
