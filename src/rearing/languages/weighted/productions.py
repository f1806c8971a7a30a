"""Rules in the form that sampling and the inside algorithm take: numbered, with at most two children."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from rearing.errors import InputError
from rearing.languages.weighted import limits
from rearing.languages.weighted.paths import Finder
from rearing.languages.weighted.rules import Right, Rule, Word

TOP = 0  # The symbol above the start.
NONE = -1


class Production(NamedTuple):
    """A symbol becomes a word, or up to two symbols."""

    parent: int
    children: tuple[int, ...]
    word: int
    chance: float
    rule: int  # Its number, or NONE if this only carries a piece of a rule.


def productions(
    rules: Sequence[Rule], rights: Sequence[Right], start: str, words: Mapping[str, int], finder: Finder
) -> list[Production]:
    """They give each tree that the `finder` accepts once, with the chance that the rules give it.

    `rights` are the rules' right sides, in the order that is wanted. There may be no production for TOP.
    """
    return _Splitter(_in_twos(rules, rights, start, words), rules, finder).split()


def _in_twos(
    rules: Sequence[Rule], rights: Sequence[Right], start: str, words: Mapping[str, int]
) -> list[Production]:
    """A -> B C D becomes A -> B X and X -> C D, and a word among other parts gets a symbol of its own."""
    numbers: dict[object, int] = {None: TOP}
    made = []

    def symbol_for(parts: Right) -> int:
        key = parts[0] if len(parts) == 1 and isinstance(parts[0], str) else parts
        if key not in numbers:
            numbers[key] = len(numbers)
            if key is parts:
                add(numbers[key], parts, 1.0, NONE)
        return numbers[key]

    def add(parent: int, right: Right, chance: float, rule: int) -> None:
        if len(right) == 1 and isinstance(right[0], Word):
            made.append(Production(parent, (), words[right[0].text], chance, rule))
        else:
            children = tuple(symbol_for(parts) for parts in (right[:1], right[1:]) if parts)
            made.append(Production(parent, children, NONE, chance, rule))

    add(TOP, (start,), 1.0, NONE)
    for number, (rule, right) in enumerate(zip(rules, rights, strict=True)):
        add(symbol_for((rule.left,)), right, rule.weight, number)
    return made


class _Splitter:
    """Splits each symbol by what the finder knows of its subtrees, so that no tree need be rejected."""

    def __init__(self, plain: list[Production], rules: Sequence[Rule], finder: Finder):
        self.plain, self.rules, self.finder = plain, rules, finder
        self.numbers = {(TOP, 0): TOP}  # By a plain symbol and what is known of it.
        self.waiting: list[tuple[int, int]] = []
        self.made: list[Production] = []
        self.joins = 0

    def split(self) -> list[Production]:
        uses: dict[int, list[Production]] = defaultdict(list)
        for production in self.plain:
            for child in set(production.children):
                uses[child].append(production)
            if not production.children:
                self._add(production, ())
        met: dict[int, list[int]] = defaultdict(list)
        while self.waiting:
            symbol, known = self.waiting.pop()
            met[symbol].append(known)
            for production in uses[symbol]:
                for below in _with_newest(production.children, met, symbol):
                    self._add(production, below)
        return self.made

    def _add(self, production: Production, below: tuple[int, ...]) -> None:
        self.joins += bool(below)
        if self.joins > limits.JOINS:
            raise InputError(
                f"the rules join symbols in over {limits.JOINS:,} ways, which is the limit. Each structure "
                "that is withheld or required multiplies them, so use fewer rules or fewer structures."
            )
        known: int | None = below[0] | below[-1] if below else 0
        assert known is not None
        if production.parent == TOP:
            known = 0 if self.finder.accepts(known) else None
        elif production.rule != NONE:
            known = self.finder.above(self.rules[production.rule], known)
        if known is None:
            return
        if (production.parent, known) not in self.numbers:
            self.numbers[production.parent, known] = len(self.numbers)
            self.waiting.append((production.parent, known))
        children = tuple(self.numbers[one] for one in zip(production.children, below, strict=True))
        self.made.append(
            production._replace(parent=self.numbers[production.parent, known], children=children)
        )


def _with_newest(
    children: tuple[int, ...], met: dict[int, list[int]], symbol: int
) -> Iterator[tuple[int, ...]]:
    """Each choice of what is known of the children that has the last thing to be met of this symbol."""
    for place, child in enumerate(children):
        if child == symbol:
            # An earlier child of the same symbol has had its turn with the newest.
            before = [met[other][:-1] if other == symbol else met[other] for other in children[:place]]
            yield from product(*before, met[symbol][-1:], *(met[other] for other in children[place + 1 :]))
