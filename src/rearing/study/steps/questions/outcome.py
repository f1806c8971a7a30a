"""A question's outcome, and the value that it is compared with."""

from dataclasses import replace

from rearing.analysis.questions.question import AREA, END, LOSSES, UNTRAINED, Cell, Question
from rearing.analysis.regions import parse_formula
from rearing.inputs.references import Scope
from rearing.study.file.questions import Asked
from rearing.study.steps.questions.offer import VALIDATION, Offer

_NOTHING = 1e-9
_NEARLY_NOTHING = 0.025  # of all the weights together, as with 0.33 for a third


def with_outcome(scope: Scope, asked: Asked, name: str, cells: list[Cell], offer: Offer) -> Question:
    """The question, with the outcome that it names or else the one that its tests suggest."""
    question = Question(
        name=name,
        ask=asked.ask or name,
        outcome="margin" if asked.outcome == "preference" else asked.outcome or "",
        cells=cells,
        formula=asked.formula or "",
        regress=asked.regress or "",
        holding=asked.holding,
        slope=asked.slope or "",
        log_scale=asked.scale == "log",
        alignment=asked.alignment or "",
        switches=asked.switch,
        spread=asked.spread,
        negligible=asked.negligible,
        expect=asked.expect or "",
    )
    sets = [test for test in question.tests if test not in offer.plan.tests]
    if sets and (sets != question.tests or question.outcome not in ("", *LOSSES) or question.formula):
        raise scope.error(f"'{sets[0]}' is a perplexity set, whose only outcomes are `loss` and `excess`.")
    if sets:
        return _of_loss(scope, replace(question, outcome=question.outcome or "loss"), offer)
    if question.outcome in LOSSES:
        raise scope.error(
            f"a loss is of a perplexity set, and '{question.tests[0]}' has items. Ask for its `score`, or "
            f"name a set as the `test`: {', '.join(offer.sets) or 'the study has none'}.",
            "outcome",
        )
    return _of_formula(scope, question, offer) if question.formula else _of_items(scope, question, offer)


def _of_loss(scope: Scope, question: Question, offer: Offer) -> Question:
    """A loss is taken by sentence wherever the luck of the sample of sentences could pass for an effect."""
    given_texts = [test for test in question.tests if test == VALIDATION or test in offer.users_sets]
    if question.outcome == "excess" and given_texts:
        raise scope.error(
            f"only a grammar's own sets have a floor, and '{given_texts[0]}' is none.", "outcome"
        )
    steps = {cell.step for cell in question.cells}
    are_parallel = set(question.conditions) <= set(offer.design.parallel) and not given_texts
    # Each language has its own sentences. An alignment's test flips whole languages, and so allows for that.
    sides = {frozenset(cell.conditions) for cell in question.cells}
    sets_languages_apart = len(sides) > 1 and not given_texts and not question.alignment
    by_language = question.switches or question.spread or sets_languages_apart
    if question.regress or by_language or are_parallel or set(question.tests) & set(offer.users_sets):
        return replace(question, by_sentence=True)
    if question.tests == [VALIDATION] and AREA in steps and steps <= {AREA, END}:
        return question
    corpora = [offer.plan.conditions[name][-1] for name in question.conditions if offer.plan.conditions[name]]
    texts = {corpus.validation_id if question.tests == [VALIDATION] else corpus.source for corpus in corpora}
    return replace(question, by_sentence=len(texts) == 1 or steps != {END})


def _of_formula(scope: Scope, question: Question, offer: Offer) -> Question:
    for test in question.tests:
        try:
            formula = parse_formula(question.formula, offer.plan.tests[test]["variants"], claim=False)
        except ValueError as error:
            raise scope.error(f"for '{test}', {error}", "formula") from None
    outcome = question.outcome or ("accuracy" if formula.is_claim else "margin")
    if outcome == "score":
        raise scope.error("a formula has a size, or an accuracy. Remove `outcome`.", "outcome")
    if outcome == "accuracy" and not formula.is_claim:
        raise scope.error("this formula is a number, which is neither right nor wrong. End it with `> 0`.")
    return replace(question, outcome=outcome, formula_chance=formula.chance() if formula.is_claim else None)


def _of_items(scope: Scope, question: Question, offer: Offer) -> Question:
    outcome = question.outcome
    for test in question.tests:
        facts = offer.plan.tests[test]
        if facts["has_regions"] and not facts["judged"]:
            raise scope.error(f"'{test}' has regions and no prediction. Give the question a `formula`.")
        possible = ["accuracy"] * facts["judged"]
        possible += ["margin"] * (facts["alternatives"] > 1 or facts["has_regions"])
        possible += ["score"] * (not facts["has_regions"])
        outcome = outcome or possible[0]
        if outcome not in possible:
            lacking = {"accuracy": "right answer", "margin": "second variant", "score": "good variant"}[
                outcome
            ]
            fix = f"Ask for their {' or '.join(f'`{one}`' for one in possible)}."
            raise scope.error(
                f"the items of '{test}' have no {lacking}, and so no {outcome}. {fix}", "outcome"
            )
    # The margin of a prediction is a formula's size, so it is in bits.
    predicted = {offer.plan.tests[test]["has_regions"] for test in question.tests}
    if outcome == "margin" and len(predicted) > 1:
        raise scope.error("the margin of a prediction cannot be set against that of a variant. Ask apart.")
    return replace(
        question,
        outcome=outcome,
        of_prediction=outcome == "margin" and predicted == {True},
        first_variant=next(iter(offer.plan.tests[question.tests[0]]["variants"]), ""),
    )


