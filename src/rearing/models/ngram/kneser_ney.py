"""Interpolated modified Kneser-Ney, with the conventions of KenLM's lmplz."""

from collections.abc import Iterator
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
_AT_ONCE = 1 << 15  # So that the arrays in between stay in the processor's cache.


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
    levels: list[Level] = []
    notes = []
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
    """Keeps the places where n-grams end sorted by entry, and sorts them further for each added token."""
    stream = np.full(tokens.size + 1, BOUNDARY, token_type(vocabulary))  # It opens with a boundary too.
    filled = 1
    for part in stretches(tokens):
        if part.max() >= vocabulary:
            raise ValueError(f"token {part.max()} is not in a vocabulary of {vocabulary}")
        stream[filled : filled + len(part)] = part
        filled += len(part)
    places = stream[:-1].argsort(kind="stable").astype(np.int32)
    every, whole = np.arange(vocabulary, dtype=stream.dtype), np.array([0, vocabulary], np.int32)
    counts = np.bincount(stream[1:], minlength=vocabulary)
    counted = [_Counted(every, whole, counts, np.zeros(vocabulary, np.int32))]
    entry_at: np.ndarray = stream
    for length in range(2, order + 1):
        goes_on = (counted[-1].tokens != BOUNDARY) | (length == 2)
        longer_at = np.empty(len(stream), np.int32) if length < order else None
        counted.append(_extend(counted[-1].counts, goes_on, stream, places, entry_at, longer_at))
        if longer_at is not None:
            entry_at = longer_at
    return counted


def _extend(
    sizes: np.ndarray,
    goes_on: np.ndarray,
    stream: np.ndarray,
    places: np.ndarray,
    entry_at: np.ndarray,
    longer_at: np.ndarray | None,
) -> _Counted:
    """The n-grams that are one token longer than the contexts that `goes_on` picks.

    Context c ends at `sizes[c]` of the `places`, and `entry_at` gives the context that ends at a place. If
    there is a `longer_at`, it is filled likewise for the new n-grams, and their places overwrite `places`.
    """
    # Sorting keys that carry their own place is several times quicker than argsort.
    place_bits, token_bits = len(stream).bit_length(), int(stream.max()).bit_length()
    # The parts of these that stay unwritten take no memory.
    tokens, counts, shorter = (np.empty(len(places), kind) for kind in (stream.dtype, np.int32, np.int32))
    firsts = np.zeros(len(sizes) + 1, np.int32)
    found = read = written = 0
    for block in _blocks(sizes, 1 << (63 - place_bits - token_bits)):
        contexts = np.repeat(np.arange(len(sizes[block])), sizes[block])
        going = goes_on[block].take(contexts)
        nexts = places[read : read + len(contexts)][going].astype(np.int64) + 1
        read += len(contexts)
        keys = (contexts[going] << token_bits | stream.take(nexts)) << place_bits | nexts
        keys.sort()
        nexts, pairs = keys & ((1 << place_bits) - 1), keys >> place_bits
        edges = np.flatnonzero(np.diff(pairs, prepend=-1, append=-1))
        distinct, new = pairs.take(edges[:-1]), slice(found, found + len(edges[:-1]))
        tokens[new], counts[new] = distinct & ((1 << token_bits) - 1), np.diff(edges)
        shorter[new] = entry_at.take(nexts.take(edges[:-1]))
        firsts[1:][block] = found + first_entries(distinct >> token_bits, len(sizes[block]))[1:]
        if longer_at is not None:
            longer_at[nexts] = np.repeat(np.arange(new.start, new.stop, dtype=np.int32), counts[new])
            places[written : written + len(nexts)] = nexts
        found, written = new.stop, written + len(nexts)
    return _Counted(tokens[:found], firsts, counts[:found], shorter[:found])


def _blocks(sizes: np.ndarray, most: int) -> Iterator[slice]:
    """Runs of at most `most` contexts, whose sizes add up to about `_AT_ONCE` unless one alone is larger."""
    start, most = 0, min(most, _AT_ONCE)
    while start < len(sizes):
        count = max(1, int(sizes[start : start + most].cumsum().searchsorted(_AT_ONCE)))
        yield slice(start, start + count)
        start += count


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
    for block in _blocks(np.diff(grams.firsts), _AT_ONCE):
        firsts = grams.firsts[block.start : block.stop + 1]
        span, sizes = slice(firsts[0], firsts[-1]), np.diff(firsts)
        contexts = np.repeat(np.arange(len(sizes)), sizes)
        counts = grams.counts[span]
        taken = by_count.take(counts, mode="clip")
        totals = np.bincount(contexts, counts, len(sizes))
        freed = np.bincount(contexts, taken, len(sizes))
        passed_down = freed[contexts] * below.take(grams.shorter[span])
        probabilities[span] = (counts - taken + passed_down) / totals[contexts]
        weights = np.divide(freed, totals, out=np.ones(len(sizes)), where=sizes > 0)
        backoffs[block] = np.log(weights)
    return probabilities, backoffs
