"""Accuracy on the tests: by run, by condition, by model, and compared."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.intervals import Estimate, Sample, over_seeds_and_items
from rearing.analysis.pairing import (
    NONE_COMPLETE,
    NOT_FINISHED,
    Cell,
    Comparison,
    Seeds,
    rows_for,
    seeds_of,
    shared_seeds,
)
from rearing.analysis.tables import Tables, flags, table


@dataclass(frozen=True)
class Outcomes:
    """One model, reared in one condition, on one test."""

    seeds: Seeds
    items: np.ndarray  # (items,) sorted codes
    clusters: np.ndarray  # (items,)
    correct: np.ndarray  # (seeds, items)


@dataclass(frozen=True)
class Scored:
    """Everything that has finished on one test."""

    name: str
    chance: float
    paired: bool
    cells: dict[Cell, Outcomes]


def read_items(tables: Tables) -> tuple[pd.DataFrame, list[Scored]]:
    """The accuracy of each run, and the outcomes of each test."""
    items = table(tables, "items")
    if items.empty:
        return pd.DataFrame(), []
    tie, identical = items["tie"].to_numpy(bool), items["identical"].to_numpy(bool)
    correct = items["correct"].to_numpy(bool) & ~tie & ~identical
    item, cluster = (pd.factorize(items[name])[0] for name in ("item", "cluster"))
    seed = items["seed"].astype("Float64").to_numpy(float, na_value=np.nan)

    runs = []
    cells: dict[str, dict[Cell, Outcomes]] = {}
    groups = items.groupby(["condition", "model", "test"], sort=False, observed=True).indices
    for (condition, model, test), rows in groups.items():
        seeds = seeds_of(seed[rows])
        codes, first, column = np.unique(item[rows], return_index=True, return_inverse=True)
        grid = np.full((len(seeds or [None]), len(codes)), -1, dtype=np.int8)
        for row, one in enumerate(seeds or [None]):
            own = np.ones(len(rows), bool) if one is None else seed[rows] == one
            mine = rows[own]
            if len(np.unique(column[own])) < len(mine):
                raise ValueError(f"An item of the test '{test}' is listed twice for one run.")
            grid[row, column[own]] = correct[mine]
            counts = len(mine), correct[mine].mean(), tie[mine].sum(), identical[mine].sum()
            runs.append((condition, model, one, test, *counts))
        everywhere = (grid >= 0).all(axis=0)
        outcomes = Outcomes(seeds, codes[everywhere], cluster[rows[first]][everywhere], grid[:, everywhere])
        cells.setdefault(test, {})[condition, model] = outcomes

    columns = ["condition", "model", "seed", "test", "items", "accuracy", "ties", "identical"]
    tests = table(tables, "tests").set_index("test")
    unpaired = tests.index[tests["paired_items"].notna() & ~flags(tests["paired_items"])]
    scored = [
        Scored(name, float(tests["chance"].get(name, np.nan)), name not in unpaired, cells.get(name, {}))
        for name in dict.fromkeys([*tests.index, *cells])
    ]
    return pd.DataFrame(runs, columns=columns).astype({"seed": "Int64"}), scored


def by_condition(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": c, "model": model, **_mean(test, [(c, model)])}
        for test, model, c in product(tests, design.models, design.conditions)
        if (c, model) in test.cells
    )


def by_model(tests: Sequence[Scored], design: Design, complete: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": model, "conditions": len(complete), **_mean(test, [(c, model) for c in complete])}
        for test, model in product(tests, design.models)
        if complete
    )


def compare(tests: Sequence[Scored], comparisons: Iterable[Comparison]) -> list[dict[str, object]]:
    rows = []
    for comparison, test in product(comparisons, tests):
        weights = [
            (cell, sign / len(comparison.pairs))
            for pair in comparison.pairs
            for cell, sign in zip(pair, (1, -1), strict=True)
        ]
        found, counts = _weighted(test, weights)
        rows.append(
            {**comparison.labels, "measure": "accuracy", "test": test.name, **asdict(found), **counts}
        )
    return rows


def _mean(test: Scored, cells: Sequence[Cell]) -> dict[str, object]:
    found, counts = _weighted(test, [(cell, 1 / len(cells)) for cell in cells])
    accuracy, low, high = np.clip([found.estimate, found.low, found.high], 0, 1)
    figures = {"accuracy": accuracy, "low": low, "high": high, "chance": test.chance}
    return {"test": test.name, **figures, **counts, "note": found.note}


def _weighted(test: Scored, weights: Sequence[tuple[Cell, float]]) -> tuple[Estimate, dict[str, int]]:
    """A weighted sum of the cells' accuracies, on the seeds and items that they share."""
    nothing = {"seeds": 0, "items": 0, "clusters": 0}
    if not weights or any(cell not in test.cells for cell, _ in weights):
        return Estimate(note=NOT_FINISHED if weights else NONE_COMPLETE), nothing
    seeds = shared_seeds(test.cells[cell].seeds for cell, _ in weights)
    if seeds == ():
        return Estimate(note="no seed has finished on both sides"), nothing

    sharing: dict[str, list[tuple[Outcomes, float]]] = {}
    for cell, weight in weights:
        sharing.setdefault("" if test.paired else cell[0], []).append((test.cells[cell], weight))
    samples = [_sample(terms, seeds) for terms in sharing.values()]
    if any(sample.values.size == 0 for sample in samples):
        return Estimate(note="the runs have no item in common"), nothing

    found = over_seeds_and_items(samples, seeded=seeds is not None)
    if abs(found.estimate) < 1e-12:
        found = replace(found, estimate=0.0)  # weights such as 1/3 do not cancel exactly
    return found, {
        "seeds": len(seeds or ()),
        "items": sum(sample.values.shape[1] for sample in samples),
        "clusters": sum(len(np.unique(sample.clusters)) for sample in samples),
    }


def _sample(terms: Sequence[tuple[Outcomes, float]], seeds: Seeds) -> Sample:
    items = reduce(np.intersect1d, (outcomes.items for outcomes, _ in terms))
    scale = max(sum(w for _, w in terms if w > 0), -sum(w for _, w in terms if w < 0))
    values = np.zeros((len(seeds or [None]), len(items)))
    for outcomes, weight in terms:
        columns = np.searchsorted(outcomes.items, items)
        values += weight / scale * outcomes.correct[rows_for(outcomes.seeds, seeds)][:, columns]
    return Sample(values, outcomes.clusters[columns], scale)
