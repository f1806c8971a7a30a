"""A gpt's attention, with rotary positions and normalised queries and keys.

Kernels do all that lies between the batched products, in float32 or bfloat16. Time runs along the vector
lanes, so every sum goes down a column. As in FlashAttention, it is the result that is divided by the total
of the weights, and so they take only one pass.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.kernels.rms import column_means, column_scales
from rearing.models.kernels.rounding import arrays, fitted, wide
from rearing.models.kernels.softmax import exp
from rearing.models.products import batched_product
from rearing.stacks.compiling import kernel, subroutine

MAX_TIME = 256  # The kernel keeps a weight for every pair of positions.
MAX_HEAD_SIZE = 256  # Scores are within ±sqrt(size), so up to here softmax need not look for the largest.
_STRIDE = 32  # Queries before a key are skipped in whole vectors.
f32 = np.float32


def attend(qkv: Tensor, cos: Tensor, sin: Tensor, in_view: Tensor) -> Tensor:
    """Queries, keys and values [3, heads, size, batch, time] -> [heads, size, batch, time].

    `cos` and `sin` are [size / 2, time]. A query sees the keys up to it, and as many of its sequence's first
    keys as `in_view` [batch] says. The gradient of `qkv` is a new tensor.
    """
    return _Attention.apply(qkv.contiguous(), cos.contiguous(), sin.contiguous(), in_view)


class _Attention(torch.autograd.Function):
    """A block is one head of one sequence, [size, time]. Weights are [blocks, key, query]."""

    @staticmethod
    def forward(ctx: Any, qkv: Tensor, cos: Tensor, sin: Tensor, in_view: Tensor) -> Tensor:
        _, heads, size, batch, time = qkv.shape
        blocks, scales = qkv.new_empty(3, heads * batch, size, time), cos.new_empty(2, heads * batch, time)
        _into_blocks(*arrays(qkv, cos, sin, blocks, scales))
        queries, keys, values = blocks
        weights, shares = batched_product(keys.mT, queries), cos.new_empty(heads * batch, time)
        _weigh(*arrays(weights, shares), np.tile(in_view.numpy(), heads), f32(1 / math.sqrt(size)))
        mixed = qkv.new_empty(heads, size, batch, time)
        _share_out(*arrays(batched_product(values, weights), shares, mixed))
        ctx.save_for_backward(cos, sin, blocks, scales, weights, shares, mixed)
        return mixed

    @staticmethod
    def backward(ctx: Any, d_mixed: Tensor) -> tuple[Tensor, None, None, None]:
        cos, sin, blocks, scales, weights, shares, mixed = ctx.saved_tensors
        queries, keys, values = blocks
        d_sums, expected = torch.empty_like(values), torch.empty_like(shares)
        _share_out_backward(*arrays(d_mixed.contiguous(), mixed, shares, d_sums, expected))
        d_scores = batched_product(values.mT, d_sums)
        _weigh_backward(*arrays(weights, expected, d_scores), f32(1 / math.sqrt(mixed.shape[1])))
        d_qkv = mixed.new_empty(3, *mixed.shape)
        _turn_back(*arrays(queries, scales[0], batched_product(keys, d_scores), cos, sin, d_qkv[0]))
        _turn_back(*arrays(keys, scales[1], batched_product(queries, d_scores.mT), cos, sin, d_qkv[1]))
        _share_out(*arrays(batched_product(d_sums, weights.mT), torch.ones_like(shares), d_qkv[2]))
        return d_qkv, None, None, None


@kernel
def _into_blocks(
    qkv: np.ndarray, cos: np.ndarray, sin: np.ndarray, blocks: np.ndarray, scales: np.ndarray
) -> None:
    """Queries and keys are turned and normalised on the way, and `scales` keeps by how much."""
    _, heads, size, batch, time = qkv.shape
    turned = np.empty((size, time), f32)
    for part in range(3):
        for h in range(heads):
            for b in range(batch):
                head, block = qkv[part, h], blocks[part, h * batch + b]
                if part == 2:
                    for d in range(size):
                        for t in range(time):
                            block[d, t] = head[d, b, t]
                    continue
                own_scales = scales[part, h * batch + b]
                _turn(head, b, cos, sin, turned)
                column_scales(turned, own_scales)
                for d in range(size):
                    for t in range(time):
                        block[d, t] = fitted(turned[d, t] * own_scales[t], block)


@subroutine
def _turn(head: np.ndarray, b: int, cos: np.ndarray, sin: np.ndarray, turned: np.ndarray) -> None:
    half, time = cos.shape
    for d in range(half):
        for t in range(time):
            turned[d, t] = wide(head[d, b, t]) * cos[d, t] + wide(head[half + d, b, t]) * sin[d, t]
        for t in range(time):
            turned[half + d, t] = wide(head[half + d, b, t]) * cos[d, t] - wide(head[d, b, t]) * sin[d, t]


@kernel
def _turn_back(
    blocks: np.ndarray,
    scales: np.ndarray,
    d_blocks: np.ndarray,
    cos: np.ndarray,
    sin: np.ndarray,
    d_heads: np.ndarray,
) -> None:
    """The gradient of `_into_blocks`, for the queries or for the keys."""
    heads, size, batch, time = d_heads.shape
    half = size // 2
    d_turned, stretch = np.empty((size, time), f32), np.empty(time, f32)
    for number in range(heads * batch):
        block, d_block, own_scales = blocks[number], d_blocks[number], scales[number]
        d_head, b = d_heads[number // batch], number % batch
        column_means(block, d_block, stretch)
        for d in range(size):
            for t in range(time):
                d_turned[d, t] = own_scales[t] * (wide(d_block[d, t]) - stretch[t] * wide(block[d, t]))
        for d in range(half):
            first, second = d_turned[d], d_turned[half + d]
            for t in range(time):
                d_head[d, b, t] = fitted(first[t] * cos[d, t] - second[t] * sin[d, t], d_head)
            for t in range(time):
                d_head[half + d, b, t] = fitted(second[t] * cos[d, t] + first[t] * sin[d, t], d_head)


@kernel
def _weigh(scores: np.ndarray, shares: np.ndarray, in_view: np.ndarray, scale: np.float32) -> None:
    """Turns scores into weights, which are zero where the key comes after the query and is not in view.

    Fills `shares` with one over each query's total weight.
    """
    blocks, time, _ = scores.shape
    largest = f32(1) / scale
    shares[:] = 0
    for number in range(blocks):
        for key in range(time):
            blind = 0 if key < in_view[number] else key  # So many queries do not see this key.
            first = blind // _STRIDE * _STRIDE
            row, totals = scores[number, key, first:], shares[number, first:]
            for query in range(len(row)):
                row[query] = fitted(exp(scale * wide(row[query]) - largest), row)
            for query in range(blind):
                scores[number, key, query] = 0
            for query in range(len(row)):
                totals[query] += wide(row[query])
        for query in range(time):
            shares[number, query] = f32(1) / shares[number, query]


@kernel
def _weigh_backward(weights: np.ndarray, expected: np.ndarray, d: np.ndarray, scale: np.float32) -> None:
    """Turns `d` from the gradient of the weights into that of the scores."""
    blocks, time, _ = weights.shape
    for number in range(blocks):
        for key in range(time):
            for query in range(time):
                surplus = wide(d[number, key, query]) - expected[number, query]
                d[number, key, query] = fitted(scale * wide(weights[number, key, query]) * surplus, d)


@kernel
def _share_out(sums: np.ndarray, shares: np.ndarray, mixed: np.ndarray) -> None:
    """From blocks back to [heads, size, batch, time], with each column times its share."""
    heads, size, batch, time = mixed.shape
    for h in range(heads):
        for d in range(size):
            for b in range(batch):
                number = h * batch + b
                for t in range(time):
                    mixed[h, d, b, t] = fitted(wide(sums[number, d, t]) * shares[number, t], mixed)


@kernel
def _share_out_backward(
    d_mixed: np.ndarray, mixed: np.ndarray, shares: np.ndarray, d_sums: np.ndarray, expected: np.ndarray
) -> None:
    """Also fills `expected` with the mean gradient of each query's weights, which softmax subtracts."""
    heads, size, batch, time = mixed.shape
    expected[:] = 0
    for h in range(heads):
        for d in range(size):
            for b in range(batch):
                number = h * batch + b
                for t in range(time):
                    d_sums[number, d, t] = fitted(wide(d_mixed[h, d, b, t]) * shares[number, t], d_sums)
                for t in range(time):
                    expected[number, t] += wide(d_sums[number, d, t]) * wide(mixed[h, d, b, t])
