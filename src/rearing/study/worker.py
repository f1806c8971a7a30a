"""Doing one step, in a worker process."""

import threading
import time
import traceback
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from rearing.errors import InputError
from rearing.files import checksum
from rearing.study.kinds import KINDS
from rearing.study.steps import Step
from rearing.study.store import Store

_PROGRESS_SECONDS = 1.0
STOP = threading.Event()


@dataclass
class Job:
    """What a task is given. It writes its result into `out`."""

    step: Step
    key: str
    store: Store
    inputs: dict[str, Path]
    checksums: dict[str, str]  # Of the step's own input files, as the plan found them.
    threads: int
    device: str = "cpu"  # As torch names it.
    _first: tuple[float, int] | None = field(default=None, init=False)
    _last: float = field(default=0.0, init=False)

    @property
    def settings(self) -> dict[str, Any]:
        return self.step.settings

    @property
    def out(self) -> Path:
        return self.store.work(self.key) / "out"

    def files(self, role: str) -> list[Path]:
        return [Path(path) for path in self.step.files.get(role, [])]

    def inputs_of(self, kind: str) -> dict[str, Path]:
        """The inputs whose roles are KIND:NAME, by name."""
        roles = ((*role.partition(":"), path) for role, path in self.inputs.items())
        return {name: path for found, _, name, path in roles if found == kind}

    def should_stop(self) -> bool:
        """True once the job is about to be ended, so that a fit should save itself and raise Interrupted."""
        return STOP.is_set()

    def progress(self, done: int, total: int) -> None:
        now = time.monotonic()
        self._first = self._first or (now, done)
        if now - self._last >= _PROGRESS_SECONDS and done > self._first[1]:
            self._last = now
            left = (now - self._first[0]) / (done - self._first[1]) * (total - done)
            self.store.note(self.key, "progress", share=done / total, seconds_left=left)


@dataclass(frozen=True)
class Failure:
    cause: str
    bad_input: bool = False
    details: str = ""


def execute(job: Job) -> Failure | None:
    try:
        job.store.begin(job.key)
        job.store.note(job.key, "progress", share=0.0, seconds_left=None)
        module, function = KINDS[job.step.kind].task.split(".")
        getattr(import_module(f"rearing.study.tasks.{module}"), function)(job)
        for path, expected in job.checksums.items():
            if checksum(Path(path)) != expected:
                raise InputError("the file changed while the study ran. Run the same command again.", path)
        job.store.finish(job.key, job.step)
    except InputError as error:
        return Failure(str(error), bad_input=True)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}", details=traceback.format_exc())
    return None
