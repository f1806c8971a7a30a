"""Accuracy on the tests: by run, by condition, by model, under each metric, and compared."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.outcomes import Scored, difference, numbers, read_outcomes, weighted
from rearing.analysis.estimates.pairing import Cell, Comparison, cells_of
from rearing.analysis.metrics import METRICS, WITHOUT_UNIGRAM
from rearing.analysis.tables import Tables, flags

OTHER_METRIC = "the metrics differ"


def read_items(tables: Tables, items: pd.DataFrame) -> tuple[pd.DataFrame, list[Scored]]:
    """The accuracy of each run, and the outcomes of each test, judged or not."""
    tie, identical = flags(items["tie"]), flags(items["identical"])
    correct = np.where(tie | identical, 0.0, numbers(items["correct"]))
    tests = read_outcomes(tables, items, correct)
    runs = items[["condition", "model", "seed", "test"]].assign(correct=correct, tie=tie, identical=identical)
    runs = runs.groupby(list(runs.columns[:4]), sort=False, observed=True, dropna=False, as_index=False).agg(
        items=("tie", "size"),
        accuracy=("correct", "mean"),
        ties=("tie", "sum"),
        identical=("identical", "sum"),
    )
    runs = runs[runs["test"].isin([test.name for test in tests if test.judged])].reset_index(drop=True)
    return runs.astype({"condition": str, "model": str, "seed": "Int64", "test": str}), tests


def by_condition(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": cell[0], "model": cell[1], **_mean(test, [cell])}
        for test, cell in product(tests, cells_of(design))
        if cell in test.cells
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
        weights = difference(comparison.pairs)
        found, counts = weighted(test, weights)
        found = replace(found, low=float(np.clip(found.low, -1, 1)), high=float(np.clip(found.high, -1, 1)))
        metrics = _metrics(test, [cell for cell, _ in weights])
        if len(metrics) > 1:
            # The metric alone can reverse a sign, so such a difference is no evidence.
            found = replace(found, p=np.nan).noting(f"{OTHER_METRIC}: {' against '.join(metrics)}")
        rows.append({**comparison.labels, "measure": "accuracy", "test": test.name, **vars(found), **counts})
    return rows


def by_metric(
    tests: Sequence[Scored], items: pd.DataFrame, design: Design, comparisons: Sequence[Comparison]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Accuracy under each metric that a cell has, and each contrast under each that both its sides have.

    These contrasts get no p-value: they check the study's own metric, and are no further tries at a verdict.
    """
    means, contrasts = [], []
    for metric, under in _under_each_metric(tests, items):
        labels = {"metric": metric, "unigram": metric in WITHOUT_UNIGRAM}
        means.append(by_condition(under, design).assign(**labels))
        found = pd.DataFrame(compare(under, comparisons))
        if len(found):
            contrasts.append(found.dropna(subset="estimate").drop(columns=["measure", "p"]).assign(**labels))
    return stack(means), stack(contrasts)


def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    found = [frame for frame in frames if len(frame)]
    return pd.concat(found, ignore_index=True) if found else pd.DataFrame()


def _under_each_metric(tests: Sequence[Scored], items: pd.DataFrame) -> Iterator[tuple[str, list[Scored]]]:
    identical = flags(items["identical"]).to_numpy()
    for metric in METRICS:
        if f"correct_{metric}" not in items:
            continue
        correct = numbers(items[f"correct_{metric}"]) * ~identical
        under = []
        for test in (test.of(correct, bounded=True) for test in tests):
            cells = {cell: replace(one, metric=metric) for cell, one in test.cells.items()}
            under.append(replace(test, cells=cells))
        yield metric, under


def _metrics(test: Scored, cells: Sequence[Cell]) -> list[str]:
    return list(dict.fromkeys(test.cells[cell].metric for cell in cells if cell in test.cells))


def _mean(test: Scored, cells: Sequence[Cell]) -> dict[str, object]:
    found, counts = weighted(test, [(cell, 1 / len(cells)) for cell in cells])
    accuracy, low, high = np.clip([found.estimate, found.low, found.high], 0, 1)
    figures = {"accuracy": accuracy, "low": low, "high": high, "chance": test.chance}
    metric = ", ".join(_metrics(test, cells))
    return {"test": test.name, "metric": metric, **figures, **counts, "note": found.note}
