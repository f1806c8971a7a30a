"""Refusing a question that the study could not answer, before anything is trained."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from rearing.analysis.questions.columns import in_group, numbers_of, predictors, texts_of
from rearing.analysis.questions.question import AREA, END, LOSSES, UNTRAINED, Question, Term, Unanswerable
from rearing.errors import choices
from rearing.inputs.references import Scope
from rearing.study.steps.questions.offer import Offer

_NOTHING = 1e-12


def check_question(scope: Scope, question: Question, offer: Offer) -> None:
    """Raises an InputError at the question's line."""
    for term, _ in question.terms:
        _check_runs(scope, term, offer)
        _check_step(scope, question, term, offer)
    for cell in question.cells:
        for test in cell.tests:
            _check_columns(scope, question, cell.where, test, offer)
            _check_rival(scope, question, cell.rival, test, offer)
    if not question.alignment:
        _check_sides_differ(scope, question, offer)
    metrics = {offer.plan.tests[test]["metric"] for test in question.tests if test in offer.plan.tests}
    if question.outcome != "accuracy" and len(metrics) > 1:
        raise scope.error(
            f"the tests' metrics differ ({', '.join(sorted(metrics))}). Give them one `metric`."
        )


def _check_sides_differ(scope: Scope, question: Question, offer: Offer) -> None:
    """Two sides are the same if they mean the same items and variants, however they say so."""
    weights: dict[tuple[str, bytes], float] = defaultdict(float)
    for cell in question.cells:
        groups = {test: _group(cell.where, offer.stimuli(test)) for test in cell.tests}
        for term, weight in cell.terms(cell.weight):
            has_one_rival = bool(term.rival) and offer.plan.tests[term.test]["alternatives"] == 2
            runs = replace(term, where={}, rival="" if has_one_rival else term.rival)
            weights[repr(runs), groups[term.test]] += weight
    largest = max(abs(weight) for _, weight in question.terms)
    if max(map(abs, weights.values())) <= _NOTHING * largest:
        raise scope.error("the sides are the same, so their weights add up to zero. Make them differ.")


def _group(where: dict, stimuli: pd.DataFrame) -> bytes:
    return in_group(stimuli, where).tobytes()


def _check_runs(scope: Scope, term: Term, offer: Offer) -> None:
    who = f"'{term.model}' in '{term.condition}'" if term.condition else f"'{term.model}'"
    runs = offer.runs.get((term.condition, term.model))
    if not runs:
        having = [condition for condition, model in offer.runs if model == term.model]
        raise scope.error(f"there is no run of {who}. Name a condition that has one. {choices('', having)}")
    phases = offer.design.phases.get(term.condition, 1) if term.model in offer.networks else 1
    if term.phase and term.phase >= phases:
        raise scope.error(f"{who} has no phase {term.phase} before its last. Remove `phase`, or lower it.")
    role = offer.role_for(term.condition, term.test, term.phase)
    if not any(role in run.steps for run in runs):
        if term.phase:
            raise scope.error(f"{who} is not tested after phase {term.phase}. Give that phase `test: true`.")
        raise scope.error(f"{who} does not take '{term.test}'. Ask about a test that it takes.")


def _check_step(scope: Scope, question: Question, term: Term, offer: Offer) -> None:
    if term.phase and (term.step != END or term.rival or question.formula or question.outcome in LOSSES):
        raise scope.error("of an earlier `phase`, only the final accuracy, margin and score are kept.")
    if term.step == END:
        return
    if term.model not in offer.networks:
        raise scope.error(
            f"'{term.model}' is no network that this study trains, so it has no `{term.step}` step."
        )
    if term.step == UNTRAINED or (
        term.step == AREA and question.outcome in LOSSES and not question.by_sentence
    ):
        return
    last_phase = offer.corpora.conditions[term.condition][-1].settings
    snapshots = offer.networks[term.model].training_in(last_phase).snapshots
    if term.step == AREA and not snapshots:
        raise scope.error(
            "an area takes the weights from along the way. Add `snapshots: 8` under `training`."
        )
    if term.step != AREA and (isinstance(snapshots, int) or int(term.step) not in snapshots):
        raise scope.error(
            f"'{term.model}' keeps no weights from update {term.step}. List it under `training`, as in "
            f"`snapshots: [{term.step}]`."
        )


def _check_columns(scope: Scope, question: Question, where: dict, test: str, offer: Offer) -> None:
    regressed = [question.regress, *question.holding] if question.regress else []
    if question.outcome in LOSSES:
        if where or regressed not in ([], ["tokens"]):
            raise scope.error("the sentences of a perplexity set have one column, `tokens`, to `regress` on.")
        return
    stimuli = offer.stimuli(test)
    for name in [*where, *regressed]:
        if name not in stimuli:
            raise scope.error(
                f"the items of '{test}' have no column '{name}'. {choices(name, stimuli.columns)}"
            )
    for name, kept in where.items():
        if not kept:
            raise scope.error(f"say which values of '{name}' are meant, as in {{{name}: VALUE}}.")
        if kept.keys() - {"among"} and numbers_of(stimuli[name]) is None:
            raise scope.error(f"`above` and `below` take a column of numbers, and '{name}' has words.")
        for value in kept.get("among", []):
            if not in_group(stimuli, {name: {"among": [value]}}).any():
                advice = choices(value, texts_of(stimuli[name]).unique())
                raise scope.error(f"no item of '{test}' has '{value}' as its '{name}'. {advice}")
    if where and not in_group(stimuli, where).any():
        raise scope.error(f"no item of '{test}' is in this group. Widen `where`.")
    if where and in_group(stimuli, where).sum() == 1:
        raise scope.error(
            f"only one item of '{test}' is in this group, and a verdict takes two. Widen `where`."
        )
    if regressed:
        try:
            predictors(stimuli[in_group(stimuli, where)], regressed)
        except Unanswerable as reason:
            fix = "Regress on a column of numbers or of two values, or `compare` two groups with `where`."
            raise scope.error(f"in '{test}', {reason}. {fix}", "regress") from None


def _check_rival(scope: Scope, question: Question, rival: str, test: str, offer: Offer) -> None:
    if not rival:
        return
    if question.outcome not in ("accuracy", "margin") or offer.plan.tests[test]["has_regions"]:
        raise scope.error(
            "a `rival` belongs to the accuracy or the margin of a test with variants. Remove it."
        )
    others = list(offer.plan.tests[test]["variants"][1:])
    if rival not in others:
        raise scope.error(f"'{test}' has no variant '{rival}' beside its first. {choices(rival, others)}")
