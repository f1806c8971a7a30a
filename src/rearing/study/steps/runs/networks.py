"""Planning the runs of each network: its tuning, its phases and its scores, in each condition."""

from collections.abc import Mapping
from itertools import chain, zip_longest

from rearing.inputs.references import Scope
from rearing.study.engine.plan import Need, Plan, Run
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.top_level import MAX_RUNS
from rearing.study.steps.continuing.checks import check_tests, plan_word_checks
from rearing.study.steps.continuing.recode import plan_recoding
from rearing.study.steps.corpora.planned import Conditions, PlannedCorpora
from rearing.study.steps.runs.exposure import Exposure
from rearing.study.steps.runs.lengths import plan_length_check
from rearing.study.steps.runs.pair_lines import plan_separator_checks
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
    shared = _stages_of(corpora)
    stages = {}
    for name, network in networks.items():
        if network.earlier:
            check_tests(name, network, tests)
        stages[name] = (
            _stages_of(plan_recoding(plan, name, network.earlier, corpora)) if network.earlier else shared
        )
    distinct = {name: _each_once(own[None]) for name, own in stages.items()}
    tunings = {name: TuningPlanner(plan, name, networks[name], stages[name][None]) for name in networks}
    fits = sum(len(own) * len(seeds) + tunings[name].trial_count(own) for name, own in distinct.items())
    if fits > MAX_RUNS:
        raise scope.error(f"the study has {fits:,} fits, over the limit of {MAX_RUNS:,}. Split it.")
    for name, network in networks.items():
        every_stage = list(chain.from_iterable(map(_each_once, stages[name].values())))
        plan_length_check(plan, name, network, every_stage, tunings[name].largest_batch)
        plan_word_checks(plan, name, network, every_stage)
        plan_separator_checks(plan, name, network, every_stage)
    for alike in zip_longest(*distinct.values()):
        for tuning, stage in zip(tunings.values(), alike, strict=True):
            if stage:
                tuning.add_trials(stage)

    planners = [
        _RunPlanner(plan, name, networks[name], tunings[name], tests, constructions) for name in networks
    ]
    # Seed by seed, so that a study that is stopped half-way has some of everything.
    for seed in seeds:
        for condition, phases in corpora.first.items():
            tested = [phase.settings.test for phase in phases]
            for planner in planners:
                own = stages[planner.name]
                planner.add_run(condition, own.get(seed, own[None])[condition], tested, seed)


def _stages_of(corpora: PlannedCorpora) -> dict[int | None, dict[str, list[Stage]]]:
    """Each condition's stages: under None those to tune on, and by seed any that are drawn for one."""
    drawn = {None: corpora.tuned_on, **corpora.by_seed}
    return {seed: share_stages(conditions) for seed, conditions in drawn.items()}


def _each_once(stages: dict[str, list[Stage]]) -> list[Stage]:
    return list(dict.fromkeys(chain.from_iterable(stages.values())))


def scoring_limits(networks: Mapping[str, CheckedNetwork], conditions: Conditions) -> dict[str, int]:
    """How many tokens each network with learned positions can score, after any phase that is tested."""
    tested = []
    for phases in conditions.values():
        for phase in phases:
            if phase is phases[0] or phase.settings.learns == "all":
                read_as = phase  # Teaching new words leaves the limit as it was.
            if phase.settings.test or phase is phases[-1]:
                tested.append(read_as)
    limits: dict[str, int] = {}
    for name, network in networks.items():
        for phase in [] if network.earlier else tested:  # A continued model's tokens are others.
            limit = network.with_frame(
                network.architecture.longest_scored(network.block_length_in(phase.settings))
            )
            if limit is not None:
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
        earlier, taught = self.network.earlier, [*self.network.new_words, *stage.taught]
        goes_on = stage.previous is not None and "embeddings" not in stage.reset
        train = Train(
            network=self.network.architecture,
            training=training,
            seed=seed,
            phase=stage.number,
            reset=stage.reset,
            freeze=stage.freeze,
            keeps_optimizer=stage.keeps_optimizer,
            start=earlier.starts[seed] if earlier else None,
            new_words=stage.new_words,
            taught=taught,
            learns=self.network.learns_in(stage.settings),
            adds_to_counts=bool(earlier or (goes_on and (taught or stage.corpus.is_few))),
        )
        files = earlier.files[seed] if earlier else []
        step = self.plan.add("train", f"train {stage.label} / {self.name} / seed {seed}", train, needs, files)
        self._trained[stage, seed] = step.need()
        return step.need()
