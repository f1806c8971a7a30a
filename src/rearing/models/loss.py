"""The output layer and the cross-entropy, fused on a CPU, a chunk of rows at a time."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.kernels import softmax
from rearing.models.kernels.rounding import arrays
from rearing.models.kernels.suitability import suits_kernels
from rearing.models.network import Network
from rearing.models.products import current_route, matmul, operand, product, rounded_product
from rearing.tokens import NO_TARGET

CHUNK_ROWS = 384
PLAIN_CHUNK_LOGITS = 2**26


def summed_loss(network: Network, inputs: Tensor, targets: Tensor, in_view: Tensor | None = None) -> Tensor:
    """Nats, summed over the targets that are not NO_TARGET. The tensors are those of a `Posed` batch."""
    features, targets = network.features_with(inputs, in_view).flatten(0, 1), targets.flatten().long()
    if network.features_are_logits:
        return _cross_entropy(features, targets)
    weight = network.output_weight()
    if features.is_cpu:  # A GPU would have to stop and report how many rows are left.
        rows = (targets != NO_TARGET).nonzero()[:, 0]
        if len(rows) < len(targets):
            features, targets = features.index_select(0, rows), targets[rows]
    if not suits_kernels(features) or len(targets) == 0:
        size = max(1, PLAIN_CHUNK_LOGITS // len(weight))
        chunks = zip(features.split(size), targets.split(size), strict=True)
        return torch.stack([_cross_entropy(matmul(x, weight.T), y) for x, y in chunks]).sum()
    if targets.min() < 0 or targets.max() >= len(weight):  # The kernel checks no index.
        raise IndexError(f"A target is outside the vocabulary of {len(weight):,}.")
    return _FusedLoss.apply(features, weight, targets.contiguous(), torch.is_grad_enabled())


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
    return torch.nn.functional.cross_entropy(logits, targets, ignore_index=NO_TARGET, reduction="sum")


class _FusedLoss(torch.autograd.Function):
    """Takes each chunk's gradients while its logits are at hand, so that none is kept."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, targets: Tensor, learning: bool) -> Tensor:
        features, weight = features.detach(), weight.detach()
        if learning:
            d_features, d_weight, part = (x.new_empty(x.shape) for x in (features, weight, weight))
            ctx.save_for_backward(d_features, d_weight)
        size = math.ceil(len(features) / math.ceil(len(features) / CHUNK_ROWS))  # Chunks of even size.
        space = features.new_empty(size, len(weight))
        loss, weight = 0.0, operand(weight)
        for start in range(0, len(features), size):
            rows = slice(start, start + size)
            chunk = operand(features[rows])
            nats, d_logits = _chunk_loss(chunk, weight, targets[rows], space)
            loss += nats
            if learning:
                _product(d_logits, weight, d_features[rows])
                _product(d_logits.T, chunk, part if start else d_weight)
                if start:
                    d_weight += part
        return features.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor, Tensor, None, None]:
        d_features, d_weight = ctx.saved_tensors
        return d_features * d_loss, d_weight * d_loss, None, None


def _chunk_loss(chunk: Tensor, weight: Tensor, targets: Tensor, space: Tensor) -> tuple[float, Tensor]:
    """The nats of some rows, and the gradient of their logits, which in float32 is written into `space`."""
    if chunk.dtype == torch.bfloat16:
        logits = rounded_product(weight, chunk.T)
        losses = softmax.column_cross_entropy(*arrays(logits, space.new_zeros(len(weight)), targets))
        return float(losses.sum()), logits.T
    logits = _product(chunk, weight.T, space[: len(chunk)])
    return softmax.cross_entropy(logits.numpy(), logits.amax(1).numpy(), targets.numpy()), logits


def _product(left: Tensor, right: Tensor, out: Tensor) -> Tensor:
    """NumPy's OpenBLAS beats torch's products on AMD cores. With several threads their pools would fight."""
    if current_route() == "bfloat16":
        return product(left, right, out)
    if torch.get_num_threads() > 1:
        return torch.mm(left, right, out=out)
    with np.errstate(all="ignore"):  # The caller sees a loss that is not finite.
        np.matmul(left.numpy(), right.numpy(), out=out.numpy())
    return out
