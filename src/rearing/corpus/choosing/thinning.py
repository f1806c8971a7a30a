"""Choosing the utterances to drop, so that no filler has more instances than it may."""

import numpy as np


def surplus_rows(
    rows: np.ndarray, ranks: np.ndarray, targets: np.ndarray, spared: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The rows to remove so that the filler of rank r has at most `targets[r]` instances.

    `rows`, `ranks` and `spared` have a value for each instance. Spared ones stay, and count towards the
    target. The other rows are visited at random, and one stays if there is room for all its instances.
    """
    size = max(int(ranks.max()) + 1, len(targets))
    room = np.pad(targets, (0, size))[:size] - np.bincount(ranks[spared], minlength=size)
    free = np.flatnonzero(~spared)
    free = free[np.argsort(rows[free], kind="stable")]
    distinct, firsts, counts = np.unique(rows[free], return_index=True, return_counts=True)
    visits = rng.permutation(len(distinct))
    left, fillers = room.tolist(), ranks[free].tolist()
    kept = np.zeros(len(distinct), bool)
    for visit, first, count in np.stack([visits, firsts[visits], counts[visits]], 1).tolist():
        own = fillers[first : first + count]
        if left[own[0]] > 0 and all(left[rank] >= own.count(rank) for rank in own):
            kept[visit] = True
            for rank in own:
                left[rank] -= 1
    return distinct[~kept]
