"""A methods paragraph. What the study file states comes worded; all else is taken from what the runs did."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rearing.analysis.design import ALPHA, Design
from rearing.analysis.metrics import METRIC_WORDING
from rearing.analysis.questions.evaluate import SHARE
from rearing.analysis.questions.question import LOSSES, Question
from rearing.analysis.tables import Tables, stack, table
from rearing.report import matching
from rearing.report.fitting import apart_from_teaching, fitting
from rearing.report.results import set_aside
from rearing.report.wording import MOST_IN_METHODS, count, listing, percent, span, text, whole

_CORRECTED = ["contrasts", "model_contrasts", "group_contrasts", "score_contrasts"]


def methods(manifest: dict[str, Any], tables: Tables, design: Design) -> str:
    """The paragraph, from the manifest's `versions` and `settings`, and the raw and derived tables."""
    runs = table(tables, "runs")
    done = runs[runs["status"].eq("done")]
    sentences = [f"The study was run with Rearing {' and '.join(manifest['versions']['rearing'])}."]
    sentences += design.corpus_wording
    sentences += matching.corpus_sizes(tables, design)
    sentences += matching.validation_text(tables)
    for name, settings in manifest["settings"]["models"].items():
        if len(own := done[done["model"].eq(name)]):
            sentences += _model(name, settings, own, tables, design)
    sentences += matching.tokens_over_phases(tables, design)
    sentences += _tests(tables, design)
    sentences += _perplexity_sets(tables)
    sentences += _unknown_words(tables)
    if len(done) < len(runs):
        sentences.append(f"Of the {len(runs):,} runs, {len(runs) - len(done):,} did not finish.")
    sentences += _statistics(tables, design)
    sentences += _switches(tables)
    sentences += _questions(tables, design)
    sentences += _corpus_luck(tables, design)
    return " ".join(sentences)


def _model(
    name: str, settings: dict[str, Any], runs: pd.DataFrame, tables: Tables, design: Design
) -> Iterator[str]:
    kind = design.model_wording.get(name)
    if "training" not in settings:
        if kind:
            yield f"'{name}' is {kind}."
        return
    yield f"'{name}' is {kind or 'a network'} ({span(runs['parameters'], whole)} parameters)."
    curves, trials = table(tables, "curves"), table(tables, "trials")
    phases, of_teaching = table(tables, "phases"), list[str]()
    if teaching := settings.get("teaching"):
        runs, of_teaching = apart_from_teaching(teaching, runs, phases[phases["model"].eq(name)])
    if len(runs):
        yield from fitting(
            settings["training"],
            runs,
            curves[curves["model"].eq(name)],
            trials[trials["model"].eq(name)],
            "from" in settings,
        )
    if runs["condition"].isin(design.phases).any():
        yield "Where a run had phases, its updates are their sum, and its batch and rate are the last one's."
    if len(runs) and of_teaching:
        yield "That leaves out the teaching of new words."
    yield from of_teaching
    exposures = table(tables, "exposures")
    if len(met := exposures[exposures["model"].eq(name)]):
        yield f"A run read each of its new words {span(met['seen'], whole)} times."


