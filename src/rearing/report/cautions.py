"""What a reader must know before trusting the answer."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import FEWEST_SEEDS, Design
from rearing.analysis.estimates.intervals import ITEMS_ALONE
from rearing.analysis.tables import Tables, complete_conditions, flags, table
from rearing.report.results import mixed_metrics
from rearing.report.wording import count, listing, percent

MOST_COPIED = 0.25  # of a condition's tokens


def cautions(tables: Tables, design: Design) -> list[str]:
    runs = table(tables, "runs")
    done = runs[runs["status"].eq("done")]
    fits = done[done["updates"].notna() & done["condition"].ne("")]
    found = []
    for status, verb in (("failed", "failed"), ("pending", "not finished")):
        part = runs[runs["status"].eq(status)]
        if len(part):
            found.append(f"{len(part):,} of {count(len(runs), 'run')} {verb}: {listing(run_names(part), 3)}.")
    complete = complete_conditions(tables, design)
    if design.models and 0 < len(complete) < len(design.conditions):
        found.append(
            f"Averages over conditions use the {len(complete)} of {len(design.conditions)} that every model"
            f" finished. Left out: {listing(c for c in design.conditions if c not in complete)}."
        )
    untaught = done[done["train_loss"].astype(float) >= 0.99 * done["unigram_loss"].astype(float)]
    if len(untaught):
        found.append(
            f"{len(untaught):,} of {count(len(fits), 'fit')} learned no more than how frequent each token is,"
            f" so their results say nothing. Train longer: {listing(run_names(untaught), 3)}."
        )
    early = done[flags(done["still_improving"])]
    if len(early):
        found.append(
            f"{len(early):,} of {count(len(fits), 'fit')} stopped while still improving, so a difference"
            f" may be one of learning speed: {listing(run_names(early), 3)}."
        )
    seeds = runs.groupby("model", sort=False)["seed"].nunique()
    for number, few in seeds[seeds.between(1, FEWEST_SEEDS - 1)].groupby(seeds):
        who = "The study" if len(few) == len(seeds) else f"Of the models, {listing(few.index)}"
        found.append(f"{who} ran with {count(number, 'seed')}. A verdict takes {FEWEST_SEEDS}.")
    for model, notes in done.groupby("model", sort=False)["note"]:
        if notes.nunique(dropna=False) > 1:
            found.append(
                f"{model} was not estimated in the same way in all conditions, and that alone may make them"
                " differ. See the report's notes."
            )
    found += [*_copies(tables), *_hardware(fits, design), *_without_seeds(tables, design), *_metrics(tables)]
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
        " · ".join(filter(None, [row.condition, row.model]))
        + ("" if pd.isna(row.seed) else f" · seed {int(row.seed)}")
        for row in runs.itertuples()
    ]


def _copies(tables: Tables) -> Iterator[str]:
    found = table(tables, "accounting")
    if "tokens_copied" in found:
        shares = (found["tokens_copied"] / found["tokens_final"]).astype(float).set_axis(found["condition"])
        if len(high := shares[shares > MOST_COPIED].sort_values(ascending=False)):
            yield (
                f"Copies made by the refill are over {MOST_COPIED:.0%} of the tokens in"
                f" {listing(f'{name} ({percent(share)})' for name, share in high.items())}. A difference may"
                " come from the repeated text, and not from what was removed."
            )


def _hardware(fits: pd.DataFrame, design: Design) -> Iterator[str]:
    compared = [[model] for model in design.models] + design.model_contrasts
    for column in ("device", "precision"):
        known = fits[fits[column].notna() & fits[column].ne("")]
        parts = [known[known["model"].isin(models)] for models in compared]
        if unequal := [part for part in parts if part[column].nunique() > 1]:
            runs = pd.concat(unequal)
            yield (
                f"Runs that are compared differ in {column} ({listing(runs[column].unique())}), which changes"
                f" rounding and so may change results: {listing(runs['model'].unique(), 3)}."
            )


def _without_seeds(tables: Tables, design: Design) -> Iterator[str]:
    found = pd.concat([table(tables, "accuracy"), table(tables, "mean_scores")])
    if len(found):
        alone = found[found["note"].str.contains(ITEMS_ALONE) & found["model"].isin(design.models)]
        if len(alone):
            yield (
                f"No seeds vary for {listing(alone['model'].unique(), 3)}, so the intervals are over items"
                " alone. They leave out the variation between corpora, such as another random choice of what"
                " to edit."
            )


def _metrics(tables: Tables) -> Iterator[str]:
    found = table(tables, "accuracy")
    if len(found) and len(mixed := found[mixed_metrics(found)]):
        each = [f"{m} for {listing(p['model'].unique(), 3)}" for m, p in mixed.groupby("metric", sort=False)]
        yield f"Accuracies in different metrics stand side by side: {'; '.join(each)}."
    if len(flipped := sign_flips(tables)):
        names = flipped["name"].unique()
        yield f"The sign of {count(len(names), 'contrast')} depends on the metric: {listing(names, 3)}."


def sign_flips(tables: Tables) -> pd.DataFrame:
    """The rows of `metric_contrasts` that are above zero in one metric and below in another, widest first."""
    found = table(tables, "metric_contrasts")
    if found.empty:
        return found
    places = found.reindex(columns=["model", "condition"]).astype("string").fillna("")
    where = (" with " + places["model"]).where(places["model"].ne(""), "")
    where += (" in " + places["condition"]).where(places["condition"].ne(""), "")
    found = found.assign(name=found["a"] + " − " + found["b"] + " on " + found["test"] + where)
    estimates = found.groupby("name")["estimate"]
    width = pd.concat([estimates.transform("max"), -estimates.transform("min")], axis=1).min(axis=1)
    return found.loc[width[width > 0].sort_values(ascending=False, kind="stable").index]
