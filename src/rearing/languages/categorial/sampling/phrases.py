"""Lists the strings of classes that have a category, bottom-up from the rules.

Categories are combined first, without their strings. Strings are then built only for the categories that
lead to the one asked for, and each is kept once however many derivations it has.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from rearing.errors import InputError
from rearing.languages.categorial import limits
from rearing.languages.categorial.categories import BACKWARD, FORWARD, Category, Functor, spine
from rearing.languages.categorial.rules import MAX_DEGREE, Leaf, RuleTable, is_half_coordination

Template = bytes  # the index of each word's class
Split = tuple[int, Category, Category]  # the length of the left part, and the category of each part
Level = dict[Category, list[Split]]  # the categories of one length, and the ways in which each splits


class TooManyTemplates(InputError):
    """The caller adds the place that asked for them. `fits` is the most words that can be listed, or 0."""

    def __init__(self, length: int, limit: str, fits: int):
        self.fits = fits
        self.cause = f"listing the templates of {length} words goes over the limit of {limit}."
        fix = f"Ask for at most {fits} words" if fits else "Simplify the categories"
        super().__init__(f"{self.cause} {fix}, or restrict the rules.")


class _OverLimit(Exception):
    """Its argument words the limit."""


class Phrases:
    """The phrases of one language. What has been listed is kept."""

    def __init__(self, table: RuleTable, lexicon: Sequence[Leaf]):
        self._table, self._lexicon = table, lexicon
        self._strings: dict[tuple[Category, int], list[Template]] = {}
        for index, leaf in enumerate(lexicon):
            for category in table.cells[leaf]:
                self._strings.setdefault((category, 1), []).append(bytes([index]))
        self._words: Level = {category: [] for category, _ in self._strings}
        # One more word rids a category of at most this many arguments.
        self._pace = 1
        for category in self._words:
            for _, _, argument in spine(category)[1]:
                self._pace = max(self._pace, argument.arity)
        self._levels: dict[int, list[Level]] = {}
        self._stored = self._joined = 0

    def of(self, category: Category, length: int) -> list[Template]:
        """Every string of `length` classes that derives `category`, sorted. Raises TooManyTemplates."""
        try:
            return self._list(category, length)
        except _OverLimit as limit:
            raise TooManyTemplates(length, str(limit), self._longest_that_fits(category, length)) from None

    def _longest_that_fits(self, category: Category, too_long: int) -> int:
        """The greatest length with phrases that can be listed together with all shorter ones, or 0."""
        afresh = Phrases(self._table, self._lexicon)
        fits = 0
        with suppress(_OverLimit):
            for length in range(1, too_long):
                if afresh._list(category, length):
                    fits = length
        return fits

    def _list(self, category: Category, length: int) -> list[Template]:
        if (category, length) in self._strings:
            return self._strings[category, length]
        horizon = length + -(-category.arity // self._pace)
        return self._build(category, length, self._combine_categories(horizon, length))

    def _build(self, category: Category, length: int, levels: list[Level]) -> list[Template]:
        if (category, length) in self._strings:
            return self._strings[category, length]
        found: set[Template] = set()
        too_many = _OverLimit(f"{limits.TEMPLATES:,} of one category and length")
        for size, left, right in levels[length].get(category, ()):
            lefts, rights = self._build(left, size, levels), self._build(right, length - size, levels)
            if len(lefts) * len(rights) > limits.TEMPLATES:
                raise too_many
            self._joined += len(lefts) * len(rights)
            if self._joined > limits.JOINED_PHRASES:
                raise _OverLimit(f"{limits.JOINED_PHRASES:,} pairs of phrases")
            found.update([first + second for first in lefts for second in rights])
            if len(found) > limits.TEMPLATES:
                raise too_many
        self._stored += len(found)
        if self._stored > limits.STORED_PHRASES:
            raise _OverLimit(f"{limits.STORED_PHRASES:,} phrases in all")
        self._strings[category, length] = sorted(found)
        return self._strings[category, length]

    def _combine_categories(self, horizon: int, longest: int) -> list[Level]:
        """The categories of each length that could lose all their arguments within `horizon` words.

        Without that condition a verb cluster alone has exponentially many categories.
        """
        levels = self._levels.setdefault(horizon, [{}, self._words])
        if len(levels) > longest:
            return levels[: longest + 1]
        offers = [_by_result(level) for level in levels]
        work = 0
        for length in range(len(levels), longest + 1):
            level = defaultdict(list)
            for size in range(1, length):
                rest = length - size
                for left, right in self._partners(levels[size], levels[rest], offers[size], offers[rest]):
                    work += 1
                    if work > limits.COMBINATIONS:
                        raise _OverLimit(f"{limits.COMBINATIONS:,} combinations of categories")
                    for result in self._table.results[left][right]:
                        if result.arity <= (horizon - length) * self._pace:
                            level[result].append((size, left, right))
            levels.append(dict(level))
            offers.append(_by_result(level))
        return levels

    def _partners(
        self,
        lefts: Level,
        rights: Level,
        left_offers: dict[Category, list[Category]],
        right_offers: dict[Category, list[Category]],
    ) -> Iterator[tuple[Category, Category]]:
        """The pairs that some rule might join."""
        for left in lefts:
            if isinstance(left, Functor) and left.slash == FORWARD:
                yield from ((left, right) for right in right_offers.get(left.argument, ()))
            elif left in self._table.rules.conjunctions:
                yield from ((left, right) for right in rights)
        for right in rights:
            if isinstance(right, Functor) and right.slash == BACKWARD:
                yield from ((left, right) for left in left_offers.get(right.argument, ()))
            elif isinstance(right, Functor) and is_half_coordination(right) and right.argument in lefts:
                yield right.argument, right


def _by_result(categories: Iterable[Category]) -> dict[Category, list[Category]]:
    """The categories that can fill an argument, by application or by composition."""
    offers = defaultdict(list)
    for category in categories:
        result = category
        for _ in range(MAX_DEGREE + 1):
            offers[result].append(category)
            if not isinstance(result, Functor):
                break
            result = result.result
    return offers
