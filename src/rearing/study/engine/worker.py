"""Doing one step, in a worker process."""

import threading
import time
import traceback
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rearing.errors import InputError, Interrupted, StudyFailed
from rearing.files import has_checksum, is_disk_full
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.own_files import delete_work
from rearing.study.engine.plan import Step
from rearing.study.engine.store import Store

if TYPE_CHECKING:
    from rearing.study.engine.crew import StepCrew

_PROGRESS_SECONDS = 1.0
STOP = threading.Event()
DISK_FULL = "the disk is full. Free some space, and the same command resumes. See also `rearing clean`."


@dataclass
class Job:
    """What a step's `run` is given. It writes its result into `out`."""

    step: Step
    key: str
    store: Store
    inputs: dict[str, Path]
    checksums: dict[str, str]  # Of the step's own input files, as the plan found them.
    threads: int
    device: str = "cpu"  # As torch names it.
    cores: int = 1  # Of the whole study on this machine.
    parses: Path | None = None  # A cache of parses to use in place of the user's.
    at_end: ExitStack = field(default_factory=ExitStack, init=False)
    _first: tuple[float, int] | None = field(default=None, init=False)
    _last: float = field(default=0.0, init=False)

    @property
    def out(self) -> Path:
        """The empty folder for the step's files."""
        return self.store.work(self.key) / "out"

    @cached_property
    def crew(self) -> "StepCrew | None":
        """Processes on all the cores, if there are several. They start when they are first needed."""
        from rearing.study.engine.crew import StepCrew  # Its workers import this file.

        return StepCrew(self.store, self.cores, self.at_end, self.forget_progress) if self.cores > 1 else None

    def inputs_of(self, kind: str) -> dict[str, Path]:
        """The inputs whose roles are KIND:NAME, by name."""
        found = {}
        for role, path in self.inputs.items():
            own_kind, _, name = role.partition(":")
            if own_kind == kind:
                found[name] = path
        return found

    def should_stop(self) -> bool:
        """True once the job is about to be ended, so that a fit should save itself and raise Interrupted."""
        return STOP.is_set()

    def forget_progress(self) -> None:
        """Notes that the pace so far says nothing of the time that is left."""
        self._first = None
        self.store.note(self.key, "progress", share=0.0, seconds_left=None)

    def progress(self, done: int, total: int) -> None:
        """Notes how far the step has come, for the bars and for `status`, at most once a second."""
        now = time.monotonic()
        self._first = self._first or (now, done)
        if now - self._last >= _PROGRESS_SECONDS and done > self._first[1]:
            self._last = now
            left = (now - self._first[0]) / (done - self._first[1]) * (total - done)
            self.store.note(self.key, "progress", share=done / total, seconds_left=left)


@dataclass(frozen=True)
class Failure:
    """Why a step failed. `details` is the traceback of an error that nobody foresaw."""

    cause: str
    bad_input: bool = False
    details: str = ""


INTERRUPTED = Failure("it was asked to stop.")


def execute(job: Job) -> Failure | None:
    """Does the step and stores its result, unless another process has done so. Gives its failure, if any."""
    try:
        with job.store.claim(job.key):
            if not job.store.result(job.key):
                _do(job)
    except Interrupted:
        return INTERRUPTED
    except Exception as error:
        if is_disk_full(error, job.store.folder):
            return Failure(DISK_FULL, details=traceback.format_exc())
        if isinstance(error, InputError | StudyFailed):
            return Failure(str(error), bad_input=isinstance(error, InputError))
        return Failure(f"{type(error).__name__}: {error}", details=traceback.format_exc())
    return None


def _do(job: Job) -> None:
    _check_inputs(job)
    settings = KINDS[job.step.kind].settings_class().model_validate(job.step.settings)
    job.store.begin(job.key)
    job.forget_progress()
    try:
        with job.at_end:
            settings.run(job)
    finally:
        try:
            _check_inputs(job)
        except (InputError, StudyFailed):
            delete_work(job.store.work(job.key))  # Its checkpoint may have learned from the wrong input.
            raise
    job.store.finish(job.key, job.step)


def _check_inputs(job: Job) -> None:
    """The key promises this content, so nothing made from any other may be stored under it."""
    for path, expected in job.checksums.items():
        if not has_checksum(Path(path), expected):
            raise InputError("the file changed while the study ran. Run the same command again.", path)
    for role, (name, part) in job.step.needs.items():
        result = job.store.result(job.inputs[role].relative_to(job.store.folder / "steps").parts[0])
        if not result or result.damaged(part):
            if result:
                result.discard()
            raise StudyFailed(f"the result of '{name}' is damaged. The same command makes it again.")
