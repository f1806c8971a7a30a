"""Accuracy against a swept number, against training update, and after each phase."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.outcomes import read_outcomes
from rearing.analysis.items import accuracy
from rearing.analysis.tables import Tables, covariates, numbers, stack, table


def by_sweep(tables: Tables, means: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, list[str]]:
    """The table `accuracy_sweeps`, from the table `accuracy`, and why any sweep has no rows in it."""
    known, parts, reasons = covariates(tables), [], []
    for name in design.sweeps:
        if name not in known or not pd.api.types.is_numeric_dtype(known[name]):
            reasons.append(f"the conditions have no numeric covariate '{name}'")
        elif len(means):
            swept = means.copy()
            swept.insert(0, "sweep", name)
            swept.insert(1, "value", known[name].reindex(means["condition"]).to_numpy())
            parts.append(swept.dropna(subset="value").sort_values("value", kind="stable"))
    return stack(parts), reasons


def least_doses(swept: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The table `least_doses`, from the table `accuracy_sweeps`.

    The values are tried from the highest down, and the first that fails ends the search. So one false finding
    is no likelier than in a single test, however many values there are.
    """
    if swept.empty:
        return pd.DataFrame()
    named = zip(swept["condition"], swept["sweep"], strict=True)
    swept = swept.assign(line=[design.lines.get(name, {}).get(sweep, "") for name, sweep in named])
    keys, rows = ["sweep", "line", "model", "test"], []
    for names, own in swept.groupby(keys, sort=False):
        if own["low"].notna().all() and own["value"].nunique() > 1:
            failed = own["value"][~(own["low"] > own["chance"])]
            passed = own["value"][own["value"] > failed.max()] if len(failed) else own["value"]
            figures = {"least": passed.min(), "highest": own["value"].max()}
            rows.append({**dict(zip(keys, names, strict=True)), **figures})
    return pd.DataFrame(rows)


def by_update(tables: Tables, design: Design) -> pd.DataFrame:
    """The table `accuracy_steps`. Each row averages the seeds that have weights from that update."""
    parts = []
    for update, part in table(tables, "snapshots").groupby("update"):
        tests = read_outcomes(tables, part, numbers(part["correct"]))
        means = accuracy.by_condition([test for test in tests if test.judged], design)
        if len(means):
            tokens = part.groupby(["condition", "model"], observed=True)["tokens"].mean().to_dict()
            means.insert(3, "update", int(update))
            means.insert(4, "tokens", [round(tokens[c, m]) for c, m in means.to_numpy()[:, :2]])
            parts.append(means)
    return stack(parts)


def by_phase(tables: Tables, means: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The table `accuracy_phases`. Its rows for last phases are those of `means`, the table `accuracy`."""
    parts = []
    for phase, items in table(tables, "phase_items").groupby("phase"):
        _, tests = accuracy.read_items(tables, items)
        earlier = accuracy.by_condition([test for test in tests if test.judged], design)
        parts.append(earlier.assign(phase=int(phase)))
    if len(means):
        final = means[means["condition"].isin(design.phases)]
        parts.append(final.assign(phase=final["condition"].map(design.phases)))
    phases = stack(parts)
    if len(phases):
        phases.insert(3, "phase", phases.pop("phase"))
    return phases
