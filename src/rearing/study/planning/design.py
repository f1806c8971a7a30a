"""What the analysis is asked for, and the covariates that it has."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import COLUMNS
from rearing.errors import InputError, choices
from rearing.inputs.table import read_table
from rearing.languages.categorial.frequencies import frequencies
from rearing.study.engine.plan import Plan
from rearing.study.file.analysis import Wals
from rearing.study.file.corpus import GrammarCorpus, TextCorpus
from rearing.study.file.load import Study
from rearing.study.file.models import is_baseline
from rearing.study.planning.languages import study_grammar
from rearing.study.planning.source import record_files

_TAKEN = {"run", "test", "item", "cluster", "correct", "score", "margin"}
_TAKEN |= {*COLUMNS["perplexity"].split(), *COLUMNS["models"].split()}


def plan_design(study: Study, plan: Plan) -> None:
    asked, error = study.settings.analysis, study.document.error
    covariates, switches = _covariates(study, plan)
    switches = switches if asked.switches is None else asked.switches
    named: dict[str, list[Any]] = {
        "switches": switches,
        "alignment": [asked.alignment],
        "within": [asked.within],
    }
    for key, columns in named.items():
        for column in filter(None, columns):
            if column not in covariates:
                raise error(
                    ("analysis", key), f"there is no covariate '{column}'. {choices(column, covariates)}"
                )
    for column in switches:
        if not covariates[column].isin([0, 1]).all():
            raise error(("analysis", "switches"), f"a switch is 0 or 1, and '{column}' has other values.")
    if asked.alignment and not pd.api.types.is_numeric_dtype(covariates[asked.alignment]):
        raise error(
            ("analysis", "alignment"), f"'{asked.alignment}' must hold a number, such as 7.5, in every row."
        )
    columns = ["condition", "model", "seed", "architecture", "stack", *covariates]
    between_conditions, between_models = _contrasts(study, list(plan.conditions))
    plan.covariates = covariates.reset_index().astype(object).replace({np.nan: None}).to_dict("records")
    models = {name: study.settings.models[name] for name in plan.settings["models"]}
    tests, corpus = study.settings.tests, study.settings.corpus
    design = Design(
        conditions=list(plan.conditions),
        models=[name for name, model in models.items() if not is_baseline(model)],
        baselines=[name for name, model in models.items() if is_baseline(model)],
        seeds=list(dict.fromkeys(run.number for run in plan.runs if run.number is not None)),
        contrasts=between_conditions,
        model_contrasts=[pair for pair in between_models if set(pair) <= set(models)],
        switches=switches,
        alignment=asked.alignment,
        within=asked.within,
        sweeps=[name for name in covariates.select_dtypes("number") if name in study.settings.sweep],
        lines={condition: made.lines for condition, made in study.swept.items() if made.lines},
        figures=_figures(study, plan),
        groups={name: test.groups for name, test in tests.items() if test.groups},
        ratings={name: test.ratings for name, test in tests.items() if test.ratings},
        one_tokenizer=not (isinstance(corpus, TextCorpus) and corpus.tokenizer.per_condition),
        **_regression(study, switches, columns),
    )
    plan.design = asdict(design)


def _contrasts(study: Study, conditions: list[str]) -> tuple[list[list[str]], list[list[str]]]:
    models = list(study.settings.models)
    between: tuple[list[list[str]], list[list[str]]] = ([], [])
    for index, pair in enumerate(study.settings.contrasts):
        for name in pair:
            if name not in conditions + models:
                advice = choices(name, conditions + models)
                raise study.document.error(
                    ("contrasts", index), f"there is no condition or model '{name}'. {advice}"
                )
        kinds = [
            found
            for found, names in zip(between, (conditions, models), strict=True)
            if set(pair) <= set(names)
        ]
        if not kinds or pair[0] == pair[1]:
            raise study.document.error(
                ("contrasts", index), "name two different conditions, or two different models."
            )
        if pair in kinds[0] or pair[::-1] in kinds[0]:
            raise study.document.error(("contrasts", index), "this contrast is listed twice. Keep one.")
        kinds[0].append(pair)
    return between


def _figures(study: Study, plan: Plan) -> dict[str, dict[str, Any]]:
    figures = study.settings.analysis.figures
    for name, figure in figures.items():
        named: list[tuple[tuple[str, ...], str, str]] = [(("test",), "test", figure.test)]
        named += [(("lines",), "condition", one) for one in figure.lines]
        named += [
            (("rows", row), "condition", c) for row, cells in figure.rows.items() for c in cells.values()
        ]
        for place, kind, value in named:
            known = plan.tests if kind == "test" else plan.conditions
            if value not in known:
                fault = f"there is no {kind} '{value}'. {choices(value, known)}"
                raise study.document.error(("analysis", "figures", name, *place), fault)
    return {name: figure.model_dump() for name, figure in figures.items()}


def _regression(study: Study, switches: list[str], columns: list[str]) -> dict[str, Any]:
    asked = study.settings.analysis.regression
    if asked is None:
        return {"regression": None}
    from rearing.analysis.regression import check_formula, default_formula

    formula = asked.formula
    if formula == "default":
        formula = default_formula(switches)
        models = [model for model in study.settings.models.values() if not is_baseline(model)]
        if len({(model.type, getattr(model, "stack", "none")) for model in models}) < len(models):
            # Models that differ in something else must not be averaged as one.
            formula = formula.replace("architecture * stack", "model", 1)
    with study.at("analysis", "regression"):
        check_formula(formula, columns)
        if asked.cluster not in columns:
            raise InputError(
                f"there is no column '{asked.cluster}' to cluster by. {choices(asked.cluster, columns)}"
            )
    return {"regression": formula, "cluster": asked.cluster}


def _covariates(study: Study, plan: Plan) -> tuple[pd.DataFrame, list[str]]:
    """A row for each condition, and which of its columns are a grammar's switches."""
    corpus, asked = study.settings.corpus, study.settings.analysis
    table = pd.DataFrame(index=pd.Index(list(plan.conditions), name="condition"))
    switches = []
    if isinstance(corpus, GrammarCorpus):
        grammar = study_grammar(study, corpus)
        switches = list(grammar.switches)
        for digit, switch in enumerate(switches):
            table[switch] = [int(code[digit]) for code in table.index]
        wals = asked.wals or Wals()
        own = study.path(wals.table, "analysis", "wals", "table") if wals.table else None
        record_files(plan, [own] if own else [])
        if counts := frequencies(grammar, own, wals.count):
            table["frequency"] = [float(counts[code]) for code in table.index]
    elif asked.wals:
        raise study.document.error(("analysis", "wals"), "only a grammar's languages can be counted in WALS.")
    swept = {condition: made.values for condition, made in study.swept.items()}
    for name, values in pd.DataFrame.from_dict(swept, "index").items():
        numbers = pd.to_numeric(values, errors="coerce")
        table[name] = numbers if np.isfinite(numbers).sum() == values.count() else values
    if asked.covariates:
        path = study.path(asked.covariates, "analysis", "covariates")
        record_files(plan, [path])
        table = table.assign(**_own_covariates(path, list(table.index)))
    for name in sorted(set(table) & _TAKEN):
        place = ("sweep", name) if name in study.settings.sweep else ("analysis", "covariates")
        raise study.document.error(
            place, f"the results have a column '{name}' of their own. Rename this one."
        )
    return table, switches


