"""The keys of a grammar file."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.languages.categorial import limits
from rearing.languages.categorial.categories import NAME


def _matching(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"'{text[:80]}' will not do: {advice}.")
        return text

    return AfterValidator(check)


def _lengths(value: Any) -> list[int]:
    found: set[int] = set()
    for part in value if isinstance(value, list) and value else [value]:
        match = re.fullmatch(r"([0-9]{1,9})(?: *[-–] *([0-9]{1,9}))?", str(part).strip())
        low, high = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= low <= high:
            raise ValueError(f"expected a length such as 5 or a range such as 3-8, but found '{part}'.")
        if high > limits.SENTENCE_LENGTH:
            raise ValueError(f"{high} words is over the limit of {limits.SENTENCE_LENGTH} in a sentence.")
        found.update(range(low, high + 1))
    return sorted(found)


def _words(value: Any) -> Any:
    """A bare number is a count of words to make up; anything in a list is a word."""
    if isinstance(value, str):
        if re.fullmatch(r"[0-9]{1,9}", value):
            value = int(value)
        elif re.fullmatch(r"[^\d\s,;]+", value):
            value = [value]
        else:
            raise ValueError(f"expected a number or a list such as [cat, dog], but found '{value[:80]}'.")
    if not value:
        raise ValueError("a class needs at least one word.")
    for word in value if isinstance(value, list) else ():
        if not isinstance(word, str) or word.split() != [word]:
            raise ValueError(
                f"{str(word)[:80]!r} is not one word. Put commas between words, or join them by _."
            )
    return value


def _names(value: Any) -> Any:
    """One name or a list of them. An empty value is no name."""
    if value in (None, ""):
        return []
    return value if isinstance(value, list) else [value]


AtomName = Annotated[str, _matching(NAME, "use letters, digits and _, and start with a letter other than x")]
ClassName = Annotated[str, _matching(r"[\w.-]+", "use letters, digits, _, . and -")]
Identifier = Annotated[str, _matching(r"[A-Za-z]\w*", "use letters, digits and _, and start with a letter")]
SetName = Annotated[str, _matching(r"\w[\w-]*", "use letters, digits, _ and -")]
Names = Annotated[list[str], BeforeValidator(_names)]
Lengths = Annotated[list[int], BeforeValidator(_lengths)]
Size = Annotated[int, Field(ge=0, le=limits.SENTENCES)]
Degree = Annotated[int, Field(ge=0, le=2)]
Count = Annotated[float, Field(ge=0)]


class WordClass(Strict):
    """Words that share their categories, and the switches that change those."""

    category: Annotated[OneOrMore[str], Field(min_length=1)]
    words: Annotated[int | list[str], BeforeValidator(_words)]
    flipped_by: Names = []
    swapped_by: Names = []


class Composition(Strict):
    """The highest degrees of composition through slashes that have no mark."""

    harmonic: Degree = 0
    crossed: Degree = 0


class Extraction(Strict):
    """The arguments that can be left as a gap, and the atoms out of which."""

    of: OneOrMore[str]
    source: OneOrMore[str] = Field(alias="from")


class Coordination(Strict):
    """The atoms that are conjunctions, and the classes whose categories they cannot join."""

    conjunction: Annotated[OneOrMore[str], Field(min_length=1)]
    excepted: OneOrMore[str] = Field([], alias="except")


class RulesInForce(Strict):
    """The rules beside application."""

    composition: Composition = Composition()
    permutation: Literal["none", "free"] = "none"
    extraction: Extraction | None = None
    coordination: Coordination | None = None

    @model_validator(mode="after")
    def _one_permutation(self) -> Self:
        if self.permutation == "free" and self.extraction:
            raise ValueError("`extraction` is permutation restricted, so it cannot also be free. Keep one.")
        return self


class Listed(Strict):
    """Templates written out in the grammar's first language."""

    templates: OneOrMore[str] = []
    rewrite: dict[str, str] = {}
    templates_in: dict[str, OneOrMore[str]] = {}


