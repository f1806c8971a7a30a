"""A regression on a column of two words: which of them is subtracted from the other."""

from dataclasses import replace

from rearing.analysis.questions.columns import in_group, levels_of, numbers_of
from rearing.analysis.questions.question import LOSSES, Question
from rearing.errors import choices
from rearing.inputs.references import Scope
from rearing.study.steps.questions.offer import Offer


def with_levels(scope: Scope, reference: str | None, question: Question, offer: Offer) -> Question:
    """The checked question with its `two_levels`, if the column that it regresses on has words."""
    found = _levels_in_each_cell(question, offer)
    if len(found) > 1:
        shown = "; ".join(" and ".join(levels) or "numbers" for levels in sorted(found))
        raise scope.error(
            f"'{question.regress}' has other values in one cell than in another ({shown}). Ask apart.",
            "regress",
        )
    levels = found.pop() if found else ()
    if not levels:
        if reference is not None:
            raise scope.error("`reference` belongs to a regression on two words. Remove it.", "reference")
        return question
    if reference is None and question.expect:
        raise scope.error(
            f"the sign depends on whether '{levels[0]}' is subtracted from '{levels[1]}', or the reverse. "
            f"Name the one that is subtracted, as in `reference: {levels[0]}`.",
            "expect",
        )
    if reference is not None and reference not in levels:
        raise scope.error(
            f"no item has '{reference}' as its '{question.regress}'. {choices(reference, levels)}",
            "reference",
        )
    return replace(question, two_levels=list(reversed(levels) if reference == levels[1] else levels))


def _levels_in_each_cell(question: Question, offer: Offer) -> set[tuple[str, ...]]:
    """The words that the column has in a cell's group of items. A column of numbers has none."""
    found: set[tuple[str, ...]] = set()
    for cell in question.cells if question.regress and question.outcome not in LOSSES else []:
        for stimuli in map(offer.stimuli, cell.tests):
            column = stimuli[question.regress][in_group(stimuli, cell.where)]
            found.add(tuple(levels_of(column)) if numbers_of(column) is None else ())
    return found
