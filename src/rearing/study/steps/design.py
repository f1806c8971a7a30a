"""What the analysis is asked for."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.errors import InputError, choices
from rearing.inputs.references import Scope
from rearing.study.engine.plan import Plan
from rearing.study.file.analysis import Analysis, Figure, Regression
from rearing.study.file.models import ContinuedModel, NgramModel, is_baseline
from rearing.study.file.recipes import Corpora
from rearing.study.file.sweep import Made
from rearing.study.steps.covariates import read_covariates
from rearing.study.steps.methods import corpus_wording

Pairs = list[list[str]]


def plan_design(
    plan: Plan,
    scope: Scope,
    asked: Analysis,
    contrasts: Pairs,
    models: Mapping[str, Any],
    corpora: Corpora,
    swept: Mapping[str, Made],
    model_wording: dict[str, str],
    undrawn: list[str],
) -> None:
    """Checks what is asked of the statistics against the plan, and stores it there as a `Design`."""
    conditions, analysis = list(plan.conditions), scope.within("analysis")
    covariates, switches = read_covariates(scope, asked, conditions, corpora, swept)
    switches = switches if asked.switches is None else asked.switches
    _check_covariates(analysis, asked, covariates, switches)
    plan.covariates = covariates.reset_index().astype(object).replace({np.nan: None}).to_dict("records")
    between_conditions, between_models = _contrasts(scope, contrasts, conditions)
    reared = [name for name, model in models.items() if not is_baseline(model)]
    formula = _formula(
        analysis, asked.regression, [plan.settings["models"][name] for name in reared], covariates, switches
    )
    swept_names = {name for made in swept.values() for name in made.values}
    design = Design(
        conditions=conditions,
        models=reared,
        baselines=[name for name in models if name not in reared],
        seeds=list(dict.fromkeys(run.number for run in plan.runs if run.number is not None)),
        contrasts=between_conditions,
        model_contrasts=[pair for pair in between_models if set(pair) <= set(models)],
        switches=switches,
        alignment=asked.alignment,
        within=asked.within,
        regression=formula,
        references=True,
        parallel=_parallel(corpora),
        items_of=items_of(corpora),
        cluster=(asked.regression or Regression()).cluster,
        sweeps=[name for name in covariates.select_dtypes("number") if name in swept_names],
        lines={condition: made.lines for condition, made in swept.items() if made.lines},
        figures={
            name: _figure(analysis.within("figures", name), one, plan) for name, one in asked.figures.items()
        },
        groups={name: test["groups"] for name, test in plan.tests.items() if test["groups"]},
        ratings={name: test["ratings"] for name, test in plan.tests.items() if test["ratings"]},
        one_tokenizer=not corpora.settings.tokenizer.per_condition,
        redraw=corpora.settings.redraw,
        undrawn=undrawn,
        ngrams=[name for name in reared if isinstance(models[name], NgramModel)],
        match=corpora.match if corpora.conditions else "none",
        phases={name: len(phases) for name, phases in plan.conditions.items() if len(phases) > 1},
        corpus_wording=corpus_wording(
            corpora, all(isinstance(models[name], ContinuedModel) for name in reared)
        ),
        model_wording=model_wording,
        test_wording={name: test["wording"] for name, test in plan.tests.items() if test["wording"]},
    )
    plan.design = asdict(design)


def items_of(corpora: Corpora) -> dict[str, str]:
    """For each dose or edit of a generated language, the earlier condition that has the same pairs."""
    first: dict[tuple[object, ...], str] = {}
    shared = {}
    for name, phases in corpora.conditions.items():
        drawn: list[object] = []
        for phase in phases:
            if phase is phases[-1] or phase.settings.test:
                source = phase.recipe.unedited.single
                if source and source.lexicon:
                    drawn.append((source.lexicon.sample_id, source.condition, *source.lexicon.pairs.items()))
                else:
                    drawn.append(name)
        earlier = first.setdefault(tuple(dict.fromkeys(drawn)), name)
        if earlier != name:
            shared[name] = earlier
    return shared


def _parallel(corpora: Corpora) -> list[str]:
    """The conditions whose languages are parallel. Whether two are of one sample shows in their sets' ids."""
    languages = {name: phases[-1].recipe.unedited.language for name, phases in corpora.conditions.items()}
    return [name for name, lexicon in languages.items() if lexicon and lexicon.parallel]


def _check_covariates(scope: Scope, asked: Analysis, covariates: pd.DataFrame, switches: list[str]) -> None:
    named = [("switches", column) for column in switches]
    named += [("alignment", asked.alignment or ""), ("within", asked.within or "")]
    for key, column in named:
        if column and column not in covariates:
            raise scope.error(f"there is no covariate '{column}'. {choices(column, covariates)}", key)
    for column in switches:
        if not covariates[column].isin([0, 1]).all():
            raise scope.error(f"a switch is 0 or 1, and '{column}' has other values.", "switches")
    if asked.alignment and not pd.api.types.is_numeric_dtype(covariates[asked.alignment]):
        raise scope.error(f"'{asked.alignment}' must hold a number, such as 7.5, in every row.", "alignment")


def _contrasts(scope: Scope, contrasts: Pairs, conditions: list[str]) -> tuple[Pairs, Pairs]:
    """Those between conditions, and those between models."""
    models = list(scope.document.data["models"])  # An optional one that is absent may still be named.
    of_conditions: Pairs = []
    of_models: Pairs = []
    known_conditions, seen = set(conditions), set()
    for index, pair in enumerate(contrasts):
        place = scope.within("contrasts", index)
        for name in pair:
            if name not in known_conditions and name not in models:
                raise place.error(
                    f"there is no condition or model '{name}'. {choices(name, conditions + models)}"
                )
        are_conditions, are_models = set(pair) <= known_conditions, set(pair) <= set(models)
        if pair[0] == pair[1] or not (are_conditions or are_models):
            raise place.error("name two different conditions, or two different models.")
        if frozenset(pair) in seen:
            raise place.error("this contrast is listed twice. Keep one.")
        seen.add(frozenset(pair))
        (of_conditions if are_conditions else of_models).append(pair)
    return of_conditions, of_models


def _figure(scope: Scope, figure: Figure, plan: Plan) -> dict[str, Any]:
    if figure.test not in plan.tests:
        raise scope.error(f"there is no test '{figure.test}'. {choices(figure.test, plan.tests)}", "test")
    named = [(scope.within("lines"), condition) for condition in figure.lines]
    for row, cells in figure.rows.items():
        named += [(scope.within("rows", row), condition) for condition in cells.values()]
    for place, condition in named:
        if condition not in plan.conditions:
            raise place.error(f"there is no condition '{condition}'. {choices(condition, plan.conditions)}")
    return figure.model_dump()


def _formula(
    scope: Scope,
    asked: Regression | None,
    models: list[dict[str, Any]],
    covariates: pd.DataFrame,
    switches: list[str],
) -> str | None:
    if asked is None:
        return None
    from rearing.analysis.regression import check_formula, default_formula

    formula, columns = asked.formula, ["condition", "model", "seed", "architecture", "stack", *covariates]
    if formula == "default":
        formula = default_formula(switches)
        if len({(model["type"], model.get("stack", "none")) for model in models}) < len(models):
            # Models that differ in something else must not be averaged as one.
            formula = formula.replace("architecture * stack", "model", 1)
    with scope.at("regression"):
        check_formula(formula, columns)
        if asked.cluster not in columns:
            raise InputError(
                f"there is no column '{asked.cluster}' to cluster by. {choices(asked.cluster, columns)}"
            )
    return formula
