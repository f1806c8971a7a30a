"""Accuracy on the tests: by run, by condition, by model, under each metric, and compared."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.outcomes import Scored, difference, read_outcomes, weighted
from rearing.analysis.estimates.pairing import Cell, Comparison, cells_of
from rearing.analysis.metrics import METRICS, WITHOUT_UNIGRAM
from rearing.analysis.tables import Tables, flags, numbers, stack

OTHER_METRIC = "the metrics differ"


def read_items(tables: Tables, items: pd.DataFrame) -> tuple[pd.DataFrame, list[Scored]]:
    """From a table like `items`: the table `accuracy_runs`, and the outcomes of each test, judged or not."""
    tie, identical = flags(items["tie"]), flags(items["identical"])
    correct = np.where(tie | identical, 0.0, numbers(items["correct"]))
    tests = read_outcomes(tables, items, correct)
    names = ["condition", "model", "seed", "test"]
    outcomes = items[names].assign(correct=correct, tie=tie, identical=identical)
    runs = outcomes.groupby(names, sort=False, observed=True, dropna=False, as_index=False).agg(
        items=("tie", "size"),
        accuracy=("correct", "mean"),
        ties=("tie", "sum"),
        identical=("identical", "sum"),
    )
    runs = runs[runs["test"].isin([test.name for test in tests if test.judged])].reset_index(drop=True)
    return runs.astype({"condition": str, "model": str, "seed": "Int64", "test": str}), tests


def by_condition(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    """The table `accuracy`."""
    return pd.DataFrame(
        {"condition": cell[0], "model": cell[1], **_mean(test, [cell])}
        for test, cell in product(tests, cells_of(design))
        if cell in test.cells
    )


def by_model(tests: Sequence[Scored], design: Design, complete: Sequence[str]) -> pd.DataFrame:
    """The table `accuracy_models`: means over those of the complete conditions that have the test."""
    rows = []
    for test, model in product(tests, design.models):
        having = test.conditions
        conditions = [condition for condition in complete if condition in having] or complete
        if conditions:
            mean = _mean(test, [(condition, model) for condition in conditions])
            rows.append({"model": model, "conditions": len(conditions), **mean})
    return pd.DataFrame(rows)


def compare(tests: Sequence[Scored], comparisons: Iterable[Comparison]) -> list[dict[str, object]]:
    """A row of a table of contrasts for each comparison and test."""
    rows = []
    for asked, test in product(comparisons, tests):
        comparison = asked.among(test.conditions)
        if test.is_foreign_to(comparison.cells):
            continue
        gap, counts = weighted(test, difference(comparison.pairs))
        gap = replace(gap, low=float(np.clip(gap.low, -1, 1)), high=float(np.clip(gap.high, -1, 1)))
        metrics = _metrics(test, comparison.cells)
        if len(metrics) > 1:
            # The metric alone can reverse a sign, so such a difference is no evidence.
            gap = gap.untested(f"{OTHER_METRIC}: {' against '.join(metrics)}")
        rows.append({**comparison.labels, "measure": "accuracy", "test": test.name, **vars(gap), **counts})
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
        compared = pd.DataFrame(compare(under, comparisons))
        if len(compared):
            contrasts.append(
                compared.dropna(subset="estimate").drop(columns=["measure", "p"]).assign(**labels)
            )
    return stack(means), stack(contrasts)


def _under_each_metric(tests: Sequence[Scored], items: pd.DataFrame) -> Iterator[tuple[str, list[Scored]]]:
    identical = flags(items["identical"]).to_numpy()
    for metric in METRICS:
        if items[f"correct_{metric}"].isna().all():
            continue
        correct = numbers(items[f"correct_{metric}"]) * ~identical
        under = []
        for test in tests:
            rejudged = test.of(correct, bounded=True)
            cells = {cell: replace(outcomes, metric=metric) for cell, outcomes in rejudged.cells.items()}
            under.append(replace(rejudged, cells=cells))
        yield metric, under


def _metrics(test: Scored, cells: Sequence[Cell]) -> list[str]:
    return list(dict.fromkeys(test.cells[cell].metric for cell in cells if cell in test.cells))


def _mean(test: Scored, cells: Sequence[Cell]) -> dict[str, object]:
    mean, counts = weighted(test, [(cell, 1 / len(cells)) for cell in cells])
    accuracy, low, high = np.clip([mean.estimate, mean.low, mean.high], 0, 1)
    figures = {"accuracy": accuracy, "low": low, "high": high, "chance": test.chance}
    metric = ", ".join(_metrics(test, cells))
    return {"test": test.name, "metric": metric, **figures, **counts, "note": mean.note}
