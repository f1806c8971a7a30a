"""A test, read and checked, and how it is stored."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from rearing.files import read_json, write_json
from rearing.scoring.items.settings import Metric

COLUMNS = ["item", "cluster", "prefix", "variant", "target", "good"]


@dataclass(frozen=True)
class Suite:
    items: pd.DataFrame  # A row for each item and variant, the good one first.
    stimuli: pd.DataFrame  # A row for each item, with the columns that it carries.
    alternatives: int  # How many variants an item has, the good one included.
    chance: float  # NaN if there is nothing to be right about.
    # If there are any, they take the place of a good variant. `items` then has a row for each region, whose
    # `prediction` is the number of its item's formula.
    predictions: tuple[str, ...] = ()
    metric: Metric | None = None  # The one that the file itself asks for.

    @property
    def judged(self) -> bool:
        return not math.isnan(self.chance)


def suite_of(items: pd.DataFrame) -> Suite:
    """The test in which each good variant must beat its item's others. It carries no columns."""
    count = int(items["variant"].nunique())
    return Suite(items, _ids(items), count, 1 / count if count > 1 else math.nan)


def gaps(items: pd.DataFrame) -> list[str]:
    """What stands between each row's prefix and its target: one space, unless the column `gap` says else."""
    if "gap" in items:
        return list(items["gap"])
    return [" " if prefix else "" for prefix in items["prefix"]]


def with_gaps(items: pd.DataFrame, between: list[str]) -> pd.DataFrame:
    """The rows with these gaps. They get the column only if some gap is not the usual one."""
    plain = items.drop(columns="gap", errors="ignore")
    return plain if between == gaps(plain) else plain.assign(gap=between)


def whole_texts(items: pd.DataFrame) -> list[str]:
    """Each row's prefix and target, as one text."""
    rows = zip(items["prefix"], gaps(items), items["target"], strict=True)
    return [prefix + gap + target for prefix, gap, target in rows]


def write_suite(folder: Path, suite: Suite) -> None:
    """Only what scoring needs, so that a change to a carried column scores nothing again."""
    folder.mkdir(exist_ok=True)
    suite.items.to_parquet(folder / "items.parquet", index=False)
    facts = {"alternatives": suite.alternatives, "predictions": suite.predictions, "metric": suite.metric}
    write_json(folder / "suite.json", facts | {"chance": suite.chance if suite.judged else None})


def read_suite(folder: Path) -> Suite:
    """Its stimuli hold the ids alone."""
    facts = read_json(folder / "suite.json")
    facts["predictions"] = tuple(facts["predictions"])
    facts["chance"] = math.nan if facts["chance"] is None else facts["chance"]
    return replace(suite_of(pd.read_parquet(folder / "items.parquet")), **facts)


def _ids(items: pd.DataFrame) -> pd.DataFrame:
    return items[["item"]].drop_duplicates(ignore_index=True)
