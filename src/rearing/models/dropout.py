"""Inverted dropout. On a CPU, where torch's own masks are slow, an element is kept or not by 16 random bits.

The bits are seeded from torch's global generator, so saving that one state is enough to resume a run.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.kernels import masks
from rearing.models.kernels.suitability import suits_kernels


def dropout_mask(shape: Sequence[int], p: float, like: Tensor) -> Tensor:
    """Zero with probability p (to 1 in 65,536), else the value that makes the mean 1. Typed as `like`."""
    if like.device.type != "cpu":
        return like.new_empty(tuple(shape)).bernoulli_(1 - p).div_(1 - p)
    mask = torch.empty(tuple(shape), dtype=torch.float32)
    masks.fill(_draw(math.prod(shape)), p, _flat(mask))
    return mask.to(like.dtype)


def dropout(x: Tensor, p: float, training: bool) -> Tensor:
    """In training, x with each element zeroed with probability p and the rest scaled up. Otherwise x."""
    if not (training and p):
        return x
    return x * dropout_mask(x.shape, p, x) if x.is_cpu else torch.nn.functional.dropout(x, p)


def add_dropout(x: Tensor, change: Tensor, p: float, training: bool) -> Tensor:
    """x + dropout(change). It may overwrite `change`."""
    if training and p and suits_kernels(change):
        return _AddDropout.apply(x.contiguous(), change.contiguous(), p)
    return x + dropout(change, p, training)


def relu_dropout(x: Tensor, p: float, training: bool) -> Tensor:
    """dropout(relu(x)). It may overwrite `x`."""
    if training and p and suits_kernels(x):
        return _ReluDropout.apply(x.contiguous(), p)
    return dropout(x.relu_(), p, training)


class _AddDropout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, change: Tensor, p: float) -> Tensor:
        ctx.draws, ctx.p = _draw(x.numel()), p
        masks.add(ctx.draws, p, _flat(x), _flat(change))
        ctx.mark_dirty(change)
        return change

    @staticmethod
    def backward(ctx: Any, d_sum: Tensor) -> tuple[Tensor, Tensor, None]:
        d_change = d_sum.new_empty(d_sum.shape)
        masks.multiply(ctx.draws, ctx.p, _flat(d_sum.contiguous()), _flat(d_change))
        return d_sum, d_change, None


class _ReluDropout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, p: float) -> Tensor:
        masks.relu(_draw(x.numel()), p, _flat(x))
        ctx.p = p
        ctx.mark_dirty(x)
        ctx.save_for_backward(x)
        return x

    @staticmethod
    def backward(ctx: Any, d_y: Tensor) -> tuple[Tensor, None]:
        (y,) = ctx.saved_tensors
        d_x = torch.empty_like(y)
        masks.relu_backward(ctx.p, _flat(y), _flat(d_y.contiguous()), _flat(d_x))
        return d_x, None


def _draw(size: int) -> np.ndarray:
    seed = int(torch.randint(2**63 - 1, ()))
    return masks.split_mix(seed, -(-size // 4)).view(np.uint16)


def _flat(x: Tensor) -> np.ndarray:
    return x.detach().numpy().reshape(-1)
