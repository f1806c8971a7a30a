"""Picking rows of a matrix and dropping out, in one pass. Torch's gradient for this makes a call per row."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rearing.stacks.compiling import kernel, kernels_take


def masked_rows(matrix: Tensor, rows: Tensor, mask: Tensor | None) -> Tensor:
    """matrix[rows] * mask. The mask has the shape of the result, and None stands for ones."""
    if mask is not None and kernels_take(matrix, mask):
        return _MaskedRows.apply(matrix, rows, mask)
    picked = torch.nn.functional.embedding(rows, matrix)
    return picked if mask is None else picked * mask


class _MaskedRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Tensor, rows: Tensor, mask: Tensor) -> Tensor:
        ctx.shape, ctx.rows, ctx.mask = matrix.shape, rows.numpy().flatten(), _flat(mask)
        picked = mask.new_empty(mask.shape)
        _pick(_flat(matrix), ctx.rows, ctx.mask, _flat(picked))
        return picked

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_picked: Tensor) -> tuple[Tensor, None, None]:
        d_matrix = d_picked.new_zeros(ctx.shape)
        _unpick(_flat(d_picked), ctx.rows, ctx.mask, d_matrix.numpy())
        return d_matrix, None, None


def _flat(tensor: Tensor) -> Any:
    return tensor.contiguous().numpy().reshape(-1, tensor.shape[-1])


@kernel
def _pick(matrix: Any, rows: Any, mask: Any, picked: Any) -> None:
    for b, row in enumerate(rows):
        if not 0 <= row < len(matrix):
            raise IndexError("A token is outside the vocabulary.")
        for i in range(mask.shape[1]):
            picked[b, i] = matrix[row, i] * mask[b, i]


@kernel
def _unpick(d_picked: Any, rows: Any, mask: Any, d_matrix: Any) -> None:
    for b, row in enumerate(rows):
        for i in range(mask.shape[1]):
            d_matrix[row, i] += d_picked[b, i] * mask[b, i]
