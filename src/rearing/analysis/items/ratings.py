"""Human ratings beside models' scores, each z-scored over the items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import TINY, Sample, over_seeds_and_items
from rearing.analysis.estimates.outcomes import Outcomes, Scored, weighted
from rearing.analysis.estimates.pairing import cells_of
from rearing.analysis.items.groups import MOST_VALUES, Unusable, cluster_column, column_of, split
from rearing.analysis.tables import Tables

FEWEST_ITEMS = 4
HUMANS = ("", "")  # no model has an empty name
Rows = list[dict[str, object]]


def beside_ratings(
    tables: Tables, tests: Sequence[Scored], design: Design
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The tables `ratings` and `rating_correlations`, and why any rated test has no rows in them."""
    means: Rows = []
    correlations: Rows = []
    reasons = []
    for test in tests:
        if test.name in design.ratings:
            try:
                standard = _standardize(test, _ratings(tables, test, design.ratings[test.name]))
                correlations += _correlations(standard, design)
                means += _means(tables, standard, design)
            except Unusable as error:
                reasons.append(str(error))
    return pd.DataFrame(means), pd.DataFrame(correlations), reasons


def _ratings(tables: Tables, test: Scored, name: str) -> np.ndarray:
    """One for each item code; NaN for the items of other tests. A study has checked that they are numbers."""
    return pd.to_numeric(column_of(tables, test, name).replace("", None)).to_numpy(float, na_value=np.nan)


def _z(values: np.ndarray) -> np.ndarray:
    """Along the last axis. Values that do not vary have no z-scores."""
    with np.errstate(invalid="ignore"):
        spread = values.std(axis=-1, keepdims=True)
        return (values - values.mean(axis=-1, keepdims=True)) / np.where(spread > TINY, spread, np.nan)


def _standardize(test: Scored, ratings: np.ndarray) -> Scored:
    """Each run, and the humans as one more cell, over the rated items that every run has scored."""
    shared = reduce(np.intersect1d, (one.items for one in test.cells.values()))
    wanted = np.isin(np.arange(len(ratings)), shared) & np.isfinite(ratings)
    if wanted.sum() < FEWEST_ITEMS:
        raise Unusable(f"'{test.name}' has fewer than {FEWEST_ITEMS} items with both a rating and scores")
    humans = _z(ratings[wanted])
    if np.isnan(humans).any():
        raise Unusable(f"every item of '{test.name}' has the same rating")
    test = test.only(wanted)
    values = np.concatenate([test.values, humans])
    for one in test.cells.values():
        values[one.rows] = _z(values[one.rows])
    own = Outcomes(None, "", one.items, one.clusters, len(test.values) + np.arange(len(humans))[None])
    return replace(test, values=values, cells={HUMANS: own, **test.cells})


def _correlations(test: Scored, design: Design) -> Iterator[dict[str, object]]:
    def ranks(values: np.ndarray) -> np.ndarray:
        return _z(pd.DataFrame(values).rank(axis=1).to_numpy())

    humans = test.values[test.cells[HUMANS].rows]
    human_ranks = ranks(humans)
    for cell in filter(test.cells.__contains__, cells_of(design)):
        outcomes = test.cells[cell]
        scores = test.values[outcomes.rows]
        row = {"test": test.name, "condition": cell[0], "model": cell[1], "metric": outcomes.metric}
        counts = {"seeds": len(outcomes.seeds or ()), "items": len(outcomes.items)}
        if np.isnan(scores).any():
            figures = dict.fromkeys(["r", "low", "high", "rho"], np.nan)
            yield {**row, **figures, **counts, "note": "the scores do not vary, or one is not finite"}
            continue
        # Each item's influence on r. Their mean is r, and their spread gives its standard error.
        r = (scores * humans).mean(axis=1, keepdims=True)
        influence = r + scores * humans - r * (scores**2 + humans**2) / 2
        pearson = over_seeds_and_items(
            [Sample(influence, outcomes.clusters)], outcomes.seeds is not None, bounded=False
        )
        # On Fisher's scale, where it is close to normal.
        mean = np.clip(pearson.estimate, TINY - 1, 1 - TINY)
        low, high = np.tanh(np.arctanh(mean) + (np.array([pearson.low, pearson.high]) - mean) / (1 - mean**2))
        ends = np.clip([pearson.estimate, low, high, (ranks(scores) * human_ranks).mean()], -1, 1)
        yield {
            **row,
            **dict(zip(["r", "low", "high", "rho"], ends, strict=True)),
            **counts,
            "note": pearson.note,
        }


def _means(tables: Tables, test: Scored, design: Design) -> Rows:
    groups = {name: split(tables, test, name) for name in design.groups.get(test.name, [])}
    parts = []
    for name, values in groups.items():
        parts += [((name, value, "", ""), wanted) for value, wanted in values.items()]
    if len(groups) > 1:
        first, second = list(groups)[:2]
        if len(groups[first]) * len(groups[second]) <= MOST_VALUES:
            for (a, in_a), (b, in_b) in product(groups[first].items(), groups[second].items()):
                parts.append(((first, a, second, b), in_a & in_b))
    rows, cluster = [], cluster_column(tables, test)
    for names, wanted in parts:
        labels = dict(zip(["group", "value", "group_2", "value_2"], names, strict=True))
        part = test.only(wanted, clustered=not cluster or cluster not in names[::2])
        for cell in filter(part.cells.__contains__, [HUMANS, *cells_of(design)]):
            mean, counts = weighted(part, [(cell, 1)])
            who = {"human": cell == HUMANS, "condition": cell[0], "model": cell[1]}
            figures = {"z": mean.estimate, "low": mean.low, "high": mean.high, **counts, "note": mean.note}
            rows.append({"test": test.name, **labels, **who, "metric": part.cells[cell].metric, **figures})
    return rows
