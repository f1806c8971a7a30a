"""Matching a token pattern against words.

spaCy's Matcher cannot repeat a group of tokens, and a backtracking search can take exponential time on one.
So the pattern becomes an automaton, whose paths are all followed at once.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rearing.corpus.annotation.word_classes import Word, in_class
from rearing.corpus.constructions.expression import Chain, Either, Expression, One, Repeat, Slot, classes_in

_REMEMBERED = 100_000  # words, and moves of the automaton
_END = 0

# A path: its state, the word at which it began, and the edges of the slots that it has passed.
_Path = tuple[int, int, tuple[tuple[str, int], ...]]


class Span(NamedTuple):
    """A match, in positions of words. A slot that holds no word is left out."""

    start: int
    end: int
    slots: dict[str, tuple[int, int]]


class _State(NamedTuple):
    following: list[int]  # in order of preference
    takes: int = 0  # the bit of the class whose word it takes; 0 if it takes none
    slot: str | None = None  # the slot that starts or ends here


class Pattern:
    """Words are given as masks, from `mask`: a bit for each of the pattern's classes that a word is in."""

    def __init__(self, expression: Expression):
        self._bits = {tests: 1 << n for n, tests in enumerate(dict.fromkeys(classes_in(expression)))}
        self._states = [_State([])]
        self._first = self._build(expression, _END)
        self._moves: dict[tuple[int, int], int] = {}
        self._opening = self._reached([self._first])
        self.mask = lru_cache(_REMEMBERED)(self._mask)

    def _mask(self, *attributes: str) -> int:
        word = Word(*attributes)
        return sum(bit for tests, bit in self._bits.items() if in_class(word, tests))

    def _add(self, state: _State) -> int:
        self._states.append(state)
        return len(self._states) - 1

    def _build(self, expression: Expression, after: int) -> int:
        """The state from which `expression` is matched and `after` is reached."""
        match expression:
            case One(tests):
                return self._add(_State([after], takes=self._bits[tests]))
            case Chain(parts):
                for part in reversed(parts):
                    after = self._build(part, after)
                return after
            case Either(parts):
                return self._add(_State([self._build(part, after) for part in parts]))
            case Slot(name, part):
                inside = self._build(part, self._add(_State([after], slot=name)))
                return self._add(_State([inside], slot=name))
            case Repeat(part, least, most):
                state = after
                if most is None:
                    state = self._add(_State([]))
                    self._states[state].following.extend([self._build(part, state), after])
                for _ in range(least, most or 0):
                    state = self._add(_State([self._build(part, state), after]))
                for _ in range(least):
                    state = self._build(part, state)
                return state

    def occurs(self, masks: Iterable[int]) -> bool:
        """Whether there is a match, at one look-up a word: a set of states is bits, and moves are kept."""
        moves, live = self._moves, self._opening
        for mask in masks:
            live = moves.get((live, mask)) or self._move(live, mask)
            if live & 1:
                return True
        return False

    def _move(self, live: int, mask: int) -> int:
        if len(self._moves) > _REMEMBERED:
            self._moves.clear()
        taken = [s.following[0] for n, s in enumerate(self._states) if s.takes & mask and live >> n & 1]
        self._moves[live, mask] = self._reached([*taken, self._first])
        return self._moves[live, mask]

    def _reached(self, states: list[int]) -> int:
        return sum(1 << state for state, _, _ in self._advance([(state, 0, ()) for state in states], 0))

    def _advance(self, paths: list[_Path], position: int) -> list[_Path]:
        """Follow each path until it needs a word or ends. The first to reach a state keeps it."""
        waiting, seen, stack = [], set(), paths[::-1]
        while stack:
            number, start, edges = stack.pop()
            if number in seen:
                continue
            seen.add(number)
            state = self._states[number]
            if state.takes or number == _END:
                waiting.append((number, start, edges))
                continue
            if state.slot is not None:
                edges = (*edges, (state.slot, position))
            stack.extend((following, start, edges) for following in reversed(state.following))
        return waiting

    def spans(self, masks: Sequence[int]) -> Iterator[Span]:
        """Matches that do not overlap: the earliest, at its longest, and so on from its end."""
        span = self._earliest(masks, 0) if self.occurs(masks) else None
        while span:
            yield span
            span = self._earliest(masks, span.end)

    def _earliest(self, masks: Sequence[int], first: int) -> Span | None:
        best: Span | None = None
        paths: list[_Path] = []
        for position in range(first, len(masks) + 1):
            mask = masks[position] if position < len(masks) else 0
            waiting = self._advance(paths if best else [*paths, (self._first, position, ())], position)
            paths = []
            for number, start, edges in waiting:
                if best and start > best.start:
                    break
                if number == _END:
                    pairs = zip(edges[::2], edges[1::2], strict=True)
                    best = Span(start, position, {name: (a, b) for (name, a), (_, b) in pairs if a < b})
                elif self._states[number].takes & mask:
                    paths.append((self._states[number].following[0], start, edges))
            if best and not paths:
                break
        return best
