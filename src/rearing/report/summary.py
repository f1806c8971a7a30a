"""What a run prints at its end: a few short tables, and then the answers."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import results
from rearing.report.answers.opening import in_terminal, opening
from rearing.report.cautions import cautions
from rearing.report.names import with_names
from rearing.report.sections.covariates import main_alignment, wide_alignment
from rearing.report.sections.phases import saving_sentence
from rearing.report.wording import over_conditions

MOST_ROWS, MOST_COLUMNS = 16, 8


def summary(tables: Tables, design: Design) -> list[tuple[str, pd.DataFrame]]:
    """Titled tables of strings, from the raw and derived tables. They hold users' names, unescaped."""
    tables, design = with_names(tables, design)
    shown = list(_means(tables, design))
    contrasts = {"conditions": table(tables, "contrasts"), "models": results.split_model_contrasts(tables)[0]}
    parts = [*contrasts.items(), ("conditions", _featured_scores(tables, design))]
    too_many = sum(len(rows) for _, rows in parts) > 2 * MOST_ROWS
    for between, rows in parts:
        if rows.empty or too_many:
            continue
        for (measure, *pooled), part in rows.groupby(list(rows.filter(["measure", "pooled"])), sort=False):
            title = f"Contrasts between {between}: {results.DIFFERENCES[measure][0]}"
            if any(pooled):
                title += f", {over_conditions(part)}"
            shown.append((title, results.contrast_table(part, design)))

    if 0 < len(savings := table(tables, "tokens_saved")) <= MOST_ROWS:
        shown.append(("Tokens saved", pd.DataFrame({"saving": map(saving_sentence, savings.itertuples())})))
    alignment = main_alignment(tables)
    if not alignment.empty:
        tested = alignment["verdict"].ne("no verdict").any()
        key = "* passes the corrected test" if tested else f"no verdict: {alignment['note'].iloc[0]}"
        title = f"Spearman's ρ with {design.alignment} (below zero is aligned; {key})"
        shown.append((title, wide_alignment(alignment, intervals=False)))
    if warnings := cautions(tables, design):
        shown.append(("Cautions", pd.DataFrame({"caution": warnings})))
    return shown


def answer_paragraphs(tables: Tables, design: Design) -> list[str]:
    """The answers with which the page opens, and their cautions, as plain text."""
    return in_terminal(opening(*with_names(tables, design)))


def _featured_scores(tables: Tables, design: Design) -> pd.DataFrame:
    """The contrasts in mean score on a judged test whose scores the study draws."""
    contrasts = results.score_contrasts(tables)
    drawn = [figure["test"] for figure in design.figures.values() if figure.get("show") == "score"]
    return contrasts[contrasts["test"].isin(drawn) & contrasts["judged"]] if len(contrasts) else contrasts


def _means(tables: Tables, design: Design) -> Iterator[tuple[str, pd.DataFrame]]:
    averaged = results.is_large(design)
    accuracy, perplexity = (results.scores(tables, design, k, averaged) for k in ("accuracy", "perplexity"))
    for means in (accuracy if len(accuracy) else results.mean_scores(tables, design), perplexity):
        if means.empty:
            continue
        title = means["unit"].iloc[0].capitalize()
        if "conditions" in means:
            title += f", averaged {over_conditions(means)}"
        else:
            means, rest = _first_conditions(means, design)
            title += rest
        if len(means) > MOST_ROWS and 1 < means["panel"].nunique() <= MOST_COLUMNS:
            yield title, results.wide_scores(means, intervals=False)
        else:
            yield title, results.long_scores(means)


def _first_conditions(means: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, str]:
    """As many as fit, and every baseline."""
    most = max(2, MOST_ROWS // max(1, len(design.models)))
    present = [name for name in design.conditions if name in set(means["condition"])]
    if len(present) <= most + 2:
        return means, ""
    kept = means[means["condition"].isin(["", *present[:most]])]
    return kept, f" (the first {most} of {len(present)} conditions; see the report)"
