"""What a test is: where its items are, and how they are scored."""

from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from rearing.errors import choices
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict

Column = Annotated[str, Field(min_length=1), AfterValidator(str.lower)]
Separator = Literal["auto", "space", "none", "newline"]


class Join(Strict):
    """Another table whose columns the items gain. Items with no row in it are left out."""

    table: Reference
    on: Column


class Where(Strict):
    """Which values of a column keep an item."""

    above: float | None = None
    below: float | None = None
    among: OneOrMore[str] | None = None


class Corruption(Strict):
    """How a bad variant differs from the test's `order`."""

    swap: Annotated[list[Column], Field(min_length=2, max_length=2)] | None = None
    drop: Annotated[OneOrMore[Column], Field(min_length=1)] | None = None
    order: Annotated[OneOrMore[Column], Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _one_change(self) -> Self:
        if [self.swap, self.drop, self.order].count(None) != 2:
            raise ValueError("give one of `swap`, `drop` and `order`.")
        return self

    def of(self, order: list[str]) -> list[str]:
        """The columns that the bad variant is made of, given those of the good one."""
        swapped = dict(zip(self.swap, reversed(self.swap), strict=True)) if self.swap else {}
        return self.order or [swapped.get(slot, slot) for slot in order if slot not in (self.drop or ())]


class Items(Strict):
    """Where a test's items are, and how they are read. docs/scoring.md gives each key's meaning."""

    items: Annotated[OneOrMore[Reference], Field(min_length=1)]
    id: Column = "item"
    good: Column = "good"
    bad: OneOrMore[Column] = []
    order: OneOrMore[Column] = []
    corruptions: dict[Column, Corruption] = {}
    articles: bool = True
    sentence: Column | None = None
    phrase: Column | None = None
    join: dict[str, Join] = {}
    where: dict[Column, Where] = {}
    exclude: OneOrMore[str] = []
    cluster: Column | None = None
    groups: OneOrMore[Column] = []
    ratings: Column | None = None
    prefix: Column = "prefix"
    first: Literal["good", "bad"] | None = None
    separator: Separator = "auto"
    white_space: Literal["collapse", "keep"] = "collapse"
    na: Literal["empty", "word"] | None = None

    @property
    def derived(self) -> dict[str, list[str]]:
        """The columns that each derived variant is made of, the good one first."""
        bad = {name: corruption.of(self.order) for name, corruption in self.corruptions.items()}
        return {self.good: self.order, **bad} if self.order else {}

    @property
    def slots(self) -> list[str]:
        """The columns that some derived variant is made of."""
        return list(dict.fromkeys(chain.from_iterable(self.derived.values())))

    @property
    def columns(self) -> set[str]:
        """Those that the test reads by name."""
        made = self.slots or [self.good, *self.bad]
        named = [self.sentence, self.phrase, self.cluster, self.ratings, *self.groups, *self.where]
        return {self.prefix, *made, *filter(None, named)}

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.phrase and not self.sentence:
            raise ValueError("`phrase` is looked for in a sentence. Name that column as `sentence`.")
        if self.corruptions and not self.order:
            raise ValueError("`corruptions` change an `order` of columns. Give that too.")
        for name, corruption in self.corruptions.items():
            for slot in corruption.swap or corruption.drop or ():
                if slot not in self.order:
                    raise ValueError(f"'{name}': '{slot}' is not in `order`. {choices(slot, self.order)}")
            if name == self.good:
                raise ValueError(f"'{name}' names the good variant. Rename the corruption.")
            if corruption.of(self.order) in ([], self.order):
                raise ValueError(f"'{name}' must change `order`, and leave some of it.")
        read = {self.id, self.sentence, self.cluster, self.ratings, self.prefix, *self.groups}
        for name in self.derived.keys() & read.union(*self.derived.values()):
            raise ValueError(f"'{name}' names both a variant and a column that the test reads. Rename one.")
        if self.prefix in (self.good, *self.bad) and self.prefix != "prefix":
            raise ValueError(f"'{self.prefix}' is named as both the prefix and a variant. Keep one.")
        for name in {self.id, "item", "test"} & {self.ratings, *self.groups}:
            raise ValueError(f"a column '{name}' cannot hold groups or ratings. Copy it under another name.")
        return self
