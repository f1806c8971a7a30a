"""Accuracy against a swept number, and against training update."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.outcomes import numbers, read_outcomes
from rearing.analysis.items import accuracy
from rearing.analysis.tables import Tables, covariates, table


def by_sweep(tables: Tables, means: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, list[str]]:
    """The rows of `means` whose conditions are in a sweep, and why any sweep has none."""
    known, parts, reasons = covariates(tables), [], []
    for name in design.sweeps:
        if name not in known or not pd.api.types.is_numeric_dtype(known[name]):
            reasons.append(f"the conditions have no numeric covariate '{name}'")
        elif len(means):
            found = means.copy()
            found.insert(0, "sweep", name)
            found.insert(1, "value", known[name].reindex(means["condition"]).to_numpy())
            parts.append(found.dropna(subset="value").sort_values("value", kind="stable"))
    return accuracy.stack(parts), reasons


def by_update(tables: Tables, design: Design) -> pd.DataFrame:
    """Each row averages the seeds that have weights from that update."""
    parts = []
    for update, part in table(tables, "snapshots").groupby("update"):
        tests = read_outcomes(tables, part, numbers(part["correct"]))
        found = accuracy.by_condition([test for test in tests if test.judged], design)
        if len(found):
            tokens = part.groupby(["condition", "model"], observed=True)["tokens"].mean().to_dict()
            found.insert(3, "update", int(update))
            found.insert(4, "tokens", [round(tokens[c, m]) for c, m in found.to_numpy()[:, :2]])
            parts.append(found)
    return accuracy.stack(parts)
