"""Splitting a construction's instances into a half with few fillers and a half with many."""

import numpy as np
import pandas as pd


def halves(rows: np.ndarray, ranks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the low half and of the high half. They hold equally many instances, and share no filler.

    `rows` and `ranks` have a value for each instance. The low half has the commonest fillers that together
    fill at most half of the instances. A row with fillers of both halves is in neither.
    """
    cut = np.searchsorted(np.cumsum(np.bincount(ranks)), len(ranks) / 2, side="right")
    table = pd.Series(ranks).groupby(rows, sort=False).agg(["min", "max", "size"])
    table = table.iloc[rng.permutation(len(table))].sort_values("max", kind="stable")
    low, high = table[table["max"] < cut], table[table["min"] >= cut]
    while low["size"].sum() != high["size"].sum():
        size = min(low["size"].sum(), high["size"].sum())
        low, high = _commonest(low, size), _commonest(high, size)
    return low.index.to_numpy(), high.index.to_numpy()


def _commonest(half: pd.DataFrame, room: int) -> pd.DataFrame:
    kept = np.zeros(len(half), bool)
    for index, size in enumerate(half["size"].tolist()):
        if size <= room:
            kept[index], room = True, room - size
    return half[kept]
