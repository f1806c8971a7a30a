"""The table `answers`, and those that stand behind it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rearing.analysis.design import ALPHA, FEWEST_SEEDS, Design
from rearing.analysis.estimates.intervals import Estimate, holm, verdict
from rearing.analysis.estimates.power import Forecast
from rearing.analysis.perplexity import Measured
from rearing.analysis.questions.evaluate import Evaluated, Evaluator
from rearing.analysis.questions.from_contrasts import contrast_questions, of_conditions
from rearing.analysis.questions.question import END, Question
from rearing.analysis.tables import Tables, stack

NEGLIGIBLE = "no effect that matters"
_FIRST = ["question", "estimate", "low", "high", "p", "p_holm", "verdict"]


def questions_of(tables: Tables, design: Design) -> list[Question]:
    """The study's questions, or else its contrasts put as questions. They are the rows of `answers`."""
    if design.questions:
        return [Question.from_plain(plain) for plain in design.questions]
    return [question for question, _ in contrast_questions(tables, design)]


def tests_read_closely(design: Design) -> dict[str, set[str]]:
    """By the name of a table of variants or of sentences, the tests whose rows in it the questions need."""
    sets = {*design.effects, *(name for _, _, name in design.by_sentence)}
    needed: dict[str, set[str]] = {"losses": sets} if sets else {}
    for question in map(Question.from_plain, design.questions):
        for term, _ in question.terms:
            if question.by_sentence or question.formula or term.rival:
                name = "losses" if question.by_sentence else "scores"
                needed.setdefault(name if term.step == END else f"step_{name}", set()).add(term.test)
    return needed


def counting_sentences(
    contrasts: pd.DataFrame, tables: Tables, design: Design, sets: Sequence[Measured]
) -> pd.DataFrame:
    """The contrasts between conditions, with intervals over sentences too where each side has its own."""
    if contrasts.empty or not design.by_sentence:
        return contrasts
    evaluator, contrasts = Evaluator(tables, design, sets), contrasts.astype({"df": float})
    for row in contrasts.itertuples():
        question = of_conditions(row, design)
        if question.by_sentence and pd.notna(row.se):
            figure = evaluator.evaluate(question, over_floors=False).total.figure
            for name in ("low", "high", "se", "df", "p", "note"):
                contrasts.loc[row.Index, name] = getattr(figure, name)
    return contrasts


def answer(tables: Tables, design: Design, sets: Sequence[Measured]) -> dict[str, pd.DataFrame]:
    """`answers`, `answer_cells`, `answer_seeds`, `answer_items` and `answer_noise`.

    `tables` has the raw tables and the contrasts.
    """
    evaluator = Evaluator(tables, design, sets)
    if design.questions:
        found = [evaluator.evaluate(question) for question in questions_of(tables, design)]
        rows = _as_one_family(found)
    else:
        contrasts = contrast_questions(tables, design)
        found = [evaluator.evaluate(question, over_floors=False) for question, _ in contrasts]
        rows = [_as_contrast(one, row) for one, (_, row) in zip(found, contrasts, strict=True)]
    if not found:
        return {}
    for one, row in zip(found, rows, strict=True):
        row.update(smallest_effect=_smallest_effect(one, row), listed=bool(design.questions))
    answers = pd.DataFrame(rows)
    points = stack(part for one in found for part in one.items)
    return {
        "answers": answers[[*_FIRST, *answers.columns.drop([*_FIRST, "note"]), "note"]],
        "answer_cells": pd.DataFrame(row for one in found for row in one.cells),
        "answer_seeds": pd.DataFrame(row for one in found for row in one.seeds),
        "answer_items": points[["question", "cell", "item", "x", "y"]] if len(points) else points,
        "answer_noise": pd.DataFrame(
            {"question": one.question.name, **asdict(one.total.noise)} for one in found if one.total.noise
        ),
    }


def _row(found: Evaluated) -> dict[str, Any]:
    question, total = found.question, found.total
    return {
        "question": question.name,
        **asdict(total.figure),
        "ask": question.ask,
        "outcome": found.outcome,
        "unit": found.unit,
        "against": question.against,
        "seeds": len(total.seeds or ()),
        "items": total.items,
        "clusters": total.clusters,
        "negligible": np.nan if question.negligible is None else question.negligible,
        "p_negligible": np.nan,
    }


def _as_one_family(found: list[Evaluated]) -> list[dict[str, Any]]:
    p = np.array([one.total.figure.p for one in found])
    bounded = np.array([one.question.negligible is not None for one in found])
    p_small = np.array([_p_negligible(one) for one in found])
    p_small[bounded] = _holm_of_all(p_small[bounded])
    rows = []
    for one, corrected, small in zip(found, _holm_of_all(p), p_small, strict=True):
        said = verdict(one.total.figure.estimate, one.total.figure.p, corrected)
        if one.question.alignment and corrected <= ALPHA:
            said = "aligned"
        if small <= ALPHA:
            said = NEGLIGIBLE
        judged = {"p_holm": corrected, "verdict": said, "p_negligible": small}
        rows.append({**_row(one), **judged, "family_size": len(found)})
    return rows


def _holm_of_all(p: np.ndarray) -> np.ndarray:
    """A question with no p-value counts too, or half a study would pass more easily than the whole."""
    return np.where(np.isnan(p), np.nan, holm(np.nan_to_num(p, nan=1.0)))


def _p_negligible(found: Evaluated) -> float:
    """The larger p-value of two one-sided tests: that the effect is under its bound, and over minus that."""
    figure, bound = found.total.figure, found.question.negligible
    if bound is None or np.isnan(figure.p):
        return np.nan
    if found.spread:
        return found.spread.p_under(bound)
    return float(special.stdtr(figure.df, (abs(figure.estimate) - bound) / figure.se))


def _as_contrast(found: Evaluated, contrast: Any) -> dict[str, Any]:
    figure = Estimate(**{name: getattr(contrast, name) for name in vars(Estimate())})
    judged = {name: getattr(contrast, name) for name in ("p_holm", "verdict", "family_size")}
    return {**_row(replace(found, total=replace(found.total, figure=figure))), **judged}


def _smallest_effect(found: Evaluated, row: dict[str, Any]) -> float:
    if not row["verdict"].startswith("unclear"):
        return np.nan
    if found.question.alignment:
        return found.smallest_rho
    noise = found.total.noise
    if noise is None:
        return np.nan
    return Forecast(noise, row["family_size"]).smallest_effect(max(noise.seeds, FEWEST_SEEDS))
