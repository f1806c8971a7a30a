"""The network of a causal Hugging Face model. A study gets one only by `type: continued`."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from rearing.errors import InputError
from rearing.inputs.yamlfile import Strict
from rearing.models.objectives import CAUSAL, Objective

if TYPE_CHECKING:
    from rearing.models.network import Exporter
    from rearing.models.networks.huggingface import HuggingFaceNetwork


class HuggingFaceSettings(Strict):
    """All that is needed to build it again, with no download."""

    objective: ClassVar[Objective] = CAUSAL
    runs_user_code: ClassVar[bool] = False
    stack_name: ClassVar[str] = "none"

    type: Literal["huggingface"]
    config: dict[str, Any]  # As in its config.json.
    start: int  # The token that it reads before a text.
    end: int
    positions: int | None = None

    def default_training(self, passes: int | None) -> dict[str, Any]:
        """A usual rate for fine-tuning, and a batch whose logits fit in memory. Neither has been tuned."""
        return {"learning_rate": 5e-5, "batch_tokens": 1024}

    def build(self, vocabulary: int) -> "HuggingFaceNetwork":
        """A network of its shape, with random weights."""
        from rearing.models.networks.huggingface import HuggingFaceNetwork, causal_lm_of

        return HuggingFaceNetwork(self, causal_lm_of(self.config, vocabulary))

    def sized_for(self, vocabulary: int) -> Self:
        """Its width never depends on the vocabulary."""
        return self

    def parameter_count(self, vocabulary: int) -> int:
        """The exact count, with tied parameters counted once."""
        import torch

        with torch.device("meta"):
            return sum(parameter.numel() for parameter in self.build(vocabulary).parameters())

    def check_length(self, length: int, batch_tokens: int, vocabulary: int) -> None:
        """Refuses sequences of `length` tokens if it has too few positions for them."""
        if self.positions and length > self.positions:
            raise InputError(
                f"a sequence of {length:,} tokens is over this model's limit of {self.positions:,}. "
                "Use shorter sequences."
            )

    def check_parts(self, vocabulary: int) -> None:
        """`transformers` names its embeddings."""

    def longest_scored(self, block_length: int | None) -> int | None:
        """All its positions were trained before it came here."""
        return self.positions

    def describe(self) -> str:
        """As in "a network of the type gpt2"."""
        return f"a network of the type {self.config['model_type']}"

    def exporter(self) -> "Exporter":
        """It is a model of `transformers` already."""
        return _export


def _export(network: Any, positions: int, add_padding: bool) -> Any:
    return network.causal_lm
