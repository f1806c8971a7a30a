"""The mean preference on tests that have no right answer, on all items and by group."""

from collections.abc import Sequence

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.outcomes import Scored
from rearing.analysis.items import scores
from rearing.analysis.items.groups import Unusable, parts_by
from rearing.analysis.tables import Tables, numbers, stack


def preferences(
    tables: Tables, tests: Sequence[Scored], items: pd.DataFrame, design: Design
) -> tuple[pd.DataFrame, list[str]]:
    """The table `preferences`, and why any column gives no groups."""
    means, reasons = [], []
    for unjudged in [test for test in tests if not test.judged]:
        test = unjudged.of(numbers(items["margin"]), bounded=False)
        if not test.cells:  # One variant alone has a score, and no preference.
            continue
        parts = [({"group": "", "value": ""}, test)]
        for name in design.groups.get(test.name, []):
            try:
                parts += parts_by(tables, test, name)
            except Unusable as error:
                reasons.append(str(error))
        means += [scores.by_condition([part], design).assign(**labels) for labels, part in parts]
    return stack(means).rename(columns={"score": "preference"}), reasons
