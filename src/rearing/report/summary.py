"""The few short tables that a run prints at its end."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import results
from rearing.report.findings import cautions, findings, main_alignment
from rearing.report.words import count

MOST_ROWS, MOST_COLUMNS = 16, 8


def summary(tables: Tables, design: Design) -> list[tuple[str, pd.DataFrame]]:
    """Titled tables of strings, from the raw and derived tables. They hold users' names, unescaped."""
    shown = []
    averaged = results.is_large(design)
    for kind in ("accuracy", "perplexity"):
        found = results.scores(tables, design, kind, averaged)
        if found.empty:
            continue
        title = found["unit"].iloc[0].capitalize()
        if averaged:
            title += f", averaged over {count(found['conditions'].iloc[0], 'condition')}"
        if len(found) > MOST_ROWS and 1 < found["panel"].nunique() <= MOST_COLUMNS:
            shown.append((title, results.wide_scores(found, intervals=False)))
        else:
            shown.append((title, results.long_scores(found)))

    contrasts = {"conditions": table(tables, "contrasts"), "models": results.split_model_contrasts(tables)[0]}
    too_many = any(len(found) > 2 * MOST_ROWS for found in contrasts.values())
    for between, found in contrasts.items():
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
        shown.append((title, results.wide_alignment(alignment, intervals=False)))
    if too_many:
        rows = [(question, answer) for question, answers in findings(tables, design) for answer in answers]
        shown.append(("Findings", pd.DataFrame(rows, columns=["question", "answer"])))
    if warnings := cautions(tables, design):
        shown.append(("Cautions", pd.DataFrame({"caution": warnings})))
    return shown
