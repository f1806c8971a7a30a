"""Cutting edited corpora to match: to one number of tokens, or to the same utterances.

An utterance's origin is the line of the source that it is, or was rewritten from. Injected utterances have
origins past the source's last line.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from rearing.corpus.choosing.exact_sample import first_exactly, subset_with_sum
from rearing.errors import InputError

_SMALL_SURPLUS = 2_000  # tokens
_MOST_BELOW = 200  # How many tokens the smallest corpus may lose, so that the others can equal it.


def common_size(lengths: Sequence[np.ndarray]) -> int:
    """The tokens of the smallest corpus, or a few less, since a corpus cannot lose just one token."""
    sizes = [int(own.sum(dtype=np.int64)) for own in lengths]
    for size in range(min(sizes), max(0, min(sizes) - _MOST_BELOW), -1):
        if all(_can_lose(own, own_size - size) for own, own_size in zip(lengths, sizes, strict=True)):
            return size
    return min(sizes)


def _can_lose(lengths: np.ndarray, tokens: int) -> bool:
    return not 0 < tokens <= _SMALL_SURPLUS or subset_with_sum(lengths, tokens) is not None


def rows_of_size(origins: np.ndarray, lengths: np.ndarray, lines: int, tokens: int, seed: int) -> np.ndarray:
    """The rows to keep, in order, so that exactly `tokens` are left. The source has `lines` utterances.

    Every corpus of one source ranks its lines alike and keeps the first that it still has, so samples nest.
    Injected utterances are all kept, since their number is the dose.
    """
    injected = np.flatnonzero(origins >= lines)
    own = np.flatnonzero(origins < lines)
    rank = np.random.default_rng([seed, 3]).permutation(lines)
    ranked = own[np.argsort(rank[origins[own]])]
    room = tokens - int(lengths[injected].sum(dtype=np.int64))
    if room < 0:
        raise InputError(
            f"the injected sentences alone are over the {tokens:,} tokens of the smallest condition. "
            "Inject less, or use `match: refill`."
        )
    chosen = first_exactly(lengths[ranked], room)
    surplus = int(lengths[ranked].sum(dtype=np.int64)) - room
    if (
        chosen is None
        and surplus <= _SMALL_SURPLUS
        and (lost := subset_with_sum(lengths[ranked[::-1]], surplus)) is not None
    ):
        chosen = np.delete(np.arange(len(ranked)), len(ranked) - 1 - lost)
    if chosen is None:
        raise InputError(
            f"no choice of its utterances has exactly the {tokens:,} tokens of the smallest condition. "
            "Use more text, or `match: none`."
        )
    return np.sort(np.concatenate([injected, ranked[chosen]]))


def shared_origins(origins: Sequence[np.ndarray]) -> np.ndarray:
    """The origins that every corpus still has, sorted."""
    shared = reduce(np.intersect1d, origins[1:], np.unique(origins[0]))
    if not len(shared):
        raise InputError("no utterance is left in every condition. Edit less, or choose another `match`.")
    return shared
