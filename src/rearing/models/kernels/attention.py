"""Causal attention over many short sequences, with the batch along the vector lanes."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.dropout import dropout_mask
from rearing.models.kernels.softmax import exp
from rearing.models.kernels.suitability import suits_kernels
from rearing.stacks.compiling import kernel, subroutine

MAX_TIME = 128  # The kernel keeps a weight for every pair of positions.
f32 = np.float32


def attend(qkv: Tensor, dropout: float) -> Tensor:
    """Queries, keys and values [3, heads, size, time, batch] -> [heads, size, time, batch]."""
    _, heads, _, time, batch = qkv.shape
    # A few long sequences leave the lanes empty, and suit torch's matrix products better.
    if suits_kernels(qkv) and time <= min(MAX_TIME, 4 * batch):
        shape = (heads, time * (time + 1) // 2, batch)
        mask = dropout_mask(shape, dropout, qkv) if dropout else qkv.new_ones(shape)
        return _Attention.apply(qkv.contiguous(), mask)
    q, k, v = qkv.permute(0, 4, 1, 3, 2).contiguous()
    mixed = torch.nn.functional.scaled_dot_product_attention(q, k, v, dropout_p=dropout, is_causal=True)
    return mixed.permute(1, 3, 2, 0)


class _Attention(torch.autograd.Function):
    """Mask and weights are [heads, pairs, batch]: pair i (i + 1) / 2 + j is query i with key j <= i."""

    @staticmethod
    def forward(ctx: Any, qkv: Tensor, mask: Tensor) -> Tensor:
        weights, mixed = torch.zeros_like(mask), torch.zeros_like(qkv[0])
        _forward(*(t.numpy() for t in (qkv, mask, weights, mixed)))
        ctx.save_for_backward(qkv, mask, weights)
        return mixed

    @staticmethod
    def backward(ctx: Any, d_mixed: Tensor) -> tuple[Tensor, None]:
        qkv, mask, weights = ctx.saved_tensors
        d_qkv = torch.zeros_like(qkv)
        _backward(*(t.numpy() for t in (qkv, mask, weights, d_mixed.contiguous(), d_qkv)))
        return d_qkv, None


@kernel
def _forward(qkv: np.ndarray, mask: np.ndarray, weights: np.ndarray, mixed: np.ndarray) -> None:
    _, heads, size, time, _ = qkv.shape
    for h in range(heads):
        _match(qkv[0, h], qkv[1, h], weights[h])
        _softmax(weights[h], time, f32(1 / math.sqrt(size)))
        _gather(weights[h] * mask[h], qkv[2, h], mixed[h])


@kernel
def _backward(
    qkv: np.ndarray, mask: np.ndarray, weights: np.ndarray, d_mixed: np.ndarray, d_qkv: np.ndarray
) -> None:
    _, heads, size, time, _ = qkv.shape
    for h in range(heads):
        _scatter(weights[h] * mask[h], d_mixed[h], d_qkv[2, h])
        d_scores = np.zeros_like(weights[h])
        _match(d_mixed[h], qkv[2, h], d_scores)
        _softmax_backward(weights[h], mask[h], d_scores, time, f32(1 / math.sqrt(size)))
        _gather(d_scores, qkv[1, h], d_qkv[0, h])
        _scatter(d_scores, qkv[0, h], d_qkv[1, h])


@subroutine
def _match(late: np.ndarray, early: np.ndarray, pairs: np.ndarray) -> None:
    """pairs[i, j] += late[i] . early[j]"""
    size, time, batch = late.shape
    for d in range(size):
        for i in range(time):
            for j in range(i + 1):
                pair = i * (i + 1) // 2 + j
                for b in range(batch):
                    pairs[pair, b] += late[d, i, b] * early[d, j, b]


@subroutine
def _gather(pairs: np.ndarray, early: np.ndarray, late: np.ndarray) -> None:
    """late[i] += pairs[i, j] early[j]"""
    size, time, batch = late.shape
    for d in range(size):
        for i in range(time):
            for j in range(i + 1):
                pair = i * (i + 1) // 2 + j
                for b in range(batch):
                    late[d, i, b] += pairs[pair, b] * early[d, j, b]


@subroutine
def _scatter(pairs: np.ndarray, late: np.ndarray, early: np.ndarray) -> None:
    """early[j] += pairs[i, j] late[i]"""
    size, time, batch = late.shape
    for d in range(size):
        for i in range(time):
            for j in range(i + 1):
                pair = i * (i + 1) // 2 + j
                for b in range(batch):
                    early[d, j, b] += pairs[pair, b] * late[d, i, b]


@subroutine
def _softmax(scores: np.ndarray, time: int, scale: np.float32) -> None:
    batch = scores.shape[1]
    for i in range(time):
        row = scores[i * (i + 1) // 2 :][: i + 1]
        largest, total = row[0].copy(), np.zeros(batch, f32)
        for j in range(i + 1):
            for b in range(batch):
                largest[b] = row[j, b] if row[j, b] > largest[b] else largest[b]
        for j in range(i + 1):
            for b in range(batch):
                row[j, b] = exp(scale * (row[j, b] - largest[b]))
                total[b] += row[j, b]
        for j in range(i + 1):
            for b in range(batch):
                row[j, b] /= total[b]


@subroutine
def _softmax_backward(
    weights: np.ndarray, mask: np.ndarray, d: np.ndarray, time: int, scale: np.float32
) -> None:
    """Turns `d` from the gradient of the masked weights into that of the scores."""
    batch = weights.shape[1]
    for i in range(time):
        first = i * (i + 1) // 2
        mean = np.zeros(batch, f32)
        for pair in range(first, first + i + 1):
            for b in range(batch):
                mean[b] += weights[pair, b] * mask[pair, b] * d[pair, b]
        for pair in range(first, first + i + 1):
            for b in range(batch):
                d[pair, b] = scale * weights[pair, b] * (mask[pair, b] * d[pair, b] - mean[b])
