"""`type: gpt`"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.models.architectures.gpt_sizes import SIZES, recipe
from rearing.models.architectures.sizes import Dropout, Heads, Layers, Width, check_heads, in_layers
from rearing.models.objectives import CAUSAL, ObjectiveInFile

if TYPE_CHECKING:
    from rearing.models.network import Exporter, Network

MAX_POSITIONS = 8192
ROTARY_BASE = 100.0  # Stored runs were trained with this, so it must never change.
_HEAD_SIZE = 64


@dataclass(frozen=True)
class Shape:
    """The sizes of a gpt's parts."""

    layers: int
    width: int
    heads: int
    feed_forward: int

    @property
    def head_size(self) -> int:
        """Each head's share of the width."""
        return self.width // self.heads


class GptSettings(Strict):
    """A Transformer of today's kind, which brings its own training. Give a size, or layers and width."""

    runs_user_code: ClassVar[bool] = False
    stack_name: ClassVar[str] = "none"

    type: Literal["gpt"]
    size: Literal["tiny", "small", "medium", "base"] | None = None
    layers: Layers | None = None
    width: Width | None = None
    heads: Heads | None = None
    feed_forward: int | None = Field(default=None, ge=1, le=16384)
    dropout: Dropout = 0.0
    objective: ObjectiveInFile = CAUSAL

    @model_validator(mode="before")
    @classmethod
    def _spell_out_size(cls, given: Any) -> Any:
        """What a size stands for takes its place, so a stored run never depends on the table of sizes."""
        if not isinstance(given, dict) or str(given.get("size")) not in SIZES:
            return given
        size = SIZES[given["size"]]
        for key in ("layers", "width"):
            if given.get(key) is not None:
                raise ValueError(
                    f"`size: {given['size']}` already sets `{key}`. Remove `{key}`, or replace `size` by "
                    f"both `layers` and `width`, which for it are {size['layers']} and {size['width']}."
                )
        stated = {key: value for key, value in given.items() if key not in ("size", "layers", "width")}
        return {**size, **stated}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.layers is None or self.width is None:
            raise ValueError("give a `size` (tiny, small, medium or base), or both `layers` and `width`.")
        shape = self.shape
        check_heads(shape.width, shape.heads)
        if shape.head_size % 2:
            raise ValueError(
                f"rotary positions turn a head's features in pairs, but each head has {shape.head_size}. "
                f"Make the width a multiple of {2 * shape.heads}."
            )
        return self

    @property
    def shape(self) -> Shape:
        """Unless `heads` is given, there are as few heads as leave each at most 64 features."""
        assert self.layers and self.width, "the validator has made sure"
        heads = self.heads or _fewest_heads(self.width)
        return Shape(self.layers, self.width, heads, self.feed_forward or 4 * self.width)

    def resolve(self, scope: Scope) -> Self:
        """It names nothing, and every key of it is always used."""
        return self

    def default_training(self, passes: int | None) -> dict[str, Any]:
        """The settings of training that suit this width, for so many passes over the corpus."""
        return recipe(self.shape.width, passes)

    def build(self, vocabulary: int) -> "Network":
        """A fresh network, initialised from torch's global generator."""
        from rearing.models.networks.gpt import Gpt

        return Gpt(self.shape, self.dropout, vocabulary, self.objective)

    def sized_for(self, vocabulary: int) -> Self:
        """Its width never depends on the vocabulary."""
        return self

    def parameter_count(self, vocabulary: int) -> int:
        """The exact count. The input and output embeddings are not tied."""
        shape = self.shape
        layer = 4 * shape.width * shape.width + 2 * shape.width * shape.feed_forward
        mask = shape.width if "masked" in self.objective.ways else 0
        return 2 * vocabulary * shape.width + shape.layers * layer + mask

    def check_length(self, length: int, batch_tokens: int, vocabulary: int) -> None:
        """Refuses sequences of `length` tokens if they are over its limit."""
        if length > MAX_POSITIONS:
            raise InputError(
                f"a sequence of {length:,} tokens is over a gpt's limit of {MAX_POSITIONS:,}. "
                "Use shorter sequences."
            )

    def check_parts(self, vocabulary: int) -> None:
        """Its embeddings are always known."""

    def longest_scored(self, block_length: int | None) -> int | None:
        """Distances beyond a block are never trained. `block_length` is None for whole sentences."""
        return block_length or MAX_POSITIONS

    def describe(self) -> str:
        """As in "a GPT with 2 layers of width 96"."""
        network = f"a GPT with {in_layers(self.shape.layers)} of width {self.shape.width}"
        return ", ".join(filter(None, [network, self.objective.describe()]))

    def exporter(self) -> "Exporter":
        """The function that turns a trained network into a `NanoChatForCausalLM`."""
        from rearing.models.networks.gpt_export import export

        return export


def _fewest_heads(width: int) -> int:
    for heads in range(1, width + 1):
        if width % (2 * heads) == 0 and width // heads <= _HEAD_SIZE:
            return heads
    return 1  # The width is odd, which is then refused.
