"""How a network is trained, and how those settings are searched."""

from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    Tag,
    model_validator,
)

from rearing.errors import InputError
from rearing.inputs.yamlfile import OneOrMore, Strict

MAX_TRIALS = 1000
MAX_SNAPSHOTS = 200
LEAST_HALVED_BATCH = 1024  # With fewer tokens, the optimizer would take more time than the network.
Rate = Annotated[float, Field(gt=0)]
BatchTokens = Annotated[int, Field(ge=1, le=10_000_000)]
Share = Annotated[float, Field(gt=0, le=1)]
Momentum = Annotated[float, Field(ge=0, lt=1)]
Number = TypeVar("Number")
# How many, or at which updates.
Snapshots = Annotated[
    Annotated[int, Field(ge=0, le=MAX_SNAPSHOTS), Tag("count")]
    | Annotated[list[NonNegativeInt], Field(max_length=MAX_SNAPSHOTS), Tag("updates")],
    Discriminator(lambda value: "updates" if isinstance(value, list | tuple) else "count"),
]


class Training(Strict):
    """The keys under `training`. docs/training.md says what each means."""

    sequences: Literal["blocks", "sentences"] = "blocks"
    block_length: int = Field(128, ge=2, le=65_536)
    batch_tokens: BatchTokens = 2048
    epochs: int = Field(1, ge=1, le=100_000)
    max_updates: PositiveInt | None = None
    tokens: PositiveInt | None = None  # A budget, which takes the place of `epochs`.
    learning_rate: Rate = 1e-3
    warmup: NonNegativeInt = 0
    decay: Literal["linear", "none"] = "linear"
    clip: Rate = 1.0
    weight_decay: NonNegativeFloat = 0.0
    loss_per: Literal["token", "sequence"] = "token"
    validate_every: PositiveInt | None = None
    halve_after: PositiveInt | None = None
    stop_after: PositiveInt | None = None
    keep: Literal["last", "best"] = "last"
    snapshots: Snapshots = 0
    accumulate: int = Field(1, ge=1, le=65_536)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    products: Literal["standard", "fastest"] = "standard"
    optimizer: Literal["adamw", "muon"] = "adamw"
    betas: tuple[Momentum, Momentum] = (0.9, 0.999)
    momentum: Momentum = 0.95  # Muon's.
    muon_ratio: Rate = 1.0  # Muon's rate, as a multiple of `learning_rate`.
    muon_steps: int = Field(
        4, ge=1, le=20
    )  # With more, smaller directions are raised to the size of the rest.
    cooldown: Share | None = None  # Of the updates. By default the rate falls from the end of the warm-up.
    updates_wanted: PositiveInt | None = None  # The batch is halved while a run would have fewer.
    output_sample: Share | None = None  # Of the vocabulary.
    new_edges: bool = False
    average: Share | None = None  # Of the updates.
    loss_after: OneOrMore[str] = []  # Words that part a line. Only what follows the first of them is learned.


def check_training(settings: Training) -> None:
    """For what can be judged only once the defaults, the study's settings and the model's are merged."""
    if settings.stop_after and settings.snapshots and isinstance(settings.snapshots, int):
        raise InputError(
            "this training stops when it no longer improves (stop_after), so its end is not known and "
            "snapshots cannot be spaced up to it. List their updates, as in `snapshots: [100, 300, 1000]`."
        )
    if settings.loss_after and settings.sequences != "sentences":
        raise InputError("`loss_after` parts each line in two, so it needs `sequences: sentences`. Add that.")
    if settings.stop_after and settings.average:
        raise InputError(
            "this training stops when it no longer improves (stop_after), so its last updates are not known "
            "and cannot be averaged. Remove `average`, or give `stop_after:` with no value."
        )


def for_corpus(settings: Training, corpus_tokens: int) -> Training:
    """The settings with the batch that `updates_wanted` gives on a corpus of this size."""
    if settings.updates_wanted is None:
        return settings
    tokens, batch = settings.tokens or settings.epochs * corpus_tokens, settings.batch_tokens
    least = max(LEAST_HALVED_BATCH, settings.block_length if settings.sequences == "blocks" else 0)
    while tokens / batch < settings.updates_wanted and batch // 2 >= least:
        batch //= 2
    return settings.model_copy(update={"batch_tokens": batch, "updates_wanted": None})


# The defaults for generated languages: the recipe of DuSell and Cotterell (2025).
UNTIL_CONVERGED = Training(
    sequences="sentences",
    batch_tokens=1024,
    epochs=1000,
    decay="none",
    clip=10.0,
    loss_per="sequence",
    halve_after=2,
    stop_after=3,
    keep="best",
)


class Values(Strict, Generic[Number]):
    """The values that a setting may take: listed, or a range."""

    values: list[Number] = Field([], max_length=MAX_TRIALS)
    between: tuple[Number, Number] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> "Values[Number]":
        if bool(self.values) == bool(self.between):
            raise ValueError("give a list of values, or `{between: [low, high]}`.")
        return self


def _as_values(typed: Any) -> Any:
    """A list, or one value alone, is short for `{values: [...]}`."""
    if typed is None or isinstance(typed, dict):
        return typed
    return {"values": typed if isinstance(typed, list) else [typed]}


_AsValues = BeforeValidator(_as_values)


class Tuning(Strict):
    """The keys under `tuning`: which values to try, and how to choose among them."""

    search: Literal["random", "grid"] = "random"
    trials: int = Field(10, ge=1, le=MAX_TRIALS)
    epochs: PositiveInt | None = None
    seed: NonNegativeInt = 0
    condition: str | None = None
    learning_rate: Annotated[Values[Rate] | None, _AsValues] = None
    batch_tokens: Annotated[Values[BatchTokens] | None, _AsValues] = None

    @model_validator(mode="after")
    def _has_a_space(self) -> "Tuning":
        searched = [values for values in (self.learning_rate, self.batch_tokens) if values]
        if not searched:
            raise ValueError("there is nothing to search. Give learning_rate, batch_tokens or both.")
        if self.search == "grid" and any(values.between for values in searched):
            raise ValueError("a grid needs listed values, not `between`.")
        if self.search == "grid" and "trials" in self.model_fields_set:
            raise ValueError("a grid tries every combination. Remove `trials`, or use `search: random`.")
        return self
