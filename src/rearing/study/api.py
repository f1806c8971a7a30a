"""A study from start to end."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.errors import InputError
from rearing.files import file_name
from rearing.inputs.text import user_path
from rearing.study.checks import check_study
from rearing.study.load import load_study
from rearing.study.planning.plan import make_plan
from rearing.study.runner import run_steps
from rearing.study.status import locked
from rearing.study.steps import Plan
from rearing.study.store import Store


def open_store(plan: Plan, out: str | Path | None) -> Store:
    """Refuses a folder that holds anything but a study."""
    folder = user_path(out) if out else Path("rearing-out") / file_name(plan.name)
    if folder.is_file():
        raise InputError("this is a file. Give a folder with --out.", folder)
    ours = (folder / "plan.json").exists() or (folder / ".lock").exists()
    if not ours and folder.is_dir() and any(folder.iterdir()):
        raise InputError("the folder holds files that are not a study's. Give a new or empty one.", folder)
    return Store(folder.absolute())


def run_study(
    name: str | Path, out: str | Path | None, overrides: Mapping[str, Any] | None, jobs: int | None
) -> tuple[Plan, Store, dict[str, pd.DataFrame]]:
    if jobs is not None and jobs < 1:
        raise InputError("the number of jobs must be 1 or more.")
    study = load_study(name, overrides)
    plan = make_plan(study)
    store = open_store(plan, out)
    check_study(study, plan, store.results(plan))
    for warning in plan.warnings:
        logging.getLogger("rearing").warning(warning)
    store.folder.mkdir(parents=True, exist_ok=True)
    with locked(store.folder):
        from rearing.study.publish import publish, withdraw

        if plan.differs_from(store.folder):
            withdraw(store.folder)
        plan.save(store.folder)
        run_steps(plan, store, jobs)
        return plan, store, publish(plan, store)
