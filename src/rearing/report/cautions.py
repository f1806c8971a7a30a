"""What a reader must know of the whole study. Noise alone sets off none of these cautions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.analysis.comparable import MOST_UNREACHED, unreached_shares
from rearing.analysis.design import FEWEST_SEEDS, Design
from rearing.analysis.estimates.intervals import ITEMS_ALONE
from rearing.analysis.tables import Tables, by_corpus, complete_conditions, flags, stack, table
from rearing.report.answers.cautions import MOST_UNSEEN, behind_the_trigram, learned_only_frequencies
from rearing.report.matching import copied_shares
from rearing.report.results import MOST_TIED, different_texts, mixed_metrics, set_aside, tie_shares
from rearing.report.wording import count, listing, percent, span, whole

MOST_COPIED = 0.1  # of a condition's tokens
MOST_LARGER = 0.05  # by which one corpus of a contrast may exceed the other
# A model beats the true process by k nats on a sample of its sentences with a chance of at most e to the -k.
LEAST_LEAK = 10  # nats, over a whole set
MOST_UNKNOWN, MOST_UNKNOWN_GAP = 0.05, 0.01  # of the validation tokens: in a condition, and between two


def cautions(tables: Tables, design: Design) -> list[str]:
    """The sentences, from the raw and derived tables."""
    runs = table(tables, "runs")
    done = runs[runs["status"].eq("done")]
    fits = done[done["updates"].notna() & done["condition"].ne("")]
    return [
        *unfinished(tables, design),
        *_unknown_words(tables),
        *_ties(tables),
        *_undertrained(done, len(fits)),
        *_no_better_than_counting(tables, set(fits["model"])),
        *_rates_at_an_edge(tables),
        *_untrained_words(tables),
        *_few_seeds(runs),
        *_estimated_differently(done),
        *_copies(tables),
        *_sizes(tables, design),
        *_hardware(fits, design),
        *_without_seeds(tables, design),
        *_metrics(tables),
        *_set_aside(tables),
        *_texts(tables, design),
        *_perplexity(tables),
        *(f"No {row.what}: {row.reason.rstrip('.')}." for row in table(tables, "absent").itertuples()),
    ]


def unfinished(tables: Tables, design: Design) -> Iterator[str]:
    """Those on runs that are missing, which the page gives before any answer."""
    runs = table(tables, "runs")
    for status, verb in (("failed", "failed"), ("pending", "not finished")):
        part = runs[runs["status"].eq(status)]
        if len(part):
            yield f"{len(part):,} of {count(len(runs), 'run')} {verb}: {listing(_run_names(part), 3)}."
    complete = complete_conditions(tables, design)
    if design.models and 0 < len(complete) < len(design.conditions):
        yield (
            f"Averages over conditions use the {len(complete)} of {len(design.conditions)} that every model"
            f" finished. Left out: {listing(name for name in design.conditions if name not in complete)}."
        )


def _unknown_words(tables: Tables) -> Iterator[str]:
    unknown = table(tables, "unknown")
    if unknown.empty:
        return
    shares = (unknown["unknown"] / unknown["tokens"]).groupby(unknown["test"], sort=False)
    each = [f"{test} ({span(own, percent)})" for test, own in shares]
    words = dict.fromkeys(" ".join(unknown["examples"]).split())
    advice = ""
    if unknown["condition"].ne("").any():
        advice = " To give a word a token, list it under `corpus.tokenizer.tokens`, or raise `vocabulary`."
    models = listing(unknown["model"].unique(), 3)
    yield (
        f"Some tokens of the tests are unknown to {models}: {listing(each, 3)}. Among them:"
        f" {', '.join(list(words)[:5])}. All unknown words are scored as one and the same word, so those"
        f" scores say nothing about them.{advice}"
    )


def _ties(tables: Tables) -> Iterator[str]:
    shares = tie_shares(tables, ["test", "condition", "model"]).groupby("test", sort=False).max()
    if len(high := shares[shares > MOST_TIED]):
        yield (
            f"For some models, over {MOST_TIED:.0%} of the items are ties, at most: {_with_shares(high)}."
            " A tie counts as wrong, so accuracy below chance need not mean a preference for the bad variant."
        )


def _undertrained(done: pd.DataFrame, fits: int) -> Iterator[str]:
    untaught = done[learned_only_frequencies(done)]
    if len(untaught):
        yield (
            f"{len(untaught):,} of {count(fits, 'fit')} learned no more than how frequent each token is,"
            f" so their results say nothing. Train longer: {listing(_run_names(untaught), 3)}."
        )
    # One run's last validations can fall by luck, so most of a model's runs in a condition must agree.
    improving = flags(done["still_improving"])
    early = done[improving & improving.groupby([done["condition"], done["model"]]).transform("mean").gt(0.5)]
    if len(early):
        yield (
            f"{improving.sum():,} of {count(fits, 'fit')} stopped while still improving, so a difference"
            f" may be one of learning speed. Most runs did for {listing(_cell_names(early), 3)}."
        )


def _no_better_than_counting(tables: Tables, networks: set[str]) -> Iterator[str]:
    behind = behind_the_trigram(table(tables, "perplexity"))
    sets: dict[str, list[str]] = {}
    for model, name in behind:
        if model in networks:
            sets.setdefault(model, []).append(name)
    models: dict[str, list[str]] = {}
    for model, names in sets.items():
        models.setdefault(listing(names), []).append(model)
    if models:
        each = [f"{listing(own, 9)} on {names}" for names, own in models.items()]
        yield (
            f"Some networks do no better than a trigram, so their perplexity there is no sign of syntax: "
            f"{'; '.join(each[:3])}{'; and others' * (len(each) > 3)}."
        )


def _rates_at_an_edge(tables: Tables) -> Iterator[str]:
    """One of many searches can end at an edge by luck, so most of a model's must."""
    trials = table(tables, "trials")
    edges: dict[str, list[str]] = {"lowest": [], "highest": []}
    for model, own in trials.groupby("model", sort=False):
        tried = own.groupby("condition")["learning_rate"].agg(["min", "max"])
        chosen = own[flags(own["chosen"])].join(tried[tried["min"] < tried["max"]], on="condition")
        for edge, end in (("lowest", "min"), ("highest", "max")):
            if chosen["learning_rate"].eq(chosen[end]).mean() > 0.5:
                edges[edge].append(str(model))
    for edge, models in edges.items():
        if models:
            yield (
                f"Tuning chose the {edge} learning rate that it tried for {listing(models, 9)}. A better one "
                "may lie beyond, so a difference between models may be one of tuning. Widen the range."
            )


