"""The combinatory rules: what two adjacent categories give, and what one gives by permutation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from rearing.languages.categorial.categories import (
    APPLIES_ONLY,
    BACKWARD,
    COMPOSES,
    FORWARD,
    GAP,
    Category,
    Functor,
    Slot,
    build,
    functor,
    spine,
)

# Coordination takes two binary steps. `CONJ X` first gives `X&X`, which only a left conjunct completes.
AWAITS_CONJUNCT = "&"
MAX_DEGREE = 2
Leaf = tuple[Category, ...]  # the lexical categories of a word
Key = TypeVar("Key")
Value = TypeVar("Value")


class Rule(NamedTuple):
    """`degree` is the number of arguments passed on: 0 for application, None for coordination."""

    forward: bool
    degree: int | None
    crossed: bool = False

    def __str__(self) -> str:
        if self.degree is None:
            return "<Φ>"
        composition = ("", "B", "B2")[self.degree] + "x" * self.crossed
        return (">" if self.forward else "<") + composition


COORDINATION = Rule(True, None)


@dataclass(frozen=True)
class Rules:
    """The rules in force. `harmonic` and `crossed` are the highest degrees for slashes without a mark."""

    harmonic: int = 0
    crossed: int = 0
    free_permutation: bool = False
    extracted: frozenset[Category] = field(default_factory=frozenset)
    extracted_from: frozenset[Category] = field(default_factory=frozenset)
    conjunctions: frozenset[Category] = field(default_factory=frozenset)
    uncoordinated: frozenset[Category] = field(default_factory=frozenset)

    def combine(self, left: Category, right: Category) -> Iterator[tuple[Category, Rule]]:
        """Each category that `left` and `right` give side by side, with the rule that gives it."""
        if is_half_coordination(left):
            return
        if isinstance(right, Functor) and right.slash == AWAITS_CONJUNCT:
            if left is right.argument:
                yield left, COORDINATION
            return
        if left in self.conjunctions and right not in self.conjunctions and right not in self.uncoordinated:
            yield functor(right, AWAITS_CONJUNCT, "", right), COORDINATION
        if isinstance(left, Functor) and left.slash == FORWARD:
            yield from self._feed(left, right)
        if isinstance(right, Functor) and right.slash == BACKWARD:
            yield from self._feed(right, left)

    def _feed(self, head: Functor, other: Category) -> Iterator[tuple[Category, Rule]]:
        """Application and composition: `other` is what `head` wants, once the passed arguments are off."""
        passed: list[Slot] = []
        while other is not head.argument:
            if len(passed) == MAX_DEGREE or not isinstance(other, Functor):
                return
            passed.insert(0, (other.slash, other.mark, other.argument))
            other = other.result
        crossed = any(slash not in (head.slash, GAP) for slash, _, _ in passed)
        if not passed or self._composes(head, passed, crossed):
            yield build(head.result, passed), Rule(head.slash == FORWARD, len(passed), crossed)

    def _composes(self, head: Functor, passed: list[Slot], crossed: bool) -> bool:
        if head.mark == APPLIES_ONLY or any(mark == APPLIES_ONLY for _, mark, _ in passed):
            return False
        if _has_gap(passed):
            return len(passed) == 1 and not _has_gap(spine(head.result)[1])
        return head.mark == COMPOSES or len(passed) <= (self.crossed if crossed else self.harmonic)

    def permute(self, category: Category) -> Category | None:
        """The category with its outermost argument moved innermost, where that is allowed."""
        if category.arity < 2 or is_half_coordination(category):
            return None
        result, (*inner, (slash, mark, argument)) = spine(category)
        if mark == APPLIES_ONLY:
            return None
        if self.free_permutation:
            return build(result, [(slash, mark, argument), *inner])
        if result in self.extracted_from and argument in self.extracted and not _has_gap(inner):
            return build(result, [(GAP, "", argument), *inner])
        return None


def is_half_coordination(category: Category) -> bool:
    """Whether this is a conjunction and its right conjunct, which is no constituent."""
    return isinstance(category, Functor) and category.slash == AWAITS_CONJUNCT


def _has_gap(slots: list[Slot]) -> bool:
    return any(slash == GAP for slash, _, _ in slots)


class _Lazy(dict[Key, Value], Generic[Key, Value]):
    def __init__(self, compute: Callable[[Key], Value]):
        self.compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self.compute(key)
        return value


class RuleTable:
    """The rules as look-ups, filled in as categories are met.

    `turns[c]` is c and its permutations, in order. `cells[leaf]` and `results[left][right]` include
    permutations.
    """

    def __init__(self, rules: Rules):
        self.rules = rules
        self.turns: dict[Category, tuple[Category, ...]] = _Lazy(self._turns)
        self.cells: dict[Leaf, dict[Category, None]] = _Lazy(self._cell)
        self.results: dict[Category, dict[Category, tuple[Category, ...]]] = _Lazy(
            lambda left: _Lazy(lambda right: self._results(left, right))
        )

    def _turns(self, category: Category) -> tuple[Category, ...]:
        found = [category]
        while (turned := self.rules.permute(found[-1])) is not None and turned not in found:
            found.append(turned)
        return tuple(found)

    def _results(self, left: Category, right: Category) -> tuple[Category, ...]:
        found: list[Category] = []
        for result, _ in self.rules.combine(left, right):
            found += self.turns[result]
        return tuple(found)

    def _cell(self, leaf: Leaf) -> dict[Category, None]:
        found: list[Category] = []
        for category in leaf:
            found += self.turns[category]
        return dict.fromkeys(found)
