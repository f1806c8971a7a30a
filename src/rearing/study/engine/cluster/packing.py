"""Dividing a plan's steps among jobs, and the jobs among arrays."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from math import ceil

from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan

JOBS_A_STAGE = 200  # Unless the site says how many runs a job takes. Sites limit the jobs of one user.
Owner = tuple[int, ...]  # Some runs and trials, by their places in the plan.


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
    """The arrays for the named steps of a plan, each after all that it needs.

    A run's own steps stay in one job. A job takes `runs_per_job` runs, or by default at least one for each of
    its `workers`. An array has at most `max_array` jobs.
    """
    preparation = [
        name for name, step in plan.steps.items() if KINDS[step.kind].preparation and name in names
    ]
    arrays = [Array("prepare", [preparation])] if preparation else []
    stages: dict[tuple[int, str], list[list[str]]] = defaultdict(list)
    for (level, _), steps in _units(plan, names).items():
        work = "fit" if any(KINDS[plan.steps[name].kind].fit for name in steps) else "other"
        stages[level, work].append(steps)
    for (_, work), units in sorted(stages.items()):
        size = runs_per_job or max(workers, ceil(len(units) / JOBS_A_STAGE))
        jobs = [list(chain.from_iterable(some)) for some in _chunks(units, size)]
        arrays += [Array(work, some) for some in _chunks(jobs, max_array)]
    return arrays


def _units(plan: Plan, names: Collection[str]) -> dict[tuple[int, Owner], list[str]]:
    """The steps that stay together, by level and owner. A step needs only lower levels, and its own unit."""
    owners = _owners(plan)
    levels: dict[str, int] = {}
    units: dict[tuple[int, Owner], list[str]] = defaultdict(list)
    for name, step in plan.steps.items():
        if name not in names or KINDS[step.kind].preparation:
            continue
        levels[name] = 0
        for need, _ in step.needs.values():
            if need in levels:
                level_after = levels[need] if owners[need] == owners[name] else levels[need] + 1
                levels[name] = max(levels[name], level_after)
        units[levels[name], owners[name]].append(name)
    return units


def _owners(plan: Plan) -> dict[str, Owner]:
    """For each step, the runs that it is a part of. So a phase that runs share stays with its own scores.

    Light steps that are shared, such as choosing among trials, have no owner, and so all go together.
    """
    users: dict[str, list[int]] = {name: [] for name in plan.steps}
    for number, run in enumerate(plan.trials + plan.runs):
        for name in run.steps.values():
            users.setdefault(name, []).append(number)
    fitting = {tuple(users[name]) for name, step in plan.steps.items() if KINDS[step.kind].fit}
    owners: dict[str, Owner] = {}
    for name, runs in users.items():
        owners[name] = tuple(runs) if len(runs) == 1 or tuple(runs) in fitting else ()
    return owners


def _chunks(items: list[list[str]], size: int) -> Iterator[list[list[str]]]:
    return (items[start : start + size] for start in range(0, len(items), size))
