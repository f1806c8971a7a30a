"""Where each step and run stands, from the study's folder alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from rearing.errors import InputError
from rearing.study.kinds import KINDS
from rearing.study.steps import Plan, Run
from rearing.study.store import Result, Store

STATES = ["done", "running", "pending", "failed"]


@dataclass(frozen=True)
class State:
    state: str
    detail: str = ""
    log: Path | None = None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock with its process, so a killed run leaves none behind."""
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
    try:
        with FileLock(folder / ".lock", timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # A folder that cannot be written to.
        return False


def step_states(plan: Plan, store: Store, results: dict[str, Result], live: bool = False) -> dict[str, State]:
    """A step that waits for a failed one has failed too. `live` says that a run is at work in the folder."""
    states: dict[str, State] = {}
    for name, step in plan.steps.items():
        key = store.key(step, results)
        if name in results:
            states[name] = State("done")
        elif key is None:
            needed = (states[need] for need, _ in step.needs.values())
            states[name] = next((state for state in needed if state.state == "failed"), State("pending"))
        elif failure := store.noted(key, "failure"):
            states[name] = State("failed", f"{name}: {failure['cause']}", store.work(key) / "failure.json")
        elif live and (progress := store.noted(key, "progress")):
            states[name] = State("running", f"{name}: {progress['share']:.0%}")
        else:
            states[name] = State("pending")
    return states


def run_state(run: Run, states: dict[str, State]) -> State:
    own = [states[name] for kind, name in run.steps.items() if kind != "choose"]
    return max(own, key=lambda state: ["done", "pending", "running", "failed"].index(state.state))


def prepared(plan: Plan, results: dict[str, Result]) -> bool:
    """Until every control has passed, no run's result counts, cached or not."""
    return all(name in results for name, step in plan.steps.items() if KINDS[step.kind].preparation)
