"""Interpolated modified Kneser-Ney, with the conventions of KenLM's lmplz."""

from dataclasses import dataclass

import numpy as np

from rearing.errors import InputError
from rearing.models.ngram.trie import (
    MAX_ENTRIES,
    MAX_ORDER,
    Level,
    Ngram,
    first_entries,
    stretches,
    token_type,
)
from rearing.tokens import BOUNDARY, Tokens

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
_KEY_BITS = 64
_CONTEXTS_AT_ONCE = 1 << 14  # So that the arrays in between stay in the processor's cache.


@dataclass(frozen=True)
class _Counted:
    """The distinct n-grams of one length, in the order of a `Level`."""

    tokens: np.ndarray
    firsts: np.ndarray
    counts: np.ndarray
    shorter: np.ndarray  # The entry, in the level below, of each without its first token.


def estimate(tokens: Tokens, vocabulary: int, order: int) -> Ngram:
    """No context crosses an utterance's edge. Tokens never seen get their share of the uniform floor."""
    if not 1 <= order <= MAX_ORDER:
        raise InputError(f"an n-gram's order must be from 1 to {MAX_ORDER}, and is {order}.")
    if not 0 < tokens.size <= MAX_ENTRIES:
        raise InputError(f"an n-gram needs 1 to {MAX_ENTRIES:,} tokens, and the corpus has {tokens.size:,}.")
    counted = _count(tokens, vocabulary, order)
    _count_left_neighbours(counted)
    levels, notes = [], []
    probabilities = np.array([1 / vocabulary])
    while counted:
        grams = counted.pop(0)
        discounts = _discounts(grams.counts)
        if discounts is None and len(grams.counts):
            notes.append(
                f"The {len(levels) + 1}-grams use the fallback discounts 0.5, 1 and 1.5, because their "
                "counts give no valid ones. This is usual for small or artificial corpora."
            )
        probabilities, backoffs = _interpolate(grams, discounts or FALLBACK_DISCOUNTS, probabilities)
        logprobs = np.log(probabilities, out=np.empty(len(probabilities), np.float32))
        np.minimum(logprobs, 0, out=logprobs)  # Rounding can take a near certainty over 1.
        levels.append(Level(grams.tokens, logprobs, grams.firsts, backoffs))
    return Ngram(levels, notes)


def _count(tokens: Tokens, vocabulary: int, order: int) -> list[_Counted]:
    """Each length is counted by one sort, of pairs: the entry of a context, and the token after it."""
    parts = []
    for part in stretches(tokens):
        if part.max() >= vocabulary:
            raise ValueError(f"token {part.max()} is not in a vocabulary of {vocabulary}")
        parts.append(part.astype(token_type(vocabulary)))
    last = np.concatenate(parts)
    every, whole = np.arange(vocabulary, dtype=last.dtype), np.array([0, vocabulary], np.int32)
    counted = [
        _Counted(every, whole, np.bincount(last, minlength=vocabulary), np.zeros(vocabulary, np.int32))
    ]
    # One value for each place in the corpus where an n-gram ends. Rolling puts a boundary before the first.
    contexts, shorter = np.roll(last, 1), last
    for length in range(2, order + 1):
        places, edges = _group(contexts, last, len(counted[-1].tokens), vocabulary)
        examples, counts = places[edges[:-1]], np.diff(edges).astype(np.int32)
        firsts = first_entries(contexts[examples], len(counted[-1].tokens))
        counted.append(_Counted(last[examples], firsts, counts, shorter[examples]))
        if length < order:
            entries = np.empty(len(last), np.int32)
            entries[places] = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
            goes_on = last[:-1] != BOUNDARY
            contexts, shorter, last = entries[:-1][goes_on], entries[1:][goes_on], last[1:][goes_on]
        del places, edges, examples
    return counted


def _group(contexts: np.ndarray, last: np.ndarray, count: int, vocabulary: int) -> tuple[np.ndarray, ...]:
    """The order that sorts the pairs, and the edges of the runs of equal pairs in that order."""
    keys = contexts.astype(np.uint64)
    keys *= vocabulary
    keys += last
    spare = len(keys).bit_length()
    if (count * vocabulary).bit_length() + spare <= _KEY_BITS:
        # Sorting keys that carry their own place is several times quicker than argsort.
        keys <<= spare
        keys |= np.arange(len(keys), dtype=np.uint32)
        keys.sort()
        places = (keys & ((1 << spare) - 1)).view(np.int64)
        keys >>= spare
    else:
        places = keys.argsort()
        keys.sort()
    changes = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    del keys
    return places, np.flatnonzero(changes)


def _count_left_neighbours(counted: list[_Counted]) -> None:
    """Below the full order, an n-gram's count becomes the number of different tokens seen before it.

    Those that open an utterance, which sort first, have nothing before them and keep their count.
    """
    opening, contexts = 0, 1
    for grams, longer in zip(counted, counted[1:], strict=False):
        grams.counts[opening:] = np.bincount(longer.shorter, minlength=len(grams.counts))[opening:]
        opening = contexts = longer.firsts[contexts]


def _discounts(counts: np.ndarray) -> tuple[float, ...] | None:
    """For counts of 1, 2, and 3 or more (Chen and Goodman's estimates), if they are valid."""
    n = {count: np.count_nonzero(counts == count) for count in (1, 2, 3, 4)}
    if not (n[1] and n[2] and n[3]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = tuple(float(k - (k + 1) * y * n[k + 1] / n[k]) for k in (1, 2, 3))
    # A discount of zero could leave nothing for unseen tokens. The margin is for rounding.
    return discounts if min(discounts) > 1e-9 else None


def _interpolate(grams: _Counted, discounts: tuple[float, ...], below: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each n-gram's probability, and the log of each context's weight on the level below."""
    by_count = np.array([0, *discounts])
    probabilities = np.empty(len(grams.counts))
    backoffs = np.zeros(len(grams.firsts) - 1, np.float32)
    for start in range(0, len(backoffs), _CONTEXTS_AT_ONCE):
        firsts = grams.firsts[start : start + _CONTEXTS_AT_ONCE + 1]
        span, sizes = slice(firsts[0], firsts[-1]), np.diff(firsts)
        contexts = np.repeat(np.arange(len(sizes)), sizes)
        counts = grams.counts[span]
        taken = by_count.take(counts, mode="clip")
        totals = np.bincount(contexts, counts, len(sizes))
        freed = np.bincount(contexts, taken, len(sizes))
        passed_down = freed[contexts] * below.take(grams.shorter[span])
        probabilities[span] = (counts - taken + passed_down) / totals[contexts]
        weights = np.divide(freed, totals, out=np.ones(len(sizes)), where=sizes > 0)
        backoffs[start : start + len(sizes)] = np.log(weights)
    return probabilities, backoffs
