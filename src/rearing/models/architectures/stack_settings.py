"""What the recurrent networks and the Transformer share: a stack, and a budget of parameters."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.models.architectures.sizes import MAX_WIDTH, Dropout, Width
from rearing.models.objectives import CAUSAL, Objective

MAX_STACK_BYTES = 2 * 2**30  # For all the nondeterministic stacks of one network, over one batch.


class StackSettings(Strict):
    """The keys of a network that may have a stack, and all that follows from those alone."""

    objective: ClassVar[Objective] = CAUSAL
    runs_user_code: ClassVar[bool] = False

    stack: Literal["none", "superposition", "nondeterministic"] = "none"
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
    def stack_name(self) -> str:
        """The kind of stack, or "none"."""
        return self.stack

    @property
    def action_count(self) -> int:
        """How many logits drive one step of the stack."""
        if self.stack == "nondeterministic":
            pairs = self.states * self.symbols
            return pairs * (2 * pairs + self.states)
        return 3 if self.stack == "superposition" else 0

    @property
    def reading_width(self) -> int:
        """How many numbers one step reads from the stack."""
        if self.stack == "nondeterministic":
            return self.states * self.symbols * self.stack_width
        return self.stack_width if self.stack == "superposition" else 0

    @property
    def bottom_width(self) -> int:
        """The size of the learned vector at the bottom of a nondeterministic stack."""
        return self.stack_width if self.stack == "nondeterministic" else 0

    def resolve(self, scope: Scope) -> Self:
        """Refuses keys for a stack that the model lacks.

        Otherwise a forgotten `stack:` would train a plain model under a stack model's name.
        """
        meaningless = []
        if self.stack == "none":
            meaningless += ["short_circuit", "stack_layers", "stack_width"]
        if self.stack != "nondeterministic":
            meaningless += ["states", "symbols"]
        for key in meaningless:
            if key in self.model_fields_set:
                raise scope.error(
                    f"`{key}` means nothing with `stack: {self.stack}`. Set `stack`, or remove the key."
                )
        if {"width", "parameters"} <= self.model_fields_set and self.width is not None:
            model = ".".join(map(str, scope.place))
            scope.warn(f"{model}: `width` sets the size, so `parameters` is not used.")
        return self

    def check_parts(self, vocabulary: int) -> None:
        """Its embeddings are always known."""

    def longest_scored(self, block_length: int | None) -> int | None:
        """None: it learns no positions, so it can score a text of any length."""
        return None

    def exporter(self) -> None:
        """None: `transformers` has no class for it."""
        return

    def _with_width(self, width: int) -> Self:
        if width > MAX_WIDTH:
            raise InputError(
                f"{self.parameters:,} parameters make this network {width:,} wide, and the limit is "
                f"{MAX_WIDTH:,}. Add layers, or lower `parameters`."
            )
        return self.model_copy(update={"width": width})

    def _check_stack_memory(self, stacks: int, length: int, batch_tokens: int) -> None:
        if self.stack != "nondeterministic":
            return
        from rearing.stacks.memory import nondeterministic_bytes

        # Batches are rounded, so a shorter sequence can need more than a longer one. All must fit.
        for size in range(1, length + 1):
            # A batch's size counts words, and each sequence has one column more than it has words.
            rows = max(1, batch_tokens // max(1, size - 1))
            if stacks * nondeterministic_bytes(rows, size, self.states, self.symbols) > MAX_STACK_BYTES:
                raise InputError(
                    f"sequences of {length:,} tokens need more than the {MAX_STACK_BYTES / 2**30:g} GB that "
                    f"the nondeterministic stack may have. In batches of {batch_tokens:,} tokens the limit "
                    f"is {size - 1:,} tokens a sequence. Use shorter sequences or smaller batches."
                )
