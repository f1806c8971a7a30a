"""A table of items as a grid of seeds by items for each cell, and weighted sums of those grids."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rearing.analysis.estimates.intervals import Estimate, Sample, over_seeds_and_items
from rearing.analysis.estimates.pairing import (
    NO_SHARED_SEED,
    NONE_COMPLETE,
    NOT_FINISHED,
    Cell,
    Seeds,
    rows_for,
    shared_seeds,
)
from rearing.analysis.tables import Tables, finished, flags, numbers, table

NOT_SCORED = "not scored on this test"
Weights = Sequence[tuple[Cell, float]]


@dataclass(frozen=True)
class Outcomes:
    """One model, reared in one condition, on one test."""

    seeds: Seeds
    metric: str
    items: np.ndarray  # (items,) sorted codes
    clusters: np.ndarray  # (items,)
    rows: np.ndarray  # (seeds, items) places in the table


@dataclass(frozen=True)
class Scored:
    """Everything that has finished on one test, and the column that is being averaged."""

    name: str
    chance: float
    paired: bool
    judged: bool
    cells: dict[Cell, Outcomes]
    finished: frozenset[Cell]  # on any test
    ids: pd.Index  # the item that each code stands for
    values: np.ndarray  # one for each row of the table
    bounded: bool = True  # whether they are wins and losses
    items_of: dict[str, str] = field(default_factory=dict)  # as in the design

    @property
    def conditions(self) -> set[str]:
        """Those in which some model has taken this test."""
        return {condition for condition, _ in self.cells}

    def is_foreign_to(self, cells: Sequence[Cell]) -> bool:
        """Whether this is a grammar's own test, and the cells have finished in conditions that lack it."""
        having = self.conditions
        lacking = [cell for cell in cells if cell in self.finished and cell[0] and cell[0] not in having]
        return not self.paired and 0 < len(lacking) == len(cells)

    def of(self, values: np.ndarray, bounded: bool) -> "Scored":
        """The same test in another column, without the cells that have nothing in it."""
        cells = {cell: one for cell, one in self.cells.items() if not np.isnan(values[one.rows]).all()}
        return replace(self, cells=cells, values=values, bounded=bounded)

    def only(self, wanted: np.ndarray, clustered: bool = True) -> "Scored":
        """The same test on fewer items. `wanted` has a flag for each code."""
        cells = {}
        for cell, one in self.cells.items():
            if len(kept := np.flatnonzero(wanted[one.items])):
                clusters = (one.clusters if clustered else one.items)[kept]
                cells[cell] = Outcomes(one.seeds, one.metric, one.items[kept], clusters, one.rows[:, kept])
        return replace(self, cells=cells)


def read_outcomes(tables: Tables, items: pd.DataFrame, values: np.ndarray) -> list[Scored]:
    """Each test, from a table with a row for each run and item, and (rows,) values to average.

    A cell has the items that all its runs have.
    """
    if items.empty:
        return []
    tests = table(tables, "tests").set_index("test")
    item, ids = pd.factorize(items["item"])
    cluster = pd.factorize(items["cluster"])[0]
    seed = numbers(items["seed"])

    cells: dict[str, dict[Cell, Outcomes]] = {}
    groups = items.groupby(["condition", "model", "test"], sort=False, observed=True).indices
    for (condition, model, test), rows in groups.items():
        seeds, run = np.unique(seed[rows], return_inverse=True)
        codes, first, column = np.unique(item[rows], return_index=True, return_inverse=True)
        grid = np.full((len(seeds), len(codes)), -1)
        grid[run, column] = rows
        if (grid >= 0).sum() < len(rows):
            raise ValueError(f"An item of the test '{test}' is listed twice for one run.")
        kept = (grid >= 0).all(axis=0)
        metrics = [items["metric"].iloc[rows[0]] if "metric" in items else None, tests["metric"].get(test)]
        cells.setdefault(test, {})[condition, model] = Outcomes(
            None if np.isnan(seeds).all() else tuple(int(one) for one in seeds),
            next((str(metric) for metric in metrics if pd.notna(metric)), ""),
            codes[kept],
            cluster[rows[first]][kept],
            grid[:, kept],
        )

    unpaired = tests.index[tests["paired_items"].notna() & ~flags(tests["paired_items"])]
    unjudged = tests.index[tests["judged"].notna() & ~flags(tests["judged"])]
    chances, done = dict(zip(tests.index, numbers(tests["chance"]), strict=True)), finished(tables)
    return [
        Scored(
            name=name,
            chance=chances.get(name, np.nan),
            paired=name not in unpaired,
            judged=name not in unjudged,
            cells=cells.get(name, {}),
            finished=done,
            ids=pd.Index(ids),
            values=values,
        )
        for name in dict.fromkeys([*tests.index, *cells])
    ]


