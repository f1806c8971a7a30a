"""Refusing what a study cannot ask of a masked model, whose scores are no probabilities."""

from collections.abc import Mapping

from rearing.analysis.questions.question import LOSSES, Question
from rearing.inputs.references import Scope
from rearing.study.engine.plan import Plan
from rearing.study.steps.tests.plan import PlannedTest

WORDING = "scored by pseudo-log-likelihood, with the later pieces of a word masked too"


def check_masked(scope: Scope, plan: Plan, tests: Mapping[str, PlannedTest]) -> None:
    """The plan must have its questions, and say of each model how it is scored."""
    masked = [name for name, model in plan.settings["models"].items() if model.get("scored_as") == "masked"]
    if not masked:
        return
    for name, test in tests.items():
        with scope.at("tests", name):
            notes = test.measure.check_masked(test.suite, f"the masked model '{masked[0]}'")
        for note in notes:
            scope.warn(f"In the test '{name}', {note}")
    for plain in plan.design["questions"]:
        question = Question.from_plain(plain)
        _check_question(scope.within("questions", question.name), question, masked)


def _check_question(scope: Scope, question: Question, masked: list[str]) -> None:
    models = list(dict.fromkeys(term.model for term, _ in question.terms))
    own, others = [name for name in models if name in masked], [name for name in models if name not in masked]
    if own and question.outcome in LOSSES:
        raise scope.error(
            f"'{own[0]}' is scored as a masked model, so it has no perplexity and no {question.outcome}. "
            "Ask about a test with items, or about a causal model."
        )
    if own and others and question.outcome != "accuracy":
        raise scope.error(
            f"'{own[0]}' is scored as a masked model and '{others[0]}' is not, so their {question.outcome}s "
            "are on different scales. Ask for their `accuracy`, or ask about each model apart."
        )
