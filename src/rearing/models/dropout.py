"""Inverted dropout, with masks drawn from 16-bit integers on a CPU, where torch's own are slow."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

LEVELS = 2**16


def dropout(x: Tensor, p: float, training: bool) -> Tensor:
    if not training or p == 0:
        return x
    if x.device.type != "cpu":
        return torch.nn.functional.dropout(x, p)
    return x * dropout_mask(x.shape, p, x)


def dropout_mask(shape: Sequence[int], p: float, like: Tensor) -> Tensor:
    """Zero with probability p (to 1 in 65,536), else the value that makes the mean 1. Typed as `like`."""
    if like.device.type != "cpu":
        return like.new_empty(tuple(shape)).bernoulli_(1 - p).div_(1 - p)
    size, dropped = math.prod(shape), round(p * LEVELS)
    # Seeded from torch's generator, so that saving that one state is enough to resume a run.
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(-(-size // 4))
    kept = torch.from_numpy((bits.view(np.uint16)[:size] >= dropped).view(np.uint8))
    return kept.to(like.dtype).mul_(LEVELS / (LEVELS - dropped)).view(tuple(shape))