def difference(pairs: Sequence[tuple[Cell, Cell]]) -> Weights:
    """The weights that give the mean of a - b over these pairs."""
    weights = []
    for a, b in pairs:
        weights += [(a, 1 / len(pairs)), (b, -1 / len(pairs))]
    return weights


def weighted(test: Scored, weights: Weights) -> tuple[Estimate, dict[str, int]]:
    """A weighted sum of the cells' means, on the seeds and items that they share.

    It comes with the counts of those `seeds`, `items` and `clusters`.
    """
    nothing = {"seeds": 0, "items": 0, "clusters": 0}
    if not weights:
        return Estimate(note=NONE_COMPLETE), nothing
    if missing := {cell for cell, _ in weights if cell not in test.cells}:
        return Estimate(note=NOT_SCORED if missing <= test.finished else NOT_FINISHED), nothing
    seeds = shared_seeds(test.cells[cell].seeds for cell, _ in weights)
    if seeds == ():
        return Estimate(note=NO_SHARED_SEED), nothing

    sharing: dict[str, list[tuple[Outcomes, float]]] = {}
    for cell, weight in weights:
        owner = "" if test.paired else test.items_of.get(cell[0], cell[0])
        sharing.setdefault(owner, []).append((test.cells[cell], weight))
    samples = []
    for terms in sharing.values():
        if any(weight for _, weight in terms):
            samples.append(_sample(test, terms, seeds))
    if any(sample.values.size == 0 for sample in samples):
        return Estimate(note="the runs have no item in common"), nothing
    if not all(np.isfinite(sample.values).all() for sample in samples):
        return Estimate(note="an item's score is missing or not finite"), nothing

    difference = any(weight < 0 for _, weight in weights)
    total = over_seeds_and_items(samples, seeds is not None, test.bounded, difference)
    if abs(total.estimate) < 1e-12:
        total = replace(total, estimate=0.0)  # weights such as 1/3 do not cancel exactly
    return total, {
        "seeds": len(seeds or ()),
        "items": sum(sample.values.shape[1] for sample in samples),
        "clusters": sum(len(sample.grouped[1]) for sample in samples),
    }


def _sample(test: Scored, terms: Sequence[tuple[Outcomes, float]], seeds: Seeds) -> Sample:
    items = terms[0][0].items
    for outcomes, _ in terms[1:]:
        if not np.array_equal(items, outcomes.items):
            items = np.intersect1d(items, outcomes.items)
    scale = max(sum(w for _, w in terms if w > 0), -sum(w for _, w in terms if w < 0))
    values = np.zeros((len(seeds or [None]), len(items)))
    for outcomes, weight in terms:
        columns = slice(None) if len(items) == len(outcomes.items) else np.searchsorted(outcomes.items, items)
        with np.errstate(invalid="ignore"):
            values += weight / scale * test.values[outcomes.rows[rows_for(outcomes.seeds, seeds)][:, columns]]
    return Sample(values, outcomes.clusters[columns], scale)
