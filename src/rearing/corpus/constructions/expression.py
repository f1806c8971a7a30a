"""The notation of token patterns: regular expressions over classes of words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rearing.corpus.annotation.word_classes import WordClass

MAX_NESTING = 20

_SYMBOL = re.compile(r"\{[^{}]*\}|[^\s()|?*+{}]+|\S")
_COUNT = re.compile(r"\{\s*(\d{1,6})\s*(?:(,)\s*(\d{1,6})?\s*)?\}")
_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


@dataclass(frozen=True)
class One:
    """One word of a class."""

    tests: WordClass


@dataclass(frozen=True)
class Chain:
    """Parts that follow each other with no gap."""

    parts: "tuple[Expression, ...]"


@dataclass(frozen=True)
class Either:
    """Any one of the parts."""

    parts: "tuple[Expression, ...]"


@dataclass(frozen=True)
class Repeat:
    """A part, from `least` to `most` times. None sets no limit."""

    part: "Expression"
    least: int
    most: int | None


@dataclass(frozen=True)
class Slot:
    """A part whose words are reported under a name."""

    name: str
    part: "Expression"


Expression = One | Chain | Either | Repeat | Slot


def parse_expression(text: str, word_class: Callable[[str], WordClass]) -> Expression:
    """The expression that `text` spells, or a ValueError that says what is wrong with it."""
    symbols = _SYMBOL.findall(text)[::-1]

    def either(depth: int) -> Expression:
        if depth > MAX_NESTING:
            raise ValueError(f"brackets are nested over the limit of {MAX_NESTING} levels.")
        parts = [chain(depth)]
        while symbols and symbols[-1] == "|":
            symbols.pop()
            parts.append(chain(depth))
        return parts[0] if len(parts) == 1 else Either(tuple(parts))

    def chain(depth: int) -> Expression:
        parts = []
        while symbols and symbols[-1] not in ("|", ")"):
            part = atom(depth)
            if symbols and symbols[-1][0] in "?*+{":
                part = Repeat(part, *_bounds(symbols.pop()))
            parts.append(part)
        if not parts:
            raise ValueError("a part of the pattern is empty. To make something optional, put ? after it.")
        return parts[0] if len(parts) == 1 else Chain(tuple(parts))

    def atom(depth: int) -> Expression:
        symbol = symbols.pop()
        if symbol[0] in "?*+{}":
            raise ValueError(f"'{symbol}' must follow a class or a closing bracket.")
        if symbol != "(":
            return One(word_class(symbol))
        inner = either(depth + 1)
        if not symbols:
            raise ValueError("a bracket is never closed. Add ')'.")
        symbols.pop()
        return inner

    expression = either(0)
    if symbols:
        raise ValueError("')' closes no bracket. Remove it.")
    return expression


def _bounds(symbol: str) -> tuple[int, int | None]:
    if symbol in _REPEATS:
        return _REPEATS[symbol]
    if count := _COUNT.fullmatch(symbol):
        least = int(count[1])
        most = int(count[3]) if count[3] else None if count[2] else least
        if most is None or most >= max(least, 1):
            return least, most
    raise ValueError(f"'{symbol}' is not a count. Write one like {{2}}, {{0,3}} or {{2,}}.")


def classes_in(expression: Expression) -> Iterator[WordClass]:
    """The classes that the expression uses, in order, with any repeats."""
    match expression:
        case One(tests):
            yield tests
        case Chain(parts) | Either(parts):
            for part in parts:
                yield from classes_in(part)
        case Repeat() | Slot():
            yield from classes_in(expression.part)


def fewest_words(expression: Expression) -> int:
    """The length of the shortest match."""
    match expression:
        case One():
            return 1
        case Chain(parts):
            return sum(map(fewest_words, parts))
        case Either(parts):
            return min(map(fewest_words, parts))
        case Repeat(part, least, _):
            return least * fewest_words(part)
        case Slot(_, part):
            return fewest_words(part)


def size(expression: Expression) -> int:
    """How many classes the expression holds once its counts are written out."""
    match expression:
        case One():
            return 1
        case Chain(parts) | Either(parts):
            return sum(map(size, parts))
        case Repeat(part, least, most):
            return (least + 1 if most is None else most) * size(part)
        case Slot(_, part):
            return size(part)