def _untrained_words(tables: Tables) -> Iterator[str]:
    """Of a generated language's own sets. Natural text always has some such words."""
    runs, unseen = table(tables, "perplexity"), table(tables, "unseen")
    unseen = unseen[unseen["test"].isin(runs["set"][runs["floor"].notna()])]
    shares = (unseen["affected"] / unseen["items"]).astype(float).groupby(unseen["test"], sort=False).max()
    if len(high := shares[shares >= MOST_UNSEEN]):
        yield (
            "Many sentences of some sets have a word that training never had, so their perplexity measures "
            f"that and not only syntax. At most: {_with_shares(high)}."
        )


def _few_seeds(runs: pd.DataFrame) -> Iterator[str]:
    seeds = runs.groupby("model", sort=False)["seed"].nunique()
    for number, few in seeds[seeds.between(1, FEWEST_SEEDS - 1)].groupby(seeds):
        who = "The study" if len(few) == len(seeds) else f"Of the models, {listing(few.index)}"
        yield f"{who} ran with {count(number, 'seed')}. A verdict takes {FEWEST_SEEDS}."


def _estimated_differently(done: pd.DataFrame) -> Iterator[str]:
    for model, notes in done.groupby("model", sort=False)["note"]:
        if notes.nunique(dropna=False) > 1:
            yield (
                f"{model} was not estimated in the same way in all conditions, and that alone may make them"
                " differ. See the report's notes."
            )


def _run_names(runs: pd.DataFrame) -> list[str]:
    names = []
    for run in runs.itertuples():
        seed = "" if pd.isna(run.seed) else f"seed {int(run.seed)}"
        names.append(" · ".join(filter(None, [run.condition, run.model, seed])))
    return names


def _cell_names(runs: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(_run_names(runs.assign(seed=None))))


def _with_shares(shares: pd.Series) -> str:
    ordered = shares.sort_values(ascending=False)
    return listing(f"{name} ({percent(share)})" for name, share in ordered.items())


def _copies(tables: Tables) -> Iterator[str]:
    shares = copied_shares(tables)
    if len(high := shares[shares > MOST_COPIED]):
        yield (
            f"Copies made by the refill are over {MOST_COPIED:.0%} of the tokens in {_with_shares(high)}. A"
            " difference may come from the repeated text, and not from what was removed. To match the"
            " conditions with no copies, set `match: downsample` under `corpus`."
        )


def _sizes(tables: Tables, design: Design) -> Iterator[str]:
    """Corpora that are equal in utterances are matched, however long those are."""
    tokens, utterances = by_corpus(tables, "tokens_final"), by_corpus(tables, "utterances")
    unequal = []
    for a, b in design.contrasts:
        if a not in utterances or b not in utterances or utterances[a] == utterances[b]:
            continue
        if max(tokens[a], tokens[b]) > (1 + MOST_LARGER) * min(tokens[a], tokens[b]):
            unequal.append(f"{a} and {b} ({whole(tokens[a])} and {whole(tokens[b])} tokens)")
    if unequal:
        yield (
            f"Corpora that are compared differ in size: {listing(unequal, 3)}. That alone may change what is"
            " learned. To cut them to one size, set `match: downsample` under `corpus`."
        )


