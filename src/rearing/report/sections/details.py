"""Accuracy in more detail: along a sweep, during training, by group, and under each metric."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.metrics import METRICS, WITHOUT_UNIGRAM
from rearing.analysis.tables import Tables, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Fold, Text, grid, heading
from rearing.report.cautions import sign_flips
from rearing.report.figures import plots
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import COLOURS, Gallery
from rearing.report.sections.contrasts import contrast_grid
from rearing.report.sections.shapes import (
    MOST_MARKS,
    bars,
    first_few,
    in_percent,
    items_alone,
    metric_note,
    wide_table,
)
from rearing.report.wording import text

AXIS = "accuracy, %"
CHANCE = " The dashed line is chance."
MOST_SERIES, MOST_PANELS, MOST_COLUMNS = 5, 12, 8


def sweeps(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """A figure and a table of accuracy against each swept number."""
    everything = table(tables, "accuracy_sweeps")
    if everything.empty:
        return
    means = results.scores(tables, design, "accuracy", averaged=False)
    for name, swept in everything.groupby("sweep", sort=False):
        swept = swept.sort_values("test", key=pd.Index(means["test"].unique()).get_indexer, kind="stable")
        lines = swept["condition"].map(lambda one, of=name: design.lines.get(one, {}).get(of, ""))
        series = swept["model"] + (", " + lines if lines.nunique() > 1 else "")
        drawn = in_percent(swept.assign(x=swept["value"], panel=swept["test"], series=series))
        marks, few = first_few(means[means["condition"].eq("")], "label", MOST_MARKS, "baselines")
        drawn, some = first_few(drawn, "series", len(COLOURS) - marks["label"].nunique(), "lines")
        caption = f"Accuracy against {name}.{bars(drawn)}{CHANCE}{_apart(drawn)}{some}{few}"
        caption += metric_note(pd.concat([drawn, marks], ignore_index=True)) + items_alone(drawn)
        yield heading(f"Accuracy against {name}")
        yield gallery.add(f"sweep-{name}", caption, plots.trend, drawn, name, AXIS, in_percent(marks))
        yield _listed(f"Accuracy at each value of {name}", swept, {"value": ("value", wording.number(",g"))})
        yield from _least_doses(tables, str(name))


def _least_doses(tables: Tables, sweep: str) -> Iterator[Block]:
    doses = table(tables, "least_doses")
    doses = doses[doses["sweep"].eq(sweep)]
    if doses.empty:
        return
    show = wording.number(",g")
    cells = [
        show(row.least) if pd.notna(row.least) else f"not at {show(row.highest)}"
        for row in doses.itertuples()
    ]
    keys = ["line", "model"] if doses["line"].nunique() > 1 else ["model"]
    footnote = (
        "From that value up, every 95% interval is above chance. With more seeds or items, less may do."
    )
    caption = f"The lowest value of {sweep} at which each model is clearly above chance"
    yield grid(caption, results.spread(doses.assign(cell=cells), keys, "test"), footnote=footnote)


def steps(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Accuracy at the updates whose weights were kept."""
    means = table(tables, "accuracy_steps")
    if means.empty:
        return
    models = wording.listing(means["model"].unique(), 3)
    yield heading("Accuracy during training")
    # A mean over fewer seeds would move the line for no other reason.
    whole = means["seeds"].eq(means.groupby(["condition", "model", "test"])["seeds"].transform("max"))
    drawn = results.by_condition(means[whole], design)
    panel = drawn["test"] + (" · " + drawn["model"] if means["model"].nunique() > 1 else "")
    drawn = in_percent(drawn.assign(x=drawn["update"], panel=panel, series=drawn["condition"]))
    drawn, some = first_few(drawn, "series", len(COLOURS), "conditions")
    drawn, few = first_few(drawn, "panel", MOST_PANELS, "panels")
    band = bars(drawn).replace("A bar", "A band")
    caption = f"Accuracy of {models} after each number of updates.{band}{CHANCE}{some}{few}"
    if means["update"].eq(0).any():
        caption += " A tie counts as wrong, and an untrained network may tie often, and start below chance."
    caption += "" if whole.all() else " Updates that only some seeds reached are left to the table."
    yield gallery.add("accuracy-steps", caption, plots.trend, drawn, "updates", AXIS, None, True)
    extra = {"update": ("update", wording.whole), "tokens": ("tokens", wording.whole)}
    yield _listed("Accuracy at each update", means, extra)


