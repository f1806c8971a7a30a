"""A study from start to end."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from rearing.analysis.design import Design
from rearing.errors import InputError, StudyFailed
from rearing.files import file_name, is_disk_full
from rearing.inputs.text import user_path
from rearing.study.engine.cluster.queue import forget_past, refuse_while_active, study_jobs
from rearing.study.engine.cluster.site import load_site
from rearing.study.engine.devices import SMALL_PARAMETERS
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.own_files import KEY
from rearing.study.engine.plan import Plan
from rearing.study.engine.pool import limits_in_words, visible_cards
from rearing.study.engine.runner import run_steps
from rearing.study.engine.status import locked, prepared
from rearing.study.engine.store import Result, Store
from rearing.study.engine.worker import DISK_FULL
from rearing.study.file.load import Study, load_study
from rearing.study.folder import check_folder, refuse_newer
from rearing.study.format1 import keep_keys
from rearing.study.origin import check_origin, record_origin
from rearing.study.steps.plan import make_plan
from rearing.study.steps.slow_checks import check_study

if TYPE_CHECKING:
    from rearing.study.engine.cluster.submit import Submitted

_log = logging.getLogger("rearing")


def open_store(study: Study, plan: Plan, out: str | Path | None) -> Store:
    """A study's cache: in `out`, or else in rearing-out/NAME.

    Refuses a folder that holds other files, another study, or a newer format. Writes nothing.
    """
    folder = user_path(out) if out else Path("rearing-out") / file_name(plan.name)
    check_folder(folder)
    check_origin(folder, study.path, plan)
    keep_keys(plan, folder)
    return Store(folder.absolute())


def run_study(
    name: str | Path,
    out: str | Path | None,
    overrides: Mapping[str, Any] | None,
    jobs: int | None,
    every_table: bool = False,
) -> tuple[Plan, Store, dict[str, pd.DataFrame]]:
    """Runs or resumes a study on this machine. Gives its plan, its cache, and the tables of `publish`."""
    if jobs is not None and jobs < 1:
        raise InputError("the number of jobs must be 1 or more.")
    study = load_study(name, overrides)
    plan = make_plan(study)
    store = open_store(study, plan, out)
    finished = store.checked_results(plan)
    unfinished = [step for step in plan.steps.values() if step.name not in finished]
    fits = any(KINDS[step.kind].fit for step in unfinished)
    cards = visible_cards(plan.settings["device"]) if fits else []
    with _opened(study, plan, store, finished):
        earlier = study_jobs(store.folder)
        refuse_while_active(earlier, store.folder)
        forget_past(earlier)
        _adopt(plan, store, finished)
        for work in store.folder.glob("work/*/"):
            if KEY.fullmatch(work.name):
                store.forget(work.name)
        if unfinished:
            for limit in limits_in_words(jobs, len(plan.trials + plan.runs)):
                _log.warning(limit)
            cores_train = bool(cards) and study.settings.device == "auto" and _networks_are_small(study)
            finished = run_steps(plan, store, jobs, cards, finished, cores_train)
        # Checksums are remembered, so this reads only the files that are new or have been touched.
        if any(result.damaged() for result in finished.values()):
            finished = store.checked_results(plan)
        return plan, store, _publish(plan, store, finished, jobs, every_table)


def submit_study(
    name: str | Path, out: str | Path | None, overrides: Mapping[str, Any], jobs: int | None, site_file: Path
) -> "tuple[Store, Submitted]":
    """Hands Slurm what is left of a study. `jobs` is the number of workers in each of Slurm's jobs."""
    site = load_site(site_file)
    if not find_spec("submitit"):
        raise InputError("this needs submitit. Install Rearing with its extra `slurm`.", "--cluster")
    from rearing.study.engine.cluster.submit import check_site, submit

    study = load_study(name, overrides)
    plan = make_plan(study)
    store = open_store(study, plan, out)
    check_site(plan, store, site)
    finished = store.checked_results(plan)
    with _opened(study, plan, store, finished):
        earlier = study_jobs(store.folder)
        now = (plan.digest(), str(store.folder.resolve()))
        outdated = [job for job in earlier if job.submitted_for != now]
        refuse_while_active(outdated, store.folder, ", from before it was changed or moved")
        forget_past(earlier)
        _adopt(plan, store, finished)
        # Listed again, since jobs may have finished steps meanwhile.
        return store, submit(plan, store, store.results(plan), site, earlier, jobs)


def report_study(plan: Plan, store: Store) -> dict[str, pd.DataFrame]:
    """Publishes whatever has finished and is still as it was written. Gives the small tables by name."""
    refuse_newer(store.folder)
    with _full_disk_explained(store):
        return _publish(plan, store, store.checked_results(plan), None)


def analyse_study(plan: Plan, store: Store) -> dict[str, pd.DataFrame]:
    """The derived tables of whatever has finished. It writes nothing there, so the study may be running."""
    from rearing.study.results.collect import analysed, collect

    refuse_newer(store.folder)
    finished = store.results(plan)
    if not prepared(plan, finished):
        raise InputError(
            "the corpora are not ready, so no run has finished. See `rearing status`.", store.folder
        )
    with TemporaryDirectory() as scratch:
        return analysed(*collect(plan, store, finished, Path(scratch)), Design(**plan.design))


def _networks_are_small(study: Study) -> bool:
    corpora = study.corpora
    vocabulary = max(map(corpora.vocabulary_size, corpora.last), default=0)
    sizes = [network.architecture.parameter_count(vocabulary) for network in study.networks.values()]
    return all(size <= SMALL_PARAMETERS for size in sizes)


def _publish(
    plan: Plan, store: Store, finished: dict[str, Result], jobs: int | None, every_table: bool = False
) -> dict[str, pd.DataFrame]:
    from rearing.study.results.publish import publish

    with threadpool_limits(1 if jobs else None):  # The report keeps within the cores that were given.
        return publish(plan, store, finished, every_table)


@contextmanager
def _opened(study: Study, plan: Plan, store: Store, finished: dict[str, Result]) -> Iterator[None]:
    """Checks the study, and only then makes its folder, locks it and claims it."""
    check_study(study, plan, finished)
    for warning in plan.warnings:
        _log.warning(warning)
    with _full_disk_explained(store):
        store.folder.mkdir(parents=True, exist_ok=True)
        with locked(store.folder):
            if check_origin(store.folder, study.path, plan):  # Again: another study may have come meanwhile.
                record_origin(store.folder, study.path)
            yield


def _adopt(plan: Plan, store: Store, finished: dict[str, Result]) -> None:
    """Makes this the folder's plan, and takes away what was published under another."""
    if plan.differs_from(store.folder):
        from rearing.study.results.publish import withdraw

        earlier = plan
        with suppress(InputError):  # There is none, or it is damaged.
            earlier = Plan.load(store.folder)
        withdraw(earlier, plan, store.folder, finished)
        plan.save(store.folder)


@contextmanager
def _full_disk_explained(store: Store) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_disk_full(error, store.folder):
            raise StudyFailed(f"{store.folder}: {DISK_FULL}") from None
        raise
