"""An answer in plain words."""

from dataclasses import replace
from typing import Any

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.questions.answers import NEGLIGIBLE
from rearing.analysis.questions.evaluate import SHARE
from rearing.analysis.questions.labels import labels, places, setting
from rearing.analysis.questions.question import LOSSES, Question
from rearing.analysis.switches.terms import in_words as switch_words
from rearing.report.answers.amounts import Amounts, noun
from rearing.report.answers.cautions import held_down_by_ties
from rearing.report.wording import count, listing, p_value, percent, two

_MOST_LEVELS = 4  # With more cells, their own figures are left to the figure.
_INTERACTION = [1, -1, -1, 1]


def in_words(question: Question, answer: Any, cells: pd.DataFrame, design: Design) -> str:
    """From the question's rows of `answers` and `answer_cells`. The first sentence is the short answer."""
    if pd.isna(answer.estimate):
        return f"No answer: {answer.note}."
    amounts = amounts_of(answer)
    what = " ".join(filter(None, [noun(question, answer.outcome), setting(question, design)]))
    if is_only_ties(question, cells):
        return _only_ties(answer, what, cells.iloc[0])
    sentences = [_short_answer(question, answer)]
    if question.alignment:
        sentences.append(_alignment(question, answer, what))
    else:
        sentences.append(_finding(question, answer, what, cells, amounts))
        sentences += _levels(question, answer, cells, amounts)
    if question.spread:
        sentences.append("a spread is the standard deviation over the conditions, less what noise adds to it")
    sentences += _limits(question, answer, amounts, design)
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def amounts_of(answer: Any) -> Amounts:
    """How the figures of a row of `answers` are shown."""
    return Amounts.fitting(answer.unit, (answer.high - answer.low) / 2, answer.estimate)


def is_only_ties(question: Question, cells: pd.DataFrame) -> bool:
    """Whether it sets one accuracy against chance, and nothing but ties put that below."""
    return question.against == "chance" and len(cells) == 1 and bool(held_down_by_ties(cells).all())


def _only_ties(answer: Any, what: str, cell: pd.Series) -> str:
    basis = _basis(answer._replace(low=float("nan")), amounts_of(answer))
    return (
        f"Undecided by ties. {percent(cell['ties'])} of the items are ties {basis}, and a tie counts as "
        f"wrong. So {what} is {percent(cell['accuracy'])}, which shows no preference for a bad variant."
    )


def _short_answer(question: Question, answer: Any) -> str:
    verdict = answer.verdict
    if verdict == "no verdict":
        return "no verdict"
    if verdict.startswith("unclear"):
        return "unclear"
    if verdict in (NEGLIGIBLE, "aligned"):
        return verdict
    if not answer.listed:  # A contrast asks only whether its sides differ.
        return "yes"
    if question.expect:
        return "yes" if verdict == question.expect else "no, the reverse"
    if question.against == "chance" and min(_weights(question)) >= 0:
        return "above chance" if verdict == "higher" else "below chance"
    if question.spread and len(question.cells) == 1:
        return "they differ"
    if _is_one_slope(question):
        return "it rises" if verdict == "higher" else "it falls"
    return verdict


def _is_one_slope(question: Question) -> bool:
    if question.against != "zero" or question.two_levels or (question.regress and question.slope):
        return False
    return bool(question.slope or question.regress) and _weights(question.by_side()) == [1]


def _weights(question: Question) -> list[float]:
    return [cell.weight for cell in question.cells]


def _finding(question: Question, answer: Any, what: str, cells: pd.DataFrame, amounts: Amounts) -> str:
    size, rises = amounts.size(abs(answer.estimate)), answer.estimate >= 0
    turned = _basis(answer, amounts, turn=not rises)
    if _is_one_slope(question):
        return f"{what} {'rises' if rises else 'falls'} by {size} {_for_each(question)} {turned}"
    side = "higher" if rises else "lower"
    if question.two_levels:
        reference, other = question.two_levels
        if _weights(question) == [1] and not question.value:
            groups = f"where {question.regress} is {other} than where it is {reference}"
            return f"{what} is {size} {side} {groups}{_held(question)} {turned}"
        what = f"the gap in {what} ({question.regress}: {other} less {reference}){_held(question)}"
    elif question.regress:
        what = f"the slope of {what}, against {question.regress}{_held(question)},"
    if question.slope:
        what, question = f"the rise in {what.rstrip(',')}, {_for_each(question)},", question.by_side()
    where = [place or "on all items" for place in places(question)]
    first, second = _averaged(question, where, 1), _averaged(question, where, -1)
    if first and second and not question.value:
        if answer.estimate == 0:
            return f"{what} is the same {first} as {second} {turned}"
        return f"{what} is {size} {side} {first} than {second} {turned}"
    if question.switches and _weights(question) == _INTERACTION and not question.value:
        first, second = _places_of_an_effect(question)
        effect = f"the effect of {switch_words(question.switches[:1])} (1 less 0) on {what}"
        return f"{effect} is {size} {side} {first} than {second} {turned}"
    names = [label or "all items" for label in labels(question)]
    if _weights(question) == _INTERACTION and not question.value:
        gaps = f"({names[0]}) − ({names[1]})", f"({names[2]}) − ({names[3]})"
        return f"in {what.rstrip(',')}, the difference {gaps[0]} is {size} {side} than {gaps[1]} {turned}"
    if _weights(question) == [1] and question.against != "zero" and not question.slope:
        level = amounts.level if not question.regress else amounts.bare
        value = level(question.value)
        own, side = level(cells["mean"].iloc[0]), "above" if rises else "below"
        if question.against == "chance":
            return f"{what} is {own}, where chance is {value}. That is {size} {side} chance {turned}"
        return f"{what} is {own}, which is {size} {side} {value} {turned}"
    signed = f"{amounts.size(answer.estimate, signed=not question.spread)} {_basis(answer, amounts)}"
    less = f", less {amounts.bare(question.value)}," if question.value else ""
    if _weights(question) == [1]:
        return f"{what.rstrip(',') if less else what}{less} is {signed}"
    weighted = [
        f"{weight:+.3g} × ({name})".replace("-", "−", weight < 0)
        for weight, name in zip(_weights(question), names, strict=True)
    ]
    return f"in {what.rstrip(',')}, the sum of {listing(weighted, 6)}{less} is {signed}"


