"""Accuracy within the groups that a column of the test's file makes."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.outcomes import Scored
from rearing.analysis.estimates.pairing import between_conditions
from rearing.analysis.items import accuracy
from rearing.analysis.tables import Tables, stack, table

MOST_VALUES = 200


class Unusable(Exception):
    """Why a column of a test's file cannot be used."""


def column_of(tables: Tables, test: Scored, name: str) -> pd.Series:
    """A column of the test's file, with a row for each item code. It is blank where the item has no value."""
    stimuli = table(tables, "stimuli")
    own = stimuli[stimuli["test"].eq(test.name)]
    if name not in own or own[name].isna().all():
        raise Unusable(f"the test '{test.name}' has no column '{name}'")
    if not own["item"].is_unique:
        raise Unusable(f"each condition has its own items of '{test.name}'")
    cells = own[name].set_axis(own["item"]).dropna().astype(str).str.strip()
    return cells.reindex(test.ids, fill_value="").reset_index(drop=True)


def split(tables: Tables, test: Scored, name: str) -> dict[str, np.ndarray]:
    """Each value of a column with a flag for each item code. Numbers come by size, text as it comes."""
    column = column_of(tables, test, name)
    values = pd.Series(column[column.ne("")].unique())
    if len(values) > MOST_VALUES:
        raise Unusable(f"'{name}' of '{test.name}' has {len(values):,} values, and {MOST_VALUES} is the most")
    sizes = pd.to_numeric(values, errors="coerce")
    if sizes.notna().all():
        values = values[sizes.sort_values(kind="stable").index]
    return {value: column.eq(value).to_numpy() for value in values}


def cluster_column(tables: Tables, test: Scored) -> str | None:
    """The column by which the test's items are clustered, if there is one."""
    name = table(tables, "tests").set_index("test")["cluster"].get(test.name)
    return name if isinstance(name, str) else None


def by_group(
    tables: Tables, tests: Sequence[Scored], design: Design
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The table `accuracy_groups`, the contrasts within its groups, and why any column gives none."""
    means, contrasts, reasons = [], [], []
    for test in tests:
        for name in design.groups.get(test.name, []):
            try:
                for labels, part in parts_by(tables, test, name):
                    means.append(accuracy.by_condition([part], design).assign(**labels))
                    contrasts.append(
                        pd.DataFrame(accuracy.compare([part], between_conditions(design))).assign(**labels)
                    )
            except Unusable as error:
                reasons.append(str(error))
    return _names_first(stack(means)), _names_first(stack(contrasts)), reasons


def parts_by(tables: Tables, test: Scored, name: str) -> Iterator[tuple[dict[str, str], Scored]]:
    """The test within each group that a column makes, with that group's labels."""
    # A group that is one cluster is a claim about that cluster, so its items are what varies.
    clustered = name != cluster_column(tables, test)
    for value, wanted in split(tables, test, name).items():
        if (part := test.only(wanted, clustered)).cells:
            yield {"group": name, "value": value}, part


def _names_first(rows: pd.DataFrame) -> pd.DataFrame:
    """With the columns that name the group in front."""
    names = ["test", "group", "value"]
    return rows[[*names, *rows.columns.drop(names)]] if len(rows) else rows
