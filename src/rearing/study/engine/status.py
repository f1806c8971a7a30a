"""Where each step and run stands, from the study's folder and its jobs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from rearing.errors import InputError
from rearing.study.engine.cluster.queue import ClusterJob
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.store import Result, Store

STATES = ["done", "running", "queued", "pending", "failed"]
# A run takes the last of these that one of its steps has.
_WEIGHT = ["done", "pending", "queued", "running", "failed"]


@dataclass(frozen=True)
class State:
    """One of STATES, with a line on a failure or on progress, and the file that says more."""

    state: str
    detail: str = ""
    log: Path | None = None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other commands out of a study's folder. The system drops the lock if its process is killed."""
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise InputError(
            "another `rearing run` is at work here. Wait for it, or use another --out.", folder
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_running(folder: Path) -> bool:
    """Whether some command holds the folder's lock."""
    try:
        with FileLock(folder / ".lock", timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # A folder that cannot be written to.
        return False


def step_states(
    plan: Plan, store: Store, results: dict[str, Result], live: bool = False, jobs: Sequence[ClusterJob] = ()
) -> dict[str, State]:
    """The state of each step, by name. `live` says that a run is at work in the folder.

    A step that waits for a failed fit has failed too. A failure in preparation leaves the rest pending.
    """
    # An active job, or else the latest.
    job_of: dict[str, ClusterJob] = {}
    for one in sorted(jobs, key=lambda job: job.active):
        job_of.update(dict.fromkeys(one.steps, one))
    ready = prepared(plan, results)
    states: dict[str, State] = {}
    for name, step in plan.steps.items():
        if name in results:
            states[name] = State("done")
            continue
        key, job = store.key(step, results), job_of.get(name)
        log = job.log if job and job.state != "queued" and job.log.exists() else None
        waiting = State("queued" if job and job.active else "pending")
        if key is None:
            needed = (states[n] for n, _ in step.needs.values() if not KINDS[plan.steps[n].kind].preparation)
            states[name] = next((state for state in needed if state.state == "failed"), waiting)
        elif failure := store.noted(key, "failure"):
            cause = f"{name}: {failure.get('cause')}"
            states[name] = State("failed", cause, log or store.work(key) / "failure.json")
        elif (job.state == "running" if job else live) and (progress := store.noted(key, "progress")):
            states[name] = State("running", f"{name}: {progress.get('share', 0):.0%}")
        # While jobs are being submitted, Slurm has yet to hear of the latest.
        elif job and job.state == "failed" and not live and (ready or KINDS[step.kind].preparation):
            states[name] = State("failed", f"{name}: {job.cause}", log)
        else:
            states[name] = waiting
    return states


def report_states(jobs: Sequence[ClusterJob], live: bool) -> list[State]:
    """That of the latest report's job, if there is one. A report that no job has begun is no failure."""
    for job in reversed(jobs):
        if job.work == "report":
            if job.state != "failed":
                return [State("done" if job.state == "ended" else job.state)]
            failed = job.log.exists() and not live
            return [State("failed", f"report: {job.cause}", job.log) if failed else State("pending")]
    return []


def run_state(run: Run, states: dict[str, State]) -> State:
    """A run's state, from those of its steps. A trial is done before the choice among trials is."""
    own = [states[name] for kind, name in run.steps.items() if kind != "choose"]
    return max(own, key=lambda state: _WEIGHT.index(state.state))


def prepared(plan: Plan, results: dict[str, Result]) -> bool:
    """Whether every control has passed. Until then no run's result counts, cached or not."""
    return all(name in results for name, step in plan.steps.items() if KINDS[step.kind].preparation)
