"""The columns of a test's items, by which a question picks a group of them or fits a regression."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from rearing.analysis.estimates.intervals import effective_df
from rearing.analysis.questions.grids import Grid
from rearing.analysis.questions.question import Group, Unanswerable

MOST_LEVELS = 50
_BLANK = ("", "na", "n/a", "nan")
_MOST_LEVERAGE = 0.9


def texts_of(column: pd.Series) -> pd.Series:
    """Each cell's text, which is empty where it has none."""
    return column.astype("string").fillna("").str.strip().astype(str)


def numbers_of(column: pd.Series) -> pd.Series | None:
    """The column as numbers, with NaN for a blank or R's NA. None if some cell holds a word."""
    texts = texts_of(column)
    blank = texts.str.lower().isin(_BLANK)
    values = pd.to_numeric(texts.mask(blank), errors="coerce").astype(float)
    return values if np.isfinite(values[~blank]).all() else None


def in_group(stimuli: pd.DataFrame, where: Group) -> np.ndarray:
    """A flag for each row of the items' columns."""
    wanted = pd.Series(True, stimuli.index)
    for name, kept in where.items():
        values = numbers_of(stimuli[name])
        if kept.get("among") is not None:
            same = texts_of(stimuli[name]).str.lower().isin([value.lower() for value in kept["among"]])
            if values is not None:  # 2 and 2.0 are one value.
                same |= values.isin(pd.to_numeric(pd.Series(kept["among"]), errors="coerce").dropna())
            wanted &= same
        if kept.get("above") is not None:
            wanted &= values > kept["above"]
        if kept.get("below") is not None:
            wanted &= values < kept["below"]
    return wanted.to_numpy()


def levels_of(column: pd.Series) -> list[str]:
    """A column's words, in alphabetical order. A regression sets the others against the first."""
    return sorted(set(texts_of(column)) - {""})


def predictors(stimuli: pd.DataFrame, names: Sequence[str]) -> np.ndarray:
    """(items, predictors): a column of ones, the column that is asked about, and those held constant.

    An item that lacks a value has NaN. Raises Unanswerable if no regression can be fitted.
    """
    columns = [np.ones(len(stimuli))]
    for name in names:
        values, texts, levels = numbers_of(stimuli[name]), texts_of(stimuli[name]), levels_of(stimuli[name])
        if len(levels) < 2:
            raise Unanswerable(f"the column '{name}' does not vary")
        if values is not None:
            columns.append(values.to_numpy())
            continue
        word = next(level for level in levels if numbers_of(pd.Series([level])) is None)
        if len(levels) > (2 if name == names[0] else MOST_LEVELS):
            raise Unanswerable(f"the column '{name}' has {len(levels):,} values, and '{word}' is no number")
        columns += [np.where(texts == "", np.nan, texts == level) for level in levels[1:]]
    design = np.column_stack(columns)
    known = design[np.isfinite(design).all(axis=1)]
    if len(known) < design.shape[1] + 2:
        raise Unanswerable("too few items have a value in every column of the regression")
    if np.linalg.matrix_rank(_scaled(known)[0]) == np.linalg.matrix_rank(np.delete(_scaled(known)[0], 1, 1)):
        raise Unanswerable(f"the column '{names[0]}' does not vary, or follows from those held constant")
    return design


def slopes(grid: Grid, design: np.ndarray) -> Grid:
    """Each seed's least-squares slope on the first predictor, as each item's pull on it.

    `design` is from `predictors`, with a row for each of the grid's items.
    """
    known = np.isfinite(design).all(axis=1)
    grid, (scaled, sizes) = grid.only(known), _scaled(design[known])
    inverse = np.linalg.pinv(scaled)  # (predictors, items)
    coefficients = grid.values @ inverse.T
    residuals = grid.values - coefficients @ scaled.T
    weights = inverse[1] / sizes[1]
    # A cluster draws the line towards itself, so its residuals are too small. The interval mends only the
    # part of that which a mean would have too.
    cluster = pd.factorize(grid.clusters)[0]
    leverage = np.minimum(np.bincount(cluster, (scaled * inverse.T).sum(axis=1)), _MOST_LEVERAGE)
    share = np.bincount(cluster) / len(cluster)
    pulls = len(cluster) * weights * residuals * np.sqrt(np.maximum((1 - share) / (1 - leverage), 1))[cluster]
    values = coefficients[:, [1]] / sizes[1] + pulls - pulls.mean(axis=1, keepdims=True)
    carried = np.bincount(cluster, weights**2)
    return replace(grid, values=values, most_df=effective_df(carried / carried.sum()))


def _scaled(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centred, and with columns of one size, so that a count in millions does not drown a proportion."""
    centred = design - design.mean(axis=0)
    centred[:, 0] = 1
    sizes = np.abs(centred).max(axis=0)
    sizes[sizes <= 1e-12 * np.abs(design).max(axis=0)] = np.inf  # What varies only by rounding is constant.
    return centred / sizes, sizes
