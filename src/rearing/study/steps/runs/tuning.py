"""The trials of a search, and the choice among them, on validation loss alone."""

from typing import Any

from rearing.errors import choices
from rearing.files import read_json, write_json
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.plan import Need, Plan, Run
from rearing.study.engine.worker import Job
from rearing.study.file.networks import CheckedNetwork
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.runs.stages import Stage
from rearing.study.steps.runs.train import Train
from rearing.training.settings import MAX_TRIALS, Training
from rearing.training.tuning import FIRST_TRIAL_SEED, trials


class Trial(Train):
    """Writes trial.json, with its settings and its `validation_loss`, which is None if it diverged."""

    def run(self, job: Job) -> None:
        from rearing.training.run import Diverged

        try:
            loss = self.fit(job, open_corpus(job), self.training, None).validation_loss
        except Diverged:  # That is a result like any other: those settings are no good.
            loss = None
        write_json(job.out / "trial.json", {"validation_loss": loss, **self.training.model_dump()})


class Choose(Strict):
    """Writes choice.json. best/ holds only the settings, so the same winner retrains nothing."""

    searched: list[str]

    def run(self, job: Job) -> None:
        trials = {
            int(number): read_json(path / "trial.json") for number, path in job.inputs_of("trial").items()
        }
        finite = [number for number in sorted(trials) if trials[number]["validation_loss"] is not None]
        if not finite:
            raise FloatingPointError("every trial diverged. Search lower learning rates.")
        best = min(finite, key=lambda number: trials[number]["validation_loss"])
        (job.out / "best").mkdir()
        write_json(job.out / "best" / "settings.json", {key: trials[best][key] for key in self.searched})
        write_json(job.out / "choice.json", {"trial": best})


class TuningPlanner:
    """Plans the search of one network's settings. For a network with no `tuning` it adds nothing."""

    def __init__(self, plan: Plan, model: str, network: CheckedNetwork, stages: dict[str, list[Stage]]):
        self._plan, self._model, self._network = plan, model, network
        tuning, scope = network.tuning, network.tuning_scope
        self._trials = trials(tuning) if tuning else []  # The values that each one tries, by setting.
        if len(self._trials) > MAX_TRIALS:
            raise scope.error(f"the grid is over the limit of {MAX_TRIALS:,} trials. Thin it.")
        self._searched = list(self._trials[0]) if self._trials else []
        self._shorter = {"epochs": tuning.epochs, "tokens": None} if tuning and tuning.epochs else {}
        self._tuned_on: Stage | None = None  # One stage for all, or None for each on its own.
        if tuning and tuning.condition is not None:
            if tuning.condition not in stages:
                advice = choices(tuning.condition, stages)
                raise scope.error(f"there is no condition '{tuning.condition}'. {advice}", "condition")
            own = stages[tuning.condition]
            self._tuned_on = [stage for stage in own if stage is own[0] or stage.settings.learns == "all"][-1]
        self._files = next(iter(network.earlier.files.values())) if network.earlier else []
        self._choices: dict[str, Need] = {}  # By the stage's label, which is the same for every seed.

    @property
    def largest_batch(self) -> int | None:
        """None if `batch_tokens` is not searched."""
        return max((int(one["batch_tokens"]) for one in self._trials if "batch_tokens" in one), default=None)

    def applies_to(self, stage: Stage) -> bool:
        """A phase that sets what the search would is trained as it says, with no tuning.

        So is a later one in which only new words learn, since a trial has no earlier phase to start from.
        """
        if stage.previous and self._network.learns_in(stage.settings) == "new_words":
            return False
        return bool(self._trials) and not set(self._searched) & set(stage.settings.own_training())

    def trial_count(self, stages: list[Stage]) -> int:
        """How many trials `add_trials` will add for all these stages."""
        return len(self._trials) * sum(map(self._has_trials, stages))

    def add_trials(self, stage: Stage) -> None:
        """Each trial starts from scratch, also in a later phase, so that no seed's run decides the choice."""
        if self._trials and not self.applies_to(stage):
            self._network.scope.warn(
                f"A phase that sets `{'` or `'.join(self._searched)}` itself is not tuned."
                if self._network.learns_in(stage.settings) == "all"
                else "A later phase in which only new words learn is not tuned. Give it a `learning_rate`."
            )
        if not self._has_trials(stage):
            return
        if stage.previous:
            self._network.scope.warn(
                "The trials for a later phase start from scratch, with nothing frozen, so they choose the "
                "settings that suit a new network. To choose others, give them in that phase's `training`."
            )
        label, tried = f"{stage.label} / {self._model}", {}
        choose, untuned = f"choose {label}", self._network.training_in(stage.settings)
        for number, values in enumerate(self._trials, 1):
            trial = Trial(
                network=self._network.architecture,
                training=untuned.model_copy(update={**self._shorter, **values}),
                seed=FIRST_TRIAL_SEED + number,
                freeze=[] if stage.previous else stage.freeze,
                **self._start(stage),
            )
            step = self._plan.add(
                "trial", f"tune {label} / trial {number}", trial, stage.corpus_needs(), self._files
            )
            self._plan.trials.append(
                Run(stage.label, self._model, number, {"trial": step.name, "choose": choose})
            )
            tried[f"trial:{number}"] = step.need()
        self._choices[stage.label] = self._plan.add(
            "choose", choose, Choose(searched=self._searched), tried
        ).need("best")

    def choice_for(self, stage: Stage) -> Need:
        """The settings that won, for a stage to which the tuning applies."""
        return self._choices[(self._tuned_on or stage).label]

    def without_searched(self, training: Training) -> Training:
        """With the defaults for what the search sets, since those values must not be in a run's key."""
        return training.model_copy(update={key: Training.model_fields[key].default for key in self._searched})

    def _start(self, stage: Stage) -> dict[str, Any]:
        """A continued model's trials start from the model that its first seed does."""
        network = self._network
        if network.earlier is None:
            return {}
        taught = [*network.new_words, *stage.taught]
        return {"start": network.earlier.first, "taught": taught, "learns": network.learns_in(stage.settings)}

    def _has_trials(self, stage: Stage) -> bool:
        return stage is self._tuned_on if self._tuned_on else self.applies_to(stage)
