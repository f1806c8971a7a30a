"""What the steps that are not cached will cost, from some real work on this machine."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from loky import BrokenProcessPool

from rearing.errors import StudyFailed
from rearing.study.costs.fits import TYPICAL_VALIDATIONS, fit_cost, unfinished_fits
from rearing.study.costs.rehearsal import rehearse, steps_to_rehearse
from rearing.study.costs.samples import StepCost, sample_corpora, sample_sources
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.plan import Plan
from rearing.study.engine.pool import Worker, share_cores
from rearing.study.engine.store import Store
from rearing.study.file.load import Study

_CHECKPOINT_BYTES = 16  # For each parameter: the weights, the best weights and Adam's two moments.


@dataclass(frozen=True)
class Estimate:
    """Times are in seconds on the clock, and sizes in bytes."""

    preparing: float
    training: float  # And scoring, n-grams included.
    training_at_most: float  # If no fit stops early.
    memory: int | None  # Of one worker, if it has a network to train.
    disk: float
    workers: int
    threads: int
    products: dict[str, list[str]]  # Each way of taking matrix products, with the models that take it.
    not_counted: list[str]  # The unfinished steps that may take long, but could not be timed.


def estimate(
    study: Study, plan: Plan, finished: Collection[str], jobs: int | None, store: Store | None = None
) -> Estimate | None:
    """The cost of the corpora, n-grams and networks that are still to be made. None if there are none."""
    fits = unfinished_fits(study, plan, finished)
    light = [name for name in steps_to_rehearse(plan) if name not in finished]
    unmade = [name for name, step in plan.steps.items() if KINDS[step.kind].source and name not in finished]
    if not fits and not light and not unmade:
        return None
    sources = sample_sources(study.corpora, with_lines=bool(light))
    samples = sample_corpora(study.corpora, sources, _item_rows(plan))
    timed = {fit.timed_as: fit for fit in fits.values()}
    run_count = len(plan.trials + plan.runs)
    workers, threads = share_cores(jobs, run_count)

    costs = {name: sources[name].cost for name in unmade}
    timings, cards = {}, 0
    worker = Worker(threads)
    try:
        if timed:
            asked = []
            for fit in timed.values():
                sample = samples[fit.recipe]
                asked.append(
                    (
                        fit.network,
                        fit.training,
                        replace(sample, vocabulary=fit.vocabulary or sample.vocabulary),
                    )
                )
            measured, cards = worker.submit(_time_fits, asked, study.settings.device, store).result()
            timings = dict(zip(timed, measured, strict=True))
        if light:
            costs.update(worker.submit(rehearse, plan, light, sources).result())
    except MemoryError as error:
        raise StudyFailed(f"in a trial step, {str(error) or 'there was too little memory.'}") from None
    except (BrokenProcessPool, RuntimeError) as error:
        raise StudyFailed(f"a trial step failed, perhaps for lack of memory: {error}") from None
    finally:
        worker.stop()

    corpora = {name: cost for name, cost in costs.items() if KINDS[plan.steps[name].kind].preparation}
    preparing = _clock_time(plan, corpora, workers)
    typical = {name: cost for name, cost in costs.items() if name not in corpora}
    longest = dict(typical)
    for name, fit in fits.items():
        typical[name] = fit_cost(fit, timings[fit.timed_as], samples[fit.recipe], TYPICAL_VALIDATIONS)
        longest[name] = fit_cost(fit, timings[fit.timed_as], samples[fit.recipe], None)
    if cards:
        workers, threads = share_cores(jobs or cards, run_count)
    at_once = min(workers, cards or workers)  # Fits that share a card are taken to gain nothing by it.
    largest = max((timing.parameters for timing in timings.values()), default=0)
    stored = sum(cost.disk for cost in [*corpora.values(), *typical.values()])
    baselines = [name for name, step in plan.steps.items() if step.kind == "baseline"]
    products: dict[str, list[str]] = {}
    for way, model in dict.fromkeys((timings[key].products, fit.model) for key, fit in timed.items()):
        products.setdefault(way, []).append(model)
    return Estimate(
        preparing=preparing,
        training=_clock_time(plan, typical, at_once),
        training_at_most=_clock_time(plan, longest, at_once),
        memory=max((timing.memory for timing in timings.values()), default=None),
        disk=stored + workers * _CHECKPOINT_BYTES * largest,
        workers=workers,
        threads=threads,
        products=products,
        not_counted=[name for name in light + baselines if name not in costs and name not in finished],
    )


def _clock_time(plan: Plan, costs: dict[str, StepCost], workers: int) -> float:
    """The workers share the steps, but a chain of steps, such as a run's phases, goes one after another."""
    ends: dict[str, float] = {}
    for name, step in plan.steps.items():
        start = max((ends[need] for need, _ in step.needs.values()), default=0)
        ends[name] = start + (costs[name].seconds if name in costs else 0)
    return max(sum(cost.seconds for cost in costs.values()) / workers, *ends.values())


def _item_rows(plan: Plan) -> int:
    return sum(test["items"] * test["alternatives"] for test in plan.tests.values())


def _time_fits(fits: list[Any], device: Any, store: Store | None) -> Any:
    """Only the worker imports torch."""
    from rearing.study.costs.timing import measure

    return measure(fits, device, store)
