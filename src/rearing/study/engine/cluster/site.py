"""The site file: what a cluster needs to know, so that the study file need not say it."""

import re
from math import ceil
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from rearing.inputs.text import user_path
from rearing.inputs.yamlfile import OneOrMore, Strict, read_yaml

MIN_MINUTES = 5  # A job is told to stop two to three minutes before its limit.
_TIME = re.compile(r"(\d+)|(\d+):([0-5]\d):([0-5]\d)|(\d+)-(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?")
# The options of sbatch that a key of the site file sets, each with that key.
_KEYS = {
    "partition": "partition",
    "account": "account",
    "time": "time",
    "mem": "memory",
    "cpus-per-task": "cpus",
    "gres": "gpus",
    "gpus": "gpus",
    "gpus-per-node": "gpus",
}
# Those on which status, cancel and requeueing rest.
REARINGS_OPTIONS = [
    "array", "chdir", "dependency", "error", "job-name", "kill-on-invalid-dep", "no-requeue", "nodes",
    "ntasks", "ntasks-per-node", "open-mode", "output", "requeue", "signal", "wait",
]  # fmt: skip
# Beside `gpus`, these most often choose the kind of card.
_NODE_CHOICES = ["constraint", "prefer", "nodelist"]


def minutes(time: str) -> int:
    """A time limit in whole minutes.

    It takes Slurm's forms, but for MINUTES:SECONDS, which people read as hours and minutes.
    """
    found = _TIME.fullmatch(time)
    if not found:
        raise ValueError(f"write it as 4:00:00 for four hours, or 2-00:00:00 for two days, not '{time}'.")
    units = [60, 3600, 60, 1, 86400, 3600, 60, 1]
    return ceil(sum(int(part or 0) * unit for part, unit in zip(found.groups(), units, strict=True)) / 60)


def is_for_gpus(option: str, value: str | None) -> bool:
    """Whether an option of sbatch asks for GPUs, or makes sense only in a job that has some."""
    if option.startswith(("gres", "tres")):
        return option == "gres-flags" or "gpu" in (value or "")
    return "gpu" in option


def _time(time: str) -> str:
    if minutes(time) < MIN_MINUTES:
        raise ValueError(f"give at least {MIN_MINUTES} minutes. Four hours are 4:00:00.")
    return time


def _memory(memory: str) -> str:
    found = re.fullmatch(r"([1-9]\d*) ?([MGT])(?:i?B)?", memory, re.IGNORECASE)
    if not found:
        raise ValueError(f"give a whole number and its unit, as in 16G or 500M, not '{memory}'.")
    return found[1] + found[2].upper()


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("this must be one line of plain text.")
    return text


def _option(name: str) -> str:
    name = name.removeprefix("--").replace("_", "-")
    if not re.fullmatch(r"[a-z][a-z-]+", name):
        raise ValueError(f"'{name}' is not the long name of an option of sbatch, such as qos or mail-user.")
    if name in _KEYS:
        raise ValueError(f"use the key '{_KEYS[name]}' in place of this option.")
    if name in REARINGS_OPTIONS:
        raise ValueError("Rearing sets this option itself. Remove it.")
    return name


Text = Annotated[str, Field(min_length=1), AfterValidator(_one_line)]
Time = Annotated[str, AfterValidator(_time)]
Count = Annotated[int, Field(ge=1)]


class _Resources(Strict):
    partition: Text | None = None
    account: Text | None = None
    time: Time | None = None
    memory: Annotated[str, AfterValidator(_memory)] | None = None
    cpus: Count = 1
    options: dict[Annotated[str, AfterValidator(_option)], Text | None] = {}


class Site(_Resources):
    """What each job asks of Slurm, and how runs are packed into jobs."""

    time: Time
    gpus: Annotated[int, Field(ge=0)] = 0
    gpu_type: Text | None = None
    cpu_jobs: _Resources = _Resources()
    runs_per_job: Count | None = None
    retries: Annotated[int, Field(ge=0)] = 10
    setup: OneOrMore[str] = []

    def for_cpu_jobs(self) -> "Site":
        """What the jobs that run no network ask for."""
        given = self.cpu_jobs.model_dump(exclude_unset=True)
        given["time"] = self.cpu_jobs.time or self.time
        inherited = self.without_gpus()
        if self.gpus:
            options = {name: value for name, value in inherited.options.items() if name not in _NODE_CHOICES}
            inherited = inherited.model_copy(update={"options": options})
        return inherited.model_copy(update=given)

    def without_gpus(self) -> "Site":
        """The same, with nothing that asks for a GPU."""
        options = {name: value for name, value in self.options.items() if not is_for_gpus(name, value)}
        return self.model_copy(update={"gpus": 0, "gpu_type": None, "options": options})

    def options_set(self) -> set[str]:
        """The options of sbatch that this file gives a value, by a key or under `options`."""
        return {option for option, key in _KEYS.items() if getattr(self, key)} | set(self.options)

    def gpu_settings(self) -> list[str]:
        """The keys and options that it gives for GPUs."""
        keys = [key for key in ("gpus", "gpu_type") if getattr(self, key)]
        return keys + [name for name, value in self.options.items() if is_for_gpus(name, value)]


def load_site(path: str | Path) -> Site:
    """Reads and checks a site file."""
    return read_yaml(user_path(path)).validate(Site)
