"""Dividing a plan's steps among jobs, and the jobs among arrays."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from math import ceil

from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan

JOBS_A_STAGE = 200  # Unless the site says how many runs a job takes. Sites limit the jobs of one user.


@dataclass(frozen=True)
class Array:
    """Jobs that can all run at once. Each is a list of steps' names."""

    work: str  # "prepare", "fit" (they run networks), "other" or "report".
    jobs: list[list[str]]

    @property
    def steps(self) -> list[str]:
        """Those of all its jobs."""
        return list(chain.from_iterable(self.jobs))


def pack(
    plan: Plan, names: Collection[str], runs_per_job: int | None, max_array: int, workers: int = 1
) -> list[Array]:
    """Each array comes after all that it needs. A run's steps stay in one job."""
    preparation = [
        name for name, step in plan.steps.items() if KINDS[step.kind].preparation and name in names
    ]
    arrays = [Array("prepare", [preparation])] if preparation else []
    stages: dict[tuple[int, str], list[list[str]]] = defaultdict(list)
    for (level, _), steps in _units(plan, names).items():
        stages[level, "fit" if any(KINDS[plan.steps[name].kind].fit for name in steps) else "other"].append(
            steps
        )
    for (_, work), units in sorted(stages.items()):
        size = runs_per_job or max(workers, ceil(len(units) / JOBS_A_STAGE))
        jobs = [[name for unit in some for name in unit] for some in _chunks(units, size)]
        arrays += [Array(work, some) for some in _chunks(jobs, max_array)]
    return arrays


def _units(plan: Plan, names: Collection[str]) -> dict[tuple[int, object], list[str]]:
    """The steps that stay together, by level and owner. A level needs only lower ones, and its owner's own.

    A run owns the steps that no other run has. Of the rest, each fit stands alone, and the light ones,
    such as choosing among trials, all go together.
    """
    runs = [list(run.steps.values()) for run in plan.trials + plan.runs]
    uses = Counter(name for steps in runs for name in steps)
    owners: dict[str, object] = {
        name: number for number, steps in enumerate(runs) for name in steps if uses[name] == 1
    }
    levels: dict[str, int] = {}
    units: dict[tuple[int, object], list[str]] = defaultdict(list)
    for name, step in plan.steps.items():
        if name in names and not KINDS[step.kind].preparation:
            owner = owners.setdefault(name, name if KINDS[step.kind].fit else None)
            needs = (need for need, _ in step.needs.values() if need in levels)
            levels[name] = max((levels[need] + (owners[need] != owner) for need in needs), default=0)
            units[levels[name], owner].append(name)
    return units


def _chunks(items: list[list[str]], size: int) -> Iterator[list[list[str]]]:
    return (items[start : start + size] for start in range(0, len(items), size))
