"""The output layer and the cross-entropy, fused on a CPU so that the logits never leave the cache."""

from typing import Any

import torch
from torch import Tensor

from rearing.models.kernels import softmax
from rearing.models.kernels.common import suits_kernels
from rearing.models.network import NO_TARGET, Network

CHUNK_ROWS = 256
PLAIN_CHUNK_LOGITS = 2**26


def summed_loss(network: Network, inputs: Tensor, targets: Tensor) -> Tensor:
    """Nats, summed over the targets that are not NO_TARGET. Inputs and targets are [batch, time]."""
    features, weight = network.features(inputs).flatten(0, 1), network.output_weight()
    targets = targets.flatten().long()
    rows = (targets != NO_TARGET).nonzero()[:, 0]
    if len(rows) < len(targets):
        features, targets = features.index_select(0, rows), targets[rows]
    if not suits_kernels(features) or len(rows) == 0:
        size = max(1, PLAIN_CHUNK_LOGITS // len(weight))
        chunks = zip(features.split(size), targets.split(size), strict=True)
        losses = [torch.nn.functional.cross_entropy(x @ weight.T, y, reduction="sum") for x, y in chunks]
        return torch.stack(losses).sum()
    if targets.min() < 0 or targets.max() >= len(weight):  # The kernel checks no index.
        raise IndexError(f"A target is outside the vocabulary of {len(weight):,}.")
    return _FusedLoss.apply(features, weight, targets.contiguous(), torch.is_grad_enabled())


class _FusedLoss(torch.autograd.Function):
    """Takes each chunk's gradients while its logits are at hand, so that none is kept."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, targets: Tensor, learning: bool) -> Tensor:
        if learning:
            d_features, d_weight = features.new_empty(features.shape), torch.zeros_like(weight)
            ctx.save_for_backward(d_features, d_weight)
        chunks = -(-len(features) // CHUNK_ROWS)
        size = -(-len(features) // chunks)
        space = features.new_empty(size, len(weight))
        loss = 0.0
        for start in range(0, len(features), size):
            rows = slice(start, start + size)
            chunk = features[rows]
            logits = torch.mm(chunk, weight.T, out=space[: len(chunk)])
            loss += softmax.cross_entropy(logits.numpy(), logits.amax(1).numpy(), targets[rows].numpy())
            if learning:
                torch.mm(logits, weight, out=d_features[rows])
                d_weight.addmm_(logits.T, chunk)
        return features.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor, Tensor, None, None]:
        d_features, d_weight = ctx.saved_tensors
        return d_features * d_loss, d_weight * d_loss, None, None
