"""What the training loop and the scorer ask of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import torch
from torch import Tensor, nn

from rearing.models.objectives import CAUSAL, Objective
from rearing.tokens import BOUNDARY

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# Reads [batch, new columns] token ids after all that it has read, and gives the [batch, vocabulary] logits
# of the token that follows them.
Stepper = Callable[[Tensor], Tensor]


class Network(nn.Module, ABC):
    """A language model. To score a text causally, ask it only for `logits`, `vocabulary` and `device`."""

    objective: Objective = CAUSAL
    # The token between utterances. Only a model that brings its own tokenizer has another.
    boundary: int = BOUNDARY
    # True if column 0 of the inputs only stands for the network's own start state, whatever token it holds.
    own_start: bool = False
    # The most columns that the inputs may have.
    max_length: int | None = None
    # True if the output layer is inside `features`, so that the loss cannot be fused with it.
    features_are_logits: bool = False

    @abstractmethod
    def features(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, width]. Row t sees columns 0..t and predicts the next."""

    def features_with(self, inputs: Tensor, in_view: Tensor | None) -> Tensor:
        """As `features`, for a batch that its objective has posed. See `Posed`."""
        assert in_view is None, "only a network that can be masked sees later columns"
        return self.features(inputs)

    @abstractmethod
    def output_weight(self) -> Tensor:
        """The output embeddings, [vocabulary, width]."""

    @abstractmethod
    def embedding_names(self) -> set[str]:
        """The input and output token embeddings, and any output bias, as `named_parameters` names them.

        All else is the body. A phase can reset or freeze either.
        """

    def logits(self, inputs: Tensor) -> Tensor:
        """[batch, time] token ids -> [batch, time, vocabulary]"""
        return self.features(inputs) @ self.output_weight().T

    def stepper(self) -> Stepper:
        """For decoding one batch, in eval mode. A network overrides this to keep its state between steps."""
        return rereading(self.logits)

    @property
    def vocabulary(self) -> int:
        """The number of token types."""
        return len(self.output_weight())

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device


def rereading(logits: Callable[[Tensor], Tensor]) -> Stepper:
    """The plain form of a stepper, which reads all the tokens again at each step."""
    read: list[Tensor] = []

    def step(new: Tensor) -> Tensor:
        read.append(new)
        return logits(torch.cat(read, 1))[:, -1]

    return step


class Exporter(Protocol):
    """Turns a trained network into a `transformers` model that gives the same logits."""

    def __call__(self, network: Network, positions: int, add_padding: bool) -> "PreTrainedModel":
        """Only the first `positions` were trained. `add_padding` asks for a last token of probability 0."""
