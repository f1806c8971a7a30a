"""What a test is: where its items are, and how they are scored."""

from itertools import chain
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rearing.analysis.regions import WHOLE, is_region_name
from rearing.errors import choices
from rearing.inputs.keyed import Reference
from rearing.inputs.names import Name
from rearing.inputs.yamlfile import OneOrMore, Strict

Column = Annotated[str, Field(min_length=1), AfterValidator(str.lower)]
Separator = Literal["auto", "space", "none", "newline"]

MAX_MADE = 100_000  # items from one file of templates
MAX_REGIONS = 100
MAX_PREDICTIONS = 50
_KEYS_OF_RIGHT_ANSWERS = ["good", "bad", "order", "corruptions", "first"]
_KEYS_OF_VARIANTS = [
    *_KEYS_OF_RIGHT_ANSWERS,
    "variants",
    "prefix",
    "sentence",
    "phrase",
    "articles",
    "ratings",
]


class Join(Strict):
    """Another table whose columns the items gain. Items with no row in it are left out."""

    table: Reference
    on: Column


class Where(Strict):
    """Which values of a column keep an item."""

    above: float | None = None
    below: float | None = None
    among: OneOrMore[str] | None = None


def _among(typed: Any) -> Any:
    """A value, or a list of them, is short for `{among: ...}`."""
    return typed if isinstance(typed, dict | Where) else {"among": typed}


Kept = Annotated[Where, BeforeValidator(_among)]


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
    where: dict[Column, Kept] = {}
    exclude: OneOrMore[str] = []
    cluster: Column | None = None
    groups: OneOrMore[Column] = []
    ratings: Column | None = None
    prefix: Column = "prefix"
    first: Literal["good", "bad"] | None = None
    separator: Separator = "auto"
    white_space: Literal["collapse", "keep"] = "collapse"
    na: Literal["empty", "word"] | None = None
    variants: OneOrMore[Column] = []
    factors: OneOrMore[Column] = []
    regions: Annotated[OneOrMore[Column], Field(max_length=MAX_REGIONS)] = []
    predictions: str | list[str] | dict[Name, str] = []
    count: int | None = Field(None, ge=1, le=MAX_MADE)

    @property
    def leading(self) -> str:
        """The variant that gives an item its score: the good one, or the first if none is right."""
        return self.variants[0] if self.variants else self.good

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
        made = self.slots or self.variants or [*self.factors, *self.regions] or [self.good, *self.bad]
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
        if self.prefix in (self.good, *self.bad, *self.variants) and self.prefix != "prefix":
            raise ValueError(f"'{self.prefix}' is named as both the prefix and a variant. Keep one.")
        for name in {self.id, "item", "test"} & {self.ratings, *self.groups}:
            raise ValueError(f"a column '{name}' cannot hold groups or ratings. Copy it under another name.")
        return self

    @model_validator(mode="after")
    def _variants_agree(self) -> Self:
        for key in self._given(_KEYS_OF_RIGHT_ANSWERS) if self.variants else ():
            raise ValueError(
                f"`variants` is for items with no right answer, so it cannot go with `{key}`. Keep one."
            )
        if len(set(self.variants)) < len(self.variants):
            raise ValueError("a column is named twice among `variants`. Name each once.")
        return self

    @model_validator(mode="after")
    def _regions_agree(self) -> Self:
        if not self._given(["factors", "regions", "predictions"]):
            return self
        if not (self.factors and self.regions):
            raise ValueError(
                "a table of regions needs both `factors`, the columns that tell an item's rows apart, and "
                "`regions`, those that hold its words. Only such a table takes `predictions`."
            )
        for key in self._given(_KEYS_OF_VARIANTS):
            raise ValueError(f"`{key}` has no meaning in a table of `regions`. Remove it.")
        named = [self.id, *self.factors, *self.regions]
        for name in (name for name in named if named.count(name) > 1):
            raise ValueError(
                f"'{name}' is named twice among `id`, `factors` and `regions`. Rename one column."
            )
        for name in (name for name in self.regions if not is_region_name(name)):
            fix = f"Use letters, digits and underscores, and not the name '{WHOLE}'."
            raise ValueError(f"a formula could not name the region '{name}'. {fix}")
        if not isinstance(self.predictions, str) and len(self.predictions) > MAX_PREDICTIONS:
            raise ValueError(f"a test may have {MAX_PREDICTIONS} predictions. Split it.")
        return self

    def _given(self, keys: list[str]) -> list[str]:
        return [
            key for key in keys if key in self.model_fields_set and getattr(self, key) not in ([], {}, None)
        ]
