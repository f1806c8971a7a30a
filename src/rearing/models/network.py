"""What the training loop and the scorer ask of a network."""

from abc import ABC, abstractmethod

from torch import Tensor, nn


class Network(nn.Module, ABC):
    """A causal language model whose logits are `features(inputs) @ output_weight().T`."""

    # True if column 0 of the inputs only stands for the network's own start state, whatever token it holds.
    own_start: bool = False
    # The most columns that the inputs may have.
    max_length: int | None = None

    @abstractmethod
    def features(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, width]. Row t sees columns 0..t and predicts the next."""

    @abstractmethod
    def output_weight(self) -> Tensor:
        """[vocabulary, width]"""
