"""The answer in sentences, and what a reader must know before trusting it."""

import pandas as pd

from rearing.analysis.design import ALPHA, FEWEST_SEEDS, Design
from rearing.analysis.tables import Tables, complete_conditions, flags, table
from rearing.report import words
from rearing.report.results import DIFFERENCES, split_model_contrasts
from rearing.report.words import count, listing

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
    for contrasts in (table(tables, "contrasts"), split_model_contrasts(tables)[0]):
        if contrasts.empty:
            continue
        for (a, b), pair in contrasts.groupby(["a", "b"], sort=False):
            answers = [
                said for _, part in pair.groupby("measure", sort=False) for said in _answer(part, design)
            ]
            pooled = "pooled" in pair and pair["pooled"].all() and pair["conditions"].iloc[0]
            over = f", over {count(pair['conditions'].iloc[0], 'condition')}" if pooled else ""
            found.append((f"{a} against {b}{over}", answers))
    alignment = main_alignment(tables)
    if not alignment.empty and alignment["rho"].notna().any():
        found.append((f"Alignment with {design.alignment}", [_alignment(alignment)]))
    return found


def main_alignment(tables: Tables) -> pd.DataFrame:
    """Over all conditions, with the floor left in."""
    found = table(tables, "alignment")
    if found.empty:
        return found
    return found[found["within"].eq("") & ~found["measure"].str.startswith("excess")]


def cautions(tables: Tables, design: Design) -> list[str]:
    runs = table(tables, "runs")
    done = runs[runs["status"].eq("done")]
    found = []
    for status, verb in (("failed", "failed"), ("pending", "not finished")):
        part = runs[runs["status"].eq(status)]
        if len(part):
            found.append(f"{len(part):,} of {count(len(runs), 'run')} {verb}: {listing(run_names(part), 3)}.")
    complete = complete_conditions(tables, design)
    if 0 < len(complete) < len(design.conditions):
        found.append(
            f"Averages over conditions use the {len(complete)} of {len(design.conditions)} that every model"
            f" finished. Left out: {listing(c for c in design.conditions if c not in complete)}."
        )
    untaught = done[done["train_loss"].astype(float) >= 0.99 * done["unigram_loss"].astype(float)]
    if len(untaught):
        found.append(
            f"{len(untaught):,} of {count(len(done), 'fit')} learned no more than how frequent each token is,"
            f" so their results say nothing. Train longer: {listing(run_names(untaught), 3)}."
        )
    early = done[flags(done["still_improving"])]
    if len(early):
        found.append(
            f"{len(early):,} of {count(len(done), 'fit')} stopped while still improving, so a difference"
            f" may be one of learning speed: {listing(run_names(early), 3)}."
        )
    if runs["seed"].notna().any() and len(design.seeds) < FEWEST_SEEDS:
        found.append(f"The study has {count(len(design.seeds), 'seed')}. A verdict takes {FEWEST_SEEDS}.")
    for test, items in table(tables, "set_aside").groupby("test", sort=False)["item"]:
        found.append(f"Set aside from {test}, for being in training text: {count(items.nunique(), 'item')}.")
    summary = table(tables, "perplexity_summary")
    if not summary.empty:
        if not summary["one_tokenizer"].all():
            found.append(
                "The runs cut the test text into different tokens, so they are compared in bits per byte."
            )
        below = summary[
            summary["floor_exact"] & (summary["high"].fillna(summary["perplexity"]) < summary["floor"])
        ]
        if len(below):
            names = (f"{row.condition} · {row.model} on {row.set}" for row in below.itertuples())
            found.append(f"Perplexity is below the floor, which suggests a leak: {listing(names, 3)}.")
    found += [f"No {row.what}: {row.reason.rstrip('.')}." for row in table(tables, "absent").itertuples()]
    return found


def run_names(runs: pd.DataFrame) -> list[str]:
    return [
        f"{row.condition} · {row.model}" + ("" if pd.isna(row.seed) else f" · seed {int(row.seed)}")
        for row in runs.itertuples()
    ]


def _answer(rows: pd.DataFrame, design: Design) -> list[str]:
    measure, show = DIFFERENCES[rows["measure"].iloc[0]]
    unit = " points" if measure == "accuracy" else ""
    places = rows["test"]
    if "model" in rows and len(design.models) > 1:
        places = places + " with " + rows["model"]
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
            elif len(mine):
                parts.append(f"{said} on {listing(mine, 7)}")
        return [f"{measure.capitalize()}: {'; '.join(parts)}."]
    sentences = []
    for place, row in zip(places, rows.itertuples(), strict=True):
        details = [
            show(row.estimate) + unit if pd.notna(row.estimate) else "",
            f"95% interval {words.interval(row.low, row.high, show)}" if pd.notna(row.low) else "",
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
