"""The keys of a YAML file of weighted rules."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.languages.categorial.schema import Frequencies, Identifier, SetName
from rearing.languages.drawn import MOST_SENTENCES, Lengths
from rearing.languages.weighted import limits

Paths = Annotated[OneOrMore[str], Field(max_length=limits.PATHS)]


class SwitchedRule(Strict):
    """A line of rules, and the switches that act on them."""

    rule: str
    reversed_by: OneOrMore[str] = []
    added_by: OneOrMore[str] = []
    dropped_by: OneOrMore[str] = []


def _in_full(written: Any) -> Any:
    return {"rule": written} if isinstance(written, str) else written


class Change(Strict):
    """Moves or copies one constituent. Of several that the path finds, `pick` says which."""

    move: str | None = None
    copied: str | None = Field(None, alias="copy")
    pick: Literal["first", "last"] = "first"
    to: Literal["start", "end"] = "start"

    @model_validator(mode="after")
    def _one_change(self) -> Self:
        if self.move and self.copied:
            raise ValueError("give `move` or `copy`, not both.")
        if not (self.move or self.copied) and self.model_fields_set & {"pick", "to"}:
            raise ValueError("say which constituent, under `move` or `copy`.")
        return self


class Transformation(Change):
    """What makes the target, and what other rules would make. With no change, the target is the source."""

    rivals: dict[SetName, Change] = Field({}, max_length=limits.PATHS)

    @model_validator(mode="after")
    def _rivals_have_columns(self) -> Self:
        if taken := {"item", "prompt", "target"} & set(self.rivals):
            raise ValueError(f"a table has a column '{min(taken)}' of its own. Rename this rival.")
        return self


class Drawing(Strict):
    """Which trees are drawn, and the transformation that makes a pair of each."""

    lengths: Lengths | None = None
    withhold: Paths = []
    require: Paths = []
    transform: str | None = None


class Part(Drawing):
    """One part of a mixed set. Shares count against each other."""

    share: PositiveFloat = Field(1, le=1e12)


class DataSet(Drawing):
    """What it says itself holds for every part of its `mix`."""

    sentences: int | None = Field(None, ge=0, le=MOST_SENTENCES)
    mix: list[Part] = Field([], max_length=limits.PATHS)


class PairSet(Drawing):
    """Each item is a sentence and its twin, or a target and its rivals."""

    items: int = Field(500, ge=0, le=limits.PAIRS)
    replace: dict[str, str] = Field({}, max_length=limits.SYMBOLS)
    reverse: Paths = []
    rivals: OneOrMore[str] = []  # By default, all those of the transformation.
    first_word: bool = False

    @model_validator(mode="after")
    def _one_twin(self) -> Self:
        if sum(map(bool, (self.replace, self.reverse, self.transform))) != 1:
            raise ValueError("give one of `replace`, `reverse` and `transform`.")
        if (self.first_word or self.rivals) and not self.transform:
            raise ValueError("`rivals` and `first_word` go with `transform`.")
        return self


class WeightedFile(Strict):
    """Weighted rules with switches, and the sets to draw from them."""

    description: str = ""
    rules_file: str | None = None
    start: str | None = None
    switches: Annotated[dict[Identifier, str], Field(max_length=limits.SWITCHES)] = {}
    rules: list[Annotated[SwitchedRule, BeforeValidator(_in_full)]] = []
    transformations: dict[SetName, Transformation] = {}
    sets: dict[SetName, DataSet] = {}
    held_out: bool = False
    pairs: dict[SetName, PairSet] = {}
    frequencies: Frequencies = Frequencies()
