"""The output layer and the cross-entropy."""

import torch
from torch import Tensor

from rearing.models.network import NO_TARGET, Network


def summed_loss(network: Network, inputs: Tensor, targets: Tensor) -> Tensor:
    """Nats, summed over the targets that are not NO_TARGET. Inputs and targets are [batch, time]."""
    real = targets != NO_TARGET
    logits = network.features(inputs)[real] @ network.output_weight().T
    return torch.nn.functional.cross_entropy(logits, targets[real], reduction="sum")
