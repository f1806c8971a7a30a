"""Planning the steps that prepare a study's tests."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field

from rearing.inputs.references import Scope
from rearing.scoring.items.suite import Suite
from rearing.scoring.measures import Measure, TestFacts
from rearing.study.engine.keys import fingerprint
from rearing.study.engine.plan import Need, Plan, Step
from rearing.study.steps.corpora.planned import PlannedCorpora, PlannedCorpus
from rearing.study.steps.corpora.wording import Wording
from rearing.study.steps.drawing import with_seed
from rearing.study.steps.tests.items import StoreItems
from rearing.study.steps.tests.overlap import FindOverlap
from rearing.study.steps.tests.wording import WordItems


@dataclass
class PlannedTest:
    """What scoring a model takes of one of the study's tests."""

    measure: Measure  # With only what scoring needs.
    suite: Suite
    items: Need  # As the test's files have them.
    unedited: Need  # As a model is given them if no edit of its corpus reaches them.
    worded: dict[PlannedCorpus, Need] = field(default_factory=dict)

    def items_for(self, corpus: PlannedCorpus) -> Need:
        """The items as this corpus words them."""
        return self.worded.get(corpus.recoded_from or corpus, self.unedited)


def list_own_pairs(plan: Plan, pairs: Mapping[str, int], are_shared: bool) -> None:
    """Lists the minimal pairs that sources make, with their numbers of items, among the plan's tests."""
    for name, items in pairs.items():
        facts = TestFacts(
            "logprob", items, 2, chance=0.5, judged=True, paired_items=are_shared, variants=("good", "bad")
        )
        plan.tests[name] = _plain(facts)


def plan_tests(
    plan: Plan,
    scope: Scope,
    tests: Mapping[str, Measure],
    corpora: PlannedCorpora,
    limits: dict[str, int],
    own_sets: Collection[str],
) -> dict[str, PlannedTest]:
    """Adds each test's steps.

    `limits` says how many tokens each model with learned positions can score. `own_sets` are the names of
    the perplexity sets that sources make.
    """
    own_pairs = set(plan.tests)
    planned = {}
    for name, measure in tests.items():
        own = scope.within("tests", name)
        suite = measure.check(own)
        outcomes = measure.facts(name, suite)
        if name == "validation" and not outcomes:
            raise own.error("the results give this name to the validation text. Rename the test.")
        if name in own_pairs or (name in own_sets and not outcomes):
            raise own.error(f"a grammar's own sets or pairs are named '{name}'. Rename this test.")
        for outcome, facts in outcomes.items():
            if outcome in plan.tests:
                raise own.error(
                    f"another test, or a grammar's pairs, are named '{outcome}'. Rename this test."
                )
            plan.tests[outcome] = {**_plain(facts), "of": name}
        settings = StoreItems(measure=measure, named=own.resolved())
        made = _plan_made_items(plan, name, settings, corpora) if settings.named.made else {}
        stored = next(iter(made.values()), None) or plan.add(
            "items", f"read items of {name}", settings, files=settings.named.all_paths()
        )
        plan.test_steps[name] = {"items": stored.name}
        test = PlannedTest(measure.for_scoring(suite), suite, stored.need("scored"), stored.need("scored"))
        if len({step.name for step in made.values()}) > 1:  # Each language has items of its own.
            test.worded = {corpus: step.need("scored") for corpus, step in made.items()}
            for outcome in outcomes:
                plan.tests[outcome]["paired_items"] = False
        if corpora.first:
            worded = _plan_wording(plan, own, name, test, corpora)
            plan.test_steps[name]["overlap"] = _plan_overlap(plan, name, test, corpora, limits, worded)
        planned[name] = test
    return planned


def _plan_made_items(
    plan: Plan, name: str, settings: StoreItems, corpora: PlannedCorpora
) -> dict[PlannedCorpus, Step]:
    """Adds a step for each source that some tested corpus comes from, which makes the test's items."""
    by_source: dict[tuple[str, ...], Step] = {}
    steps = {}
    for _, corpus, is_tested in _corpora(corpora):
        if is_tested and tuple(corpus.source) not in by_source:
            label = f"read items of {name} for {corpus.name}"
            by_source[tuple(corpus.source)] = plan.add("items", label, settings, {"made": corpus.source})
        if is_tested:
            steps[corpus] = by_source[tuple(corpus.source)]
    return steps


def _plain(facts: TestFacts) -> dict[str, object]:
    return {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(facts).items()}


def _corpora(corpora: PlannedCorpora) -> Iterator[tuple[str, PlannedCorpus, bool]]:
    """Each phase's name and corpus, and whether the tests are taken after it."""
    for seed, conditions in corpora.by_seed.items():
        for name, phases in conditions.items():
            for number, phase in enumerate(phases[:-1], 1):
                yield with_seed(f"{name}, phase {number}", seed), phase.corpus, phase.settings.test
            yield with_seed(name, seed), phases[-1].corpus, True


def _plan_wording(
    plan: Plan, scope: Scope, name: str, test: PlannedTest, planned: PlannedCorpora
) -> Need | None:
    corpora = list(dict.fromkeys(corpus for _, corpus, _ in _corpora(planned)))
    reached = [corpus for corpus in corpora if corpus.test_wording.edits]
    if not reached:
        return None
    with scope.at():
        test.measure.check_rewordable(test.suite)
    step = f"word the items of {name}"
    wordings, files = [Wording()], []
    needs = {"items": test.items, "text:0": corpora[0].source}
    numbers: dict[tuple[str, ...], int] = {}
    for corpus in reached:
        number = numbers.setdefault((fingerprint(corpus.test_wording), *corpus.source), len(wordings))
        if number == len(wordings):
            wordings.append(corpus.test_wording)
            needs[f"text:{number}"] = corpus.source
            if corpus.test_wording.counts_tokens:
                needs[f"tokens:{number}"] = corpus.tokenizer
            files += corpus.test_wording.detection.paths()
        test.worded[corpus] = [step, str(number)]
    test.unedited = [step, "0"]
    return plan.add("wording", step, WordItems(measure=test.measure, wordings=wordings), needs, files).need()


def _plan_overlap(
    plan: Plan,
    name: str,
    test: PlannedTest,
    corpora: PlannedCorpora,
    limits: dict[str, int],
    worded: Need | None,
) -> str:
    needs = {"items": test.items, "worded": worded} if worded else {"items": test.items}
    checked = set()
    for label, corpus, is_tested in _corpora(corpora):
        needs[f"text:{label}"] = corpus.text
        if corpus.edit:
            needs[f"edit:{label}"] = corpus.edit
        if corpus in test.worded:
            needs[f"items:{label}"] = test.worded[corpus]
        scored_as = (*corpus.tokenizer, *test.items_for(corpus))
        if is_tested and scored_as not in checked:
            checked.add(scored_as)
            needs[f"tokens:{label}"] = corpus.tokenizer
    settings = FindOverlap(measure=test.measure, limits=limits)
    if None not in corpora.by_seed:
        settings = settings.model_copy(update={"redraw": True})
    return plan.add("overlap", f"look for {name} in training", settings, needs).name
