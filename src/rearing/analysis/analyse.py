"""From a study's raw tables to its derived ones. `columns/` declares both kinds."""

from dataclasses import replace

import pandas as pd

from rearing.analysis import perplexity
from rearing.analysis.alignment import align
from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import holm, verdict
from rearing.analysis.estimates.pairing import (
    NONE_COMPLETE,
    NOTHING_DRAWN,
    Comparison,
    between_conditions,
    between_models,
)
from rearing.analysis.items import accuracy, scores, trends
from rearing.analysis.items.groups import by_group
from rearing.analysis.items.preferences import preferences
from rearing.analysis.items.ratings import beside_ratings
from rearing.analysis.phases import tokens_saved
from rearing.analysis.questions.answers import answer, counting_sentences
from rearing.analysis.regression import regress
from rearing.analysis.switches.effects import switch_tables
from rearing.analysis.tables import Tables, complete_conditions, covariates, finished, table

NO_REPEATS = "a verdict takes seeds"


def analyse(tables: Tables, design: Design) -> dict[str, pd.DataFrame]:
    """The derived tables that have rows. One of them, `absent`, says why anything asked for has none."""
    complete, items = complete_conditions(tables, design), table(tables, "items")
    accuracy_runs, every_test = accuracy.read_items(tables, items)
    every_test = [replace(test, items_of=design.items_of) for test in every_test]
    tests, scored = [test for test in every_test if test.judged], scores.read_scores(every_test, items)
    sets = perplexity.read_perplexity(tables, design)
    of_conditions, of_models = list(between_conditions(design)), list(between_models(design, complete))

    def compare(comparisons: list[Comparison]) -> pd.DataFrame:
        rows = accuracy.compare(tests, comparisons) + perplexity.compare(sets, comparisons, finished(tables))
        return pd.DataFrame(rows)

    contrasts = counting_sentences(compare(of_conditions), tables, design, sets)
    derived = {
        "accuracy_runs": accuracy_runs,
        "accuracy": accuracy.by_condition(tests, design),
        "accuracy_steps": trends.by_update(tables, design),
        "mean_scores": scores.by_condition(scored, design),
        "perplexity_summary": perplexity.by_condition(sets, design),
        "loss_by_length": perplexity.by_length(tables, complete),
        "contrasts": _judge(_seeded_only(contrasts, design)),
        "model_contrasts": _judge(compare(of_models)),
        "score_contrasts": _judge(_seeded_only(scores.compare(scored, design), design)),
    }
    derived["accuracy_metrics"], derived["metric_contrasts"] = accuracy.by_metric(
        tests, items, design, of_conditions + of_models
    )
    derived["accuracy_phases"] = trends.by_phase(tables, derived["accuracy"], design)

    reasons: dict[str, list[str]] = {}  # by what is absent
    derived["accuracy_sweeps"], reasons["sweep"] = trends.by_sweep(tables, derived["accuracy"], design)
    derived["least_doses"] = trends.least_doses(derived["accuracy_sweeps"], design)
    derived["accuracy_groups"], within_groups, reasons["accuracy by group"] = by_group(tables, tests, design)
    derived["preferences"], reasons["preference by group"] = preferences(tables, every_test, items, design)
    derived["group_contrasts"] = _judge(_seeded_only(within_groups, design))
    derived["ratings"], derived["rating_correlations"], unrated = beside_ratings(tables, scored, design)
    if every_test:
        with_scores = {test.name for test in scored}
        unrated += [f"no model has scores on '{name}'" for name in design.ratings if name not in with_scores]
    reasons["comparison with ratings"] = unrated
    reasons["contrast in perplexity"] = perplexity.without_shared_set(sets, design, complete)
    derived["tokens_saved"], reasons["count of tokens saved"] = tokens_saved(tables, sets, design)

    if not every_test and not sets:
        reasons["results"] = ["no run has been scored yet, or the study has no test and no test set"]
    elif len(design.conditions) > 1:
        derived["accuracy_models"] = accuracy.by_model(tests, design, complete)
        derived["perplexity_models"] = perplexity.by_model(sets, design, complete)
        reasons["averages over conditions"] = [] if complete else [NONE_COMPLETE]
    if design.alignment is not None:
        derived["alignment"], reason = align(sets, covariates(tables), design, complete)
        reasons["alignment"] = [reason] if reason else []
    if design.regression is not None:
        derived["coefficients"], reasons["regression"] = regress(tables, design, complete, sets)

    by_switch, reasons["analysis of switches"] = switch_tables(tables, design, sets, complete)
    derived.update(by_switch)

    derived.update(answer({**tables, **derived}, design, sets))

    absent = []
    for what, its_reasons in reasons.items():
        absent += [{"what": what, "reason": reason} for reason in its_reasons]
    derived["absent"] = pd.DataFrame(absent)
    return {name: frame for name, frame in derived.items() if not frame.empty}


def _seeded_only(contrasts: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Any two corpora give two n-gram models that differ, so items alone cannot show that the edit did it."""
    if not contrasts.empty:
        seedless = contrasts["seeds"].eq(0) & contrasts["p"].notna()
        contrasts.loc[seedless, "p"] = float("nan")
        contrasts.loc[seedless, "note"] += f"; {NO_REPEATS}"
        undrawn = contrasts["a"].isin(design.undrawn) & contrasts["b"].isin(design.undrawn)
        copied = undrawn & contrasts["model"].isin(design.ngrams) & contrasts["p"].notna()
        contrasts.loc[copied, ["p", "note"]] = [float("nan"), NOTHING_DRAWN]
    return contrasts


def _judge(contrasts: pd.DataFrame) -> pd.DataFrame:
    """Correct each family: accuracy or loss, pooled or in a condition, on judged tests or on others."""
    if contrasts.empty:
        return contrasts
    family = [contrasts[name] for name in ("pooled", "judged") if name in contrasts]
    family += [contrasts["measure"].eq("accuracy")] if "measure" in contrasts else []
    p = contrasts["p"].groupby(family)
    contrasts["p_holm"] = p.transform(lambda values: holm(values.to_numpy()))
    contrasts["family_size"] = p.transform("count")
    contrasts["verdict"] = [verdict(*row) for row in contrasts[["estimate", "p", "p_holm"]].to_numpy()]
    contrasts["note"] = contrasts.pop("note")
    return contrasts.astype({name: "Int64" for name in ("items", "clusters") if name in contrasts})
