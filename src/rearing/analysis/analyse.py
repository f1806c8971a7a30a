"""From a study's raw tables to its derived ones. docs/statistics.md lists their columns."""

import pandas as pd

from rearing.analysis import accuracy, perplexity
from rearing.analysis.alignment import align
from rearing.analysis.design import Design
from rearing.analysis.intervals import holm, verdict
from rearing.analysis.pairing import NONE_COMPLETE, Comparison, between_conditions, between_models
from rearing.analysis.regression import regress
from rearing.analysis.tables import Tables, complete_conditions, covariates


def analyse(tables: Tables, design: Design) -> dict[str, pd.DataFrame]:
    """The derived tables that have rows. One of them, `absent`, says why anything asked for has none."""
    complete = complete_conditions(tables, design)
    accuracy_runs, tests = accuracy.read_items(tables)
    sets = perplexity.read_perplexity(tables)

    def compare(comparisons: list[Comparison]) -> pd.DataFrame:
        rows = accuracy.compare(tests, comparisons) + perplexity.compare(sets, comparisons)
        return _judge(pd.DataFrame(rows))

    derived = {
        "accuracy_runs": accuracy_runs,
        "accuracy": accuracy.by_condition(tests, design),
        "perplexity_summary": perplexity.by_condition(sets, design),
        "loss_by_length": perplexity.by_length(tables, complete),
        "contrasts": compare(list(between_conditions(design))),
        "model_contrasts": compare(list(between_models(design, complete))),
    }
    absent = []
    if not tests and not sets:
        absent.append(("results", "no run has been scored yet"))
    elif len(design.conditions) > 1:
        derived["accuracy_models"] = accuracy.by_model(tests, design, complete)
        derived["perplexity_models"] = perplexity.by_model(sets, design, complete)
        if not complete:
            absent.append(("averages over conditions", NONE_COMPLETE))
    if design.alignment is not None:
        derived["alignment"], reason = align(sets, covariates(tables), design, complete)
        absent += [("alignment", reason)] if reason else []
    if design.regression is not None:
        mixed = [one.name for one in sets if not one.one_tokenizer]
        derived["coefficients"], reasons = regress(tables, design, complete, mixed)
        absent += [("regression", reason) for reason in reasons]
    derived["absent"] = pd.DataFrame(absent, columns=["what", "reason"])
    return {name: frame for name, frame in derived.items() if not frame.empty}


def _judge(contrasts: pd.DataFrame) -> pd.DataFrame:
    """Correct each family: accuracy apart from loss, and pooled contrasts apart from those in a condition."""
    if contrasts.empty:
        return contrasts
    family = [contrasts["measure"].eq("accuracy"), *([contrasts["pooled"]] if "pooled" in contrasts else [])]
    p = contrasts["p"].groupby(family)
    contrasts["p_holm"] = p.transform(lambda values: holm(values.to_numpy()))
    contrasts["family_size"] = p.transform("count")
    contrasts["verdict"] = [verdict(*row) for row in contrasts[["estimate", "p", "p_holm"]].to_numpy()]
    contrasts["note"] = contrasts.pop("note")
    return contrasts.astype({name: "Int64" for name in ("items", "clusters") if name in contrasts})
