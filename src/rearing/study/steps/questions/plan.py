"""Adding a study's questions to its plan."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product

from rearing.analysis.alignment import flips
from rearing.analysis.design import ALPHA
from rearing.analysis.estimates.pairing import NOTHING_DRAWN
from rearing.analysis.questions.question import END, LOSSES, UNTRAINED, Question, Term
from rearing.inputs.references import Scope
from rearing.study.engine.plan import Plan
from rearing.study.file.questions import Asked
from rearing.study.steps.questions.cells import read_cells
from rearing.study.steps.questions.checks import check_question
from rearing.study.steps.questions.levels import with_levels
from rearing.study.steps.questions.offer import VALIDATION, Offer
from rearing.study.steps.questions.outcome import with_outcome, with_value
from rearing.study.steps.questions.probe import Probe
from rearing.study.steps.questions.switches import check_spread, sets_by_switch, with_confounds


def plan_questions(scope: Scope, asked: Mapping[str, Asked], offer: Offer) -> None:
    """Checks the questions, stores them in the plan's design, and adds the scoring that only they need."""
    questions = []
    for name, one in asked.items():
        own = scope.within("questions", name)
        question = with_outcome(own, one, name, read_cells(own, one, offer), offer)
        question = with_value(own, one.against, question, offer)
        if question.spread:
            check_spread(own, question)
        check_question(own, question, offer)
        question = with_confounds(own, question, offer)
        question = with_levels(own, one.reference, question, offer)
        _warn(own, question, len(asked), offer)
        if question.outcome not in LOSSES or question.by_sentence:
            for term, _ in question.terms:
                _plan_probes(term, offer)
        questions.append(asdict(question))
    offer.plan.design["questions"] = questions


def plan_effects(scope: Scope, asked: Sequence[str] | None, offer: Offer) -> None:
    """Stores the sets that are analysed by switch, and has each run keep its loss on each sentence."""
    sets = offer.plan.design["effects"] = sets_by_switch(scope.within("analysis", "effects"), asked, offer)
    _keep_losses(offer.design.conditions, sets, offer)


def plan_contrasts(offer: Offer) -> None:
    """Stores the contrasts whose sides each have sentences of their own, and keeps the loss on each."""
    by_sentence = offer.plan.design["by_sentence"] = []
    for pair in offer.design.contrasts if offer.corpora.conditions else ():
        if not set(pair) <= set(offer.corpora.conditions) or set(pair) <= set(offer.design.parallel):
            continue
        first, second = (offer.plan.conditions[name][-1] for name in pair)
        if first.sets_id and first.sets_id == second.sets_id and first.validation_id != second.validation_id:
            sets = [name for name in offer.own_sets(pair[0]) if name != VALIDATION]
            by_sentence += [[*pair, name] for name in sets]
            _keep_losses(pair, sets, offer)


def move_probes_to_their_runs(plan: Plan) -> None:
    """A run needs its probes. If they came last, a half-done study would have no finished run to report."""
    places: dict[str, float] = {name: place for place, name in enumerate(plan.steps)}
    for run in plan.runs:
        probes = [name for role, name in run.steps.items() if role.startswith("probe:")]
        end = max(places[name] for name in run.steps.values() if name not in probes)
        for name in probes:
            places[name] = end + 0.5
    plan.steps = {name: plan.steps[name] for name in sorted(places, key=places.__getitem__)}


def _keep_losses(conditions: Sequence[str], sets: Sequence[str], offer: Offer) -> None:
    for condition, model, name in product(conditions, offer.design.models, sets):
        settings = offer.plan.settings["models"][model]
        has_losses = settings.get("scored_as") != "masked" and not settings.get("learns_second_parts")
        if (condition, model) in offer.runs and has_losses:
            _plan_probes(Term(condition, model, name, {}, END, None, ""), offer)


def _warn(scope: Scope, question: Question, family_size: int, offer: Offer) -> None:
    seedless = []
    for term, _ in question.terms:
        if offer.runs[term.condition, term.model][0].number is None and term.model not in seedless:
            seedless.append(term.model)
    if question.sets_conditions_apart(seedless):
        fix = " Set `redraw: true` under `corpus`." if offer.corpora.conditions else ""
        scope.warn(
            f"The question '{question.name}' will get no verdict, as '{seedless[0]}' has no seeds.{fix}"
        )
    elif question.sets_conditions_apart(question.copied_models(offer.design)):
        scope.warn(f"The question '{question.name}' will get no verdict, as {NOTHING_DRAWN}.")
    if question.alignment:
        switches = offer.covariates.loc[question.conditions, offer.design.switches].to_numpy(bool)
        if (count := len(flips(switches))) < family_size / ALPHA:
            scope.warn(
                f"The p-value of the alignment '{question.name}' is at least 1/{count}, so it can pass the "
                "correction only if nearly all the other questions do. Ask it alone, or with fewer."
            )


def _plan_probes(term: Term, offer: Offer) -> None:
    """Adds a step to each of the term's runs, unless its usual scoring has all that is needed."""
    plan, role = offer.plan, offer.role_for(term.condition, term.test)
    if term.step == END and (term.test in plan.tests or term.test in offer.users_sets):
        return
    assert role, "the question has been checked"
    if role.startswith("test:"):
        name = role.removeprefix("test:")
        probe = Probe(test=name, part="test", step=term.step, measure=offer.planned_tests[name].measure)
    elif term.test in plan.tests:
        probe = Probe(test=term.test, part="pairs", step=term.step)
    else:
        probe = Probe(test=term.test, part=VALIDATION if term.test == VALIDATION else "set", step=term.step)
    if network := offer.networks.get(term.model):
        probe = probe.model_copy(update={"scored_as": network.scored_as})
    for run in offer.runs[term.condition, term.model]:
        usual, files = plan.steps[run.steps[role]], []
        if network and network.earlier and term.step == UNTRAINED and run.number is not None:
            probe = probe.model_copy(update={"start": network.earlier.starts[run.number]})
            files = network.earlier.files[run.number]
        kind, name = (
            "probe" if term.model in offer.networks else "reread",
            f"{usual.name}, for {probe.test} at {term.step}",
        )
        run.steps[f"probe:{term.step}:{probe.test}"] = plan.add(kind, name, probe, usual.needs, files).name
