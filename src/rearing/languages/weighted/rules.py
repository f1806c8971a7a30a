"""A weighted rule, and where it was written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from rearing.errors import InputError


@dataclass(frozen=True)
class Word:
    """A word in a right side. A plain string there is a symbol."""

    text: str

    def __str__(self) -> str:
        return f'"{self.text}"' if "'" in self.text else f"'{self.text}'"


Right = tuple[str | Word, ...]


@dataclass(frozen=True)
class Rule:
    """Switches are numbered from 0. Two rules are equal if they differ only in weight and place."""

    left: str
    right: Right
    weight: float = field(compare=False)  # NaN while it has none.
    file: str = field(compare=False)
    line: int | None = field(compare=False)
    reversed_by: frozenset[int] = frozenset()
    added_by: frozenset[int] = frozenset()
    dropped_by: frozenset[int] = frozenset()

    def __str__(self) -> str:
        return " ".join([self.left, "->", *map(str, self.right)])[:200]

    @property
    def symbols(self) -> list[str]:
        """Those of its right side."""
        return [part for part in self.right if isinstance(part, str)]

    @property
    def word(self) -> str | None:
        """Its right side, if that is one word."""
        return self.right[0].text if len(self.right) == 1 and isinstance(self.right[0], Word) else None

    def is_in_force(self, on: frozenset[int]) -> bool:
        """Whether a language with these switches on has it."""
        return self.added_by <= on and not self.dropped_by & on

    def is_reversed(self, on: frozenset[int]) -> bool:
        """Two switches that both reverse it cancel."""
        return len(self.reversed_by & on) % 2 == 1

    def error(self, message: str) -> InputError:
        """An error at its line."""
        return InputError(message, self.file, self.line)


def merged(rules: Iterable[Rule]) -> list[Rule]:
    """A rule that is written twice is one rule with both weights, and gives no second parse."""
    weights: dict[Rule, float] = defaultdict(float)
    for rule in rules:
        weights[rule] += rule.weight
    return [replace(rule, weight=weight) for rule, weight in weights.items()]


def normalised_weights(rules: Sequence[Rule]) -> list[Rule]:
    """The rules with probabilities for weights: those of each left side add up to 1."""
    totals: dict[str, float] = defaultdict(float)
    for rule in rules:
        totals[rule.left] += rule.weight
    return [replace(rule, weight=rule.weight / totals[rule.left]) for rule in rules]