def _own_covariates(path: Path, conditions: list[str]) -> dict[str, Any]:
    table = read_table(path, ["condition"])
    for line, name in table["condition"][table["condition"].duplicated()].items():
        raise InputError(f"the condition '{name}' has two rows. Keep one.", path, line)
    lines = dict(zip(table["condition"], table.index, strict=True))
    for name in conditions:
        if name not in lines:
            zeros = (
                " A spreadsheet may have dropped its zeros: save the column as text."
                if name.isdigit()
                else ""
            )
            raise InputError(f"there is no row for the condition '{name}'.{zeros}", path)
    rows = table.loc[[lines[name] for name in conditions]].drop(columns="condition")
    columns = {}
    for column, cells in rows.items():
        numbers = pd.to_numeric(cells, errors="coerce").replace([float("inf"), -float("inf")], float("nan"))
        # A column of decimal commas must not pass for a column of words.
        numeric = numbers.notna().any() or cells.str.fullmatch(r"[-+−]?[\d.,'\s]*\d\s*%?").all()
        for line, cell in cells[(cells == "") | (numbers.isna() & numeric)].items():
            fix = "Give a number, as in 7.5, in every row of a column, or a word in every row."
            raise InputError(f"'{column}' is '{cell}'. {fix}", path, line)
        columns[column] = list(numbers if numbers.notna().all() else cells)
    return columns
