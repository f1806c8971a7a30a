"""Reading a study's tables. `columns/` declares what each one holds."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.columns import TABLES
from rearing.analysis.design import Design
from rearing.analysis.metrics import METRICS

Tables = Mapping[str, pd.DataFrame]

# The only columns that are read of the tables with a row for each item. No others need be held in memory.
_OUTCOME = ["condition", "model", "seed", "test", "item", "cluster", "correct"]
_JUDGED = [*_OUTCOME, "tie", "identical", "metric", "score", "margin"]
READ_OF_ITEMS = {
    "items": [*_JUDGED, *(f"correct_{metric}" for metric in METRICS)],
    "phase_items": [*_JUDGED, "phase"],
    "step_items": [*_JUDGED, "step", "trained"],
    "snapshots": [*_OUTCOME, "update", "tokens"],
}


def table(tables: Tables, name: str) -> pd.DataFrame:
    """The named table with every column that may be read, blank if the study lacks it. It may be empty."""
    frame = tables.get(name, pd.DataFrame()).reset_index(drop=True)
    missing = [column for column in READ_OF_ITEMS.get(name, TABLES[name].names) if column not in frame]
    return frame.reindex(columns=[*frame.columns, *missing]) if missing else frame


def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The rows of all the frames, one under the other."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def flags(column: pd.Series) -> pd.Series:
    """True or false, with a missing value as false."""
    return column.astype("boolean").fillna(False).astype(bool)


def numbers(column: pd.Series) -> np.ndarray:
    """Floats, with a missing value as NaN."""
    return column.astype("Float64").to_numpy(float, na_value=np.nan)


def finished(tables: Tables) -> frozenset[tuple[str, str]]:
    """The conditions and models whose runs are all done."""
    runs = table(tables, "runs")
    done = runs["status"].eq("done").groupby([runs["condition"], runs["model"]]).all()
    return frozenset(done.index[done])


def complete_conditions(tables: Tables, design: Design) -> list[str]:
    """The conditions in which every model finished every run. Only these enter an average."""
    done = finished(tables)
    return [name for name in design.conditions if done.issuperset(product([name], design.models))]


def by_corpus(tables: Tables, column: str, over_seeds: str = "mean") -> pd.Series:
    """A numeric column of `accounting`, by condition. Conditions with no value in it are left out.

    Under `redraw` a condition has a corpus for each seed, and this gives their "mean", or their "max".
    """
    values = table(tables, "accounting").set_index("condition")[column].dropna().astype(float)
    return values.groupby(level=0, sort=False).agg(over_seeds)


def covariates(tables: Tables) -> pd.DataFrame:
    """The covariates by condition. A column that holds only numbers and blanks becomes numeric."""
    known = table(tables, "covariates").set_index("condition")
    for name in known:
        column = known[name].mask(known[name].astype(str).str.strip().eq(""))
        numeric = pd.to_numeric(column, errors="coerce")
        known[name] = numeric.astype(float) if numeric.count() == column.count() else column
    return known
