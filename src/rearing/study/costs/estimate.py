"""What the fits that are not cached will cost, from a few timed steps on this machine."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any

from loky import BrokenProcessPool

from rearing.errors import StudyFailed
from rearing.models.architectures import Architecture
from rearing.study.costs.samples import Sample, sample_corpora
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.pool import Worker, share_cores
from rearing.study.file.load import Study
from rearing.study.file.recipes import Corpora, Recipe
from rearing.training.schedule import snapshot_updates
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
    """The networks' fits and their scoring, and generating sources. None if no network is left to fit."""
    fits = _fits(study, plan, finished)
    if not fits:
        return None
    runs = len(plan.trials + plan.runs)
    workers, threads = share_cores(jobs, runs)
    rows = sum(test["items"] * test["alternatives"] for test in plan.tests.values())
    samples = sample_corpora(study.corpora, rows)
    timed = {fit.timed_as: (fit.network, fit.training, samples[fit.recipe]) for fit in fits}
    worker = Worker(threads)
    try:
        measured, cards = worker.submit(_measure, list(timed.values()), study.settings.device).result()
    except MemoryError as error:
        raise StudyFailed(f"in a trial step, {str(error) or 'there was too little memory.'}") from None
    except (BrokenProcessPool, RuntimeError) as error:
        raise StudyFailed(f"a trial step of training failed, perhaps for lack of memory: {error}") from None
    finally:
        worker.stop()
    timings = dict(zip(timed, measured, strict=True))
    workers, threads = share_cores(jobs or cards or None, runs)
    unmade = sum(step.kind == "language" and name not in finished for name, step in plan.steps.items())
    typical = [fmean(sample.seconds for sample in samples.values())] * unmade
    longest, disk = typical.copy(), sum(sample.disk for sample in samples.values())
    for fit in fits:
        timing, sample = timings[fit.timed_as], samples[fit.recipe]
        scoring = timing.scoring * sample.tested if fit.is_kept else 0
        typical.append(_seconds(timing, sample, fit.training, TYPICAL_VALIDATIONS) + scoring)
        longest.append(_seconds(timing, sample, fit.training, None) + scoring)
        copies = 1 + len(snapshot_updates(fit.training, _updates(timing, sample, fit.training)))
        disk += fit.is_kept * (4 * timing.parameters * copies + _BYTES_A_RESULT_ROW * rows)
    # A checkpoint holds the weights, the best weights and Adam's two moments.
    disk += workers * 16 * max(timing.parameters for timing in measured)
    at_once = min(workers, cards or workers)  # Fits that share a card are taken to gain nothing by it.
    seconds, at_most = (max(sum(each) / at_once, *each) for each in (typical, longest))
    return Estimate(seconds, at_most, max(timing.memory for timing in measured), disk, workers, threads)


@dataclass(frozen=True)
class _Fit:
    model: str
    network: Architecture
    training: Training
    recipe: Recipe
    is_kept: bool  # A trial is neither stored nor scored.

    @property
    def timed_as(self) -> tuple[object, ...]:
        """Fits that have this in common take equally long for each token."""
        training = self.training
        return (
            self.model,
            self.recipe.vocabulary,
            training.sequences,
            training.block_length,
            training.batch_tokens,
        )


def _fits(study: Study, plan: Plan, finished: Collection[str]) -> list[_Fit]:
    """Each step that trains a network and is not cached, once."""
    # A tuned batch size is not known yet, so the trials' mean stands for it.
    tried: dict[str, list[int]] = {}
    for run in plan.trials:
        tried.setdefault(run.model, []).append(_training(plan, run.steps["trial"]).batch_tokens)
    fits = {}
    for run in plan.trials + plan.runs:
        for role, name in run.steps.items():
            number, own_role = Run.phase_of(role)
            if run.model not in study.networks or own_role not in ("train", "trial") or name in finished:
                continue
            training = _training(plan, name)
            if run.model in tried:
                training = training.model_copy(update={"batch_tokens": round(fmean(tried[run.model]))})
            recipe = _recipe(study.corpora, run.condition, number)
            network = study.networks[run.model].architecture
            fits[name] = _Fit(run.model, network, training, recipe, own_role == "train")
    return list(fits.values())


def _training(plan: Plan, step: str) -> Training:
    return Training.model_validate(plan.steps[step].settings["training"])


def _recipe(corpora: Corpora, condition: str, phase: int | None) -> Recipe:
    if condition not in corpora.conditions:  # A trial of an earlier phase is named "CONDITION, phase N".
        condition, _, number = condition.rpartition(", phase ")
        phase = int(number)
    return corpora.conditions[condition][phase - 1 if phase else -1].recipe


def _measure(fits: list[tuple[Architecture, Training, Sample]], device: Any) -> Any:
    from rearing.study.costs.timing import measure

    return measure(fits, device)


def _updates(timing: "Timing", sample: Sample, training: Training) -> int:
    if training.tokens:
        return min(
            max(1, round(training.tokens / timing.tokens_a_batch)), training.max_updates or training.tokens
        )
    batches = max(1, round(sample.train / timing.tokens_a_batch))
    return min(training.epochs * batches, training.max_updates or training.epochs * batches)


def _seconds(timing: "Timing", sample: Sample, training: Training, validations: int | None) -> float:
    """To train, if it stops early after so many `validations`, or with None if it does not."""
    epochs = _updates(timing, sample, training) * timing.tokens_a_batch / sample.train
    if training.validate_every:
        epochs_a_validation = training.validate_every * timing.tokens_a_sequence / sample.train
    else:
        epochs_a_validation = 1 if training.stop_after or training.halve_after else min(1, epochs / 10)
    if training.stop_after and validations:
        epochs = min(epochs, validations * epochs_a_validation)
    validating = max(1, epochs / epochs_a_validation) * sample.validation * timing.validation
    return epochs * sample.train * timing.learning + validating
