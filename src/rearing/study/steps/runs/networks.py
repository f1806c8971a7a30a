"""Planning the runs of each network: its tuning, its phases and its scores, in each condition."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

from rearing.errors import choices
from rearing.inputs.references import Scope
from rearing.study.engine.keys import digest
from rearing.study.engine.plan import Need, Plan, Run
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.top_level import MAX_RUNS
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpus, PlannedPhase
from rearing.study.steps.runs.exposure import Exposure
from rearing.study.steps.runs.lengths import CheckLengths
from rearing.study.steps.runs.score import plan_scores
from rearing.study.steps.runs.train import Train
from rearing.study.steps.runs.tuning import Choose, Trial
from rearing.study.steps.tests.plan import PlannedTest
from rearing.training.settings import MAX_TRIALS, Training, check_training
from rearing.training.tuning import FIRST_TRIAL_SEED, trials


@dataclass(eq=False)
class _Stage:
    """A phase, after all those that come before it. Conditions that begin alike share their stages."""

    label: str  # That of a condition which ends here, or else of the first phase that is this.
    phase: PlannedPhase
    number: int
    previous: "_Stage | None"
    final: PlannedCorpus | None  # The corpus that the condition ends on, if that has another vocabulary.
    ends_a_condition: bool = False
    keeps_optimizer: bool = False
    steps: dict[tuple[str, int], str] = field(
        default_factory=dict
    )  # By model and seed, once they are planned.


def plan_networks(
    plan: Plan,
    scope: Scope,
    networks: Mapping[str, CheckedNetwork],
    seeds: list[int],
    conditions: Conditions,
    tests: dict[str, PlannedTest],
    constructions: list[str],
) -> None:
    """Adds a run of each network with each seed in each condition."""
    stages = _stages(conditions)
    distinct = list(dict.fromkeys(chain.from_iterable(stages.values())))
    planners = [_NetworkPlanner(plan, name, network, stages) for name, network in networks.items()]
    fits = sum(len(distinct) * len(seeds) + planner.trial_count(len(distinct)) for planner in planners)
    if fits > MAX_RUNS:
        raise scope.error(f"the study has {fits:,} fits, over the limit of {MAX_RUNS:,}. Split it.")
    for planner in planners:
        planner.check(distinct)
    for stage in distinct:
        for planner in planners:
            planner.tune(stage)
    # Seed by seed, so that a study that is stopped half-way has some of everything.
    for seed in seeds:
        for condition, own_stages in stages.items():
            for planner in planners:
                steps = planner.run(condition, own_stages, seed, conditions[condition], tests, constructions)
                plan.runs.append(Run(condition, planner.name, seed, steps))


def scoring_limits(networks: Mapping[str, CheckedNetwork], conditions: Conditions) -> dict[str, int]:
    """How many tokens each network with learned positions can score, after any phase that is tested."""
    limits: dict[str, int] = {}
    for name, network in networks.items():
        for phases in conditions.values():
            for phase in [*(one for one in phases[:-1] if one.settings.test), phases[-1]]:
                training = network.training_in(phase.settings)
                limit = network.architecture.longest_scored(
                    training.block_length if training.sequences == "blocks" else None
                )
                if limit is not None:
                    limits[name] = min(limit, limits.get(name, limit))
    return limits


def _stages(conditions: Conditions) -> dict[str, list[_Stage]]:
    known: dict[tuple[object, ...], _Stage] = {}
    stages: dict[str, list[_Stage]] = {}
    for name, phases in conditions.items():
        stages[name], last = [], phases[-1].corpus
        previous: _Stage | None = None
        for number, phase in enumerate(phases, 1):
            final = last if phase.corpus.vocabulary_id != last.vocabulary_id else None
            reset = sorted(phase.settings.reset) if previous else []
            settings = digest([phase.settings.own_training(), reset, sorted(phase.settings.freeze)])
            identity = (previous, phase.corpus, settings, final and final.vocabulary_id)
            stage = known.setdefault(
                identity, _Stage(f"{name}, phase {number}", phase, number, previous, final)
            )
            if previous and "optimizer" not in reset:
                previous.keeps_optimizer = True
            if number == len(phases) and not stage.ends_a_condition:
                stage.label, stage.ends_a_condition = name, True
            stages[name].append(stage)
            previous = stage
    return stages


class _NetworkPlanner:
    def __init__(self, plan: Plan, name: str, network: CheckedNetwork, stages: dict[str, list[_Stage]]):
        self.plan, self.name, self.network = plan, name, network
        tuning, scope = network.tuning, network.tuning_scope
        self.trials = trials(tuning) if tuning else []
        if len(self.trials) > MAX_TRIALS:
            raise scope.error(f"the grid is over the limit of {MAX_TRIALS:,} trials. Thin it.")
        self.tuned_on: _Stage | None = None  # One stage for all, or None for each on its own.
        if tuning and tuning.condition is not None:
            if tuning.condition not in stages:
                advice = choices(tuning.condition, stages)
                raise scope.error(f"there is no condition '{tuning.condition}'. {advice}", "condition")
            self.tuned_on = stages[tuning.condition][-1]
        self.searched = list(self.trials[0]) if self.trials else []
        self.choices: dict[_Stage, Need] = {}

    def trial_count(self, stages: int) -> int:
        return len(self.trials) * (1 if self.tuned_on else stages)

    def check(self, stages: list[_Stage]) -> None:
        """Refuses now what the corpora's sizes already rule out, and adds a step to check the rest."""
        architecture, checked, unknown = self.network.architecture, set(), {}
        batch_tokens = 0
        for stage in stages:
            corpus, settings = stage.phase.corpus, stage.phase.settings
            training = self.network.training_in(settings)
            batch = int(
                max(trial.get("batch_tokens", training.batch_tokens) for trial in self.trials or [{}])
            )
            block = training.block_length if training.sequences == "blocks" else None
            names_parts = bool({"embeddings", "body"} & {*settings.reset, *settings.freeze})
            names_parts = names_parts or training.optimizer == "muon"  # It leaves the embeddings to AdamW.
            with self.network.scope.at():
                check_training(training)
                if (corpus.vocabulary, block, corpus.longest, batch, names_parts) not in checked:
                    checked.add((corpus.vocabulary, block, corpus.longest, batch, names_parts))
                    sized = architecture.sized_for(stage.final.vocabulary) if stage.final else architecture
                    sized.parameter_count(corpus.vocabulary)
                    for length in filter(None, (block, corpus.longest)):
                        sized.check_length(length, batch, corpus.vocabulary)
                    if names_parts:
                        sized.check_parts(corpus.vocabulary)
            if block is None and corpus.longest is None:
                unknown.update({f"{role}:{corpus.name}": need for role, need in corpus.training.items()})
                batch_tokens = max(batch_tokens, training.batch_tokens)
        if unknown:
            lengths = CheckLengths(network=architecture, batch_tokens=batch_tokens)
            self.plan.add("lengths", f"check lengths for {self.name}", lengths, unknown)

    def tune(self, stage: _Stage) -> None:
        """Each trial starts from scratch, also in a later phase, so that no seed's run decides the choice."""
        tuning = self.network.tuning
        if not tuning or self.tuned_on not in (None, stage) or not (self.tuned_on or self._is_tuned(stage)):
            return
        label, needs = f"{stage.label} / {self.name}", {}
        shorter = {"epochs": tuning.epochs, "tokens": None} if tuning.epochs else {}
        for number, values in enumerate(self.trials, 1):
            training = self.network.training_in(stage.phase.settings).model_copy(update={**shorter, **values})
            trial = Trial(
                network=self.network.architecture, training=training, seed=FIRST_TRIAL_SEED + number
            )
            step = self.plan.add("trial", f"tune {label} / trial {number}", trial, self._corpus_needs(stage))
            self.plan.trials.append(
                Run(stage.label, self.name, number, {"trial": step.name, "choose": f"choose {label}"})
            )
            needs[f"trial:{number}"] = step.need()
        self.choices[stage] = self.plan.add(
            "choose", f"choose {label}", Choose(searched=self.searched), needs
        ).need("best")

    def run(
        self,
        condition: str,
        stages: list[_Stage],
        seed: int,
        phases: list[PlannedPhase],
        tests: dict[str, PlannedTest],
        constructions: list[str],
    ) -> dict[str, str]:
        """Adds the steps of one run, and gives their names by role."""
        steps = {"train": self._train(stages[-1], seed)}
        for stage, phase in zip(stages, phases, strict=True):
            is_last = stage is stages[-1]
            label = f"{condition if is_last else stage.label} / {self.name} / seed {seed}"
            own, corpus = {"train": self._train(stage, seed)}, phase.corpus
            if is_last or phase.settings.test:
                own.update(plan_scores(self.plan, label, [own["train"], ""], corpus, tests, network=True))
            if corpus.verify:
                needs = {"run": [own["train"], ""], **corpus.training, "verify": corpus.verify}
                exposure = Exposure(constructions=constructions)
                own["exposure"] = self.plan.add("exposure", f"count {label}", exposure, needs).name
            steps.update({role if is_last else f"{stage.number}/{role}": name for role, name in own.items()})
        return steps

    def _train(self, stage: _Stage, seed: int) -> str:
        if (self.name, seed) in stage.steps:
            return stage.steps[self.name, seed]
        settings, needs = stage.phase.settings, self._corpus_needs(stage)
        training = self.network.training_in(settings)
        if self._is_tuned(stage):
            needs["tuned"] = self.choices[self.tuned_on or stage]
            # What the search sets must not be in the key.
            training = training.model_copy(
                update={key: Training.model_fields[key].default for key in self.searched}
            )
        if stage.previous:
            needs["previous"] = [self._train(stage.previous, seed), ""]
        train = Train(
            network=self.network.architecture,
            training=training,
            seed=seed,
            phase=stage.number,
            reset=sorted(settings.reset) if stage.previous else [],
            freeze=sorted(settings.freeze),
            keeps_optimizer=stage.keeps_optimizer,
        )
        step = self.plan.add("train", f"train {stage.label} / {self.name} / seed {seed}", train, needs)
        stage.steps[self.name, seed] = step.name
        return step.name

    def _is_tuned(self, stage: _Stage) -> bool:
        """A phase that sets what the search would is trained as it says, with no tuning."""
        return bool(self.trials) and not set(self.searched) & set(stage.phase.settings.own_training())

    def _corpus_needs(self, stage: _Stage) -> dict[str, Need]:
        needs = dict(stage.phase.corpus.training)
        if stage.final:
            needs["final tokens"] = stage.final.training["tokens"]
        return needs
