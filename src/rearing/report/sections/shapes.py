"""What the sections that show means have in common. Their frames are shaped by `results.scores`."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import ITEMS_ALONE
from rearing.report import results
from rearing.report.blocks import Table, grid
from rearing.report.wording import listing

MOST_MARKS = 4
NO_SEEDS = "over items alone, which leaves out the variation between corpora and between trainings."


def in_percent(found: pd.DataFrame) -> pd.DataFrame:
    """Accuracy as it is drawn, with chance as the reference."""
    drawn = {"value": "accuracy", "low": "low", "high": "high", "reference": "chance"}
    return found.assign(**{name: found[column] * 100 for name, column in drawn.items()})


def marks_apart(found: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of a figure, and the baselines to draw as lines across it. Too many of these stay rows."""
    baseline = found["model"].isin(design.baselines)
    alone = baseline.groupby(found["panel"]).transform("all")
    if alone.any() or found["label"][baseline].nunique() > MOST_MARKS:
        return found, found.iloc[:0]
    return found[~baseline], found[baseline]


def first_few(found: pd.DataFrame, column: str, most: int, noun: str) -> tuple[pd.DataFrame, str]:
    """The rows with the first values of a column, and a sentence if any are left out."""
    values = found[column].unique()
    said = f" Only the first {most} of {len(values)} {noun} are drawn." if len(values) > most else ""
    return found[found[column].isin(values[:most])], said


def seeded(found: pd.DataFrame) -> bool:
    return bool(found["seeds"].gt(0).any())


def bars(found: pd.DataFrame) -> str:
    return f" A bar is the 95% interval over {'seeds and items' if seeded(found) else 'items'}."


def items_alone(found: pd.DataFrame) -> str:
    """A sentence on the reared models that have no seeds."""
    reared = found["condition"].ne("") if "condition" in found else found["conditions"].gt(0)
    models = found["model"][found["note"].str.contains(ITEMS_ALONE) & reared].unique()
    return f" For {listing(models, 3)} the interval is {NO_SEEDS}" if len(models) else ""


def metric_note(found: pd.DataFrame) -> str:
    mixed = found[results.mixed_metrics(found)]
    if mixed.empty:
        return ""
    mixed = mixed[mixed["metric"].ne("")]  # humans have none
    each = [f"{metric} for {listing(part['model'].unique(), 3)}" for metric, part in mixed.groupby("metric")]
    return f" The metrics differ: {'; '.join(each)}."


def wide_table(title: str, found: pd.DataFrame, folded: bool = False) -> Table:
    footnote = f"† The interval is {NO_SEEDS}" if found["note"].str.contains(ITEMS_ALONE).any() else ""
    wide = results.wide_scores(found, intervals=True)
    return grid(f"{title}, with 95% intervals", wide, folded, (footnote + metric_note(found)).strip())


def score_table(title: str, found: pd.DataFrame, folded: bool = False) -> Table:
    if len(found) > 12 and 1 < found["panel"].nunique() <= 10:
        return wide_table(title, found, folded)
    return grid(title, results.long_scores(found), folded, items_alone(found).strip())
