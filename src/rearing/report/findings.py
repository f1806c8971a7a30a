"""The answer in sentences."""

from typing import Any

import pandas as pd

from rearing.analysis.design import ALPHA, Design
from rearing.analysis.items.accuracy import OTHER_METRIC
from rearing.analysis.items.scores import OTHER_TOKENIZER
from rearing.analysis.perplexity import IN_TOTAL
from rearing.analysis.tables import Tables, stack, table
from rearing.report import wording
from rearing.report.results import DIFFERENCES, SCORE, score_contrasts, split_model_contrasts
from rearing.report.wording import count, listing

MOST_SENTENCES = 6  # with more comparisons, each contrast gets one line
MOST_LINES, MOST_NAMED = 12, 2
CLEAR = ["higher", "lower"]
VERDICTS = {
    "higher": "higher",
    "lower": "lower",
    "unclear after correction": "no clear difference after correction",
    "unclear": "no clear difference",
    "no verdict": "no verdict",
}
Asked = list[tuple[str, pd.DataFrame]]


def findings(tables: Tables, design: Design) -> list[tuple[str, list[str]]]:
    """Each question that the study asks, with the sentences that answer it."""
    asked: Asked = []
    for contrasts in (_between_conditions(tables, design), split_model_contrasts(tables)[0]):
        if contrasts.empty:
            continue
        for (a, b, *pooled), pair in contrasts.groupby(
            list(contrasts.filter(["a", "b", "pooled"])), sort=False
        ):
            over = f", {wording.over_conditions(pair)}" if any(pooled) and pair["conditions"].any() else ""
            asked.append((f"{a} against {b}{over}", _named(pair, design)))
    if sum(len(rows) for _, rows in asked) <= MOST_SENTENCES:
        answers = [(question, list(map(_sentence, rows.itertuples()))) for question, rows in asked]
    else:
        answers = _briefly(asked)
    if 0 < len(savings := table(tables, "tokens_saved")) <= MOST_SENTENCES:
        answers.append(("Tokens saved", list(map(saving_sentence, savings.itertuples()))))
    alignment = main_alignment(tables)
    if not alignment.empty and alignment["rho"].notna().any():
        answers.append((f"Alignment with {design.alignment}", [_alignment(alignment)]))
    return answers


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
    contrasts = score_contrasts(tables)
    drawn = [figure["test"] for figure in design.figures.values() if figure.get("show") == "score"]
    return contrasts[contrasts["test"].isin(drawn) & contrasts["judged"]] if len(contrasts) else contrasts


def main_alignment(tables: Tables) -> pd.DataFrame:
    """The rows of `alignment` that are over all conditions, with the floor left in."""
    rows = table(tables, "alignment")
    if rows.empty:
        return rows
    return rows[rows["within"].eq("") & ~rows["measure"].str.startswith("excess")]


