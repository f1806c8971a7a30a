"""The table for mixed models: a row for each run and item, with all that a formula could name."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables

_OWN = [
    "condition",
    "model",
    "seed",
    "run",
    "test",
    "item",
    "cluster",
    "metric",
    "correct",
    "score",
    "margin",
]


def long_table(tables: Tables, design: Design) -> pd.DataFrame:
    """Runs, items and clusters get ids that are distinct in the whole table, and that R cannot retype."""
    if "items" not in tables:
        return pd.DataFrame()
    long = tables["items"].reindex(columns=_OWN)
    wanted = []
    for test in long["test"].unique():
        wanted += [*design.groups.get(test, []), design.ratings.get(test)]
    if columns := list(dict.fromkeys(filter(None, wanted))):
        long = _with(long, tables["stimuli"][["test", "item", *columns]], ["test", "item"])
    if len(tables["covariates"].columns) > 1:
        long = _with(long, tables["covariates"], ["condition"])
    unpaired = long["test"].isin(tables["tests"]["test"][~tables["tests"]["paired_items"].astype(bool)])
    owner = long["test"].where(~unpaired, long["test"] + ":" + long["condition"]) + ":"
    run = long.groupby(["condition", "model", "seed"], sort=False, dropna=False).ngroup() + 1
    return long.assign(
        run="run" + run.astype(str), item=owner + long["item"], cluster=owner + long["cluster"]
    )


def _with(long: pd.DataFrame, more: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return long.merge(more, "left", keys, suffixes=("", "_"), validate="many_to_one")
