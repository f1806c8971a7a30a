"""The items whose outcome differs most between two conditions that the study compares."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.pairing import Seeds, rows_for, shared_seeds
from rearing.analysis.metrics import TIE
from rearing.analysis.questions.grids import shared_items
from rearing.analysis.questions.item_outcomes import ItemOutcomes
from rearing.analysis.questions.labels import group_words
from rearing.analysis.questions.question import END, LOSSES, Question, Term, Unanswerable
from rearing.analysis.questions.rows import Rows
from rearing.analysis.tables import Tables, flags, table

MOST_COMPARISONS, MOST_ITEMS = 12, 20


@dataclass(frozen=True)
class _Pair:
    """Two terms that differ only in their condition."""

    a: Term
    b: Term
    outcome: str = "margin"  # or score
    formula: str = ""


@dataclass(frozen=True)
class Moved:
    """One comparison's rows of `moved_items`, without their `text`, and the seeds that they rest on."""

    rows: pd.DataFrame
    seeds: Seeds


def moved_items(tables: Tables, design: Design) -> list[Moved]:
    """For the first comparisons that have results: those of the questions, and then the contrasts."""
    tests = table(tables, "tests").set_index("test")
    outcomes, tried = ItemOutcomes(tables, Rows(tables), design), set()
    found: list[Moved] = []
    unpaired = set(tests.index[tests["paired_items"].eq(False)])  # Each language has items of its own.
    for pair in _pairs(design, list(tests.index)):
        if repr(pair) in tried or pair.a.test in unpaired:
            continue
        tried.add(repr(pair))
        try:
            found.append(_compare(pair, outcomes, tests, len(found) + 1))
        except Unanswerable:  # The answers and the contrasts say why.
            continue
        if len(found) == MOST_COMPARISONS:
            break
    return found


def _pairs(design: Design, tests: list[str]) -> Iterator[_Pair]:
    for question in map(Question.from_plain, design.questions):
        if question.outcome in LOSSES:
            continue
        cells = question.cells
        added = [cell for cell in cells if cell.weight > 0]
        subtracted = [cell for cell in cells if cell.weight < 0]
        if question.slope or question.alignment:  # The highest dose against the lowest.
            doses = [cell.dose or 0 for cell in cells]
            added = [cell for cell, dose in zip(cells, doses, strict=True) if dose == max(doses)]
            subtracted = [cell for cell, dose in zip(cells, doses, strict=True) if dose == min(doses)]
        for first, second in product(added, subtracted):
            for (a, _), (b, _) in product(first.terms(), second.terms()):
                differ = a.condition != b.condition and replace(a, condition=b.condition) == b
                if differ and a.step == END and not a.phase:  # Words are kept only at the end of training.
                    yield _Pair(a, b, "score" if question.outcome == "score" else "margin", question.formula)
    for test, model, names in product(tests, design.models, design.contrasts):
        first_term, second_term = (Term(name, model, test, {}, END, None, "") for name in names)
        yield _Pair(first_term, second_term)


def _compare(pair: _Pair, outcomes: ItemOutcomes, tests: pd.DataFrame, number: int) -> Moved:
    test, outcome = pair.a.test, pair.outcome
    has_regions = flags(tests["has_regions"])[test]
    if not has_regions and tests["alternatives"][test] == 1:
        outcome = "score"
    metric = outcomes.metric(pair.a)
    if metric != outcomes.metric(pair.b):
        raise Unanswerable("the metrics differ")
    grids = [outcomes.grid(term, outcome, pair.formula) for term in (pair.a, pair.b)]
    seeds, items = shared_seeds(grid.seeds for grid in grids), shared_items(grids)
    a, b = (grid.on(items).values[rows_for(grid.seeds, seeds)] for grid in grids)
    if a.size == 0 or not np.isfinite(a - b).all():
        raise Unanswerable("the items have no outcome in both conditions")
    if has_regions and not pair.formula:  # A prediction's margin is stored in nats.
        a, b = a / np.log(2), b / np.log(2)
    shift = (a - b).mean(axis=0)
    most = np.argsort(-np.abs(shift), kind="stable")[:MOST_ITEMS]
    most = most[np.abs(shift[most]) > TIE]
    if len(most) == 0:
        raise Unanswerable("no item moved")
    if pair.formula:
        outcome = "formula"
    elif outcome == "margin" and np.isnan(outcomes.chance(test)):
        outcome = "preference"
    rows = {
        "comparison": number,
        "a": pair.a.condition,
        "b": pair.b.condition,
        "model": pair.a.model,
        "test": test,
        "outcome": outcome,
        "unit": ("bits" if has_regions else "nats") + (" a token" if metric in ("mean", "slor") else ""),
        "rival": pair.a.rival,
        "among": group_words(pair.a.where),
        "seeds": len(seeds or ()),
        "items": len(items),
        "higher": int((shift > TIE).sum()),
        "lower": int((shift < -TIE).sum()),
        "item": items[most],
        "in_a": a.mean(axis=0)[most],
        "in_b": b.mean(axis=0)[most],
        "agreeing": ((a - b) * np.sign(shift) > TIE).sum(axis=0)[most] * (seeds is not None),
    }
    return Moved(pd.DataFrame(rows), seeds)