def _tests(tables: Tables, design: Design) -> Iterator[str]:
    """Only those that some model has taken."""
    taken = stack(table(tables, name) for name in ("accuracy", "mean_scores", "region_surprisals"))
    if taken.empty:
        return
    runs = table(tables, "runs")
    reared = set(runs["condition"][runs["status"].eq("done")]) & set(design.conditions)
    for test in table(tables, "tests").itertuples():
        cells = taken[taken["test"].eq(test.test)]
        if cells.empty:
            continue
        items = cells["items"]
        sentence = f"The test '{test.test}' had {span(items, whole)} item{'' if items.max() == 1 else 's'}"
        sentence += _set_aside(tables, str(test.test))
        if pd.notna(test.has_regions) and test.has_regions:
            sentence += _of_regions(test)
        elif test.test in design.test_wording:
            sentence += f"; {design.test_wording[str(test.test)]}"
        else:
            sentence += f", scored by {_metrics(cells, str(test.metric))}"
        if pd.notna(test.chance):
            sentence += f", with chance at {percent(test.chance)}"
        if text(test.cluster):
            sentence += f"; items were clustered by '{test.cluster}'"
        yield sentence + "."
        if text(test.first_variant) and not test.judged and test.alternatives != 1:
            other = "the other variant's" if test.alternatives == 2 else "the best other variant's"
            yield (
                f"It had no right answer, and an item's preference was the score of '{test.first_variant}' "
                f"less {other}."
            )
        having = [condition for condition in design.conditions if cells["condition"].eq(condition).any()]
        if 0 < len(having) < len(reared):
            yield f"It was taken only in {listing(having, MOST_IN_METHODS)}."


def _of_regions(test: Any) -> str:
    said = ", whose sentences were scored by the surprisal of each region, in bits"
    if test.metric in ("logratio", "slor"):
        said += ", less the unigram model's"
    if test.metric in ("mean", "slor"):
        said += ", per token"
    return said + ("; an item was correct if the test's prediction held" if test.judged else "")


def _metrics(cells: pd.DataFrame, asked: str) -> str:
    models = cells.groupby("metric", sort=False)["model"].unique()
    if len(models) == 1:
        return METRIC_WORDING[models.index[0]]
    others = []
    for metric, names in models.drop(asked, errors="ignore").items():
        others.append(f"{listing(names)}, with no unigram model, by {METRIC_WORDING[str(metric)]}")
    return f"{METRIC_WORDING[asked]} ({'; '.join(others)})"


def _set_aside(tables: Tables, test: str) -> str:
    aside = set_aside(tables)
    counts = aside[aside["test"].eq(test)].drop_duplicates("item")["reason"].value_counts()
    which = {
        "in training text": "that occurred in training text",
        "dropped by an edit": "that an edit dropped",
    }
    parts = [f"{counts[reason]:,} {words}" for reason, words in which.items() if reason in counts]
    verb = "was" if counts.sum() == 1 else "were"
    return f", after {' and '.join(parts)} {verb} set aside" if parts else ""


def _perplexity_sets(tables: Tables) -> Iterator[str]:
    runs = table(tables, "perplexity")
    sets = []
    for name, own in runs.groupby("set", sort=False):
        sets.append(f"'{name}' ({span(own['sentences'], whole)} utterances{_set_aside(tables, str(name))})")
    if sets:
        yield f"Perplexity was measured on {listing(sets, MOST_IN_METHODS)}."
    if len(shares := runs["reference_share"].dropna()):
        read = "" if shares.min() == 1 else f"{span(shares, percent)} of "
        yield f"For reference, a unigram and a Kneser-Ney trigram were estimated on {read}each training text."


def _unknown_words(tables: Tables) -> Iterator[str]:
    for test, own in table(tables, "unknown").groupby("test", sort=False):
        shares, models = span(own["unknown"] / own["tokens"], percent), listing(own["model"].unique())
        yield f"Of the tokens of '{test}', {shares} were unknown to {models}."


def _statistics(tables: Tables, design: Design) -> Iterator[str]:
    """Each method is named only if it gave some figure."""
    if len(table(tables, "accuracy")):
        yield "A tie counted as wrong."
    means = stack([table(tables, "accuracy"), table(tables, "mean_scores")])
    if len(means):
        with_interval = means[means["low"].notna()]
        if len(crossed := with_interval["model"][with_interval["seeds"] > 0].unique()):
            yield f"For {listing(crossed)}, 95% intervals treat seeds and items as crossed random effects."
        if len(seedless := with_interval["model"][with_interval["seeds"] == 0].unique()):
            yield f"For {listing(seedless)}, with no seeds, 95% intervals are over items alone."
    if table(tables, "perplexity_summary")["low"].notna().any():
        yield "For perplexity, 95% intervals are t intervals of its logarithm over seeds."
        if design.by_sentence:
            yield "Those of contrasts between generated languages count each one's sample of sentences too."
    if any(table(tables, name)["family_size"].gt(1).any() for name in _CORRECTED):
        yield "The p-values of contrasts were corrected for multiple comparisons by Holm's method."


