"""What the fits that are not cached will cost, from a few timed steps on this machine."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any

from loky import BrokenProcessPool

from rearing.errors import StudyFailed
from rearing.study.engine.plan import Plan
from rearing.study.engine.pool import Worker, share_cores
from rearing.study.file.load import Study
from rearing.training.schedule import snapshot_updates, total_updates, validation_interval
from rearing.training.settings import Training

if TYPE_CHECKING:
    from rearing.study.costs.timing import Timing

# When a fit will stop early is not known before it does. This is typical of the presets.
TYPICAL_VALIDATIONS = 20
_BYTES_A_RESULT_ROW = 150


@dataclass(frozen=True)
class Estimate:
    seconds: float
    seconds_at_most: float  # If no fit stops early.
    memory: int  # Bytes, of one worker.
    disk: int
    workers: int
    threads: int


def estimate(study: Study, plan: Plan, finished: Collection[str], jobs: int | None) -> Estimate | None:
    """The networks' fits and their scoring, and generating languages. None if no network is left to fit."""
    networks, runs = set(study.networks), plan.trials + plan.runs
    fits = [
        (run.model, plan.steps[run.steps.get("train") or run.steps["trial"]])
        for run in runs
        if run.model in networks
    ]
    fits = [(model, step) for model, step in fits if step.name not in finished]
    if not fits or study.settings.corpus is None:
        return None
    workers, threads = share_cores(jobs, len(runs))
    # A tuned batch size is not known yet either, so the trials' mean stands for it.
    settings = {}
    for model in dict.fromkeys(model for model, _ in fits):
        tried = [
            plan.steps[run.steps["trial"]].settings["training"] for run in plan.trials if run.model == model
        ]
        training = study.training(model)
        batch = round(fmean(one["batch_tokens"] for one in tried)) if tried else training.batch_tokens
        settings[model] = training.model_copy(update={"batch_tokens": batch})
    worker = Worker(threads)
    try:
        corpus, timings, cards = worker.submit(_measure, study, plan, settings).result()
    except MemoryError as error:
        raise StudyFailed(f"in a trial step, {str(error) or 'there was too little memory.'}") from None
    except (BrokenProcessPool, RuntimeError) as error:
        raise StudyFailed(f"a trial step of training failed, perhaps for lack of memory: {error}") from None
    finally:
        worker.stop()
    workers, threads = share_cores(jobs or cards or None, len(runs))
    unmade = sum(step.kind == "language" and name not in finished for name, step in plan.steps.items())
    typical, longest, disk = [corpus.seconds] * unmade, [corpus.seconds] * unmade, corpus.disk
    for model, step in fits:
        timing, final = timings[model], step.kind == "train"
        training = settings[model].model_copy(update={"epochs": step.settings["training"]["epochs"]})
        typical.append(_seconds(timing, training, TYPICAL_VALIDATIONS) + final * timing.scoring)
        longest.append(_seconds(timing, training, None) + final * timing.scoring)
        copies = 1 + len(snapshot_updates(training, total_updates(training, timing.batches)))
        disk += final * (4 * timing.parameters * copies + _BYTES_A_RESULT_ROW * corpus.item_rows)
    # A checkpoint holds the weights, the best weights and Adam's two moments.
    disk += workers * 16 * max(timing.parameters for timing in timings.values())
    at_once = min(workers, cards or workers)  # Fits that share a card are taken to gain nothing by it.
    seconds, at_most = (max(sum(each) / at_once, *each) for each in (typical, longest))
    return Estimate(
        seconds, at_most, max(timing.memory for timing in timings.values()), disk, workers, threads
    )


def _measure(study: Study, plan: Plan, settings: dict[str, Training]) -> Any:
    from rearing.study.costs.timing import measure

    return measure(study, plan, settings)


def _seconds(timing: "Timing", training: Training, validations: int | None) -> float:
    epochs = total_updates(training, timing.batches) / timing.batches
    epochs_a_validation = validation_interval(training, timing.sequences, timing.batches) / timing.sequences
    if training.stop_after and validations:
        epochs = min(epochs, validations * epochs_a_validation)
    return epochs * timing.epoch + max(1, epochs / epochs_a_validation) * timing.validation
