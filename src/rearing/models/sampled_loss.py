"""A cheaper loss to train on: each target competes with a sample of the vocabulary, not with all of it.

The output layer is most of a small network's work. Here a chunk of targets is scored against its own tokens,
which are mostly the common ones, and against a uniform sample of the others. A sampled token's logit is
raised by the log of how many tokens it stands for (Bengio and Senécal 2008), so the network still learns
probabilities over the whole vocabulary. Validation and scoring never use this loss.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.models.device import to_device
from rearing.models.kernels import softmax
from rearing.models.kernels.rounding import arrays
from rearing.models.kernels.suitability import suits_kernels
from rearing.models.network import Network
from rearing.models.products import operand, product, rounded_product
from rearing.tokens import NO_TARGET

CHUNK_ROWS = 512
LEAST_SAMPLE = 512
BLOCK_OF_RIVALS = 32


@dataclass(frozen=True)
class Contest:
    """A chunk of targets, and the tokens that they compete with."""

    rows: np.ndarray  # [rows]: where its targets are in the flattened batch.
    tokens: np.ndarray  # [rivals]: no token is there twice.
    places: np.ndarray  # [rows]: where each target is in `tokens`.
    raised: np.ndarray  # [rivals]: what is added to each token's logit.
    own_raised: np.ndarray  # [rows]: what more is added to a target's logit in its own row.


def sample_size(network: Network, share: float | None) -> int | None:
    """How many tokens to draw for this share of the vocabulary. None if sampling would save too little."""
    if share is None or network.features_are_logits:
        return None
    size = max(LEAST_SAMPLE, round(share * network.vocabulary))
    return size if 2 * size <= network.vocabulary else None


def sampled_loss(
    network: Network, inputs: Tensor, targets: np.ndarray, size: int, in_view: Tensor | None = None
) -> Tensor:
    """As `summed_loss`, against samples of about `size` tokens, seeded from torch's global generator.

    The targets [batch, time] are on the host, so that a GPU need not be asked which tokens they are.
    The gradient is that of the contests. The value is an estimate of the whole loss, for the log.
    """
    features, weight = network.features_with(inputs, in_view).flatten(0, 1), network.output_weight()
    rng = np.random.default_rng(int(torch.randint(2**63 - 1, ())))
    contests = draw_contests(targets.ravel(), len(weight), size, rng)
    if suits_kernels(features) and not torch.is_autocast_enabled("cpu"):
        return _FusedLoss.apply(features.contiguous(), weight, contests)
    return torch.stack([_plain_loss(features, weight, contest) for contest in contests]).sum()


def draw_contests(targets: np.ndarray, vocabulary: int, size: int, rng: np.random.Generator) -> list[Contest]:
    """Every target but NO_TARGET is in one contest. Each contest has a sample of its own."""
    real = np.flatnonzero(targets != NO_TARGET)
    chunks = math.ceil(len(real) / CHUNK_ROWS)
    stands_for = math.log(vocabulary / size)
    contests = []
    for chunk in range(chunks):
        rows = real[chunk::chunks]  # Neighbours are parted, so that a row's rivals say little of its target.
        present, places, counts = np.unique(targets[rows], return_inverse=True, return_counts=True)
        drawn = np.flatnonzero(rng.random(vocabulary) < size / vocabulary)
        tokens = np.concatenate([present, np.setdiff1d(drawn, present, assume_unique=True)])
        raised = np.zeros(len(tokens), np.float32)
        raised[len(present) :] = stands_for
        # A target that no other row has would be a rival only if it were drawn, so it counts as drawn.
        own_raised = np.where(counts[places] == 1, stands_for, 0).astype(np.float32)
        contests.append(Contest(rows, tokens, places, raised, own_raised))
    return contests


def _plain_loss(features: Tensor, weight: Tensor, contest: Contest) -> Tensor:
    parts = contest.rows, contest.tokens, contest.places, contest.raised, contest.own_raised
    rows, tokens, places, raised, own_raised = (to_device(array, features.device) for array in parts)
    logits = features.index_select(0, rows) @ weight.index_select(0, tokens).T + raised
    logits = logits.scatter_add(1, places[:, None], own_raised[:, None].to(logits.dtype))
    losses = torch.nn.functional.cross_entropy(logits, places, reduction="none")
    return losses.sum() + _head_start(own_raised, 1 - (-losses.detach()).exp())


def _head_start(own_raised: Tensor, to_rivals: Tensor) -> Tensor:
    """The nats that targets were spared by being raised, from the probability that went to their rivals."""
    return (own_raised.expm1() * to_rivals).log1p().sum()


class _FusedLoss(torch.autograd.Function):
    """Takes each contest's gradients while its logits are at hand, so that none is kept."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, contests: list[Contest]) -> Tensor:
        d_features, d_weight, loss = torch.zeros_like(features), torch.zeros_like(weight), 0.0
        features, weight = operand(features), operand(weight)
        for contest in contests:
            # oneDNN compiles a product anew for each shape, so rivals that cannot win fill up the last block.
            spare = (0, -len(contest.tokens) % BLOCK_OF_RIVALS)
            tokens = torch.from_numpy(np.pad(contest.tokens, spare))
            raised = np.pad(contest.raised, spare, constant_values=-np.inf)
            rows, own_raised = torch.from_numpy(contest.rows), torch.from_numpy(contest.own_raised)
            x, rivals = features.index_select(0, rows), weight.index_select(0, tokens)
            logits = rounded_product(rivals, x.T)
            logits[torch.from_numpy(contest.places), torch.arange(len(rows))] += own_raised
            losses = torch.from_numpy(softmax.column_cross_entropy(*arrays(logits), raised, contest.places))
            loss += float(losses.sum() + _head_start(own_raised, 1 - (-losses).exp()))
            d_features.index_copy_(0, rows, product(logits.T, rivals))  # The logits are now their gradient.
            d_weight.index_add_(0, tokens, product(logits, x))
        ctx.save_for_backward(d_features, d_weight)
        return d_features.new_tensor(loss)

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor, Tensor, None]:
        d_features, d_weight = ctx.saved_tensors
        return d_features * d_loss, d_weight * d_loss, None
