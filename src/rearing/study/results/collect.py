"""Gathering the finished steps into tidy tables."""

from collections import defaultdict
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from rearing.corpus.editing.editor import Action
from rearing.files import read_json
from rearing.scoring.scorers.unigram import unigram_loss
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.status import prepared, run_state, step_states
from rearing.study.engine.store import Result, Store
from rearing.tokens import read_tokens

_SUMMARY = ["parameters", "learning_rate", "batch_tokens", "updates", "tokens_trained", "validation_loss"]
_SUMMARY += ["train_loss", "unigram_loss", "stopped", "still_improving", "seconds", "threads"]
_SUMMARY += ["device", "precision", "note"]
_TESTS = ["test", "metric", "items", "alternatives", "chance", "judged", "cluster", "paired_items"]
_FIRST = ["condition", "model", "seed", "test", "set", "item"]

Parts = dict[str, list[pd.DataFrame]]


def collect(plan: Plan, store: Store, results: dict[str, Result]) -> dict[str, pd.DataFrame]:
    """Needs every preparation step, and takes whichever runs have finished."""
    assert prepared(plan, results)
    states = step_states(plan, store, results)
    folders = {name: result.folder for name, result in results.items()}
    parts: Parts = defaultdict(list)
    for name, steps in plan.conditions.items():
        if steps:
            _add_condition(parts, name, {kind: folders[step] for kind, step in steps.items()})
    for name, test in plan.tests.items():
        for role, table in (("step", "stimuli"), ("overlap", "set_aside")):
            if role in test:
                parts[table].append(
                    pd.read_parquet(folders[test[role]] / f"{table}.parquet").assign(test=name)
                )
    aside = {(row.test, row.item) for table in parts.get("set_aside", []) for row in table.itertuples()}
    runs = []
    for run in sorted(plan.runs, key=_order(plan)):
        state = run_state(run, states)
        names = {
            "condition": run.condition,
            "model": run.model,
            "seed": np.nan if run.number is None else run.number,
        }
        runs.append(names | {"status": state.state, "error": state.detail})
        if state.state == "done":
            own = {kind: folders[step] for kind, step in run.steps.items()}
            runs[-1] |= _add_run(parts, names, own, aside)
    tables = {name: _tidy(pd.concat(found, ignore_index=True)) for name, found in parts.items()}
    tables["runs"] = _tidy(pd.DataFrame(runs, columns=[*_FIRST[:3], "status", "error", *_SUMMARY]))
    trials = [_trial(run, run_state(run, states).state, plan, folders) for run in plan.trials]
    tests = [{"test": name, **test} for name, test in plan.tests.items()]
    models = [
        (name, model["type"], model.get("stack", "none")) for name, model in plan.settings["models"].items()
    ]
    return tables | {
        "trials": pd.DataFrame(trials),
        "tests": pd.DataFrame(tests, columns=_TESTS),
        "models": pd.DataFrame(models, columns=["model", "architecture", "stack"]),
        "covariates": pd.DataFrame(plan.covariates),
    }


def _order(plan: Plan) -> Any:
    """Baselines, which have no condition, come last."""
    conditions, models = (
        {n: i for i, n in enumerate(of)} for of in (plan.conditions, plan.settings["models"])
    )
    return lambda run: (conditions.get(run.condition, len(conditions)), models[run.model])


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    table = table[
        [*(name for name in _FIRST if name in table), *(name for name in table if name not in _FIRST)]
    ]
    whole = ["seed", "parameters", "batch_tokens", "updates", "tokens_trained", "threads"]
    return table.astype({name: "Int64" for name in table.select_dtypes("number") if name in whole})


def _add_condition(parts: Parts, name: str, folders: dict[str, Path]) -> None:
    if "language" in folders:
        tokens = read_tokens(folders["language"] / "training" / "train")
        row = {"condition": name, "utterances": len(tokens.lengths), "tokens_final": tokens.size}
        parts["accounting"].append(pd.DataFrame([row]))
        return
    changes = pd.read_parquet(folders["edit"] / "changes.parquet")
    of = {action: changes["tokens"][changes["action"] == action] for action in get_args(Action)}
    counts = {f"tokens_{action}": int(tokens.sum()) for action, tokens in of.items()}
    counts |= {f"utterances_{action}": len(tokens) for action, tokens in of.items()}
    parts["accounting"].append(
        pd.read_parquet(folders["verify"] / "sizes.parquet").assign(condition=name, **counts)
    )
    if len(changes):
        parts["changes"].append(changes.assign(condition=name))
    if notes := read_json(folders["edit"] / "notes.json")["notes"]:
        parts["edits"].append(pd.DataFrame({"condition": name, "note": notes}))


def _add_run(
    parts: Parts, names: dict[str, Any], folders: dict[str, Path], aside: set[tuple[str, str]]
) -> dict[str, Any]:
    """Adds a finished run's rows to each table, and returns its summary for the table of runs."""
    for kind in ("score", "exposure"):
        for path in sorted(folders[kind].glob("*.parquet")) if kind in folders else ():
            table = pd.read_parquet(path)
            if aside and "item" in table:
                table = table[~pd.MultiIndex.from_frame(table[["test", "item"]]).isin(aside)]
            parts[path.stem].append(table.assign(**names))
    if "train" not in folders:
        return {}
    record = read_json(folders["train"] / "run.json")
    summary = record["summary"] | {"unigram_loss": unigram_loss(np.load(folders["train"] / "counts.npy"))}
    if (log := folders["train"] / "log.csv").exists():
        parts["curves"].append(pd.read_csv(log).assign(**names))
        summary["train_loss"] = parts["curves"][-1]["train_loss"].iloc[-1]
    return summary | {"note": " ".join(record.get("notes", []))}


def _trial(run: Run, state: str, plan: Plan, folders: dict[str, Path]) -> dict[str, Any]:
    training = plan.steps[run.steps["trial"]].settings["training"]
    trial, choice = folders.get(run.steps["trial"]), folders.get(run.steps["choose"])
    loss = read_json(trial / "trial.json")["validation_loss"] if trial else None
    return {
        "condition": run.condition,
        "model": run.model,
        "trial": run.number,
        "status": "diverged" if trial and loss is None else state,
        "learning_rate": training["learning_rate"],
        "batch_tokens": training["batch_tokens"],
        "validation_loss": float("nan") if loss is None else loss,
        "chosen": bool(choice and read_json(choice / "choice.json")["trial"] == run.number),
    }
