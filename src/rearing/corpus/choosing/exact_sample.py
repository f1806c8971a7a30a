"""Random utterances whose lengths add up to an exact number of tokens."""

import numpy as np

_MAX_RETRIES = 50


def pick_exactly(lengths: np.ndarray, total: int, rng: np.random.Generator) -> np.ndarray | None:
    """Distinct indices into `lengths` that sum to `total`, or None if there are none to be found.

    They are a uniform draw except for the last, which is chosen by length. Where no single utterance closes
    the gap, the last few are.
    """
    order = rng.permutation(len(lengths))
    chosen = first_exactly(lengths[order], total)
    return None if chosen is None else order[chosen]


def first_exactly(lengths: np.ndarray, total: int) -> np.ndarray | None:
    """As `pick_exactly`, but the first ones are taken, and not a random draw."""
    sums = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    most = int(np.searchsorted(sums, total, side="right")) - 1
    if sums[most] == total:
        return np.arange(most)
    if sums[-1] < total:
        return None
    tries = range(most, max(most - _MAX_RETRIES, -1), -1)
    for taken in tries:
        fitting = np.flatnonzero(lengths[taken:] == total - sums[taken])
        if len(fitting):
            return np.append(np.arange(taken), taken + fitting[0])
    taken = tries[-1]
    last = subset_with_sum(lengths[taken:], int(total - sums[taken]))
    return None if last is None else np.concatenate([np.arange(taken), taken + last])


def subset_with_sum(lengths: np.ndarray, total: int) -> np.ndarray | None:
    """Distinct indices that sum to a small `total`, among the first that can. None if there are none."""
    # More than total // length utterances of one length cannot be in a solution.
    useful = np.concatenate([np.flatnonzero(lengths == size)[: total // size] for size in np.unique(lengths)])
    reached_by = np.full(total + 1, -1)
    reached_by[0] = len(lengths)
    for index in np.sort(useful):
        size = lengths[index]
        reached_by[size:][(reached_by[size:] < 0) & (reached_by[:-size] >= 0)] = index
        if reached_by[total] >= 0:
            chosen = []
            while total:
                chosen.append(reached_by[total])
                total -= lengths[chosen[-1]]
            return np.array(chosen)
    return None