def _named(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """With `what` was measured, and the `place` where."""
    places = rows["test"]
    if "model" in rows and len(design.models) > 1:
        places = places + " with " + rows["model"]
    if "condition" in rows and len(design.conditions) > 1:
        places = places + (" in " + rows["condition"]).where(rows["condition"].ne(""), "")
    what = rows["measure"].map(lambda measure: DIFFERENCES[measure][0])
    if "grouped" in rows:
        what = what.mask(rows["grouped"].astype(bool), what + " by group")
    return rows.assign(what=what, place=places)


def _size(rows: pd.DataFrame) -> str:
    measure = rows["measure"].iloc[0]
    return wording.span(rows["estimate"], DIFFERENCES[measure][1]) + " points" * (measure == "accuracy")


def _figures(row: Any) -> list[str]:
    show = DIFFERENCES[row.measure][1]
    figures = [show(row.estimate) + " points" * (row.measure == "accuracy")] if pd.notna(row.estimate) else []
    return figures + (
        [f"95% interval {wording.interval(row.low, row.high, show)}"] if pd.notna(row.low) else []
    )


def _sentence(row: Any) -> str:
    relative = row.measure == SCORE and pd.notna(row.relative)
    details = [*_figures(row), f"{wording.share(row.relative)} of the first" if relative else "", row.note]
    said = f"{VERDICTS[row.verdict]} ({', '.join(filter(None, details))})"
    return f"{row.what.capitalize()} on {row.place}: {said}."


def _briefly(asked: Asked) -> list[tuple[str, list[str]]]:
    """A line for each contrast, the clear ones first. Those that are unclear throughout share a line."""
    unclear = [one for one in asked if one[1]["verdict"].str.startswith("unclear").all()]
    others = [one for one in asked if not one[1]["verdict"].str.startswith("unclear").all()]
    others.sort(key=lambda one: not one[1]["verdict"].isin(CLEAR).any())
    lines = [(question, [_line(rows)]) for question, rows in others[:MOST_LINES]]
    if rest := others[MOST_LINES:]:
        clear = sum(rows["verdict"].isin(CLEAR).any() for _, rows in rest)
        said = f"{clear or 'None'} with a clear difference. See the report's tables."
        lines.append((count(len(rest), "more contrast"), [said]))
    if unclear:
        where = f"No clear difference in {count(sum(len(rows) for _, rows in unclear), 'comparison')}"
        lines.append((where, [f"{listing((question for question, _ in unclear), MOST_LINES)}."]))
    every = pd.concat(rows[["verdict", "note"]] for _, rows in asked)
    if len(reasons := every.loc[every["verdict"].eq("no verdict"), "note"].unique()):
        lines.append(("Why no verdict", [" ".join(f"{r[:1].upper()}{r[1:]}." for r in reasons[:4])]))
    notes = every.loc[every["verdict"].ne("no verdict"), "note"].str.split("; ").explode()
    if len(limits := notes[notes.str.startswith((OTHER_METRIC, OTHER_TOKENIZER, IN_TOTAL))].unique()):
        lines.append(("For some verdicts", [f"{'; '.join(limits)}."]))
    return lines


def _line(rows: pd.DataFrame) -> str:
    parts = []
    for (what, verdict), mine in rows[rows["verdict"].isin(CLEAR)].groupby(["what", "verdict"], sort=False):
        some = f"in {len(mine)} of {rows['what'].eq(what).sum()}"
        where = f"on {listing(mine['place'])}" if len(mine) <= MOST_NAMED else some
        parts.append(f"{what} {verdict} {where} ({_size(mine)})")
    if unclear := rows["verdict"].str.startswith("unclear").sum():
        parts.append(f"no clear difference in {unclear} of {len(rows)}")
    if len(unjudged := rows[rows["verdict"].eq("no verdict")]):
        said = f"no verdict in {len(unjudged)} of {len(rows)}" if len(rows) > 1 else "no verdict"
        known = unjudged[unjudged["estimate"].notna()]
        if len(known):
            known = known[known["what"].eq(known["what"].iloc[0])]  # sizes compare only within a measure
            row: Any = next(known.sort_values("estimate", key=abs, ascending=False).itertuples())
            largest = "largest in " * (len(known) > 1)
            said += f" ({largest}{row.what}: {', '.join(_figures(row))}, on {row.place})"
        parts.append(said)
    line = "; ".join(parts)
    return f"{line[0].upper()}{line[1:]}."


def saving_sentence(saving: Any) -> str:
    """One row of the table `tokens_saved`, in words."""
    who = f"With {saving.model}, {saving.condition}"
    if saving.seeds == 0:
        return f"{who} cannot be set against {saving.baseline}: {saving.note}."
    if saving.reached < saving.seeds:
        some = f" in {saving.seeds - saving.reached} of {saving.seeds} seeds" if saving.reached else ""
        return f"{who} never reaches the final loss of {saving.baseline}{some}, so no saving can be given."
    in_last = _saves(saving.saved, saving.low, saving.high)
    net = _saves(saving.net_saved, saving.net_low, saving.net_high)
    note = f" Note: {saving.note}." if saving.note else ""
    return (
        f"{who} reaches the final loss of {saving.baseline} after {wording.whole(saving.tokens_needed)}"
        f" tokens of its last phase. Against {saving.baseline} that is {in_last}, or {net} once the earlier"
        f" phases are counted.{note}"
    )


def _saves(tokens: float, low: float, high: float) -> str:
    if tokens < 0:
        low, high = -high, -low
    said = f"{wording.whole(abs(tokens))} {'more' if tokens < 0 else 'fewer'}"
    return said if pd.isna(low) else f"{said} (95% interval {wording.interval(low, high, wording.whole)})"


def _alignment(rows: pd.DataFrame) -> str:
    said = f"Spearman's ρ is {wording.span(rows['rho'], wording.two)}; below zero is aligned. "
    judged = rows[rows["verdict"].ne("no verdict")]
    if judged.empty:
        return said + f"No verdict: {rows.loc[rows['rho'].notna(), 'note'].iloc[0]}."
    aligned = judged[judged["verdict"].eq("aligned")]
    said += (
        f"Flipping switches gives p ≤ {ALPHA} in {judged['p_flip'].le(ALPHA).sum()} of"
        f" {count(len(judged), 'test')}, and in {len(aligned) or 'none'} after correction"
    )
    return said + (f": {listing(aligned['model'] + ' on ' + aligned['set'], 5)}." if len(aligned) else ".")