# For each kind of recipe, the keys that it needs and those that it may have.
_RECIPES = {
    "join": ({"lengths", "parts"}, set()),
    "grow": ({"lengths", "phrases"}, set()),
    "expand": ({"lengths", "templates"}, {"rewrite", "templates_in"}),
    "templates": (set(), {"rewrite", "templates_in"}),
    "lengths": (set[str](), set[str]()),
}


class Recipe(Listed):
    """A way to draw templates."""

    lengths: Lengths = []
    join: Names = []
    parts: Lengths = []
    grow: Lengths = []
    phrases: Annotated[int, Field(ge=0, le=limits.SENTENCE_LENGTH)] = 0
    expand: Names = []

    @property
    def kind(self) -> str:
        """The key that says how templates are drawn: join, grow, expand, templates or lengths."""
        return next((kind for kind in _RECIPES if getattr(self, kind)), "")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = {key for key in Recipe.model_fields if getattr(self, key)}
        if getattr(self, "mix", None):
            if given:
                raise ValueError(
                    f"`{min(given)}` cannot stand beside `mix`. Move it into a recipe of the mix."
                )
            return self
        if not self.kind:
            raise ValueError("say which templates to draw, such as `lengths: 3-8` or `templates: [...]`.")
        needed, allowed = _RECIPES[self.kind]
        if missing := needed - given:
            raise ValueError(f"`{self.kind}` needs `{min(missing)}` beside it. Add it.")
        if extra := given - needed - allowed - {self.kind}:
            raise ValueError(f"`{min(extra)}` has no meaning beside `{self.kind}`. Remove one.")
        return self


class DataSet(Recipe):
    """A set of sentences, drawn by one recipe or by a mix of them."""

    sentences: Size
    mix: OneOrMore[Recipe] = []


class PairSet(Listed):
    """A set of minimal pairs: its templates, and the edit that makes the bad sentence."""

    items: Size
    source: Names = Field([], alias="from")
    exchange: OneOrMore[str] = []
    replace: OneOrMore[str] = []

    @model_validator(mode="after")
    def _one_source_and_edit(self) -> Self:
        if bool(self.source) == bool(self.templates) or (self.source and (self.rewrite or self.templates_in)):
            raise ValueError("give either `from`, the name of a set, or `templates` of its own.")
        if bool(self.exchange) == bool(self.replace) or len(set(self.exchange or self.replace)) < 2:
            raise ValueError("give either `exchange` or `replace`, with a list of two or more classes.")
        return self


class Feature(Strict):
    """The values of a WALS feature that stand for each setting of a switch."""

    feature: str
    off: OneOrMore[str] = Field(alias="0")
    on: OneOrMore[str] = Field(alias="1")
    required: bool = False

    @model_validator(mode="after")
    def _disjoint(self) -> Self:
        if both := {value.casefold() for value in self.off} & {value.casefold() for value in self.on}:
            raise ValueError(f"'{min(both)}' stands for both 0 and 1. Keep it under one.")
        return self


class Frequencies(Strict):
    """How many of the world's languages have each word order, or how to count them in WALS."""

    credit: str = ""
    features: dict[str, Feature] = {}
    spread: dict[str, Count] = {}
    complete: dict[str, Count] = {}


class GrammarFile(Strict):
    """A categorial grammar with switches of word order, and the sets to draw from it."""

    description: str = ""
    atoms: OneOrMore[AtomName]
    start: str = "S"
    abbreviations: dict[AtomName, str] = {}
    switches: Annotated[dict[Identifier, str], Field(max_length=limits.SWITCHES)] = {}
    languages: OneOrMore[str] = []
    seed: int = 0
    classes: Annotated[dict[ClassName, WordClass], Field(min_length=1, max_length=limits.CLASSES)]
    rules: RulesInForce = RulesInForce()
    variables: dict[Identifier, Annotated[OneOrMore[str], Field(min_length=1)]] = {}
    sets: dict[SetName, DataSet] = {}
    pairs: dict[SetName, PairSet] = {}
    frequencies: Frequencies = Frequencies()
