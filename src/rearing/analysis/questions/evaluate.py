"""One question's estimate, and the figures of its cells."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import TINY, Estimate
from rearing.analysis.estimates.pairing import NEEDS_REDRAW, NOTHING_DRAWN, Seeds, rows_for, shared_seeds
from rearing.analysis.items.accuracy import OTHER_METRIC
from rearing.analysis.items.scores import OTHER_TOKENIZER
from rearing.analysis.perplexity import BITS_PER_BYTE, EXCESS, Measured
from rearing.analysis.questions.columns import numbers_of, predictors, slopes
from rearing.analysis.questions.grids import Grid, Total, add_up, shared_items
from rearing.analysis.questions.item_outcomes import ItemOutcomes
from rearing.analysis.questions.labels import labels
from rearing.analysis.questions.loss_outcomes import LossOutcomes
from rearing.analysis.questions.question import LOSSES, Cell, Question, Term, Unanswerable
from rearing.analysis.questions.ranks import rank_correlation, weakest_found
from rearing.analysis.questions.rows import Rows
from rearing.analysis.switches.sentences import read_sentences
from rearing.analysis.switches.spread import Spread, spread_of, weighted_sum
from rearing.analysis.tables import Tables, covariates

SHARE = "share"  # The unit of an accuracy.
Row = dict[str, object]


@dataclass
class Evaluated:
    """A question before its p-value is corrected. The lists are its rows of the tables of those names."""

    question: Question
    outcome: str
    unit: str = ""
    total: Total = field(default_factory=lambda: Total(Estimate(), None, None, np.empty(0)))
    cells: list[Row] = field(default_factory=list)
    seeds: list[Row] = field(default_factory=list)
    items: list[pd.DataFrame] = field(default_factory=list)
    smallest_rho: float = np.nan  # of an alignment
    spread: Spread | None = None  # of a question about one


@dataclass(frozen=True)
class _Read:
    """One term."""

    grid: Grid  # what is added up: the outcomes, or in a regression the pulls on their slope
    outcomes: Grid
    predictor: pd.Series | None = None  # by item, what they are regressed on


class Evaluator:
    """Works out the questions of one study."""

    def __init__(self, tables: Tables, design: Design, sets: Sequence[Measured]):
        self._tables, self._design, self._sets = tables, design, sets
        self._rows = Rows(tables)
        self._items = ItemOutcomes(tables, self._rows, design)

    def evaluate(self, question: Question, over_floors: bool = True) -> Evaluated:
        """With `over_floors`, a loss is taken as the excess if the floors are known and differ."""
        found = Evaluated(question, question.outcome)
        try:
            if question.outcome in LOSSES:
                self._of_losses(
                    found, LossOutcomes.of(question, self._tables, self._rows, self._sets, over_floors)
                )
            else:
                self._of_items(found)
        except Unanswerable as reason:
            found.total = replace(found.total, figure=Estimate(note=str(reason)))
        return found

    def _of_items(self, found: Evaluated) -> None:
        question = found.question
        metrics = list(dict.fromkeys(self._items.metric(term) for term, _ in question.terms))
        of_one_test = len({(term.test, self._items.metric(term)) for term, _ in question.terms})
        a_token = " a token" if metrics[0] in ("mean", "slor") else ""
        found.unit = f"{'bits' if question.formula or question.of_prediction else 'nats'}{a_token}"
        if question.outcome == "accuracy":
            found.unit = SHARE
        elif len(metrics) > 1:
            raise Unanswerable(f"{' and '.join(metrics)} cannot be added or subtracted")
        elif question.formula:
            found.outcome = "formula"
        elif question.outcome == "margin" and np.isnan(self._items.chance(question.tests[0])):
            found.outcome = "preference"

        read = [[self._item_term(question, term) for term, _ in cell.terms()] for cell in question.cells]
        self._add_up(found, read)
        for cell, row in zip(question.cells, found.cells, strict=True):
            row.update(self._accuracy(question, cell, row))
        if of_one_test > len(question.tests):
            # The metric alone can reverse a sign, so such a difference is no evidence.
            _withhold_verdict(found, f"{OTHER_METRIC}: {' against '.join(metrics)}")
        if question.outcome == "score" and len(question.conditions) > 1 and not self._design.one_tokenizer:
            _amend(found, found.total.figure.noting(OTHER_TOKENIZER))

    def _item_term(self, question: Question, term: Term) -> _Read:
        grid = self._items.grid(term, question.outcome, question.formula)
        if question.of_prediction:
            grid = replace(grid, values=grid.values / np.log(2))
        if not question.regress:
            return _Read(grid, grid)
        return _regressed(question, grid, self._items.columns(term.test, grid.items))

    def _of_losses(self, found: Evaluated, losses: LossOutcomes) -> None:
        question = found.question
        found.outcome = "excess" if losses.measure == EXCESS else "loss"
        found.unit = "bits a byte" if losses.measure == BITS_PER_BYTE else "nats a token"

        def read(term: Term) -> _Read:
            if question.regress:
                return _regressed(question, *losses.each_sentence(term))
            grid = losses.grid(term)
            return _Read(grid, grid)

        if question.spread:
            self._of_spreads(found, losses)
        else:
            self._add_up(found, [[read(term) for term, _ in cell.terms()] for cell in question.cells])
        for cell, row in zip(question.cells, found.cells, strict=True):
            row["floor"] = np.mean([losses.floor(term) for term, _ in cell.terms()])
            row["floor_exact"] = all(losses.floor_is_exact(term) for term, _ in cell.terms())
        if obstacle := losses.obstacle():
            _withhold_verdict(found, obstacle)
        _amend(found, found.total.figure.noting(losses.note()))

    def _of_spreads(self, found: Evaluated, losses: LossOutcomes) -> None:
        question = found.question
        read = [read_sentences(losses, cell) for cell in question.cells]
        spreads = [spread_of(one.values, one.seeds is not None, place) for place, one in enumerate(read)]
        for cell, label, spread in zip(question.cells, labels(question), spreads, strict=True):
            _describe(found, cell, label, Total(spread.figure, None, None, np.empty(0)), bounded=False)
        found.spread = weighted_sum(spreads, [cell.weight for cell in question.cells])
        seeds = min((one.seeds for one in read if one.seeds), key=len, default=None)
        sentences = min(one.values.shape[2] for one in read)
        found.total = Total(found.spread.figure, None, seeds, np.empty(0), sentences, sentences)
        if any(one.seeds is None for one in read):
            _withhold_verdict(found, NEEDS_REDRAW)
        elif question.copied_models(self._design):
            _withhold_verdict(found, NOTHING_DRAWN)

    def _add_up(self, found: Evaluated, read: list[list[_Read]]) -> None:
        """`read` has the terms of each cell."""
        question = found.question
        bounded = question.outcome == "accuracy" and not question.regress
        terms = []
        for cell, own in zip(question.cells, read, strict=True):
            terms += [(one.grid, cell.weight / len(own)) for one in own]
        seeds = shared_seeds(grid.seeds for grid, _ in terms)
        # On the seeds of the whole question, so that the cells add up to its estimate.
        means = [add_up([(_on_seeds(one.grid, seeds), 1 / len(own)) for one in own], bounded) for own in read]
        for cell, label, mean, own in zip(question.cells, labels(question), means, read, strict=True):
            _describe(found, cell, label, mean, bounded)
            if question.regress:
                _scatter(found, label, own)
        if question.alignment:
            switches = covariates(self._tables).reindex(question.conditions)[self._design.switches]
            found.total = rank_correlation(question, means, switches.to_numpy(bool))
            figures = np.array([mean.figure.estimate for mean in means])
            found.smallest_rho = weakest_found(question, figures, switches.to_numpy(bool))
            return
        found.total = add_up(terms, bounded, question.value)
        if bounded:
            least = sum(min(weight, 0) for _, weight in terms) - question.value
            most = sum(max(weight, 0) for _, weight in terms) - question.value
            _amend(found, _within(found.total.figure, least, most))
        seedless = set()
        for (term, _), (grid, _) in zip(question.terms, terms, strict=True):
            if grid.seeds is None:
                seedless.add(term.model)
        if question.sets_conditions_apart(seedless):
            # Any two corpora give n-grams that differ, so items alone cannot show that the edit did it.
            _withhold_verdict(found, NEEDS_REDRAW)
        elif question.sets_conditions_apart(question.copied_models(self._design)):
            _withhold_verdict(found, NOTHING_DRAWN)

    def _accuracy(self, question: Question, cell: Cell, row: Row) -> Row:
        """Whatever the outcome, a cell's accuracy shows whether its models know anything of the test."""
        terms = cell.terms()
        chance = float(np.mean([0.5 if term.rival else self._items.chance(term.test) for term, _ in terms]))
        if question.formula:
            chance = np.nan if question.formula_chance is None else question.formula_chance
        elif any(np.isnan(self._items.chance(term.test)) for term, _ in terms):
            chance = np.nan
        figures: Row = {"chance": chance}
        with suppress(Unanswerable):
            if question.outcome != "score":
                ties = [self._items.grid(term, "tie", question.formula).values.mean() for term, _ in terms]
                figures["ties"] = np.mean(ties)
            if question.outcome == "accuracy" and not question.regress:
                figures.update(accuracy=row["mean"], accuracy_low=row["low"], accuracy_high=row["high"])
            elif not np.isnan(chance):
                grids = [
                    (self._items.grid(term, "accuracy", question.formula), share) for term, share in terms
                ]
                mean = _within(add_up(grids, bounded=True).figure, 0, 1)
                figures.update(accuracy=mean.estimate, accuracy_low=mean.low, accuracy_high=mean.high)
        return figures


