"""`type: transformer`"""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import model_validator

from rearing.inputs.yamlfile import OneOrMore
from rearing.models.architectures.sizes import Heads, Layers, check_heads, in_layers, width_for_budget
from rearing.models.architectures.stack_settings import StackSettings

if TYPE_CHECKING:
    from rearing.models.network import Network


class TransformerSettings(StackSettings):
    """A small pre-norm Transformer, in which a stack may take the place of attention in some layers."""

    type: Literal["transformer"]
    layers: Layers = 5
    heads: Heads = 4
    stack_layers: OneOrMore[Layers] = [2, 4]  # Counted from 1. Without a stack they mean nothing.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.width is not None:
            check_heads(self.width, self.heads)
        if self.stack == "none":
            return self
        chosen = self.stack_layers
        if not chosen or max(chosen) > self.layers or len(set(chosen)) < len(chosen):
            raise ValueError(
                f"stack_layers is {chosen}. List one or more of the layers 1 to {self.layers}, each once."
            )
        return self

    def has_stack(self, layer: int) -> bool:
        """Whether this layer, counted from 1, has a stack in place of attention."""
        return self.stack != "none" and layer in self.stack_layers

    def default_training(self, passes: int | None) -> dict[str, Any]:
        """It brings no training of its own."""
        return {}

    def build(self, vocabulary: int) -> "Network":
        """A fresh network, initialised from torch's global generator."""
        from rearing.models.networks.transformer import Transformer

        return Transformer(self, vocabulary, self.width_for(vocabulary))

    def width_for(self, vocabulary: int) -> int:
        """The stated width, or else the multiple of `heads` that comes nearest the budget of parameters."""
        return self.width or width_for_budget(self.parameters, self._count, vocabulary, unit=self.heads)

    def sized_for(self, vocabulary: int) -> Self:
        """These settings, with the width that this vocabulary gives them."""
        return self._with_width(self.width_for(vocabulary))

    def parameter_count(self, vocabulary: int) -> int:
        """The exact count, with the tied embeddings counted once."""
        return self._count(vocabulary, self.width_for(vocabulary))

    def check_length(self, length: int, batch_tokens: int, vocabulary: int) -> None:
        """Refuses sequences of `length` tokens, in batches of `batch_tokens`, that its stacks cannot hold."""
        self._check_stack_memory(len(self.stack_layers), length, batch_tokens)

    def describe(self) -> str:
        """As in "a Transformer with 5 layers and a superposition stack"."""
        stack = "" if self.stack == "none" else f" and a {self.stack} stack"
        return f"a Transformer with {in_layers(self.layers)}{stack}"

    def _count(self, vocabulary: int, width: int) -> int:
        attention = 4 * width * (width + 1)
        stack = (self.action_count + self.stack_width + self.reading_width) * width + self.bottom_width
        mixers = sum(stack if self.has_stack(layer) else attention for layer in range(1, self.layers + 1))
        norms = (2 * self.layers + 1) * 2 * width
        feed_forward = self.layers * (4 * width**2 + 3 * width)
        return (vocabulary + 1) * width + mixers + norms + feed_forward