def _apart(drawn: pd.DataFrame) -> str:
    return " The lines are set a little apart sideways." if drawn["series"].nunique() > 1 else ""


def _listed(caption: str, means: pd.DataFrame, extra: dict[str, tuple[str, wording.Format]]) -> Block:
    shown = {**{name: (name, text) for name in ("test", "condition", "model")}, **extra}
    if results.mixed_metrics(means).any():
        shown["metric"] = ("metric", text)
    shown["accuracy"] = ("accuracy", wording.percent)
    shown["95% interval"] = ("interval", text)
    shown["seeds"] = ("seeds", lambda seeds: str(seeds or wording.ABSENT))
    shown["note"] = ("note", text)
    means = means.assign(interval=results.intervals_of(means, wording.percent))
    return grid(caption, wording.columns(means, shown), folded=True)


def groups(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Accuracy by each column that a test names under `groups`, and the contrasts within them."""
    everything, contrasts = table(tables, "accuracy_groups"), table(tables, "group_contrasts")
    if everything.empty:
        return
    yield heading("Accuracy by group")
    for index, ((test, group), means) in enumerate(everything.groupby(["test", "group"], sort=False)):
        title = f"Accuracy on {test} by {group}"
        means = means.assign(label=results.baseline_names(means, design))
        blocks = list(_group_figure(means, title, f"groups-{test}-{group}", gallery))
        if means["value"].nunique() <= MOST_COLUMNS:
            shaped = means.assign(panel=means["value"], value=means["accuracy"], unit="accuracy")
            blocks.append(wide_table(title, shaped))
        else:
            blocks.append(
                _listed(title, means, {"value": ("value", text), "items": ("items", wording.whole)})
            )
        yield from blocks if index < 2 else [Fold(title, blocks)]
    if len(contrasts):
        yield contrast_grid(contrasts, design, " within groups")


def _group_figure(means: pd.DataFrame, title: str, file: str, gallery: Gallery) -> Iterator[Block]:
    baseline = means["condition"].eq("")
    reared, some = first_few(means[~baseline], "condition", MOST_SERIES, "conditions")
    others, few = first_few(means[baseline], "label", MOST_MARKS, "baselines")
    drawn = pd.concat(
        [
            reared.assign(panel=reared["model"], series=reared["condition"]),
            others.assign(panel="baselines", series=others["label"]),
        ]
    )
    if drawn["value"].nunique() <= figures.MOST_LABELS:
        caption = f"{title}.{bars(drawn)}{CHANCE}{some}{few}{metric_note(drawn)}{items_alone(drawn)}"
        yield gallery.add(
            file, caption, figures.estimates, in_percent(drawn.assign(label=drawn["value"])), AXIS
        )


def metrics(tables: Tables, design: Design) -> Iterator[Block]:
    """Accuracy under each metric, and the contrasts that are clear in opposite ways under two of them."""
    means = table(tables, "accuracy_metrics")
    if means.empty or means["metric"].nunique() < 2:
        return
    yield heading("Accuracy under each metric")
    yield Text(
        "logprob is a variant's log-probability, and mean is that for each token. logratio and slor are"
        " those two less the same figure from the unigram model. The verdicts use each test's own metric."
    )
    heads = {name: name + (" (with unigram)" if name in WITHOUT_UNIGRAM else "") for name in METRICS}
    own = table(tables, "tests").set_index("test")["metric"]
    for test, part in means.groupby("test", sort=False):
        shaped = part.assign(panel=part["metric"].map(heads), value=part["accuracy"], label=part["model"])
        title = f"Accuracy on {test}" + (
            f", whose own metric is {own[test]}" if pd.notna(own.get(test)) else ""
        )
        shaped = shaped.assign(unit="accuracy").drop(columns="metric")
        yield wide_table(title, shaped, folded=means["test"].nunique() > 2)
    if len(flipped := sign_flips(tables)):
        ranges = results.intervals_of(flipped, wording.points)
        cells = [f"{wording.points(x)}\n{ends}" for x, ends in zip(flipped["estimate"], ranges, strict=True)]
        flipped = flipped.assign(cell=cells, contrast=flipped["name"], head=flipped["metric"].map(heads))
        wide = results.spread(flipped, ["contrast"], "head").filter(["contrast", *heads.values()])
        yield grid(
            "Contrasts whose sign depends on the metric, in points, with 95% intervals", wide, len(wide) > 6
        )
