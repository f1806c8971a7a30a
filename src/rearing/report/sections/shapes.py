"""What the sections have in common. A frame of means is shaped by `results.scores`."""

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import ITEMS_ALONE
from rearing.report import results
from rearing.report.blocks import Table, grid
from rearing.report.wording import Format, columns, listing, number, span, text

MOST_MARKS = 4
RUN = {"condition": ("condition", text), "model": ("model", text), "seed": ("seed", number(".0f"))}
BAND = (
    "A line is the mean over seeds, in a band from the lowest to the highest. A run that outlasts the others"
    " goes on as a thin line."
)
NO_SEEDS = "over items alone, which leaves out the variation between corpora and between trainings."


def in_percent(means: pd.DataFrame) -> pd.DataFrame:
    """Accuracy as it is drawn, with chance as the reference. A test of nothing but ties gets no mark."""
    drawn = {"value": "accuracy", "low": "low", "high": "high", "reference": "chance"}
    scaled = {name: means[column] * 100 for name, column in drawn.items()}
    means = means.assign(**scaled, remark=results.tie_remarks(means))
    means.loc[means["remark"].eq(results.ALL_TIES), ["value", "low", "high"]] = float("nan")
    return means


def marks_apart(means: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of a figure, and the baselines to draw as lines across it. Too many of these stay rows."""
    baseline = means["model"].isin(design.baselines)
    alone = baseline.groupby(means["panel"]).transform("all")
    if alone.any() or means["label"][baseline].nunique() > MOST_MARKS:
        return means, means.iloc[:0]
    return means[~baseline], means[baseline]


def first_few(rows: pd.DataFrame, column: str, most: int, noun: str) -> tuple[pd.DataFrame, str]:
    """The rows with the first values of a column, and a sentence if any are left out."""
    values = rows[column].unique()
    said = f" Only the first {most} of {len(values)} {noun} are drawn." if len(values) > most else ""
    return rows[rows[column].isin(values[:most])], said


def seeded(means: pd.DataFrame) -> bool:
    """Whether any of the figures rests on seeds."""
    return bool(means["seeds"].gt(0).any())


def bars(means: pd.DataFrame) -> str:
    """The sentence of a caption that says what its intervals are over."""
    return f" A bar is the 95% interval over {'seeds and items' if seeded(means) else 'items'}."


def items_alone(means: pd.DataFrame) -> str:
    """A sentence on the reared models that have no seeds."""
    reared = means["condition"].ne("") if "condition" in means else means["conditions"].gt(0)
    models = means["model"][means["note"].str.contains(ITEMS_ALONE) & reared].unique()
    return f" For {listing(models, 3)} the interval is {NO_SEEDS}" if len(models) else ""


def metric_note(means: pd.DataFrame) -> str:
    """A sentence on which models have which metric, if a test has more than one."""
    mixed = means[results.mixed_metrics(means)]
    if mixed.empty:
        return ""
    mixed = mixed[mixed["metric"].ne("")]  # humans have none
    each = [f"{metric} for {listing(part['model'].unique(), 3)}" for metric, part in mixed.groupby("metric")]
    return f" The metrics differ: {'; '.join(each)}."


def wide_table(title: str, means: pd.DataFrame, folded: bool = False) -> Table:
    """The means and their intervals, with a column for each test or set."""
    footnote = f"† The interval is {NO_SEEDS}" if means["note"].str.contains(ITEMS_ALONE).any() else ""
    wide = results.wide_scores(means, intervals=True)
    return grid(f"{title}, with 95% intervals", wide, folded, (footnote + metric_note(means)).strip())


def score_table(title: str, means: pd.DataFrame, folded: bool = False) -> Table:
    """The means as a list, or as a wide table if they are many."""
    if len(means) > 12 and 1 < means["panel"].nunique() <= 10:
        return wide_table(title, means, folded)
    return grid(title, results.long_scores(means), folded, items_alone(means).strip())


def over_seeds(runs: pd.DataFrame) -> str:
    """The end of a caption for `spans` of these runs."""
    return ", with the range over seeds" if runs["seed"].notna().any() else ""


def spans(runs: pd.DataFrame, keys: list[str], shown: dict[str, tuple[str, Format]]) -> pd.DataFrame:
    """A table of strings with a row for each value of the keys, and the range of each shown column."""
    rows = []
    for names, alike in runs.groupby(keys, sort=False):
        row = dict(zip(keys, names, strict=True))
        for heading, (column, show) in shown.items():
            row[heading] = span(alike[column], show)
        rows.append(row)
    return columns(pd.DataFrame(rows), {name: (name, text) for name in [*keys, *shown]})
