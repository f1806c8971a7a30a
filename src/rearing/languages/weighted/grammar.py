"""A file of weighted rules, once it is read and checked."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from rearing.inputs.yamlfile import Document, Place
from rearing.languages.drawn import LONGEST
from rearing.languages.weighted.paths import Path
from rearing.languages.weighted.reading.schema import WeightedFile
from rearing.languages.weighted.rules import Rule, Word
from rearing.languages.weighted.trees import Movement


@dataclass(frozen=True)
class Transform:
    """Makes the line `source NAME target` of a tree."""

    name: str
    target: Movement
    rivals: dict[str, Movement]


@dataclass(frozen=True)
class Recipe:
    """One way to draw: the grammar's trees, given their lengths and structures."""

    place: Place
    lengths: tuple[int, int] | None = None
    withheld: tuple[Path, ...] = ()
    required: tuple[Path, ...] = ()
    transform: Transform | None = None
    share: float = 1.0  # Of its set.

    @property
    def span(self) -> tuple[int, int]:
        """The fewest and the most words of a tree."""
        return self.lengths or (1, LONGEST)


@dataclass(frozen=True)
class Twins:
    """How a set of pairs is drawn. The twin comes of `replaced`, `reversed` or the recipe's transform."""

    recipe: Recipe
    replaced: dict[Path, str]  # The symbol whose word takes the place of one that the path finds.
    reversed: tuple[Path, ...]
    first_word: bool

    def tests(self, name: str) -> list[str]:
        """The names under which it is scored: one for each rival."""
        rivals = list(self.recipe.transform.rivals) if self.recipe.transform else []
        return [f"{name}-{rival}" for rival in rivals] if len(rivals) > 1 else [name]


@dataclass(frozen=True)
class Grammar:
    """The rules of all its languages, in the order that they are written in, and what is to be drawn."""

    spec: WeightedFile
    document: Document
    rules: list[Rule]
    start: str
    switches: list[str]
    transforms: dict[str, Transform]
    sets: dict[str, list[Recipe]]
    pairs: dict[str, Twins]
    sizes: dict[str, int]  # Of the sets and pairs, which have none of size 0.
    held_out: bool  # Whether training is kept from the sentences of the other sets.
    notes: list[str]

    @cached_property
    def codes(self) -> list[str]:
        """Digit i of a language's code is switch i."""
        return ["".join(digits) or "0" for digits in product("01", repeat=len(self.switches))]

    @cached_property
    def choosing_switches(self) -> frozenset[int]:
        """Those that add or drop a rule. Languages that set these alike have the same trees."""
        return frozenset().union(*(rule.added_by | rule.dropped_by for rule in self.rules))

    @cached_property
    def classes(self) -> dict[str, str]:
        """For each word of any language, in the order of the alphabet, the symbols whose rules give it."""
        lefts: dict[str, set[str]] = defaultdict(set)
        for rule in self.rules:
            for part in rule.right:
                if isinstance(part, Word):
                    lefts[part.text].add(rule.left if rule.word else part.text)
        lefts.update({name: {name} for name in self.transforms})
        return {word: "|".join(sorted(lefts[word])) for word in sorted(lefts)}

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        """Each word's place in the vocabulary."""
        return {word: number for number, word in enumerate(self.classes)}

    @property
    def recipes(self) -> list[Recipe]:
        """Those of all the sets and pairs."""
        of_sets = [recipe for recipes in self.sets.values() for recipe in recipes]
        return of_sets + [twins.recipe for twins in self.pairs.values()]
