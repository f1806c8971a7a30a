"""The passes between a gpt's products. The features of one token run down a column of [width, tokens]."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.kernels.rounding import arrays, fitted, wide
from rearing.stacks.compiling import kernel, subroutine

EPSILON = 1e-6
f32 = np.float32


def rms_norm(x: Tensor) -> Tensor:
    """[width, tokens] with each column scaled to a mean square of one."""
    return _RmsNorm.apply(x.contiguous())


def add_and_norm(x: Tensor, addition: Tensor) -> tuple[Tensor, Tensor]:
    """x + addition in float32, and its `rms_norm` in the precision of the addition."""
    return _AddAndNorm.apply(x.contiguous(), addition.contiguous())


def squared_relu(x: Tensor) -> Tensor:
    """relu(x) squared. It overwrites `x`, and later the gradient of its result."""
    return _SquaredRelu.apply(x.contiguous())


class _RmsNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        y, scales = torch.empty_like(x), x.new_empty(x.shape[1])
        _norm(x.numpy(), scales.numpy(), y.numpy())
        ctx.save_for_backward(y, scales)
        return y

    @staticmethod
    def backward(ctx: Any, d_y: Tensor) -> Tensor:
        y, scales = ctx.saved_tensors
        d_x = torch.empty_like(y)
        _norm_backward(y.numpy(), scales.numpy(), d_y.contiguous().numpy(), d_x.numpy())
        return d_x


class _AddAndNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, addition: Tensor) -> tuple[Tensor, Tensor]:
        total, y, scales = torch.empty_like(x), torch.empty_like(addition), x.new_empty(x.shape[1])
        _add_and_norm(*arrays(x, addition, scales, total, y))
        ctx.save_for_backward(y, scales)
        return total, y

    @staticmethod
    def backward(ctx: Any, d_total: Tensor, d_y: Tensor) -> tuple[Tensor, Tensor]:
        y, scales = ctx.saved_tensors
        d_x, d_addition = scales.new_empty(y.shape), torch.empty_like(y)
        _add_and_norm_backward(*arrays(y, scales, d_total.contiguous(), d_y.contiguous(), d_x, d_addition))
        return d_x, d_addition


class _SquaredRelu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        _square(*arrays(x.view(-1)))
        ctx.mark_dirty(x)
        ctx.save_for_backward(x)
        return x

    @staticmethod
    def backward(ctx: Any, d_y: Tensor) -> Tensor:
        (y,) = ctx.saved_tensors
        d_y = d_y.contiguous()
        _square_backward(*arrays(y.view(-1), d_y.view(-1)))
        return d_y


@subroutine
def column_scales(x: np.ndarray, scales: np.ndarray) -> None:
    """Fills `scales` with what brings each column of `x` to a mean square of one."""
    width, tokens = x.shape
    for n in range(tokens):
        scales[n] = 0
    for d in range(width):
        for n in range(tokens):
            scales[n] += x[d, n] * x[d, n]
    for n in range(tokens):
        scales[n] = f32(1) / np.sqrt(scales[n] / f32(width) + f32(EPSILON))


@subroutine
def column_means(a: np.ndarray, b: np.ndarray, means: np.ndarray) -> None:
    """Fills `means` with the mean of a * b down each column."""
    width, tokens = a.shape
    for n in range(tokens):
        means[n] = 0
    for d in range(width):
        for n in range(tokens):
            means[n] += wide(a[d, n]) * wide(b[d, n])
    for n in range(tokens):
        means[n] /= f32(width)


@kernel
def _norm(x: np.ndarray, scales: np.ndarray, y: np.ndarray) -> None:
    column_scales(x, scales)
    for d in range(x.shape[0]):
        for n in range(x.shape[1]):
            y[d, n] = x[d, n] * scales[n]


@kernel
def _norm_backward(y: np.ndarray, scales: np.ndarray, d_y: np.ndarray, d_x: np.ndarray) -> None:
    stretch = np.empty_like(scales)  # The part of a gradient that only stretches a column, which is undone.
    column_means(y, d_y, stretch)
    for d in range(y.shape[0]):
        for n in range(y.shape[1]):
            d_x[d, n] = scales[n] * (d_y[d, n] - stretch[n] * y[d, n])


@kernel
def _add_and_norm(
    x: np.ndarray, addition: np.ndarray, scales: np.ndarray, total: np.ndarray, y: np.ndarray
) -> None:
    width, tokens = x.shape
    for d in range(width):
        for n in range(tokens):
            total[d, n] = x[d, n] + wide(addition[d, n])
    column_scales(total, scales)
    for d in range(width):
        for n in range(tokens):
            y[d, n] = fitted(total[d, n] * scales[n], y)


@kernel
def _add_and_norm_backward(
    y: np.ndarray,
    scales: np.ndarray,
    d_total: np.ndarray,
    d_y: np.ndarray,
    d_x: np.ndarray,
    d_addition: np.ndarray,
) -> None:
    stretch = np.empty_like(scales)
    column_means(y, d_y, stretch)
    for d in range(y.shape[0]):
        for n in range(y.shape[1]):
            d_x[d, n] = d_total[d, n] + scales[n] * (wide(d_y[d, n]) - stretch[n] * wide(y[d, n]))
        for n in range(y.shape[1]):
            d_addition[d, n] = fitted(d_x[d, n], d_addition)


@kernel
def _square(x: np.ndarray) -> None:
    for i in range(len(x)):
        value = wide(x[i])
        positive = f32(0) if value < 0 else value  # NaN passes.
        x[i] = fitted(positive * positive, x)


@kernel
def _square_backward(y: np.ndarray, d: np.ndarray) -> None:
    for i in range(len(y)):
        d[i] = fitted(wide(d[i]) * f32(2) * np.sqrt(wide(y[i])), d)
