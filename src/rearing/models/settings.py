"""What a study file may say about a network. Imports no torch."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from rearing.inputs.usercode import UserCode
from rearing.inputs.yamlfile import OneOrMore, Strict

Stack = Literal["none", "superposition", "nondeterministic"]
Layers = Annotated[int, Field(ge=1, le=48)]
Width = Annotated[int, Field(ge=1, le=4096)]
Heads = Annotated[int, Field(ge=1, le=64)]
Dropout = Annotated[float, Field(ge=0, le=0.9)]


class StackSettings(Strict):
    """The keys that the recurrent networks and the Transformer share."""

    stack: Stack = "none"
    stack_width: int = Field(default=50, ge=1, le=1024)
    states: int = Field(default=3, ge=1, le=8)
    symbols: int = Field(default=3, ge=1, le=8)
    dropout: Dropout = 0.1
    parameters: int = Field(default=200_000, ge=100, le=200_000_000)
    width: Width | None = None  # Overrides the budget of parameters.

    @model_validator(mode="before")
    @classmethod
    def _default_stack_width(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("stack") == "nondeterministic":
            return {"stack_width": 5, **data}
        return data

    @property
    def action_count(self) -> int:
        """The logits that drive one step of the stack."""
        pairs = self.states * self.symbols
        return {"none": 0, "superposition": 3, "nondeterministic": pairs * (2 * pairs + self.states)}[
            self.stack
        ]

    @property
    def reading_width(self) -> int:
        """The numbers that one step reads from the stack."""
        cells = {"none": 0, "superposition": 1, "nondeterministic": self.states * self.symbols}[self.stack]
        return cells * self.stack_width


class RecurrentSettings(StackSettings):
    type: Literal["rnn", "lstm"]
    layers: Layers = 3
    short_circuit: bool = True


class TransformerSettings(StackSettings):
    type: Literal["transformer"]
    layers: Layers = 5
    heads: Heads = 4
    stack_layers: OneOrMore[Layers] = [2, 4]  # Counted from 1. Without a stack they mean nothing.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.width is not None:
            _check_heads(self.width, self.heads)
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


class OptSettings(Strict):
    type: Literal["opt"]
    layers: Layers = 2
    width: Width = 128
    heads: Heads = 4
    feed_forward: int | None = Field(default=None, ge=1, le=16384)
    dropout: Dropout = 0.1
    positions: int = Field(default=256, ge=2, le=8192)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_heads(self.width, self.heads)
        return self

    @property
    def feed_forward_width(self) -> int:
        return self.feed_forward or 4 * self.width


class PythonSettings(Strict):
    """A model of the user's own: `code` names a function `build(vocabulary, **options)`."""

    type: Literal["python"]
    code: UserCode
    options: dict[str, Any] = {}


def _check_heads(width: int, heads: int) -> None:
    if width % heads:
        raise ValueError(
            f"a width of {width} cannot be split among {heads} heads. Make it a multiple of heads."
        )


NetworkSettings = Annotated[
    RecurrentSettings | TransformerSettings | OptSettings | PythonSettings, Field(discriminator="type")
]


def network_settings(values: dict[str, Any]) -> NetworkSettings:
    return TypeAdapter(NetworkSettings).validate_python(values)
