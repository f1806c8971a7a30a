"""`type: rnn` and `type: lstm`"""

from typing import TYPE_CHECKING, Any, Literal, Self

from rearing.models.architectures.sizes import Layers, in_layers, width_for_budget
from rearing.models.architectures.stack_settings import StackSettings

if TYPE_CHECKING:
    from rearing.models.network import Network


class RecurrentSettings(StackSettings):
    """A simple RNN or an LSTM, with or without a stack."""

    type: Literal["rnn", "lstm"]
    layers: Layers = 3
    short_circuit: bool = True

    def default_training(self, passes: int | None) -> dict[str, Any]:
        """It brings no training of its own."""
        return {}

    def build(self, vocabulary: int) -> "Network":
        """A fresh network, initialised from torch's global generator."""
        from rearing.models.networks.recurrent import Recurrent

        return Recurrent(self, vocabulary, self.width_for(vocabulary))

    def width_for(self, vocabulary: int) -> int:
        """The stated width, or else the one that meets the budget of parameters."""
        return self.width or width_for_budget(self.parameters, self._count, vocabulary)

    def sized_for(self, vocabulary: int) -> Self:
        """These settings, with the width that this vocabulary gives them."""
        return self._with_width(self.width_for(vocabulary))

    def parameter_count(self, vocabulary: int) -> int:
        """The exact count, with the tied embeddings counted once."""
        return self._count(vocabulary, self.width_for(vocabulary))

    def check_length(self, length: int, batch_tokens: int, vocabulary: int) -> None:
        """Refuses sequences of `length` tokens, in batches of `batch_tokens`, that its stack cannot hold."""
        self._check_stack_memory(1, length, batch_tokens)

    def describe(self) -> str:
        """As in "an LSTM with 2 layers and a superposition stack"."""
        stack = "" if self.stack == "none" else f" and a {self.stack} stack"
        return f"an {self.type.upper()} with {in_layers(self.layers)}{stack}"

    def _count(self, vocabulary: int, width: int) -> int:
        gates = 4 * width if self.type == "lstm" else width
        embedding = width + self.reading_width if self.short_circuit else width
        start_states = self.layers * width
        first_layer = gates * (embedding + self.reading_width + width + 1)
        later_layers = (self.layers - 1) * gates * (2 * width + 1)
        control = 0 if self.stack == "none" else (self.action_count + self.stack_width) * (width + 1)
        body = start_states + first_layer + later_layers + control + self.bottom_width
        return vocabulary * embedding + body
