"""Edits that keep a corpus's token count.

Utterances are numbers here: first the corpus's own, in order, then any that a condition adds.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rearing.corpus.pick import pick_exactly
from rearing.errors import InputError

Action = Literal["removed", "displaced", "injected", "copied"]
_SPARE_ROUNDS = 8


@dataclass(frozen=True)
class Change:
    action: Action
    reason: str
    utterances: np.ndarray


class Editor:
    """A corpus being edited. Call `remove` and `inject` in any order, then `refill`."""

    def __init__(self, lengths: np.ndarray, neutral: np.ndarray, size: int, seed: int):
        """`lengths` and `neutral` cover every utterance; the first `size` of them are the corpus."""
        self.lengths = lengths
        self.neutral = neutral.copy()
        self.order = np.arange(size)
        self.changes: list[Change] = []
        self._places = np.arange(size)  # The original line that each utterance stands in for.
        self._vacant = np.zeros(0, int)
        self._target = self._tokens()
        self._rng = np.random.default_rng(seed)

    def remove(self, utterances: np.ndarray, reason: str) -> None:
        """Drops every occurrence of these utterances."""
        places = self._drop(np.flatnonzero(np.isin(self.order, utterances)), "removed", reason)
        self._vacant = np.concatenate([self._vacant, places])

    def inject(self, utterances: np.ndarray, times: int, reason: str) -> None:
        """Puts each utterance in `times` times, in place of as many neutral tokens."""
        needed = int(self.lengths[utterances].sum(dtype=np.int64)) * times
        if not needed:
            return
        candidates = np.flatnonzero(self.neutral[self.order])
        lengths = self.lengths[self.order[candidates]]
        chosen = pick_exactly(lengths, needed, self._rng)
        if chosen is None:
            raise InputError(
                f"cannot make room for the {needed:,} tokens of {reason} among {lengths.sum():,} "
                "neutral tokens, without cutting an utterance. Use more text, or inject less."
            )
        places = self._drop(candidates[chosen], "displaced", reason)
        self._put(self._rng.permutation(np.tile(utterances, times)), places, "injected", reason)

    def refill(self) -> None:
        """Fills the vacant places with copies of neutral utterances, up to the original token count."""
        missing = self._target - self._tokens()
        if not missing:
            return
        pool = self.order[self.neutral[self.order]]
        if not len(pool):
            raise InputError("no neutral utterance is left to refill with. Use more text, or remove less.")
        # Each utterance is copied once before any is copied twice, bar the last few.
        pool_tokens = int(self.lengths[pool].sum(dtype=np.int64))
        rounds = missing // pool_tokens
        for whole, offered in ((rounds, 1), (max(rounds - 1, 0), _SPARE_ROUNDS)):
            spare = np.tile(pool, offered)
            chosen = pick_exactly(self.lengths[spare], missing - whole * pool_tokens, self._rng)
            if chosen is not None:
                copies = self._rng.permutation(np.concatenate([np.tile(pool, whole), spare[chosen]]))
                self._put(copies, self._vacant, "copied", "refill")
                self._vacant = self._vacant[:0]
                return
        raise InputError(
            f"no choice of neutral utterances adds up to the {missing:,} tokens removed. Use more text."
        )

    def _tokens(self) -> int:
        return int(self.lengths[self.order].sum(dtype=np.int64))

    def _drop(self, rows: np.ndarray, action: Action, reason: str) -> np.ndarray:
        rows = np.sort(rows)
        dropped, places = self.order[rows], self._places[rows]
        self.changes.append(Change(action, reason, dropped))
        self.order, self._places = np.delete(self.order, rows), np.delete(self._places, rows)
        return places

    def _put(self, utterances: np.ndarray, places: np.ndarray, action: Action, reason: str) -> None:
        self.changes.append(Change(action, reason, utterances))
        spread = np.sort(places)[np.arange(len(utterances)) * len(places) // len(utterances)]
        rows = np.searchsorted(self._places, spread)
        self.order, self._places = (
            np.insert(self.order, rows, utterances),
            np.insert(self._places, rows, spread),
        )
