"""Layer normalisation of columns: the features of one token run down a column of [width, tokens]."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.kernels.suitability import suits_kernels
from rearing.stacks.compiling import kernel

EPSILON = 1e-5
f32 = np.float32


def layer_norm(x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
    """Normalises each column of x [width, tokens]. Gain and bias are [width]."""
    if suits_kernels(x):
        return _LayerNorm.apply(x.contiguous(), gain, bias)
    return torch.nn.functional.layer_norm(x.T, gain.shape, gain, bias, EPSILON).T


class _LayerNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, gain: Tensor, bias: Tensor) -> Tensor:
        y, moments = torch.empty_like(x), x.new_zeros(2, x.shape[1])
        _forward(*(t.numpy() for t in (x, gain, bias, moments, y)))
        ctx.save_for_backward(x, gain, moments)
        return y

    @staticmethod
    def backward(ctx: Any, d_y: Tensor) -> tuple[Tensor, ...]:
        x, gain, moments = ctx.saved_tensors
        gradients = torch.empty_like(x), torch.empty_like(gain), torch.empty_like(gain)
        _backward(*(t.numpy() for t in (x, gain, moments, d_y.contiguous(), *gradients)))
        return gradients


@kernel
def _forward(x: np.ndarray, gain: np.ndarray, bias: np.ndarray, moments: np.ndarray, y: np.ndarray) -> None:
    width, tokens = x.shape
    mean, scale, share = moments[0], moments[1], f32(1 / width)
    for d in range(width):
        for n in range(tokens):
            mean[n] += share * x[d, n]
    for d in range(width):
        for n in range(tokens):
            centred = x[d, n] - mean[n]
            scale[n] += centred * centred
    for n in range(tokens):
        scale[n] = f32(1) / np.sqrt(share * scale[n] + f32(EPSILON))
    for d in range(width):
        g, b = gain[d], bias[d]
        for n in range(tokens):
            y[d, n] = (x[d, n] - mean[n]) * scale[n] * g + b


@kernel
def _backward(
    x: np.ndarray,
    gain: np.ndarray,
    moments: np.ndarray,
    d_y: np.ndarray,
    d_x: np.ndarray,
    d_gain: np.ndarray,
    d_bias: np.ndarray,
) -> None:
    width, tokens = x.shape
    mean, scale = moments[0], moments[1]
    # The parts of a column's gradient that only shift or stretch it, which normalising undoes.
    shift, stretch = np.zeros(tokens, f32), np.zeros(tokens, f32)
    for d in range(width):
        share = gain[d] / f32(width)
        for n in range(tokens):
            normal = (x[d, n] - mean[n]) * scale[n]
            d_x[d, n] = normal
            shift[n] += share * d_y[d, n]
            stretch[n] += share * d_y[d, n] * normal
        to_gain, to_bias = f32(0), f32(0)
        for n in range(tokens):
            to_gain += d_y[d, n] * d_x[d, n]
            to_bias += d_y[d, n]
        d_gain[d], d_bias[d] = to_gain, to_bias
    for d in range(width):
        g = gain[d]
        for n in range(tokens):
            d_x[d, n] = scale[n] * (g * d_y[d, n] - shift[n] - stretch[n] * d_x[d, n])
