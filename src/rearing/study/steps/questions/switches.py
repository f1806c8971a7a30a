"""Questions about switches, and the sets whose losses are analysed by switch."""

from collections.abc import Sequence
from dataclasses import replace

from rearing.analysis.questions.question import LOSSES, Cell, Question
from rearing.analysis.switches.terms import confounds, corners, in_words, varying
from rearing.errors import choices
from rearing.inputs.references import Scope
from rearing.report.wording import listing
from rearing.study.steps.questions.offer import VALIDATION, Offer


def by_switches(scope: Scope, switches: Sequence[str], cell: Cell, offer: Offer) -> list[Cell]:
    """The cell in each way to set the switches, with the signs of an effect or an interaction."""
    for name in switches:
        if name not in offer.design.switches:
            advice = choices(name, offer.design.switches) if offer.design.switches else ""
            fix = advice or "Use a grammar that has some, or name covariates under `analysis.switches`."
            raise scope.error(f"there is no switch '{name}'. {fix}")
    if cell.conditions == [""]:
        raise scope.error(f"'{cell.models[0]}' was reared in no condition, so it has no switches.")
    cells = []
    for corner in corners(offer.covariates.loc[cell.conditions], switches):
        if not corner.conditions:
            raise scope.error(f"the question has no condition where {corner.name}. Add one.")
        weight = cell.weight * corner.sign
        cells.append(replace(cell, conditions=corner.conditions, weight=weight, named=corner.name))
    return cells


def with_confounds(scope: Scope, question: Question, offer: Offer) -> Question:
    """The question with a sentence on what else enters its estimate, of which `plan` warns too."""
    if not question.switches:
        return question
    found = confounds(offer.covariates.loc[question.conditions, offer.design.switches], question.switches)
    whole, partial, said = list(map(in_words, found.whole)), list(map(in_words, found.partial)), []
    if whole:
        said.append(
            f"These conditions cannot tell {in_words(question.switches)} from "
            f"{listing(whole, 6)}, so the estimate holds their effects too."
        )
    if partial:
        said.append(
            "The conditions do not balance the switches, so the estimate holds a part of any effect of "
            f"{listing(partial, 4)}."
        )
    if said:
        scope.warn(f"On the question '{question.name}': {' '.join(said)}")
    return replace(question, confounded=" ".join(said))


def check_spread(scope: Scope, question: Question) -> None:
    """A spread is of one set's losses, over several conditions."""
    if question.outcome not in LOSSES:
        raise scope.error(
            f"a `spread` is of a loss, and '{question.tests[0]}' has items. Name a perplexity set as the "
            "`test`, or ask about a `switch`."
        )
    for cell in question.cells:
        if len(cell.conditions) < 2:
            raise scope.error(
                "a `spread` is over two conditions or more. List them, or leave out `condition`."
            )
        if len(cell.tests) > 1:
            raise scope.error("a `spread` is on one set. Ask about each apart.")
    if len(question.cells) > 1 and all(cell.weight >= 0 for cell in question.cells):
        raise scope.error(
            "a sum of spreads cannot be below zero, so it has no test. `compare` two.", "weights"
        )


def sets_by_switch(scope: Scope, asked: Sequence[str] | None, offer: Offer) -> list[str]:
    """Those of `analysis.effects`. Left out, they are all the sets of parallel languages."""
    design = offer.design
    varies = bool(design.switches) and bool(varying(offer.covariates[design.switches]))
    in_all = [
        name
        for name in offer.sets
        if design.models and all(offer.role_for(condition, name) for condition in design.conditions)
    ]
    if asked is None:
        are_parallel = varies and design.parallel == design.conditions
        return [name for name in in_all if are_parallel and name not in (VALIDATION, *offer.users_sets)]
    if asked and not varies:
        raise scope.error(
            "no switch differs between the conditions. List several languages of one grammar, or name "
            "covariates under `analysis.switches`."
        )
    for name in asked:
        if name not in in_all:
            raise scope.error(
                f"'{name}' is no perplexity set that every condition has. {choices(name, in_all)}"
            )
    return list(dict.fromkeys(asked))
