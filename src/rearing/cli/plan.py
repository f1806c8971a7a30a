"""`rearing plan`."""

import sys
from collections.abc import Collection
from typing import TYPE_CHECKING

from rearing.cli.study import Jobs, Out, Set, StudyName, overrides_of, without_collecting
from rearing.study.engine.plan import Plan

if TYPE_CHECKING:
    from rearing.study.costs.estimate import Estimate

_MOST_LISTED = 10


def plan(study: StudyName, out: Out = None, overrides: Set = None, jobs: Jobs = None) -> None:
    """Check a study without training, and estimate its time, memory and disk."""
    from rearing.study.api import open_store
    from rearing.study.costs.estimate import estimate
    from rearing.study.engine.pool import limits_in_words
    from rearing.study.file.load import load_study
    from rearing.study.steps.plan import make_plan
    from rearing.study.steps.slow_checks import check_study

    loaded = load_study(study, overrides_of(overrides))
    with without_collecting():
        planned = make_plan(loaded)
        store = open_store(loaded, planned, out)
        finished = store.results(planned)
        check_study(loaded, planned, finished, everything=True)
    for warning in planned.warnings + limits_in_words(jobs, len(planned.trials + planned.runs)):
        print(f"warning: {warning}", file=sys.stderr)
    print(f"Study:   {planned.name}, in {store.folder}")
    _print_runs(planned)
    _print_phases(planned)
    _print_steps(planned, finished)
    if cost := estimate(loaded, planned, finished, jobs, store):
        _print_cost(cost)
    else:
        unused = ", and --jobs changes nothing here" if jobs else ""
        print(f"No corpus, n-gram or network is left to make, so there is no time to estimate{unused}.")


def _print_runs(planned: Plan) -> None:
    from rearing.report.wording import count

    sizes = {noun: len(planned.design[f"{noun}s"]) for noun in ("condition", "model", "seed")}
    # They are not crossed if some model has no seed, or no condition.
    crossed = len(planned.runs) == sizes["condition"] * sizes["model"] * sizes["seed"]
    parts = (" x " if crossed else ", ").join(count(size, noun) for noun, size in sizes.items() if size)
    print(f"Runs:    {len(planned.runs):,} ({parts}), after {count(len(planned.trials), 'tuning trial')}")
    for name, test in planned.tests.items():
        chance = "" if test["chance"] is None else f", chance {test['chance']:.0%}"
        print(f"Test:    {name}, {count(test['items'], 'item')}{chance}")


def _print_phases(planned: Plan) -> None:
    phased = {name: phases for name, phases in planned.conditions.items() if len(phases) > 1}
    for name in list(phased)[:_MOST_LISTED]:
        print(f"Phases:  {name}: " + ", then ".join(phase.source for phase in phased[name]))
    if len(phased) > _MOST_LISTED:
        print(f"         and those of {len(phased) - _MOST_LISTED:,} more conditions")
    trained = []
    for run in planned.runs:
        trained += [name for name in run.steps.values() if planned.steps[name].kind == "train"]
    if phased and trained:
        shared = "" if len(set(trained)) == len(trained) else ", since a shared one is trained once"
        print(f"         The runs' {len(trained):,} phases are {len(set(trained)):,} fits{shared}.")


def _print_steps(planned: Plan, finished: Collection[str]) -> None:
    fits = planned.fits()
    print(f"Fits:    {len(fits):,}, of which {sum(name in finished for name in fits):,} are cached")
    print(f"Steps:   {len(planned.steps):,}, of which {len(finished):,} are cached", flush=True)


def _print_cost(cost: "Estimate") -> None:
    from rearing.report.wording import count, listing
    from rearing.study.costs.fits import TYPICAL_VALIDATIONS
    from rearing.study.engine.display import duration

    whole = duration(cost.preparing + cost.training)
    print(
        f"Time:    about {whole}, with {count(cost.workers, 'worker')} of {count(cost.threads, 'thread')}: "
        f"{duration(cost.preparing)} for the corpora, and {duration(cost.training)} to train and score"
    )
    if cost.training_at_most > cost.training:
        most = duration(cost.preparing + cost.training_at_most)
        print(f"         if fits stop after {TYPICAL_VALIDATIONS} validations; {most} if none stops early")
    if cost.not_counted:
        print(f"         not counted, for lack of a timing: {listing(cost.not_counted, 3)}")
    for way, models in cost.products.items():
        print(f"Trained: {listing(models, 3)} in {way}")
    if cost.memory:
        print(f"Memory:  about {cost.memory / 1e9:.1f} GB a worker")
    print(f"Disk:    about {max(1, cost.disk / 1e6):,.0f} MB")
