"""A gpt's causal attention, with rotary positions and normalised queries and keys.

One head of one sequence is taken from start to end while it is in the processor's cache. Time runs along the
vector lanes, so every sum goes down a column.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.kernels.rms import column_means, column_scales
from rearing.models.kernels.softmax import exp
from rearing.stacks.compiling import kernel, subroutine

MAX_TIME = 256  # The kernel keeps a weight for every pair of positions.
MAX_HEAD_SIZE = 256  # Scores are within ±sqrt(size), so up to here softmax need not look for the largest.
f32 = np.float32


def attend(qkv: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Queries, keys and values [3, heads, size, batch, time] -> [heads, size, batch, time].

    `cos` and `sin` are [size / 2, time]. The gradient of `qkv` is a new tensor.
    """
    return _Attention.apply(qkv.contiguous(), cos.contiguous(), sin.contiguous())


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, qkv: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        _, heads, size, batch, time = qkv.shape
        blocks = qkv.new_empty(heads, batch, 3, size, time)  # Queries and keys turned and normalised.
        scales = qkv.new_empty(heads, batch, 2, time)
        weights = qkv.new_empty(heads, batch, time, time)  # [key, query]
        mixed = qkv.new_empty(heads, size, batch, time)
        _forward(*(t.numpy() for t in (qkv, cos, sin, blocks, scales, weights, mixed)))
        ctx.save_for_backward(cos, sin, blocks, scales, weights)
        return mixed

    @staticmethod
    def backward(ctx: Any, d_mixed: Tensor) -> tuple[Tensor, None, None]:
        d_qkv = d_mixed.new_empty(3, *d_mixed.shape)
        _backward(*(t.numpy() for t in (*ctx.saved_tensors, d_mixed.contiguous(), d_qkv)))
        return d_qkv, None, None


@kernel
def _forward(
    qkv: np.ndarray,
    cos: np.ndarray,
    sin: np.ndarray,
    blocks: np.ndarray,
    scales: np.ndarray,
    weights: np.ndarray,
    mixed: np.ndarray,
) -> None:
    _, heads, size, batch, time = qkv.shape
    result, totals = np.empty((size, time), f32), np.empty(time, f32)
    for h in range(heads):
        for b in range(batch):
            block, pairs = blocks[h, b], weights[h, b]
            for part in range(2):
                _turn_and_norm(qkv[part, h], b, cos, sin, block[part], scales[h, b, part])
            _take(qkv[2, h], b, block[2])
            np.dot(block[1].T, block[0], pairs)
            _softmax(pairs, f32(1 / math.sqrt(size)), totals)
            np.dot(block[2], pairs, result)
            _put(result, mixed[h], b)


@kernel
def _backward(
    cos: np.ndarray,
    sin: np.ndarray,
    blocks: np.ndarray,
    scales: np.ndarray,
    weights: np.ndarray,
    d_mixed: np.ndarray,
    d_qkv: np.ndarray,
) -> None:
    heads, size, batch, time = d_mixed.shape
    d_result, d_part = np.empty((size, time), f32), np.empty((size, time), f32)
    d_pairs, means = np.empty((time, time), f32), np.empty(time, f32)
    for h in range(heads):
        for b in range(batch):
            block, pairs = blocks[h, b], weights[h, b]
            _take(d_mixed[h], b, d_result)
            np.dot(d_result, pairs.T, d_part)
            _put(d_part, d_qkv[2, h], b)
            np.dot(block[2].T, d_result, d_pairs)
            _softmax_backward(pairs, f32(1 / math.sqrt(size)), d_pairs, means)
            np.dot(block[1], d_pairs, d_part)
            _turn_back(block[0], scales[h, b, 0], d_part, cos, sin, means, d_qkv[0, h], b)
            np.dot(block[0], d_pairs.T, d_part)
            _turn_back(block[1], scales[h, b, 1], d_part, cos, sin, means, d_qkv[1, h], b)


@subroutine
def _take(head: np.ndarray, b: int, block: np.ndarray) -> None:
    for d in range(block.shape[0]):
        for t in range(block.shape[1]):
            block[d, t] = head[d, b, t]


@subroutine
def _put(block: np.ndarray, head: np.ndarray, b: int) -> None:
    for d in range(block.shape[0]):
        for t in range(block.shape[1]):
            head[d, b, t] = block[d, t]


@subroutine
def _turn_and_norm(
    head: np.ndarray, b: int, cos: np.ndarray, sin: np.ndarray, block: np.ndarray, scales: np.ndarray
) -> None:
    half, time = cos.shape
    for d in range(half):
        for t in range(time):
            block[d, t] = head[d, b, t] * cos[d, t] + head[half + d, b, t] * sin[d, t]
        for t in range(time):
            block[half + d, t] = head[half + d, b, t] * cos[d, t] - head[d, b, t] * sin[d, t]
    column_scales(block, scales)
    for d in range(2 * half):
        for t in range(time):
            block[d, t] *= scales[t]


@subroutine
def _turn_back(
    block: np.ndarray,
    scales: np.ndarray,
    d_block: np.ndarray,
    cos: np.ndarray,
    sin: np.ndarray,
    stretch: np.ndarray,
    d_head: np.ndarray,
    b: int,
) -> None:
    """The gradient of `_turn_and_norm`. It overwrites `d_block` and `stretch`."""
    half, time = cos.shape
    column_means(block, d_block, stretch)
    for d in range(2 * half):
        for t in range(time):
            d_block[d, t] = scales[t] * (d_block[d, t] - stretch[t] * block[d, t])
    for d in range(half):
        for t in range(time):
            d_head[d, b, t] = d_block[d, t] * cos[d, t] - d_block[half + d, t] * sin[d, t]
        for t in range(time):
            d_head[half + d, b, t] = d_block[half + d, t] * cos[d, t] + d_block[d, t] * sin[d, t]


@subroutine
def _softmax(pairs: np.ndarray, scale: np.float32, totals: np.ndarray) -> None:
    """Turns scores [key, query] into weights, which are zero where the key comes after the query."""
    time = len(pairs)
    largest = f32(1) / scale
    for query in range(time):
        totals[query] = 0
    for key in range(time):
        for query in range(time):
            weight = exp(scale * pairs[key, query] - largest)
            pairs[key, query] = weight if query >= key else f32(0)
        for query in range(time):
            totals[query] += pairs[key, query]
    for query in range(time):
        totals[query] = f32(1) / totals[query]
    for key in range(time):
        for query in range(time):
            pairs[key, query] *= totals[query]


@subroutine
def _softmax_backward(pairs: np.ndarray, scale: np.float32, d: np.ndarray, means: np.ndarray) -> None:
    """Turns `d` from the gradient of the weights into that of the scores."""
    time = len(pairs)
    column_means(pairs, d, means)
    for key in range(time):
        for query in range(time):
            d[key, query] = scale * pairs[key, query] * (d[key, query] - f32(time) * means[query])
