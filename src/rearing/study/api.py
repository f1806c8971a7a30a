"""A study from start to end."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from rearing.errors import InputError, StudyFailed
from rearing.files import file_name, is_disk_full, read_json
from rearing.inputs.text import user_path
from rearing.study.engine.cluster.queue import forget_past, refuse_while_active, study_jobs
from rearing.study.engine.cluster.site import load_site
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.pool import visible_cards
from rearing.study.engine.runner import run_steps
from rearing.study.engine.status import locked
from rearing.study.engine.store import Result, Store
from rearing.study.engine.worker import DISK_FULL
from rearing.study.file.checks import check_study
from rearing.study.file.load import Study, load_study
from rearing.study.planning.plan import make_plan

if TYPE_CHECKING:
    from rearing.study.engine.cluster.submit import Submitted


def open_store(plan: Plan, out: str | Path | None) -> Store:
    """Refuses a folder that holds anything but a study, or one of a newer format."""
    folder = user_path(out) if out else Path("rearing-out") / file_name(plan.name)
    if folder.is_file():
        raise InputError("this is a file. Give a folder with --out.", folder)
    ours = (folder / "plan.json").exists() or (folder / ".lock").exists()
    if not ours and folder.is_dir() and any(folder.iterdir()):
        raise InputError("the folder holds files that are not a study's. Give a new or empty one.", folder)
    _refuse_newer(folder)
    return Store(folder.absolute())


def run_study(
    name: str | Path, out: str | Path | None, overrides: Mapping[str, Any] | None, jobs: int | None
) -> tuple[Plan, Store, dict[str, pd.DataFrame]]:
    if jobs is not None and jobs < 1:
        raise InputError("the number of jobs must be 1 or more.")
    study = load_study(name, overrides)
    plan = make_plan(study)
    store = open_store(plan, out)
    finished = store.checked_results(plan)
    fits = any(KINDS[step.kind].fit and step.name not in finished for step in plan.steps.values())
    cards = visible_cards(plan.settings["device"]) if fits else []
    with _opened(study, plan, store, finished):
        earlier = study_jobs(store.folder)
        refuse_while_active(earlier, store.folder)
        forget_past(earlier)
        _adopt(plan, store)
        for work in store.folder.glob("work/*/"):
            store.forget(work.name)
        run_steps(plan, store, jobs, cards)
        return plan, store, report_study(plan, store)


def submit_study(
    name: str | Path, out: str | Path | None, overrides: Mapping[str, Any], jobs: int | None, site_file: Path
) -> "tuple[Store, Submitted]":
    """`jobs` is the number of workers in each of Slurm's jobs."""
    site = load_site(site_file)
    if not find_spec("submitit"):
        raise InputError("this needs submitit. Install Rearing with its extra `slurm`.", "--cluster")
    from rearing.study.engine.cluster.submit import check_site, submit

    study = load_study(name, overrides)
    plan = make_plan(study)
    store = open_store(plan, out)
    check_site(plan, store, site)
    with _opened(study, plan, store, store.checked_results(plan)):
        earlier, now = study_jobs(store.folder), (plan.digest(), str(store.folder.resolve()))
        outdated = [job for job in earlier if job.submitted_for != now]
        refuse_while_active(outdated, store.folder, ", from before it was changed or moved")
        forget_past(earlier)
        _adopt(plan, store)
        return store, submit(plan, store, store.results(plan), site, earlier, jobs)


def report_study(plan: Plan, store: Store) -> dict[str, pd.DataFrame]:
    """Publishes whatever has finished and is still as it was written."""
    from rearing.study.results.publish import publish

    _refuse_newer(store.folder)
    with _full_disk_explained(store):
        store.checked_results(plan)
        return publish(plan, store)


@contextmanager
def _opened(study: Study, plan: Plan, store: Store, finished: dict[str, Result]) -> Iterator[None]:
    """Checks the study, and only then makes its folder and locks it."""
    check_study(study, plan, finished)
    for warning in plan.warnings:
        logging.getLogger("rearing").warning(warning)
    with _full_disk_explained(store):
        store.folder.mkdir(parents=True, exist_ok=True)
        with locked(store.folder):
            yield


def _refuse_newer(folder: Path) -> None:
    for name in ("plan.json", "manifest.json"):
        with suppress(FileNotFoundError, ValueError):
            read_json(folder / name)


def _adopt(plan: Plan, store: Store) -> None:
    if plan.differs_from(store.folder):
        from rearing.study.results.publish import withdraw

        withdraw(store.folder)
        plan.save(store.folder)


@contextmanager
def _full_disk_explained(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error, store.folder):
            raise StudyFailed(f"{store.folder}: {DISK_FULL}") from None
        raise