def with_value(scope: Scope, against: str | None, question: Question, offer: Offer) -> Question:
    """The question with what it is set against. Left out, that is chance for one accuracy, or zero."""
    if question.spread:
        return question
    is_level = abs(sum(cell.weight for cell in question.cells)) > _NOTHING * _largest(question)
    if is_level and abs(sum(_weights(question))) < _NEARLY_NOTHING * sum(map(abs, _weights(question))):
        raise scope.error(
            f"the weights add up to {sum(_weights(question)):.2g}, and were perhaps meant to cancel. Use "
            "whole numbers, or list several conditions on one side, which takes their exact average.",
            "weights",
        )
    is_level = is_level and not question.regress
    if against is None and is_level and question.outcome in ("score", "loss"):
        raise scope.error(
            f"a {question.outcome} means nothing alone. `compare` two, or say `against: untrained`."
        )
    if against is None and is_level and question.outcome == "margin":
        _check_margin_of_guessing(scope, question, offer)
    against = against or ("chance" if is_level and question.outcome == "accuracy" else "zero")
    if question.outcome == "accuracy" and (question.negligible or 0) >= 1:
        raise scope.error("an accuracy runs from 0 to 1, so two points are 0.02.", "negligible")
    if against == "zero":
        return question
    if against == "chance":
        return replace(
            question, against=against, value=_chance(scope.within("against"), question, is_level, offer)
        )
    if against == UNTRAINED:
        before = [_before_training(cell, len(question.cells)) for cell in question.cells]
        is_loss = question.outcome in LOSSES
        return replace(question, against=against, cells=question.cells + before, by_sentence=is_loss)
    if question.outcome == "accuracy" and abs(float(against)) > 1:
        raise scope.error("an accuracy runs from 0 to 1, so 60% is 0.6.", "against")
    is_one_accuracy = question.outcome == "accuracy" and is_level and min(_weights(question)) >= 0
    if is_one_accuracy and float(against) < 0:
        raise scope.error("an accuracy runs from 0 to 1, so it cannot be below zero.", "against")
    return replace(question, against="number", value=float(against))


def _before_training(cell: Cell, sides: int) -> Cell:
    """What is subtracted from the cell. In a slope it is on a line of its own, after all the `sides`."""
    subtracted = replace(cell, weight=-cell.weight, side=cell.side + sides, side_weight=-cell.side_weight)
    return replace(subtracted, step=UNTRAINED, phase=None)


def _weights(question: Question) -> list[float]:
    return [cell.weight for cell in question.cells]


def _largest(question: Question) -> float:
    return max(map(abs, _weights(question)))


def _check_margin_of_guessing(scope: Scope, question: Question, offer: Offer) -> None:
    """A model that guesses has a margin of zero only if it is as likely to be right as wrong."""
    for term, _ in question.terms:
        facts = offer.plan.tests[term.test]
        if not facts["has_regions"] and facts["alternatives"] > 2 and not term.rival:
            raise scope.error(
                "a model that guesses loses to the best of several bad variants, so its margin is not zero. "
                "Name one `rival`, or say `against: untrained` or `against: zero`."
            )
        chance = question.formula_chance if question.formula else facts["chance"]
        if facts["has_regions"] and chance is not None and abs(chance - 0.5) > 0.01:
            raise scope.error(
                f"this holds by chance {chance:.0%} of the time, so guessing gives no margin of zero. "
                "Ask for its `accuracy`, or say `against: untrained` or `against: zero`."
            )


def _chance(scope: Scope, question: Question, is_level: bool, offer: Offer) -> float:
    if question.regress or question.outcome not in ("accuracy", "margin"):
        what = "slope" if question.regress else question.outcome
        raise scope.error(f"a {what} has no level of chance. Use `against: untrained`, or leave it out.")
    if question.outcome == "margin":
        _check_margin_of_guessing(scope, question, offer)
    total = 0.0
    for term, weight in question.terms:
        facts = offer.plan.tests[term.test]
        if question.outcome == "accuracy" and question.formula_chance is not None:
            total += weight * question.formula_chance
        elif question.outcome == "accuracy" and facts["chance"] is None and not term.rival:
            raise scope.error(
                f"a model may generate anything, so '{term.test}' has no level of chance. `compare` it with "
                "a rival's outcome, or give a number, as in `against: 0.5`."
            )
        elif question.outcome == "accuracy":
            total += weight * (0.5 if term.rival else facts["chance"])
    if not is_level and abs(total) <= _NOTHING * _largest(question):
        raise scope.error("chance is the same on both sides, so it cancels. Remove `against`.")
    return total
