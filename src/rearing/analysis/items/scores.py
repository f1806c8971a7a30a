"""The good variants' mean score, which can move when accuracy does not."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Estimate
from rearing.analysis.estimates.outcomes import Scored, difference, numbers, weighted
from rearing.analysis.estimates.pairing import between_conditions, cells_of

OTHER_TOKENIZER = "the tokenizers differ"


def read_scores(tests: Sequence[Scored], items: pd.DataFrame) -> list[Scored]:
    scores = numbers(items["score"])
    return [found for test in tests if (found := test.of(scores, bounded=False)).cells]


def by_condition(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    rows = []
    for test, cell in product(tests, cells_of(design)):
        if cell in test.cells:
            found, counts = weighted(test, [(cell, 1)])
            names = {"condition": cell[0], "model": cell[1], "test": test.name}
            figures = {"score": found.estimate, "low": found.low, "high": found.high}
            rows.append({**names, "metric": test.cells[cell].metric, **figures, **counts, "note": found.note})
    return pd.DataFrame(rows)


def compare(tests: Sequence[Scored], design: Design) -> pd.DataFrame:
    rows = []
    for comparison, test in product(between_conditions(design), tests):
        a, b = comparison.pairs[0]
        found, counts = weighted(test, difference(comparison.pairs))
        metrics = list(dict.fromkeys(test.cells[cell].metric for cell in (a, b) if cell in test.cells))
        if len(metrics) > 1:
            found = Estimate(note=f"{' and '.join(metrics)} cannot be subtracted")
        elif not design.one_tokenizer:
            found = found.noting(OTHER_TOKENIZER)
        own, _ = weighted(test, [(a, 1), (b, 0)])  # on the seeds and items of the contrast
        names = {**comparison.labels, "test": test.name, "metric": ", ".join(metrics), "judged": test.judged}
        rows.append({**names, **vars(found), "relative": _relative(found.estimate, own), **counts})
    return pd.DataFrame(rows)


def _relative(estimate: float, a: Estimate) -> float:
    """A share of a's mean says nothing if that may be zero, or if b's lies on the other side of zero."""
    if a.low <= 0 <= a.high or not a.estimate * (a.estimate - estimate) > 0:
        return np.nan
    return estimate / abs(a.estimate)
