"""A corpus as an order of utterances, with the changes that were made to it.

Utterances are numbers here: first the corpus's own, in order, then any that a condition adds.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rearing.corpus.choosing.exact_sample import pick_exactly
from rearing.errors import InputError

Action = Literal["removed", "displaced", "injected", "copied", "replaced", "rewritten", "cut"]
ARRIVALS: tuple[Action, ...] = ("injected", "copied", "rewritten")
_SPARE_ROUNDS = 8
_MAX_SWAPS = 50


@dataclass(frozen=True)
class Change:
    """Utterances that went or came, and why."""

    action: Action
    reason: str
    utterances: np.ndarray
    construction: str | None = None  # The one that these utterances were picked for.
    before: np.ndarray | None = None  # What each rewritten utterance was.


class Editor:
    """A corpus being edited. Make edits in any order, then `refill`. A row is a position in `order`."""

    def __init__(self, lengths: np.ndarray, neutral: np.ndarray, size: int, seed: int, refills: bool = True):
        """`lengths` and `neutral` cover every utterance; the first `size` of them are the corpus.

        One that `refills` keeps its number of tokens. Any other grows and shrinks with its edits.
        """
        self.refills = refills
        self.lengths = lengths
        self.neutral = neutral.copy()
        self.barred = np.zeros(len(lengths), bool)  # Never to be copied, even if neutral.
        self.order = np.arange(size)
        self.changes: list[Change] = []
        self._places = np.arange(size)  # The original line that each utterance stands in for.
        self.origins = np.arange(size)  # By row: the original line. New lines are numbered on from the last.
        self._next_origin = size
        self._vacant = np.zeros(0, int)
        self._target = self.tokens(self.order)
        self.rng = np.random.default_rng(seed)

    def extend(self, lengths: np.ndarray) -> None:
        """Makes more utterances known. They are not neutral, and not yet in the corpus."""
        self.lengths = np.concatenate([self.lengths, lengths])
        self.neutral, self.barred = (np.pad(mask, (0, len(lengths))) for mask in (self.neutral, self.barred))

    def tokens(self, utterances: np.ndarray) -> int:
        """How many tokens these utterances have together."""
        return int(self.lengths[utterances].sum(dtype=np.int64))

    def tokens_of(self, action: Action) -> int:
        """How many tokens all the changes of one kind had."""
        return sum(self.tokens(change.utterances) for change in self.changes if change.action == action)

    def utterances_of(self, action: Action) -> np.ndarray:
        """The utterances of all the changes of one kind."""
        return np.concatenate(
            [self.order[:0], *(one.utterances for one in self.changes if one.action == action)]
        )

    def pool(self) -> np.ndarray:
        """The utterances that a refill may copy."""
        return self.order[(self.neutral & ~self.barred)[self.order]]

    def remove(self, utterances: np.ndarray, reason: str, construction: str | None = None) -> None:
        """Drops every occurrence of these utterances."""
        self.remove_rows(np.flatnonzero(np.isin(self.order, utterances)), reason, construction)

    def remove_rows(self, rows: np.ndarray, reason: str, construction: str | None = None) -> None:
        """Drops these rows. Their utterances will not be copied."""
        self.barred[self.order[rows]] = True
        self._vacate(self._drop(rows, "removed", reason, construction))

    def remove_random(self, tokens: int, reason: str) -> None:
        """Drops random neutral utterances with exactly so many tokens."""
        rows = self._neutral_rows(tokens)
        if rows is None:
            raise InputError(
                f"cannot remove exactly {tokens:,} tokens at random from {self._neutral_tokens():,} neutral "
                "tokens, without cutting an utterance. Use more text, or another amount."
            )
        self.remove_rows(rows, reason)

    def replace(self, rows: np.ndarray, new: np.ndarray, reason: str, construction: str | None) -> None:
        """Puts a new utterance in each of these rows."""
        old = self.order[rows]
        self.changes.append(Change("replaced", reason, old, construction))
        self.changes.append(Change("rewritten", reason, new, before=old))
        self.order[rows] = new
        self._vacate(self._places[rows[self.lengths[new] < self.lengths[old]]])

    def continue_rows(self, rows: np.ndarray, new: np.ndarray, reason: str) -> None:
        """Puts each new utterance after its row, as a further part of the same original line."""
        self.changes.append(Change("rewritten", reason, new))
        self.order = np.insert(self.order, rows + 1, new)
        self._places = np.insert(self._places, rows + 1, self._places[rows])
        self.origins = np.insert(self.origins, rows + 1, self.origins[rows])

    def inject(self, utterances: np.ndarray, times: int, reason: str) -> None:
        """Puts each utterance in `times` times, in place of as many neutral tokens if it refills."""
        needed = self.tokens(utterances) * times
        if not needed:
            return
        if not self.refills:
            arrivals = self.rng.permutation(np.tile(utterances, times))
            self._put(arrivals, self.rng.integers(self._next_origin, size=len(arrivals)), "injected", reason)
            return
        rows = self._neutral_rows(needed)
        if rows is None:
            raise InputError(
                f"cannot make room for the {needed:,} tokens of {reason} among {self._neutral_tokens():,} "
                "neutral tokens, without cutting an utterance. Use more text, or inject less."
            )
        places = self._drop(rows, "displaced", reason)
        self._put(self.rng.permutation(np.tile(utterances, times)), places, "injected", reason)

    def refill(self) -> None:
        """Copies neutral utterances into the vacant places, or displaces some, to the first token count."""
        if not self.refills:
            return
        missing = self._target - self.tokens(self.order)
        if missing and not len(self.pool()):
            raise InputError("no neutral utterance is left to refill with. Use more text, or edit less.")
        if -missing > self._neutral_tokens():
            raise InputError(
                f"the edits add {-missing:,} tokens, and only {self._neutral_tokens():,} neutral tokens "
                "could make room for them. Use more text, or edit less."
            )
        for _ in range(_MAX_SWAPS):
            if self._close_gap():
                self._vacant = self._vacant[:0]
                return
            # No utterances fit the gap, as when it is one token. With one more gone, some may.
            rows = np.flatnonzero(self.neutral[self.order])
            if len(rows) < 2:
                break
            self._vacate(self._drop(self.rng.choice(rows, 1), "displaced", "matching the token count"))
        fate = "removed" if missing > 0 else "added"
        raise InputError(
            f"no choice of neutral utterances adds up to the {abs(missing):,} tokens {fate}. Use more text."
        )

    def grow_to(self, tokens: int) -> None:
        """Refills to a larger number of tokens than it began with. The copies are spread through the text."""
        self._target, self._vacant = tokens, self._places.copy()
        self.refill()

    def _close_gap(self) -> bool:
        missing = self._target - self.tokens(self.order)
        if missing < 0:
            if (rows := self._neutral_rows(-missing)) is not None:
                self._drop(rows, "displaced", "matching the token count")
            return rows is not None
        pool = self.pool()
        if not missing or not len(pool):
            return not missing
        # Each utterance is copied once before any is copied twice, bar the last few.
        pool_tokens = self.tokens(pool)
        rounds = missing // pool_tokens
        for whole, offered in ((rounds, 1), (max(rounds - 1, 0), _SPARE_ROUNDS)):
            spare = np.tile(pool, offered)
            chosen = pick_exactly(self.lengths[spare], missing - whole * pool_tokens, self.rng)
            if chosen is not None:
                copies = self.rng.permutation(np.concatenate([np.tile(pool, whole), spare[chosen]]))
                self._put(copies, self._vacant, "copied", "refill")
                return True
        return False

    def _neutral_tokens(self) -> int:
        return self.tokens(self.order[self.neutral[self.order]])

    def _neutral_rows(self, tokens: int) -> np.ndarray | None:
        candidates = np.flatnonzero(self.neutral[self.order])
        chosen = pick_exactly(self.lengths[self.order[candidates]], tokens, self.rng)
        return None if chosen is None else candidates[chosen]

    def _vacate(self, places: np.ndarray) -> None:
        self._vacant = np.concatenate([self._vacant, places])

    def _drop(
        self, rows: np.ndarray, action: Action, reason: str, construction: str | None = None
    ) -> np.ndarray:
        rows = np.sort(rows)
        dropped, places = self.order[rows], self._places[rows]
        self.changes.append(Change(action, reason, dropped, construction))
        self.order = np.delete(self.order, rows)
        self._places = np.delete(self._places, rows)
        self.origins = np.delete(self.origins, rows)
        return places

    def _put(self, utterances: np.ndarray, places: np.ndarray, action: Action, reason: str) -> None:
        self.changes.append(Change(action, reason, utterances))
        spread = np.sort(places)[np.arange(len(utterances)) * len(places) // len(utterances)]
        rows = np.searchsorted(self._places, spread)
        self.order = np.insert(self.order, rows, utterances)
        self._places = np.insert(self._places, rows, spread)
        self.origins = np.insert(self.origins, rows, self._next_origin + np.arange(len(utterances)))
        self._next_origin += len(utterances)
