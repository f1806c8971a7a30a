"""What runs inside a Slurm job. It is given steps' names, and finds their keys when it starts."""

import logging
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from submitit.core.utils import UncompletedJobError
from submitit.helpers import Checkpointable

from rearing.errors import InputError, Interrupted, StudyFailed
from rearing.files import read_json, write_json
from rearing.study.engine.cluster.queue import is_running_job, study_jobs
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.pool import visible_cards
from rearing.study.engine.runner import Pool, Runner
from rearing.study.engine.status import prepared, step_states
from rearing.study.engine.store import Store
from rearing.study.engine.worker import STOP, Failure

_OUT_OF_RETRIES = (
    "its job reached the time limit more often than `retries` allows. The same command goes on from the "
    "checkpoint; raise `time` or `retries` in the site file."
)


class Task(Checkpointable):
    """submitit requeues only a callable of this class. All state is in the study's folder."""

    def __call__(self, array: str, index: int) -> None:
        folder, cause = Path(array), ""
        logging.getLogger("rearing").addHandler(logging.StreamHandler())
        try:
            work(folder, index)
        except UncompletedJobError:
            cause = _OUT_OF_RETRIES
        except (InputError, StudyFailed) as error:
            cause = str(error)
        with suppress(OSError):
            write_json(folder / f"{index}.json", {"cause": cause})
        if cause:
            sys.exit(f"error: {cause}")


def work(folder: Path, index: int) -> None:
    """Does what job `index` of the array in `folder` is for: some steps, or the report."""
    array, store = read_json(folder / "array.json"), Store(folder.parents[1])
    plan = Plan.load(store.folder)
    if plan.digest() != array["plan"]:
        raise StudyFailed("the study was changed after this job was submitted, so it did nothing.")
    if array["work"] == "report":
        _report(plan, store)
        return
    # submitit's handler requeues at once. It is called later, when the fits have saved themselves.
    requeue: Any = signal.signal(signal.SIGUSR2, lambda *_: STOP.set())
    signal.signal(signal.SIGTERM, lambda *_: STOP.set())
    try:
        _run(plan, store, array["jobs"][index], array)
    except Interrupted:
        # Requeueing a job that has been cancelled would bring it back.
        if is_running_job(folder.name, index):
            requeue(signal.SIGUSR2, None)
        sys.exit("Stopped by Slurm.")


def _run(plan: Plan, store: Store, names: list[str], array: dict[str, Any]) -> None:
    controls = [name for name, step in plan.steps.items() if KINDS[step.kind].preparation]
    # Hundreds of jobs share one file system, so each looks only at the steps that concern it.
    plan = plan.part([*controls, *names])
    with Runner(plan, store, names, store.results(plan, check=set(names))) as runner:
        if array["work"] != "prepare" and not prepared(plan, runner.results):
            print("The corpora have not passed their controls, so nothing is trained.", file=sys.stderr)
            return
        runner.run(names, Pool(array["workers"], array["threads"], visible_cards(array["device"])))
        for failure in runner.failed.values():
            print(failure.details, end="", file=sys.stderr)


def _report(plan: Plan, store: Store) -> None:
    from rearing.study.results.publish import publish

    results = store.checked_results(plan)
    # The tables know only what the store does, so they are told of jobs that failed as a whole.
    for name, state in step_states(plan, store, results, jobs=study_jobs(store.folder)).items():
        key = store.key(plan.steps[name], results)
        if state.state == "failed" and key and not store.noted(key, "failure"):
            store.note(key, "failure", **asdict(Failure(state.detail.removeprefix(f"{name}: "))))
    publish(plan, store, results)
