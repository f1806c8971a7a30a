"""The table for mixed models: a row for each run and item, with all that a formula could name."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables

_RUN = ["condition", "model", "seed"]
_OWN = [*_RUN, "run", "test", "item", "cluster", "metric", "correct", "score", "margin"]


def long_batches(items: Iterable[pd.DataFrame], tables: Tables, design: Design) -> Iterator[pd.DataFrame]:
    """The rows of the table `long` for each batch of the table `items`.

    Runs, items and clusters get ids that are distinct in the whole table, and that R cannot retype.
    """
    tests, asked = tables["tests"], []
    for test in tests["test"]:
        asked += [*design.groups.get(test, []), design.ratings.get(test)]
    of_items = list(dict.fromkeys(filter(None, asked)))
    unpaired = tests["test"][~tests["paired_items"].astype(bool)]
    run_ids: dict[tuple[str, ...], str] = {}
    for batch in items:
        long = batch.reindex(columns=_OWN)
        if of_items:
            long = _with(long, tables["stimuli"][["test", "item", *of_items]], ["test", "item"])
        if len(tables["covariates"].columns) > 1:
            long = _with(long, tables["covariates"], ["condition"])
        language = long["condition"].replace(design.items_of)
        owner = long["test"].mask(long["test"].isin(unpaired), long["test"] + ":" + language) + ":"
        yield long.assign(
            run=_run_column(long, run_ids), item=owner + long["item"], cluster=owner + long["cluster"]
        )


def _run_column(long: pd.DataFrame, run_ids: dict[tuple[str, ...], str]) -> np.ndarray:
    """Each row's run. A run that `run_ids` does not have yet is added to it, with the next number."""
    ids = []
    for names in long[_RUN].drop_duplicates().itertuples(index=False):
        ids.append(run_ids.setdefault(tuple(map(str, names)), f"run{len(run_ids) + 1}"))
    return np.array(ids, object)[long.groupby(_RUN, sort=False, dropna=False).ngroup()]


def _with(long: pd.DataFrame, more: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return long.merge(more, "left", keys, suffixes=("", "_"), validate="many_to_one")
