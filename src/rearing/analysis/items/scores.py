"""The good variants' mean score, which can move when accuracy does not."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Estimate
from rearing.analysis.estimates.outcomes import Scored, difference, weighted
from rearing.analysis.estimates.pairing import between_conditions, cells_of
from rearing.analysis.tables import numbers

OTHER_TOKENIZER = "the tokenizers differ"


def read_scores(tests: Sequence[Scored], items: pd.DataFrame) -> list[Scored]:
    """The same tests with `score` as their outcome, without those on which nothing has a score."""
    scores = numbers(items["score"])
    return [scored for test in tests if (scored := test.of(scores, bounded=False)).cells]


def by_condition(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    """The table `mean_scores`."""
    rows = []
    for test, cell in product(tests, cells_of(design)):
        if cell in test.cells:
            mean, counts = weighted(test, [(cell, 1)])
            names = {"condition": cell[0], "model": cell[1], "test": test.name}
            figures = {"score": mean.estimate, "low": mean.low, "high": mean.high}
            rows.append({**names, "metric": test.cells[cell].metric, **figures, **counts, "note": mean.note})
    return pd.DataFrame(rows)


def compare(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    """The table `score_contrasts`, before its p-values are corrected."""
    rows = []
    for comparison, test in product(between_conditions(design), tests):
        if test.is_foreign_to(comparison.cells):
            continue
        a, b = comparison.pairs[0]
        gap, counts = weighted(test, difference(comparison.pairs))
        metrics = list(dict.fromkeys(test.cells[cell].metric for cell in (a, b) if cell in test.cells))
        if len(metrics) > 1:
            gap = Estimate(note=f"{' and '.join(metrics)} cannot be subtracted")
        elif not design.one_tokenizer:
            gap = gap.noting(OTHER_TOKENIZER)
        own, _ = weighted(test, [(a, 1), (b, 0)])  # on the seeds and items of the contrast
        names = {**comparison.labels, "test": test.name, "metric": ", ".join(metrics), "judged": test.judged}
        rows.append({**names, **vars(gap), "relative": _relative(gap.estimate, own), **counts})
    return pd.DataFrame(rows)


def _relative(estimate: float, a: Estimate) -> float:
    """A share of a's mean says nothing if that may be zero, or if b's lies on the other side of zero."""
    if a.low <= 0 <= a.high or not a.estimate * (a.estimate - estimate) > 0:
        return np.nan
    return estimate / abs(a.estimate)
