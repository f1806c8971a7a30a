"""What a network's fit costs, from the timing of a few of its updates."""

from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from rearing.models.architectures import Architecture
from rearing.study.costs.samples import Sample, StepCost
from rearing.study.engine.plan import Plan, Run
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
class Fit:
    """A tuning trial, or one phase of a run."""

    model: str
    network: Architecture
    training: Training
    recipe: Recipe
    copies: int  # How many times the size of its weights is stored: none for a trial.
    is_scored: bool
    vocabulary: int | None = None  # A continued model's own.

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
            training.updates_wanted and (self.recipe, training.epochs, training.tokens),
            training.optimizer,
            training.output_sample,
            training.products,
            training.precision,
        )


def unfinished_fits(study: Study, plan: Plan, finished: Collection[str]) -> dict[str, Fit]:
    """Each step that trains a network and is not cached, by name. A phase that runs share is there once."""
    # A tuned batch size is not known yet, so the trials' mean stands for it.
    tried: dict[str, list[int]] = {}
    for run in plan.trials:
        tried.setdefault(run.model, []).append(_training(plan, run.steps["trial"]).batch_tokens)
    fits: dict[str, Fit] = {}
    for run in plan.trials + plan.runs:
        for role, name in run.steps.items():
            number, own_role = Run.phase_of(role)
            if run.model not in study.networks or own_role not in ("train", "trial") or name in finished:
                continue
            training = _training(plan, name)
            if run.model in tried:
                training = training.model_copy(update={"batch_tokens": round(fmean(tried[run.model]))})
            recipe = _recipe(study.corpora, run.condition, number)
            network, earlier = study.networks[run.model].architecture, study.networks[run.model].earlier
            # The optimizer's two moments are kept for a phase that goes on with them.
            copies = 3 if plan.steps[name].settings.get("keeps_optimizer") else 1
            is_scored = role.replace(own_role, "score") in run.steps or (
                name in fits and fits[name].is_scored
            )
            fits[name] = Fit(
                run.model,
                network,
                training,
                recipe,
                copies if own_role == "train" else 0,
                is_scored,
                earlier.vocabulary if earlier else None,
            )
    return fits


def fit_cost(fit: Fit, timing: "Timing", sample: Sample, validations: int | None) -> StepCost:
    """To train and score it, if it stops early after so many `validations`, or with None if it does not."""
    seconds = _seconds(timing, sample, fit.training, validations)
    if not fit.copies:
        return StepCost(seconds, 0)
    snapshots = len(snapshot_updates(fit.training, _updates(timing, sample, fit.training)))
    disk = 4 * timing.parameters * (fit.copies + snapshots)
    if not fit.is_scored:
        return StepCost(seconds, disk)
    return StepCost(seconds + timing.scoring * sample.tested, disk + _BYTES_A_RESULT_ROW * sample.item_rows)


def _training(plan: Plan, step: str) -> Training:
    return Training.model_validate(plan.steps[step].settings["training"])


def _recipe(corpora: Corpora, condition: str, phase: int | None) -> Recipe:
    if condition not in corpora.conditions:  # A trial of an earlier phase is named "CONDITION, phase N".
        condition, _, number = condition.rpartition(", phase ")
        phase = int(number)
    return corpora.conditions[condition][phase - 1 if phase else -1].recipe


def _updates(timing: "Timing", sample: Sample, training: Training) -> int:
    if training.tokens:
        return min(
            max(1, round(training.tokens / timing.tokens_a_batch)), training.max_updates or training.tokens
        )
    batches = max(1, round(sample.train / timing.tokens_a_batch))
    return min(training.epochs * batches, training.max_updates or training.epochs * batches)


def _seconds(timing: "Timing", sample: Sample, training: Training, validations: int | None) -> float:
    epochs = _updates(timing, sample, training) * timing.tokens_a_batch / sample.train
    if training.validate_every:
        epochs_a_validation = training.validate_every * timing.tokens_a_sequence / sample.train
    else:
        epochs_a_validation = 1 if training.stop_after or training.halve_after else min(1, epochs / 10)
    if training.stop_after and validations:
        epochs = min(epochs, validations * epochs_a_validation)
    validating = max(1, epochs / epochs_a_validation) * sample.validation * timing.validation
    return epochs * sample.train * timing.learning + validating
