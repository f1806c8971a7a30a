"""What the training loop and the scorer ask of a network."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class Network(nn.Module, ABC):
    """A causal language model. Outside this package, ask it only for `logits`, `vocabulary` and `device`."""

    # True if column 0 of the inputs only stands for the network's own start state, whatever token it holds.
    own_start: bool = False
    # The most columns that the inputs may have.
    max_length: int | None = None
    # True if the output layer is inside `features`, so that the loss cannot be fused with it.
    features_are_logits: bool = False

    @abstractmethod
    def features(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, width]. Row t sees columns 0..t and predicts the next."""

    @abstractmethod
    def output_weight(self) -> Tensor:
        """[vocabulary, width]"""

    def logits(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, vocabulary]"""
        return self.features(inputs) @ self.output_weight().T

    @property
    def vocabulary(self) -> int:
        return len(self.output_weight())

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device
