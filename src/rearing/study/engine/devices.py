"""Dividing a study's fits between the GPUs and the cores beside them.

A device changes how sums are rounded, so it must never go with a condition or a model. Each seed therefore
goes whole to one kind of device, and so does each number of tuning trial.
"""

from collections import defaultdict
from math import ceil

from rearing.files import read_json
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.store import Result

# Both are estimates. A small network leaves most of a card idle; a larger one would hold a core for too long.
SMALL_PARAMETERS = 4_000_000
CORES_A_CARD = 4


def fits_for_cores(plan: Plan, results: dict[str, Result], cards: int, cores: int) -> set[str]:
    """The steps that run a network on the `cores` that the `cards` leave free, in a study of small networks.

    The last seeds go to the cores, as many as end the study soonest. A seed that has begun on one kind of
    device stays on it.
    """
    names: set[str] = set()
    fits = set(plan.fits())
    for runs in (plan.trials, plan.runs):
        groups = _fits_by_number(plan, runs)
        chosen = _last_groups(groups, fits, cards, cores)
        for number, steps in groups.items():
            begun_on = _device_so_far(steps, results)
            if begun_on == "cpu" or (begun_on is None and number in chosen):
                names.update(steps)
    return names


def _fits_by_number(plan: Plan, runs: list[Run]) -> dict[int, list[str]]:
    groups: dict[int, list[str]] = defaultdict(list)
    for run in runs:
        if run.number is not None:
            groups[run.number] += [name for name in run.steps.values() if KINDS[plan.steps[name].kind].fit]
    return {number: steps for number, steps in groups.items() if steps}


def _last_groups(groups: dict[int, list[str]], fits: set[str], cards: int, cores: int) -> list[int]:
    if not groups:
        return []
    size = max(len(fits.intersection(steps)) for steps in groups.values())

    def time_with(taken: int) -> float:
        """In the time of one fit on a core."""
        on_cards = ceil((len(groups) - taken) * size / cards) / CORES_A_CARD
        return max(on_cards, ceil(taken * size / cores))

    taken = min(range(len(groups)), key=time_with)
    return list(groups)[len(groups) - taken :]


def _device_so_far(steps: list[str], results: dict[str, Result]) -> str | None:
    """As the record of a finished run names it: "cpu", or a card's name."""
    for name in steps:
        if name in results and "run.json" in results[name].checksums:
            return read_json(results[name].folder / "run.json")["summary"].get("device")
    return None
