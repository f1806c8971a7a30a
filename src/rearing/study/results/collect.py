"""Gathering the finished steps into tidy tables."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.analysis.analyse import analyse
from rearing.analysis.columns import TABLES
from rearing.analysis.design import Design
from rearing.analysis.questions.answers import tests_read_closely
from rearing.analysis.tables import READ_OF_ITEMS
from rearing.files import read_json
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.status import prepared, run_state, step_states
from rearing.study.engine.store import Result, Store
from rearing.study.results.beside_runs import TEMPLATE
from rearing.study.results.corpus_tables import corpus_tables
from rearing.study.results.run_tables import SUMMARY, RunReader
from rearing.study.results.spool import Spool
from rearing.training.settings import Training

_TESTS = ["test", "metric", "items", "alternatives", "chance", "judged", "cluster", "paired_items"]
_TESTS += ["has_regions", "first_variant", "part_of"]
_FIRST = ["condition", "model", "seed", "test", "set", "item"]
_WHOLE = ["seed", "parameters", "batch_tokens", "updates", "tokens_trained", "threads", "phase"]
# These have a row for each run and item, or for each changed line.
_LARGE = ["scores", "items", "phase_items", "snapshots", "losses", "changes"]
_LARGE += ["step_items", "step_scores", "step_losses"]

Parts = dict[str, list[pd.DataFrame]]


def collect(
    plan: Plan, store: Store, results: dict[str, Result], scratch: Path
) -> tuple[dict[str, pd.DataFrame], dict[str, Spool]]:
    """The raw tables by name: the small ones, and the large ones, which wait in the folder `scratch`.

    It needs every preparation step, and takes whichever runs have finished. A large table may have no rows.
    """
    assert prepared(plan, results)
    states = step_states(plan, store, results)
    folders = {name: result.folder for name, result in results.items()}
    parts: Parts = defaultdict(list)
    large = {name: Spool(scratch / name, _tidy) for name in _LARGE}

    def add(name: str, rows: pd.DataFrame) -> None:
        if name in large:
            large[name].add(rows)
        else:
            parts[name].append(rows)

    for condition, drawn_by, phases in plan.corpora():
        for name, table in corpus_tables(condition, phases, folders):
            add(name, table if drawn_by is None else table.assign(seed=drawn_by))
    _add_tests(parts, plan, folders)
    reader = RunReader(plan, folders, _set_aside(parts))
    runs = []
    for run in _in_order(plan):
        state = run_state(run, states)
        seed = float("nan") if run.number is None else run.number
        names = {"condition": run.condition, "model": run.model, "seed": seed}
        runs.append({**names, "status": state.state, "error": state.detail})
        if state.state == "done":
            runs[-1].update(reader.summary(run))
            for name, table in reader.tables(run):
                add(name, table.assign(**names))

    tables = {name: _tidy(pd.concat(found, ignore_index=True)) for name, found in parts.items()}
    tables["runs"] = _tidy(pd.DataFrame(runs, columns=[*_FIRST[:3], "status", "error", *SUMMARY]))
    tables["trials"] = pd.DataFrame(
        [_trial(run, run_state(run, states).state, plan, folders) for run in plan.trials]
    )
    tables["tests"] = pd.DataFrame([_test(*test) for test in plan.tests.items()], columns=_TESTS)
    by_template = tables["tests"]["test"].isin(reader.clustered_by_template)
    tables["tests"]["cluster"] = tables["tests"]["cluster"].mask(by_template, TEMPLATE)
    models = [
        (name, model["type"], model.get("stack", "none")) for name, model in plan.settings["models"].items()
    ]
    tables["models"] = pd.DataFrame(models, columns=["model", "architecture", "stack"])
    tables["covariates"] = pd.DataFrame(plan.covariates)
    return tables, large


def analysed(
    tables: dict[str, pd.DataFrame], large: dict[str, Spool], design: Design
) -> dict[str, pd.DataFrame]:
    """The derived tables."""
    return analyse(for_analysis(tables, large, design), design)


def for_analysis(
    tables: dict[str, pd.DataFrame], large: dict[str, Spool], design: Design
) -> dict[str, pd.DataFrame]:
    """The raw tables. Of the large ones, only what the analysis reads is held in memory."""
    read = {name: large[name].compact(columns) for name, columns in READ_OF_ITEMS.items()}
    for name, tests in tests_read_closely(design).items():
        read[name] = large[name].compact(TABLES[name].names, tests)
    return {**tables, **read}


def _test(name: str, facts: dict[str, Any]) -> dict[str, Any]:
    """A plan of format 1 does not name the variants."""
    variants = [] if facts.get("has_regions") else facts.get("variants", [])
    whole = facts.get("of") if facts.get("of") != name else None
    return {"test": name, **facts, "first_variant": variants[0] if variants else "", "part_of": whole}


def _add_tests(parts: Parts, plan: Plan, folders: dict[str, Path]) -> None:
    for test, steps in plan.test_steps.items():
        outcomes = plan.outcomes_of(test)
        for name in outcomes:
            if name in plan.tests and "items" in steps:  # A perplexity set or a grammar lists no stimuli.
                stimuli = pd.read_parquet(folders[steps["items"]] / "stimuli.parquet")
                parts["stimuli"].append(stimuli.assign(test=name))
            if "overlap" in steps:
                aside = pd.read_parquet(folders[steps["overlap"]] / "set_aside.parquet")
                parts["set_aside"].append(aside.assign(test=name))


def _set_aside(parts: Parts) -> set[tuple[str, str]]:
    aside: set[tuple[str, str]] = set()
    for table in parts.get("set_aside", []):
        aside.update(zip(table["test"], table["item"], strict=True))
    return aside


def _in_order(plan: Plan) -> list[Run]:
    """By condition and model, as the study file lists them. Baselines, which have no condition, come last."""
    conditions = {name: place for place, name in enumerate(plan.conditions)}
    models = {name: place for place, name in enumerate(plan.settings["models"])}
    return sorted(
        plan.runs, key=lambda run: (conditions.get(run.condition, len(conditions)), models[run.model])
    )


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    first = [name for name in _FIRST if name in table]
    table = table[[*first, *(name for name in table if name not in first)]]
    return table.astype({name: "Int64" for name in table.select_dtypes("number") if name in _WHOLE})


def _trial(run: Run, state: str, plan: Plan, folders: dict[str, Path]) -> dict[str, Any]:
    training = Training.model_validate(plan.steps[run.steps["trial"]].settings["training"])
    trial, choice = folders.get(run.steps["trial"]), folders.get(run.steps["choose"])
    loss = read_json(trial / "trial.json")["validation_loss"] if trial else None
    return {
        "condition": run.condition,
        "model": run.model,
        "trial": run.number,
        "status": "diverged" if trial and loss is None else state,
        "learning_rate": training.learning_rate,
        "batch_tokens": training.batch_tokens,
        "validation_loss": float("nan") if loss is None else loss,
        "chosen": bool(choice and read_json(choice / "choice.json")["trial"] == run.number),
    }