def _set_aside(tables: Tables) -> Iterator[str]:
    for (test, reason), items in set_aside(tables).groupby(["test", "reason"], sort=False)["item"]:
        yield f"Set aside from {test}, for being {reason}: {count(items.nunique(), 'item')}."


def _texts(tables: Tables, design: Design) -> Iterator[str]:
    if differing := different_texts(tables, design):
        runs = table(tables, "perplexity")
        having = runs[runs["condition"].ne("")].groupby("set")["condition"].nunique()
        has_shared_set = having.drop(list(differing)).eq(having.max()).any()
        advice = "" if has_shared_set else " To compare the conditions, add a perplexity set to `tests`."
        yield (
            f"The conditions do not share one text for {listing(differing, 3)}. Perplexities on different"
            f" texts are shown, but get no verdict, since one text may simply be harder.{advice}"
        )
    if unreached := unreached_shares(tables):
        yield (
            f"Edits with no `reach` reworded over {MOST_UNREACHED:.0%} of the utterances in"
            f" {_with_shares(pd.Series(unreached))}, but not the validation text or the tests. Those"
            " models are tested in another language than they learned, so perplexity gets no verdict against"
            " other conditions. Give the edit `reach: all`, or `reach: train` if that is what you mean."
        )
    unknown = by_corpus(tables, "unknown_share")
    if unknown.max() > MOST_UNKNOWN or unknown.max() - unknown.min() > MOST_UNKNOWN_GAP:
        yield (
            f"The tokenizer does not know some of the validation tokens: {_with_shares(unknown)}. All unknown"
            " words are one token, which is easy to predict, so they lower perplexity."
        )


def _perplexity(tables: Tables) -> Iterator[str]:
    means = table(tables, "perplexity_summary")
    if means.empty:
        return
    if not means["one_tokenizer"].all():
        yield "The runs cut the test text into different tokens, so they are compared in bits per byte."
    below = means[means["floor_exact"] & (means["high"].fillna(means["perplexity"]) < means["floor"])]
    runs, keys = table(tables, "perplexity"), ["condition", "model", "set"]
    gains = runs["tokens"] * np.log((runs["floor"] / runs["perplexity"]).astype(float))
    gains = runs[keys].assign(gain=gains).groupby(keys, as_index=False)["gain"].mean()
    below = below.merge(gains[gains["gain"] > LEAST_LEAK], on=keys)
    if len(below):
        names = (f"{row.condition} · {row.model} on {row.set}" for row in below.itertuples())
        yield f"Perplexity is below the floor, which suggests a leak: {listing(names, 3)}."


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
    means = stack([table(tables, "accuracy"), table(tables, "mean_scores")])
    if len(means):
        alone = means[means["note"].str.contains(ITEMS_ALONE) & means["model"].isin(design.models)]
        if len(alone):
            yield (
                f"No seeds vary for {listing(alone['model'].unique(), 3)}, so the intervals are over items"
                " alone. They leave out the variation between corpora, such as another random choice of what"
                " to edit."
            )


def _metrics(tables: Tables) -> Iterator[str]:
    means = table(tables, "accuracy")
    if len(means) and len(mixed := means[mixed_metrics(means)]):
        models = mixed.groupby("metric", sort=False)["model"].unique()
        each = [f"{metric} for {listing(users, 3)}" for metric, users in models.items()]
        yield f"Accuracies in different metrics stand side by side: {'; '.join(each)}."
    if len(flipped := sign_flips(tables)):
        names = flipped["name"].unique()
        yield f"The sign of {count(len(names), 'contrast')} depends on the metric: {listing(names, 3)}."


def sign_flips(tables: Tables) -> pd.DataFrame:
    """The rows of `metric_contrasts` with an interval above zero in one metric and one below in another.

    The widest come first.
    """
    contrasts = table(tables, "metric_contrasts")
    if contrasts.empty:
        return contrasts
    places = contrasts.reindex(columns=["model", "condition"]).astype("string").fillna("")
    where = (" with " + places["model"]).where(places["model"].ne(""), "")
    where += (" in " + places["condition"]).where(places["condition"].ne(""), "")
    contrasts = contrasts.assign(
        name=contrasts["a"] + " − " + contrasts["b"] + " on " + contrasts["test"] + where
    )
    alike = contrasts.astype({"low": float, "high": float}).groupby("name")
    width = np.minimum(alike["low"].transform("max"), -alike["high"].transform("min"))
    return contrasts.loc[width[width > 0].sort_values(ascending=False, kind="stable").index]