def _switches(tables: Tables) -> Iterator[str]:
    effects = table(tables, "switch_effects")
    if effects["p"].notna().any():
        yield (
            f"On {listing(effects['set'].unique())}, each switch and each pair of switches had a quasi-F "
            "test on the sentences' losses, with random slopes by seed and by sentence, and Holm's "
            "correction within each model and set."
        )


def _questions(tables: Tables, design: Design) -> Iterator[str]:
    """Those that the study lists. Contrasts that stand in for them are described above."""
    answers = table(tables, "answers")
    if not design.questions or answers.empty:
        return
    asks = [f"“{ask}”" for ask in answers["ask"]]
    yield f"The study listed {count(len(answers), 'question')}: {listing(asks, MOST_IN_METHODS)}."
    tested = answers[answers["p"].notna()]
    if len(tested) < len(answers):
        yield f"Of these, {len(answers) - len(tested):,} could not be tested."
    aligned = [question["name"] for question in design.questions if question["alignment"]]
    is_alignment = tested["question"].isin(aligned)
    spreads = [question["name"] for question in design.questions if question.get("spread")]
    is_spread = tested["question"].isin(spreads)
    if is_spread.any():
        yield (
            "A spread was the standard deviation of the conditions' losses, less the noise of seeds and "
            "sentences. One had a quasi-F test with Greenhouse and Geisser's correction. Its interval, like "
            "any comparison of spreads, came from simulated values that fit the data."
        )
    if not (is_alignment | is_spread).all():
        yield "A question was a weighted sum of means or slopes, and had a two-sided t test."
    if (tested["outcome"].isin(LOSSES) & tested["items"].gt(0)).any():
        yield "Where a question took a loss by sentence, its interval counts the sample of sentences too."
    if is_alignment.any():
        yield "An alignment was Spearman's ρ over the conditions, tested one-sidedly by flipping switches."
    if len(tested) and len(answers) > 1:
        yield (
            f"The {len(answers):,} questions were one family, corrected by Holm's method at {ALPHA}, and the "
            "intervals were not corrected."
        )
    bounds = []
    for answer in answers[answers["p_negligible"].notna()].itertuples():
        size = f"{100 * answer.negligible:g} points" if answer.unit == SHARE else ""
        bounds.append(f"{size or f'{answer.negligible:g} {answer.unit}'} for '{answer.question}'")
    if bounds:
        corrected = ", corrected among themselves by Holm's method," if len(bounds) > 1 else ""
        yield (
            f"Two one-sided tests{corrected} asked whether an effect was under the least size that would "
            f"matter: {listing(bounds, MOST_IN_METHODS)}."
        )
    yield "All other comparisons were exploratory."


def _corpus_luck(tables: Tables, design: Design) -> Iterator[str]:
    compared = stack([table(tables, "answers"), table(tables, "contrasts")])
    of_conditions = bool(design.contrasts) or any(
        len(Question.from_plain(question).conditions) > 1 for question in design.questions
    )
    if compared.empty or not of_conditions or not (compared["low"].notna() & compared["seeds"].gt(0)).any():
        return
    if design.redraw:
        if design.draws_in(design.conditions):
            yield (
                "Each seed drew its own corpora, so intervals over seeds count the variation between corpora."
            )
        if design.undrawn:
            yield f"All seeds shared one corpus in {listing(design.undrawn)}, where nothing was drawn."
    elif design.corpus_wording:  # Of scores made elsewhere, it is not known.
        yield "All seeds of a condition shared one corpus, so the comparisons hold for these corpora only."
