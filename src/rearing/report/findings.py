"""The answer in sentences."""

import pandas as pd

from rearing.analysis.accuracy import OTHER_METRIC, stack
from rearing.analysis.design import ALPHA, Design
from rearing.analysis.scores import OTHER_TOKENIZER
from rearing.analysis.tables import Tables, table
from rearing.report import words
from rearing.report.results import DIFFERENCES, SCORE, score_contrasts, split_model_contrasts
from rearing.report.words import count, listing

MOST_NAMED = 7
VERDICTS = {
    "higher": "higher",
    "lower": "lower",
    "unclear after correction": "no clear difference after correction",
    "unclear": "no clear difference",
    "no verdict": "no verdict",
}


def findings(tables: Tables, design: Design) -> list[tuple[str, list[str]]]:
    """Each question that the study asks, with the sentences that answer it."""
    found = []
    for contrasts in (_between_conditions(tables, design), split_model_contrasts(tables)[0]):
        if contrasts.empty:
            continue
        for (a, b), pair in contrasts.groupby(["a", "b"], sort=False):
            answers = [
                said
                for _, part in pair.groupby(pair.filter(["measure", "grouped"]).columns.tolist(), sort=False)
                for said in _answer(part, design)
            ]
            pooled = "pooled" in pair and pair["pooled"].all() and pair["conditions"].iloc[0]
            over = f", over {count(pair['conditions'].iloc[0], 'condition')}" if pooled else ""
            found.append((f"{a} against {b}{over}", answers))
    alignment = main_alignment(tables)
    if not alignment.empty and alignment["rho"].notna().any():
        found.append((f"Alignment with {design.alignment}", [_alignment(alignment)]))
    return found


def _between_conditions(tables: Tables, design: Design) -> pd.DataFrame:
    """The main contrasts, those within groups, and those in scores where the study draws scores."""
    parts = [table(tables, "contrasts").assign(grouped=False)]
    if len(groups := table(tables, "group_contrasts")):
        where = (groups["group"] + " = " if groups["group"].nunique() > 1 else "") + groups["value"]
        where += " of " + groups["test"] if groups["test"].nunique() > 1 else ""
        parts.append(groups.assign(grouped=True, test=where))
    parts.append(featured_scores(tables, design).assign(grouped=False))
    return stack(parts)


def featured_scores(tables: Tables, design: Design) -> pd.DataFrame:
    """Contrasts in mean score are part of the answer on a judged test whose scores the study draws."""
    found = score_contrasts(tables)
    drawn = [figure["test"] for figure in design.figures.values() if figure.get("show") == "score"]
    return found[found["test"].isin(drawn) & found["judged"]] if len(found) else found


def main_alignment(tables: Tables) -> pd.DataFrame:
    """Over all conditions, with the floor left in."""
    found = table(tables, "alignment")
    if found.empty:
        return found
    return found[found["within"].eq("") & ~found["measure"].str.startswith("excess")]


def _answer(rows: pd.DataFrame, design: Design) -> list[str]:
    measure, show = DIFFERENCES[rows["measure"].iloc[0]]
    unit = " points" if measure == "accuracy" else ""
    places = rows["test"]
    if "model" in rows and len(design.models) > 1:
        places = places + " with " + rows["model"]
    if "condition" in rows and len(design.conditions) > 1:
        places = places + (" in " + rows["condition"]).where(rows["condition"].ne(""), "")
    if "grouped" in rows and rows["grouped"].all():
        measure += " by group"
    if len(rows) > 2:
        parts = []
        for verdict, said in VERDICTS.items():
            mine = places[rows["verdict"].eq(verdict)]
            if len(mine) == len(rows) and verdict == "no verdict":
                parts.append(f"{said} ({listing(rows['note'].unique(), 2)})")
            elif len(mine) == len(rows):
                parts.append(
                    f"{said} in all {len(rows)} comparisons ({words.span(rows['estimate'], show)}{unit})"
                )
            elif len(mine) > MOST_NAMED:
                parts.append(f"{said} in {len(mine)} of {len(rows)} comparisons")
            elif len(mine):
                parts.append(f"{said} on {listing(mine)}")
        notes = rows["note"].str.split("; ").explode()
        parts += list(notes[notes.str.startswith((OTHER_METRIC, OTHER_TOKENIZER))].unique())
        return [f"{measure.capitalize()}: {'; '.join(parts)}."]
    sentences = []
    for place, row in zip(places, rows.itertuples(), strict=True):
        details = [
            show(row.estimate) + unit if pd.notna(row.estimate) else "",
            f"95% interval {words.interval(row.low, row.high, show)}" if pd.notna(row.low) else "",
            f"{words.share(row.relative)} of the first"
            if measure == SCORE and pd.notna(row.relative)
            else "",
            row.note,
        ]
        said = f"{VERDICTS[row.verdict]} ({', '.join(filter(None, details))})"
        sentences.append(f"{measure.capitalize()} on {place}: {said}.")
    return sentences


def _alignment(rows: pd.DataFrame) -> str:
    said = f"Spearman's ρ is {words.span(rows['rho'], words.two)}; below zero is aligned. "
    judged = rows[rows["verdict"].ne("no verdict")]
    if judged.empty:
        return said + f"No verdict: {rows.loc[rows['rho'].notna(), 'note'].iloc[0]}."
    aligned = judged[judged["verdict"].eq("aligned")]
    said += (
        f"Flipping switches gives p ≤ {ALPHA} in {judged['p_flip'].le(ALPHA).sum()} of"
        f" {count(len(judged), 'test')}, and in {len(aligned) or 'none'} after correction"
    )
    return said + (f": {listing(aligned['model'] + ' on ' + aligned['set'], 5)}." if len(aligned) else ".")
