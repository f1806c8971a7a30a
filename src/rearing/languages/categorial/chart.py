"""A packed chart parser: a span holds each category once, however many derivations it has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rearing.errors import InputError
from rearing.languages.categorial import limits
from rearing.languages.categorial.categories import Category
from rearing.languages.categorial.rules import COORDINATION, Leaf, Rule, RuleTable, is_half_coordination

PERMUTATION = "<P>"


class Item(NamedTuple):
    """The words from `start` up to `end`, as one category."""

    start: int
    end: int
    category: Category


class Way(NamedTuple):
    """One way to an item: `rule` joins `parts` into `base`, which is then permuted `turns` times.

    A single word has no rule and no parts, and `base` is a category that the lexicon gives it.
    """

    base: Category
    turns: int
    rule: Rule | None = None
    parts: tuple[Item, ...] = ()


@dataclass(frozen=True)
class Derivation:
    """A tree: `rule` made `item` of `parts`. A word has neither rule nor parts."""

    item: Item
    rule: str = ""
    parts: tuple["Derivation", ...] = ()


class Chart:
    """All the constituents of a sentence, given the lexical categories of each word."""

    def __init__(self, table: RuleTable, leaves: Sequence[Leaf]):
        if len(leaves) > limits.SENTENCE_LENGTH:
            raise InputError(
                f"the sentence has {len(leaves):,} words, over the limit of {limits.SENTENCE_LENGTH}."
            )
        self.table, self.leaves = table, leaves
        # cells[end][start]; most spans are empty, and are left out. Dicts keep the order repeatable.
        self.cells: list[dict[int, dict[Category, None]]] = [{}]
        results, work = table.results, 0
        for last, leaf in enumerate(leaves):
            column = {last: table.cells[leaf]}
            middle = leftmost = last
            while middle >= leftmost:
                if not (rights := column.get(middle)):
                    middle -= 1
                    continue
                for start, lefts in self.cells[middle].items():
                    work += len(lefts) * len(rights)
                    if work > limits.CHART_WORK:
                        raise InputError(
                            f"parsing this sentence tries over the limit of {limits.CHART_WORK:,} pairs of "
                            "categories. Shorten it, or restrict composition or permutation."
                        )
                    for left in lefts:
                        row = results[left]
                        for right in rights:
                            for result in row[right]:
                                column.setdefault(start, {})[result] = None
                                if start < leftmost:
                                    leftmost = start
                middle -= 1
            self.cells.append(column)

    def categories(self, start: int, end: int) -> list[Category]:
        """The categories of the words from `start` up to `end`."""
        return [found for found in self.cells[end].get(start, ()) if not is_half_coordination(found)]

    def spans_all(self, category: Category) -> bool:
        """Whether the whole sentence has this category."""
        return category in self.cells[-1].get(0, ())

    def ways(self, item: Item) -> Iterator[Way]:
        """Every way to an item. Few are ever asked about, so the chart finds them again and keeps none."""
        start, end, category = item
        turns = self.table.turns
        if end - start == 1:
            for base in self.leaves[start]:
                if category in turns[base]:
                    yield Way(base, turns[base].index(category))
        for middle in range(start + 1, end):
            for right in self.cells[end].get(middle, ()):
                for left in self.cells[middle].get(start, ()):
                    if category in self.table.results[left][right]:
                        parts = Item(start, middle, left), Item(middle, end, right)
                        for base, rule in self.table.rules.combine(left, right):
                            if category in turns[base]:
                                yield Way(base, turns[base].index(category), rule, parts)

    def derivation(self, item: Item) -> Derivation:
        """The item's plainest derivation: the one with the fewest compositions and permutations."""
        best: dict[Item, tuple[int, Way]] = {}

        def cost(way: Way) -> int:
            own = (way.rule.degree or 0) + way.rule.crossed if way.rule else 0
            return own + 2 * way.turns + sum(cheapest(part)[0] for part in way.parts)

        def cheapest(item: Item) -> tuple[int, Way]:
            if item not in best:
                best[item] = min(((cost(way), way) for way in self.ways(item)), key=lambda pair: pair[0])
            return best[item]

        def tree(item: Item) -> Derivation:
            way = cheapest(item)[1]
            return self._step(item, way, tuple(tree(part) for part in way.parts))

        return tree(item)

    def derivations(self, item: Item) -> Iterator[Derivation]:
        """All of them, one at a time: there may be exponentially many."""
        for way in self.ways(item):
            if not way.parts:
                yield self._step(item, way, ())
                continue
            for left in self.derivations(way.parts[0]):
                for right in self.derivations(way.parts[1]):
                    yield self._step(item, way, (left, right))

    def _step(self, item: Item, way: Way, parts: tuple[Derivation, ...]) -> Derivation:
        if way.rule == COORDINATION and not is_half_coordination(way.base):
            parts = (parts[0], *parts[1].parts)
        node = Derivation(item._replace(category=way.base), str(way.rule or ""), parts)
        for turned in self.table.turns[way.base][1 : way.turns + 1]:
            node = Derivation(item._replace(category=turned), PERMUTATION, (node,))
        return node

    def pieces(self) -> list[Item]:
        """The fewest constituents that cover the sentence."""
        covers: list[list[Item]] = [[]]
        for end in range(1, len(self.cells)):
            options = []
            for start in range(end):
                if found := self.categories(start, end):
                    options.append([*covers[start], Item(start, end, found[0])])
            covers.append(min(options, key=len))
        return covers[-1]
