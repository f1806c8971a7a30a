"""The terms' losses on a perplexity set: sentence by sentence where that is known, or else in total."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from rearing.analysis.estimates.pairing import NOT_FINISHED
from rearing.analysis.perplexity import BITS_PER_BYTE, EXCESS, IN_TOTAL, LOG_PERPLEXITY, Measured
from rearing.analysis.phases import last_phases
from rearing.analysis.questions.grids import TOTAL, Grid, grid_of, mean_height, per_token
from rearing.analysis.questions.question import AREA, Question, Term, Unanswerable
from rearing.analysis.questions.rows import Rows, at_its_step
from rearing.analysis.tables import Tables, numbers

_SAME_FLOOR = 1e-9  # nats


@dataclass(frozen=True)
class LossOutcomes:
    """Reads the grids of one question's terms. All are in one `measure`."""

    question: Question
    measure: str
    _tables: Tables
    _rows: Rows
    _sets: dict[str, Measured]

    @classmethod
    def of(
        cls, question: Question, tables: Tables, rows: Rows, sets: Sequence[Measured], over_floors: bool
    ) -> "LossOutcomes":
        """With `over_floors`, a loss is taken as the excess if the floors are known and differ."""
        named = {measured.name: measured for measured in sets if measured.name in question.tests}
        losses = cls(question, LOG_PERPLEXITY, tables, rows, named)
        floors = np.array([losses.floor(term) for term, _ in question.terms])
        if question.outcome == "excess" and np.isnan(floors).any():
            raise Unanswerable("the floor of this set is not known")
        if question.outcome == "excess" or (over_floors and np.ptp(floors) > _SAME_FLOOR):
            return replace(losses, measure=EXCESS)
        has_baseline = any(not term.condition for term, _ in question.terms)
        if has_baseline or not all(measured.one_tokenizer for measured in named.values()):
            return replace(losses, measure=BITS_PER_BYTE)
        return losses

    def floor(self, term: Term) -> float:
        """In nats a token. NaN if it is not known."""
        if not term.condition:
            return np.nan
        return float(self._measured(term).cells[term.condition, term.model].by_seed["floor"].mean())

    def floor_is_exact(self, term: Term) -> bool:
        """Whether the term has a floor that is no mere bound."""
        return bool(term.condition) and self._measured(term).cells[term.condition, term.model].floor_exact

    def obstacle(self) -> str:
        """Why the conditions' losses can have no verdict. It is empty if they can have one."""
        for name, measured in self._sets.items():
            conditions = [term.condition for term, _ in self.question.terms if term.test == name]
            if obstacle := measured.texts.obstacle(filter(None, conditions)):
                return obstacle
        return ""

    def note(self) -> str:
        """Says so if totals are compared, since the conditions cut one text into different lengths."""
        return IN_TOTAL if any(self._stretch(term) != 1 for term, _ in self.question.terms) else ""

    def grid(self, term: Term) -> Grid:
        """Its mean is the loss for each token, or for each byte."""
        return per_token(*self._by_sentence(term)) if self.question.by_sentence else self._in_total(term)

    def each_sentence(self, term: Term) -> tuple[Grid, pd.DataFrame]:
        """Each sentence's own loss for each token, and its one column, `tokens`, to regress that on."""
        nats, lengths = self._by_sentence(term)
        tokens = self._lengths(term, "tokens")[nats.items]
        return replace(nats, values=nats.values / lengths), tokens.to_frame("tokens")

    def _measured(self, term: Term) -> Measured:
        if term.test not in self._sets or (term.condition, term.model) not in self._sets[term.test].cells:
            raise Unanswerable(NOT_FINISHED)
        return self._sets[term.test]

    def _reference(self, term: Term) -> Term:
        """The term over whose length this one's total is spread: the last that has the same sentences."""
        if not term.condition or not self._measured(term).lengths:
            return term
        last = [other for other, _ in self.question.terms if other.test == term.test and other.condition][-1]
        return term if self._measured(term).texts.differ([term.condition, last.condition]) else last

    def _differ(self, test: str) -> bool:
        return self._sets[test].texts.differ(self.question.conditions)

    def _stretch(self, term: Term) -> float:
        if not term.condition:
            return 1.0
        return self._measured(term).stretch(term.condition, self._reference(term).condition, self.measure)

    def _in_total(self, term: Term) -> Grid:
        measured = self._measured(term)
        losses = measured.cells[term.condition, term.model]
        values = losses.by_seed[self.measure]
        if term.step == AREA:
            curves = last_phases(self._tables)[term.condition, term.model]
            runs = [curves[seed] for seed in losses.seeds or ()]
            # The curve is in nats a token, so it is brought to the measure as its last point would be.
            in_measure = values / losses.by_seed[LOG_PERPLEXITY]
            values = np.array([mean_height(run.tokens, run.losses) for run in runs]) * in_measure
        return Grid(losses.seeds, TOTAL, np.array(TOTAL, str), values[:, None] * self._stretch(term))

    def _by_sentence(self, term: Term) -> tuple[Grid, np.ndarray]:
        """Each sentence's total loss, and the length that it is divided by."""

        def read(rows: pd.DataFrame) -> Grid:
            nats = numbers(rows["nats"]) - (numbers(rows["floor_nats"]) if self.measure == EXCESS else 0)
            return grid_of(rows, nats / np.log(2) if self.measure == BITS_PER_BYTE else nats)

        nats, reference = at_its_step(term, self._rows.of("losses", term), read), self._reference(term)
        lengths = self._lengths(reference, "bytes" if self.measure == BITS_PER_BYTE else "tokens")
        if lengths.isna().any():  # Of the validation text, only the whole size in bytes is known.
            tokens = self._lengths(reference, "tokens")
            lengths = tokens * self._measured(term).lengths[BITS_PER_BYTE][reference.condition] / tokens.sum()
        nats = nats.on(nats.items.intersection(lengths.index, sort=False))
        is_shared = not term.condition or (self._has_shared_sentences(term) and not self._differ(term.test))
        return replace(nats, sample=(term.test, "" if is_shared else term.condition)), lengths[
            nats.items
        ].to_numpy()

    def _has_shared_sentences(self, term: Term) -> bool:
        measured = self._measured(term)
        return bool(measured.lengths) or term.condition in measured.parallel

    def _lengths(self, term: Term, column: str) -> pd.Series:
        rows = self._rows.of("losses", term).drop_duplicates("item")
        return pd.Series(numbers(rows[column]), np.asarray(rows["item"], str))
