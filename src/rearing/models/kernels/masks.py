"""Dropout's loops over flat arrays. Each element has a draw, uniform on 16 bits, and a low one drops it."""

import numba
import numpy as np

from rearing.stacks.compiling import kernel

LEVELS = 2**16
f32, u64 = np.float32, np.uint64


@kernel
def split_mix(seed: int, count: int) -> np.ndarray:
    """The first outputs of the SplitMix64 generator."""
    bits = np.empty(count, u64)
    for i in range(count):
        z = u64(seed) + u64(i + 1) * u64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
        bits[i] = z ^ (z >> u64(31))
    return bits


@numba.njit(inline="always")
def _rule(p: float) -> tuple[np.uint16, np.float32]:
    """The least draw that is kept, and the factor for what is kept."""
    least = round(p * LEVELS)
    return np.uint16(least), f32(LEVELS / (LEVELS - least))


@kernel
def fill(draws: np.ndarray, p: float, mask: np.ndarray) -> None:
    """Writes the mask itself."""
    least, scale = _rule(p)
    for i in range(len(mask)):
        mask[i] = scale if draws[i] >= least else f32(0)


@kernel
def multiply(draws: np.ndarray, p: float, x: np.ndarray, product: np.ndarray) -> None:
    """product = dropout(x)"""
    least, scale = _rule(p)
    for i in range(len(x)):
        product[i] = x[i] * (scale if draws[i] >= least else f32(0))


@kernel
def add(draws: np.ndarray, p: float, x: np.ndarray, change: np.ndarray) -> None:
    """change = x + dropout(change)"""
    least, scale = _rule(p)
    for i in range(len(x)):
        change[i] = x[i] + change[i] * (scale if draws[i] >= least else f32(0))


@kernel
def relu(draws: np.ndarray, p: float, x: np.ndarray) -> None:
    """x = dropout(relu(x))"""
    least, scale = _rule(p)
    for i in range(len(x)):
        x[i] *= scale if (draws[i] >= least) & (x[i] > 0) else f32(0)


@kernel
def relu_backward(p: float, y: np.ndarray, d_y: np.ndarray, d_x: np.ndarray) -> None:
    """The gradient of `relu`. Its output y shows what was kept, so it needs no draws."""
    _, scale = _rule(p)
    for i in range(len(y)):
        d_x[i] = d_y[i] * (scale if y[i] > 0 else f32(0))