def _places_of_an_effect(question: Question) -> list[str]:
    """Where the first switch's effect is compared: under another switch, or on two sides."""
    if len(question.switches) == 2:
        return [f"where {switch_words(question.switches[1:])} is 1", "where it is 0"]
    return places(replace(question, cells=question.cells[::2]))


def _averaged(question: Question, where: list[str], sign: int) -> str:
    """The cells whose weights have this sign, if they make a plain average. Otherwise nothing."""
    own = [
        (place, cell.weight)
        for place, cell in zip(where, question.cells, strict=True)
        if cell.weight * sign > 0
    ]
    if not 0 < len(own) <= _MOST_LEVELS or any(abs(weight * sign * len(own) - 1) > 1e-9 for _, weight in own):
        return ""
    return f"{'on average ' * (len(own) > 1)}{_and([place for place, _ in own])}"


def _for_each(question: Question) -> str:
    if question.log_scale:
        return f"for each tenfold rise in {question.slope}"
    return f"for each rise of one in {question.slope or question.regress}{_held(question)}"


def _held(question: Question) -> str:
    return f" with {' and '.join(question.holding)} held constant" if question.holding else ""


def _basis(answer: Any, amounts: Amounts, turn: bool = False) -> str:
    """The interval and the sample, in brackets. It is turned where a fall is given by its size."""
    sample = [count(answer.seeds, "seed")] if answer.seeds else []
    if answer.items:
        sample.append(count(answer.items, "sentence" if answer.outcome in LOSSES else "item"))
    parts = [", ".join(sample)] if sample else []
    if pd.notna(answer.low):
        low, high = (-answer.high, -answer.low) if turn else (answer.low, answer.high)
        parts.insert(0, f"95% interval {amounts.bare(low)} to {amounts.bare(high)}")
    return f"({'; '.join(parts) or 'no interval'})"


def _alignment(question: Question, answer: Any, what: str) -> str:
    side = "below" if question.outcome in LOSSES else "above"
    return (
        f"over {len(question.cells)} conditions, the rank correlation of {question.alignment} with {what} is "
        f"{two(answer.estimate)} {_basis(answer, Amounts('', 2))}, where {side} zero is aligned"
    )


def _levels(question: Question, answer: Any, cells: pd.DataFrame, amounts: Amounts) -> list[str]:
    """Each cell's own figure, and its accuracy if that is not the outcome."""
    if len(cells) > (2 if question.switches else _MOST_LEVELS):
        return []
    where, said = [place or "on all items" for place in places(question)], []
    known = cells.reindex(columns=["chance", "accuracy", "r"])
    chances = known["chance"].iloc[:1] if known["chance"].nunique() == 1 else known["chance"]
    chance = f", where chance is {_and(list(map(percent, chances)))}" if chances.notna().all() else ""
    is_accuracy = answer.unit == SHARE and not question.regress
    if len(cells) > 1:
        level = amounts.bare if question.regress else amounts.level
        each = [f"{level(mean)} {place}" for mean, place in zip(cells["mean"], where, strict=True)]
        said.append(f"it is {_and(each)}{chance * is_accuracy}")
    if known["r"].notna().all():
        said.append(f"over the items, r is {_and(list(map(two, known['r'])))}")
    elif not is_accuracy and known["accuracy"].notna().all():
        said.append(f"accuracy is {_and(list(map(percent, known['accuracy'])))}{chance}")
    return said


def _and(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def _limits(question: Question, answer: Any, amounts: Amounts, design: Design) -> list[str]:
    said = []
    if answer.verdict == NEGLIGIBLE:
        said.append(
            f"the effect is clearly under {amounts.size(answer.negligible)}, the least that would matter"
        )
        if max(abs(answer.low), abs(answer.high)) > answer.negligible:
            said.append("that test is one-sided, so the interval can reach a little further")
    if answer.verdict == "unclear after correction":
        family = count(answer.family_size, "question" if answer.listed else "contrast")
        said.append(f"asked alone it would be clear (p {p_value(answer.p)}), but not as one of {family}")
    if answer.unit == SHARE and answer.smallest_effect > 1 and not (question.slope or question.regress):
        said.append("the study is too small to find an effect of any size four times in five")
    elif pd.notna(answer.smallest_effect):
        least = answer.smallest_effect
        least = (
            f"a correlation as strong as {two(least)}"
            if question.alignment
            else f"an effect of {amounts.size(least)}"
        )
        said.append(f"a study of this size would find {least} four times in five")
    if question.slope and (outside := [one for one in design.conditions if one not in question.conditions]):
        said.append(f"the slope leaves out {listing(outside, 3)}")
    if answer.note:
        said.append(f"{'why no verdict' if answer.verdict == 'no verdict' else 'note'}: {answer.note}")
    if (
        len(question.conditions) > 1
        and not design.draws_in(question.conditions)
        and answer.verdict in ("higher", "lower", "aligned", NEGLIGIBLE)
    ):
        said.append("all seeds share one corpus in each condition, so this holds for these corpora only")
    return said
