"""Planning the runs of each network: its tuning, its phases and its scores, in each condition."""

from collections.abc import Mapping
from itertools import chain

from rearing.inputs.references import Scope
from rearing.study.engine.plan import Need, Plan, Run
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.top_level import MAX_RUNS
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpora
from rearing.study.steps.runs.exposure import Exposure
from rearing.study.steps.runs.lengths import plan_length_check
from rearing.study.steps.runs.score import plan_scores
from rearing.study.steps.runs.stages import Stage, share_stages
from rearing.study.steps.runs.train import Train
from rearing.study.steps.runs.tuning import TuningPlanner
from rearing.study.steps.tests.plan import PlannedTest


def plan_networks(
    plan: Plan,
    scope: Scope,
    networks: Mapping[str, CheckedNetwork],
    seeds: list[int],
    corpora: PlannedCorpora,
    tests: dict[str, PlannedTest],
    constructions: list[str],
) -> None:
    """Adds a run of each network with each seed in each condition."""
    stages = share_stages(corpora.tuned_on)
    distinct = _each_once(stages)
    tunings = {name: TuningPlanner(plan, name, network, stages) for name, network in networks.items()}
    fits = sum(len(distinct) * len(seeds) + tuning.trial_count(distinct) for tuning in tunings.values())
    if fits > MAX_RUNS:
        raise scope.error(f"the study has {fits:,} fits, over the limit of {MAX_RUNS:,}. Split it.")
    drawn = {seed: share_stages(own) for seed, own in corpora.by_seed.items() if seed is not None}
    every_stage = list(chain(distinct, *map(_each_once, drawn.values())))
    for name, network in networks.items():
        plan_length_check(plan, name, network, every_stage, tunings[name].largest_batch)
    for stage in distinct:
        for tuning in tunings.values():
            tuning.add_trials(stage)

    planners = [
        _RunPlanner(plan, name, networks[name], tunings[name], tests, constructions) for name in networks
    ]
    # Seed by seed, so that a study that is stopped half-way has some of everything.
    for seed in seeds:
        for condition, phases in corpora.first.items():
            tested = [phase.settings.test for phase in phases]
            for planner in planners:
                planner.add_run(condition, drawn.get(seed, stages)[condition], tested, seed)


def _each_once(stages: dict[str, list[Stage]]) -> list[Stage]:
    return list(dict.fromkeys(chain.from_iterable(stages.values())))


def scoring_limits(networks: Mapping[str, CheckedNetwork], conditions: Conditions) -> dict[str, int]:
    """How many tokens each network with learned positions can score, after any phase that is tested."""
    tested = []
    for *earlier, last in conditions.values():
        tested += [phase for phase in earlier if phase.settings.test] + [last]
    limits: dict[str, int] = {}
    for name, network in networks.items():
        for phase in tested:
            limit = network.architecture.longest_scored(network.block_length_in(phase.settings))
            if limit is not None:
                limit -= 2 if network.scored_as == "masked" else 0  # It reads a boundary at each end.
                limits[name] = min(limit, limits.get(name, limit))
    return limits


class _RunPlanner:
    """Plans the runs of one network."""

    def __init__(
        self,
        plan: Plan,
        name: str,
        network: CheckedNetwork,
        tuning: TuningPlanner,
        tests: dict[str, PlannedTest],
        constructions: list[str],
    ):
        self.plan, self.name, self.network, self.tuning = plan, name, network, tuning
        self.tests, self.exposure = tests, Exposure(constructions=constructions)
        self._trained: dict[tuple[Stage, int], Need] = {}  # By stage and seed.

    def add_run(self, condition: str, stages: list[Stage], tested: list[bool], seed: int) -> None:
        """Adds one run. `tested` says of each stage whether this condition asks for the tests after it."""
        steps = {"train": self._train(stages[-1], seed)[0]}
        for stage, is_tested in zip(stages[:-1], tested, strict=False):
            for role, name in self._add_phase(stage.label, stage, seed, is_tested).items():
                steps[f"{stage.number}/{role}"] = name
        steps.update(self._add_phase(condition, stages[-1], seed, is_tested=True))
        self.plan.runs.append(Run(condition, self.name, seed, steps))

    def _add_phase(self, name: str, stage: Stage, seed: int, is_tested: bool) -> dict[str, str]:
        """Gives its steps' names, by role."""
        label, corpus, run = f"{name} / {self.name} / seed {seed}", stage.corpus, self._train(stage, seed)
        steps = {"train": run[0]}
        if is_tested:
            steps.update(plan_scores(self.plan, label, run, corpus, self.tests, True, self.network.scored_as))
        if corpus.verify:
            needs = {"run": run, **corpus.training, "verify": corpus.verify}
            steps["exposure"] = self.plan.add("exposure", f"count {label}", self.exposure, needs).name
        return steps

    def _train(self, stage: Stage, seed: int) -> Need:
        """Adds the training of a stage and of those before it, unless another condition has added it."""
        if (stage, seed) in self._trained:
            return self._trained[stage, seed]
        needs, training = stage.corpus_needs(), self.network.training_in(stage.settings)
        if self.tuning.applies_to(stage):
            needs["tuned"] = self.tuning.choice_for(stage)
            training = self.tuning.without_searched(training)
        if stage.previous:
            needs["previous"] = self._train(stage.previous, seed)
        train = Train(
            network=self.network.architecture,
            training=training,
            seed=seed,
            phase=stage.number,
            reset=stage.reset,
            freeze=stage.freeze,
            keeps_optimizer=stage.keeps_optimizer,
        )
        step = self.plan.add("train", f"train {stage.label} / {self.name} / seed {seed}", train, needs)
        self._trained[stage, seed] = step.need()
        return step.need()
