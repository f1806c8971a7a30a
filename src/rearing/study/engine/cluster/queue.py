"""Which jobs a study has, and where each stands, from its folder and `squeue`.

cluster/NAME/array.json   the steps of each job of one array, written before it is submitted
cluster/NAME/N.log        what job N printed
cluster/NAME/N.json       its last word, if it had one

NAME is also the jobs' name in Slurm, and holds a random part. Job ids are used again, so none is stored.
"""

import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rearing.errors import InputError, StudyFailed
from rearing.files import read_json

_SECONDS_TO_CANCEL = 120
_NAME = re.compile(r"rearing-\d+-[a-z]+-[0-9a-f]{12}")


@dataclass(frozen=True)
class ClusterJob:
    """One of a study's jobs, now or in the past."""

    folder: Path  # Its array's.
    index: int
    work: str
    steps: list[str]
    submitted_for: tuple[str, str]  # The plan's digest, and the study's folder.
    state: str  # "queued", "running", "ended" or "failed".
    array_id: str = ""  # While Slurm has it.
    cause: str = ""

    @property
    def active(self) -> bool:
        """Whether Slurm still has it."""
        return self.state in ("queued", "running")

    @property
    def log(self) -> Path:
        """The file that it prints to."""
        return self.folder / f"{self.index}.log"


def study_jobs(folder: Path) -> list[ClusterJob]:
    """A study's jobs, oldest first. Slurm is asked only if some job has not had its last word."""
    arrays = _arrays(folder)
    open_names = [
        path.name
        for path, array in arrays.items()
        if not all((path / f"{index}.json").exists() for index in range(len(array["jobs"])))
    ]
    if open_names and not shutil.which("squeue"):  # The folder was brought here from a cluster.
        return []
    # Slurm first: a job that has left its queue has written all that it will.
    queue = _queue(open_names) if open_names else {}
    jobs = []
    for path, array in arrays.items():
        for index, steps in enumerate(array["jobs"]):
            known = (path, index, array["work"], steps, (array["plan"], array["folder"]))
            if (word := _read(path / f"{index}.json")) is not None:
                jobs.append(ClusterJob(*known, "failed" if word["cause"] else "ended", cause=word["cause"]))
            elif (path.name, index) in queue:
                jobs.append(ClusterJob(*known, *queue[path.name, index]))
            else:
                cause = (
                    "its job ended without a word: cancelled, out of memory or time, or its node was lost."
                )
                jobs.append(ClusterJob(*known, "failed", cause=cause))
    return jobs


def is_running_job(name: str, index: int) -> bool:
    """Whether Slurm says that this job of the array `name` is running, and so has not been cancelled."""
    return _queue([name]).get((name, index), ("",))[0] == "running"


def array_limit() -> int:
    """The most jobs that the site takes in one array. It is 1 where arrays are switched off."""
    limits = re.findall(r"(?:MaxArraySize *|max_array_tasks)= *(\d+)", _slurm("scontrol", "show", "config"))
    return max(1, min(map(int, limits), default=1))


def refuse_while_active(jobs: list[ClusterJob], folder: Path, why: str = "") -> None:
    """Refuses to go on while Slurm has any of these jobs. `why` is added to the message."""
    if any(job.active for job in jobs):
        raise InputError(
            f"this study has jobs on the cluster{why}. Wait for them, or stop them with `rearing cancel`.",
            folder,
        )


def forget_past(jobs: list[ClusterJob]) -> None:
    """Drops the record of each array that is over, so that its failures are not shown. Its logs stay."""
    for path in {job.folder for job in jobs} - {job.folder for job in jobs if job.active}:
        (path / "array.json").unlink(missing_ok=True)


def cancel_jobs(folder: Path) -> int:
    """Cancels a study's jobs. Gives their number, once they have saved their checkpoints and gone."""
    jobs = [job for job in study_jobs(folder) if job.active]
    cancel_arrays(jobs)
    deadline = time.monotonic() + _SECONDS_TO_CANCEL
    while jobs and _queue([job.folder.name for job in jobs]):
        if time.monotonic() > deadline:
            raise StudyFailed(
                "Slurm has been told to cancel the jobs, but still lists some. Try again later."
            )
        time.sleep(1)
    for path in {job.folder for job in jobs}:
        (path / "array.json").unlink(missing_ok=True)
    return len(jobs)


def cancel_arrays(jobs: list[ClusterJob]) -> None:
    """Tells Slurm to cancel the whole array of each of these jobs."""
    # The latest first, or the end of one would set off those that wait for it.
    for name in dict.fromkeys(job.folder.name for job in reversed(jobs)):
        _slurm("scancel", f"--name={name}")


def _arrays(folder: Path) -> dict[Path, dict[str, Any]]:
    """Not those of the folder that this one is a copy of. A folder that was moved keeps its jobs."""
    arrays = {}
    for path in folder.glob("cluster/rearing-*/array.json"):
        if _NAME.fullmatch(path.parent.name) and (array := _read(path)):
            original = Path(array["folder"]) / "cluster" / path.parent.name
            if not os.access(original, os.F_OK) or original.samefile(path.parent):
                arrays[path.parent] = array
    return dict(sorted(arrays.items(), key=lambda item: item[1]["number"]))


def _read(path: Path) -> dict[str, Any] | None:
    with suppress(FileNotFoundError, ValueError):
        return read_json(path)
    return None


def _queue(names: list[str]) -> dict[tuple[str, int], tuple[str, str]]:
    """The state and the array's id, by name and index."""
    wanted = f"--name={','.join(sorted(set(names)))}"
    found = {}
    listing = _slurm("squeue", "--noheader", "--all", "--array", wanted, "--format=%j %K %T %F")
    for line in listing.splitlines():
        if _NAME.match(line):  # Under SLURM_CLUSTERS, squeue may also print the cluster's name.
            name, index, state, array_id = line.split()
            number = int(index) if index.isdigit() else 0
            found[name, number] = ("running" if state == "RUNNING" else "queued", array_id)
    return found


def _slurm(*command: str) -> str:
    # Users set these for their own listings, and they would hide jobs.
    plain = {
        name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))
    }
    done = subprocess.run(command, capture_output=True, text=True, env=plain)
    if done.returncode:
        raise StudyFailed(f"Slurm does not answer. Try again later. {done.stderr.strip()}")
    return done.stdout
