"""The few short tables that a run prints at its end."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import results
from rearing.report.cautions import cautions
from rearing.report.findings import featured_scores, findings, main_alignment
from rearing.report.sections.covariates import wide_alignment
from rearing.report.wording import count

MOST_ROWS, MOST_COLUMNS = 16, 8


def summary(tables: Tables, design: Design) -> list[tuple[str, pd.DataFrame]]:
    """Titled tables of strings, from the raw and derived tables. They hold users' names, unescaped."""
    shown = []
    averaged = results.is_large(design)
    accuracy, perplexity = (results.scores(tables, design, k, averaged) for k in ("accuracy", "perplexity"))
    for found in (accuracy if len(accuracy) else results.mean_scores(tables, design), perplexity):
        if found.empty:
            continue
        title = found["unit"].iloc[0].capitalize()
        if "conditions" in found:
            title += f", averaged over {count(found['conditions'].iloc[0], 'condition')}"
        else:
            found, rest = _first_conditions(found, design)
            title += rest
        if len(found) > MOST_ROWS and 1 < found["panel"].nunique() <= MOST_COLUMNS:
            shown.append((title, results.wide_scores(found, intervals=False)))
        else:
            shown.append((title, results.long_scores(found)))

    contrasts = {"conditions": table(tables, "contrasts"), "models": results.split_model_contrasts(tables)[0]}
    parts = [*contrasts.items(), ("conditions", featured_scores(tables, design))]
    too_many = sum(len(found) for _, found in parts) > 2 * MOST_ROWS
    for between, found in parts:
        if found.empty or too_many:
            continue
        for measure, part in found.groupby("measure", sort=False):
            title = f"Contrasts between {between}: {results.DIFFERENCES[measure][0]}"
            if "pooled" in part and part["pooled"].all():
                title += f", over {count(part['conditions'].iloc[0], 'condition')}"
            shown.append((title, results.contrast_table(part, design)))

    alignment = main_alignment(tables)
    if not alignment.empty:
        tested = alignment["verdict"].ne("no verdict").any()
        key = "* passes the corrected test" if tested else f"no verdict: {alignment['note'].iloc[0]}"
        title = f"Spearman's ρ with {design.alignment} (below zero is aligned; {key})"
        shown.append((title, wide_alignment(alignment, intervals=False)))
    if warnings := cautions(tables, design):
        shown.append(("Cautions", pd.DataFrame({"caution": warnings})))
    if too_many:
        lines = [f"{question}: {' '.join(answers)}" for question, answers in findings(tables, design)]
        shown.append(("Findings", pd.DataFrame({"finding": lines})))
    return shown


def _first_conditions(found: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, str]:
    """As many as fit, and every baseline."""
    most = max(2, MOST_ROWS // max(1, len(design.models)))
    present = [name for name in design.conditions if name in set(found["condition"])]
    if len(present) <= most + 2:
        return found, ""
    kept = found[found["condition"].isin(["", *present[:most]])]
    return kept, f" (the first {most} of {len(present)} conditions; see the report)"
