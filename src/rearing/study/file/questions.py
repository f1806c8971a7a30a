"""The `questions` of a study file. docs/questions.md gives each key's meaning."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from rearing.analysis.switches.terms import MOST_SWITCHES
from rearing.errors import choices
from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.scoring.items.settings import Column, Kept

MAX_QUESTIONS = 1000
_STEPS = ["end", "area", "untrained"]
_VALUES = ["zero", "chance", "untrained"]


def _step(typed: str) -> str:
    if typed.isdecimal() and len(typed) < 12:
        return str(int(typed)) if int(typed) else "untrained"
    if typed not in _STEPS:
        raise ValueError(f"give a number of updates, such as 500, or a word. {choices(typed, _STEPS)}")
    return typed


def _value(typed: str) -> str:
    try:
        if typed in _VALUES or abs(float(typed)) < 1e12:
            return typed
    except ValueError:
        pass
    raise ValueError(f"give a number, such as 0.5, or a word. {choices(typed, _VALUES)}")


def _named(typed: Any) -> Any:
    """A name is short for `{name: ...}`."""
    return {"name": typed} if isinstance(typed, str) else typed


def _weighted(typed: Any) -> Any:
    """`{a: 1, b: -1}` is short for a list of cells."""
    if isinstance(typed, dict):
        return [{"name": name, "weight": weight} for name, weight in typed.items()]
    return typed


class Place(Strict):
    """Which runs and items are meant. Several conditions, models or tests are averaged."""

    condition: OneOrMore[str] = []
    model: OneOrMore[str] = []
    test: OneOrMore[str] = []
    where: dict[Column, Kept] = {}
    step: Annotated[str, AfterValidator(_step)] | None = None
    phase: PositiveInt | None = None
    rival: Column | None = None


class Side(Place):
    """One of the two that are compared. What it leaves out is the question's."""

    name: str | None = None  # Of a condition, a model or a test.


class WeightedSide(Side):
    weight: float


class Asked(Place):
    """One question."""

    ask: Annotated[str, Field(max_length=500)] | None = None
    compare: list[Annotated[Side, BeforeValidator(_named)]] | None = None
    weights: Annotated[list[WeightedSide], BeforeValidator(_weighted)] | None = None
    against: Annotated[str, AfterValidator(_value)] | None = None
    outcome: Literal["accuracy", "margin", "preference", "score", "loss", "excess"] | None = None
    formula: str | None = None
    regress: Column | None = None
    holding: OneOrMore[Column] = []
    reference: Column | None = None  # Of the two words in that column, the one that is subtracted.
    slope: str | None = None
    scale: Literal["linear", "log"] | None = None
    alignment: str | None = None
    switch: OneOrMore[str] = []  # One for its effect, or several for their interaction.
    spread: bool = False
    negligible: PositiveFloat | None = None
    expect: Literal["higher", "lower"] | None = None

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.compare is not None and self.weights is not None:
            raise ValueError("`compare` is short for the weights 1 and -1. Keep it or `weights`.")
        if self.compare is not None and len(self.compare) != 2:
            raise ValueError(
                "`compare` takes two, as in [a, b]. For one, name its `condition`; for more, give `weights`."
            )
        if self.weights is not None and not any(side.weight for side in self.weights):
            raise ValueError("the weights are all zero, so they ask nothing. Write them as in {a: 1, b: -1}.")
        if self.holding and not self.regress:
            raise ValueError("`holding` belongs to a regression. Name the column to `regress` on.")
        if self.regress in self.holding:
            raise ValueError(f"'{self.regress}' cannot be both regressed on and held constant.")
        if self.scale and not self.slope:
            raise ValueError("`scale` belongs to a `slope`. Name the dose, or remove `scale`.")
        if self.alignment:
            for key in ("compare", "weights", "against", "regress", "slope", "negligible", "expect"):
                if getattr(self, key) is not None:
                    raise ValueError(f"an `alignment` is a question of its own, and takes no `{key}`.")
        if len(set(self.switch)) < len(self.switch) or len(self.switch) > MOST_SWITCHES:
            raise ValueError(f"name one `switch`, or up to {MOST_SWITCHES} different ones that interact.")
        barred = {
            "switch": ["slope", "alignment"],
            "spread": ["switch", "slope", "alignment", "regress", "against"],
        }
        for kind, keys in barred.items():
            for key in keys:
                if getattr(self, kind) and getattr(self, key):
                    raise ValueError(
                        f"a question about a `{kind}` takes no `{key}`. Remove one, or ask apart."
                    )
        return self

    @property
    def sides(self) -> list[tuple[Side, float]]:
        """Each with its weight. A question about one cell has one side, which names nothing."""
        if self.compare:
            return list(zip(self.compare, (1.0, -1.0), strict=True))
        if self.weights:
            return [(side, side.weight) for side in self.weights]
        return [(Side(), 1.0)]