def _amend(found: Evaluated, figure: Estimate) -> None:
    found.total = replace(found.total, figure=figure)


def _withhold_verdict(found: Evaluated, reason: str) -> None:
    """No number of seeds or items would bring one, so there is nothing to forecast either."""
    found.total = replace(found.total, figure=found.total.figure.untested(reason), noise=None)


def _within(figure: Estimate, least: float, most: float) -> Estimate:
    low, high = np.clip([figure.low, figure.high], least, most)
    return replace(figure, low=float(low), high=float(high))


def _on_seeds(grid: Grid, seeds: Seeds) -> Grid:
    if grid.seeds is None:
        return grid
    return replace(grid, seeds=seeds, values=grid.values[rows_for(grid.seeds, seeds)])


def _regressed(question: Question, outcomes: Grid, columns: pd.DataFrame) -> _Read:
    design = predictors(columns, [question.regress, *question.holding])
    values = numbers_of(columns[question.regress])
    if question.two_levels != sorted(question.two_levels):  # The reference is not the first in the alphabet.
        design[:, 1] = 1 - design[:, 1]
    predictor = pd.Series(design[:, 1], columns.index) if values is None else values
    return _Read(slopes(outcomes, design), outcomes, predictor)


def _describe(found: Evaluated, cell: Cell, label: str, mean: Total, bounded: bool) -> None:
    figure = _within(mean.figure, 0, 1) if bounded else mean.figure
    names = {"question": found.question.name, "cell": label}
    figures = {"mean": figure.estimate, "low": figure.low, "high": figure.high}
    found.cells.append({**names, "weight": cell.weight, "dose": cell.dose, **figures})
    for seed, value in zip(mean.seeds or (), mean.by_seed, strict=False):
        found.seeds.append({**names, "seed": seed, "value": value})


def _scatter(found: Evaluated, label: str, read: list[_Read]) -> None:
    """Each item's mean outcome in a cell, beside its predictor, and their correlation."""
    by_test: dict[object, list[_Read]] = {}
    for one in read:
        by_test.setdefault(one.grid.sample, []).append(one)
    parts = []
    for alike in by_test.values():
        items, predictor = shared_items([one.grid for one in alike]), alike[0].predictor
        assert predictor is not None
        outcome = np.mean([one.outcomes.on(items).values.mean(axis=0) for one in alike], axis=0)
        parts.append(pd.DataFrame({"item": items, "x": predictor[items].to_numpy(), "y": outcome}))
    points = pd.concat(parts, ignore_index=True)
    found.items.append(points.assign(question=found.question.name, cell=label))
    found.cells[-1]["r"] = points["x"].corr(points["y"]) if points["y"].std() > TINY else np.nan
