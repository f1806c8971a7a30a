"""A test, read and checked, and how it is stored."""

import math
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

import pandas as pd

from rearing.analysis.metrics import Metric
from rearing.analysis.regions import Formula, parse_formula
from rearing.files import read_json, write_json

COLUMNS = ["item", "cluster", "prefix", "variant", "target", "good"]


@dataclass(frozen=True)
class Suite:
    """A test's items.

    `items` has a row for each item and variant, the good one first, with the columns in COLUMNS: `target` is
    the text that is scored after `prefix`, and `good` marks the good variant, or the first if the suite is
    not `judged`. It has `gap` only if something other than one space stands between the two in some row.

    A test of regions has no good variant. `items` then has a row for each region that has words, named
    CELL:REGION, with its whole `sentence`. If there are `predictions`, a row has the number of its item's
    formula as `prediction`. If a file makes several, its rows are there once for each, and `outcome` says
    what each adds to the test's name.
    """

    items: pd.DataFrame
    stimuli: pd.DataFrame  # A row for each item, with the columns that it carries.
    alternatives: int  # How many variants an item has, the good one included.
    chance: float  # NaN if there is nothing to be right about.
    predictions: tuple[str, ...] = ()
    metric: Metric | None = None  # The one that the file itself asks for.
    region_order: tuple[str, ...] = ()  # Scoring has no need of it, so it is not stored.
    cluster: str = ""  # The column that the test or its file clusters by. It is not stored either.

    @property
    def judged(self) -> bool:
        """Whether an item can be right or wrong."""
        return not math.isnan(self.chance)

    @property
    def has_regions(self) -> bool:
        """Whether its rows are the regions of sentences."""
        return "sentence" in self.items

    @property
    def variants(self) -> tuple[str, ...]:
        """The names that its rows can have, in order. A region is named in each cell, even if it is empty."""
        names = list(self.items["variant"].unique())
        if not self.region_order:
            return tuple(names)
        cells = dict.fromkeys(name.rpartition(":")[0] for name in names)
        return tuple(f"{cell}:{region}" for cell, region in product(cells, self.region_order))


def outcomes(name: str, suite: Suite) -> dict[str, Suite]:
    """The parts of a test that are judged each by itself, by name. Their rows keep their labels."""
    if "outcome" not in suite.items:
        return {name: suite}
    parts = {}
    for ending, rows in suite.items.groupby("outcome", sort=False):
        stimuli = suite.stimuli[suite.stimuli["item"].isin(rows["item"])]
        chance = predicted_chance(rows, suite.predictions) if suite.predictions else suite.chance
        items = rows.drop(columns="outcome")
        parts[f"{name}{ending}"] = replace(suite, items=items, stimuli=stimuli, chance=chance)
    return parts


def predicted_chance(items: pd.DataFrame, predictions: tuple[str, ...]) -> float:
    """How often an item's prediction holds by chance, on average."""
    numbers = items.drop_duplicates(["item", "prediction"])["prediction"]
    chances = {}
    for number, rows in items.groupby("prediction"):
        formula = parse_formula(predictions[int(str(number))])
        chances[number] = _chance(formula.spelled_as(rows["variant"].unique()))
    return round(sum(chances[number] for number in numbers) / len(numbers), 3)


@cache
def _chance(prediction: Formula) -> float:
    return prediction.chance()


def suite_of(items: pd.DataFrame) -> Suite:
    """The test in which each good variant must beat its item's others. It carries no columns."""
    count = int(items["variant"].nunique())
    return Suite(items, _ids(items), count, 1 / count if count > 1 else math.nan)


def gaps(items: pd.DataFrame) -> list[str]:
    """What stands between each row's prefix and its target: one space, unless the column `gap` says else."""
    if "gap" in items:
        return list(items["gap"])
    return [" " if prefix else "" for prefix in items["prefix"].tolist()]


def with_gaps(items: pd.DataFrame, between: list[str]) -> pd.DataFrame:
    """The rows with these gaps. They get the column only if some gap is not the usual one."""
    plain = items.drop(columns="gap", errors="ignore")
    return plain if between == gaps(plain) else plain.assign(gap=between)


def whole_texts(items: pd.DataFrame) -> list[str]:
    """Each row's prefix and target, as one text."""
    rows = zip(items["prefix"].tolist(), gaps(items), items["target"].tolist(), strict=True)
    return [prefix + gap + target for prefix, gap, target in rows]


def repeats(suite: Suite) -> dict[str, list[str]]:
    """By an item's id, the later items that have just the same prefixes and targets, where there are any."""
    texts: dict[str, list[str]] = {}
    for item, prefix, target in suite.items[["item", "prefix", "target"]].itertuples(index=False):
        texts.setdefault(item, []).extend([prefix, target])
    alike: dict[tuple[str, ...], list[str]] = {}
    for item, own in texts.items():
        alike.setdefault(tuple(own), []).append(item)
    return {first: later for first, *later in alike.values() if later}


def write_suite(folder: Path, suite: Suite) -> None:
    """Only what scoring needs, so that a change to a carried column scores nothing again."""
    folder.mkdir(exist_ok=True)
    suite.items.to_parquet(folder / "items.parquet", index=False)
    facts = {"alternatives": suite.alternatives, "predictions": suite.predictions, "metric": suite.metric}
    write_json(folder / "suite.json", {**facts, "chance": suite.chance if suite.judged else None})


def read_suite(folder: Path) -> Suite:
    """What `write_suite` stored. Its stimuli hold the ids alone."""
    facts = read_json(folder / "suite.json")
    facts["predictions"] = tuple(facts["predictions"])
    facts["chance"] = math.nan if facts["chance"] is None else facts["chance"]
    return replace(suite_of(pd.read_parquet(folder / "items.parquet")), **facts)


def _ids(items: pd.DataFrame) -> pd.DataFrame:
    return items[["item"]].drop_duplicates(ignore_index=True)
