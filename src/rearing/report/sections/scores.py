"""The sections on the study's own figures, on mean scores, and on human ratings."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Fold, Text, grid, heading
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.sections.contrasts import contrast_grid
from rearing.report.sections.shapes import bars, first_few, in_percent, items_alone, metric_note, score_table
from rearing.report.wording import listing, text

TOKENIZERS = " Each condition has its own tokenizer, which can move a score by itself."
MOST_REARED, MOST_BASELINES = 4, 2


def own_figures(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """The figures that the study file asks for under `analysis`."""
    for name, asked in design.figures.items():
        yield heading(name)
        yield _own_figure(tables, design, gallery, name, asked)


def _own_figure(tables: Tables, design: Design, gallery: Gallery, name: str, asked: dict[str, Any]) -> Block:
    of_scores, test = asked.get("show") == "score", asked["test"]
    means = (
        results.mean_scores(tables, design)
        if of_scores
        else results.scores(tables, design, "accuracy", False)
    )
    cells = []
    for label, row in asked["rows"].items():
        cells += [(label, series, condition) for series, condition in row.items()]
    places = pd.DataFrame(cells, columns=["label", "series", "condition"])
    if len(means):
        means = means[means["test"].eq(test) & means["value"].notna()].drop(columns="label")
    if means.empty or not means["condition"].isin(places["condition"]).any():
        return Text(f"Its conditions have no {'score' if of_scores else 'accuracy'} on {test}.")
    means = means[means["condition"].ne("")]
    means = means.assign(panel=results.with_metric(means["model"], means))
    means = means if of_scores else in_percent(means)
    drawn = places.merge(means, on="condition")
    marks = means[means["condition"].isin(asked.get("lines", []))]
    axis = f"mean {listing(drawn['metric'].unique())}" if of_scores else "accuracy, %"
    caption = f"{'Mean score of the good variants' if of_scores else 'Accuracy'} on {test}."
    caption += bars(drawn)
    caption += " A dotted line is another condition's mean." if len(marks) else ""
    if not of_scores:
        caption += " The dashed line is chance."
    elif drawn["panel"].nunique() > 1:
        caption += " Each panel has its own scale."
    caption += (TOKENIZERS if of_scores and not design.one_tokenizer else "") + items_alone(drawn)
    wanted = dict.fromkeys([*places["condition"], *asked.get("lines", [])])
    if missing := [one for one in wanted if one not in set(means["condition"])]:
        caption += f" No result yet for {listing(missing)}."
    if not any(places["series"]):
        drawn = drawn.drop(columns="series")
    marks = marks.assign(label=marks["condition"])
    return gallery.add(f"figure-{name}", caption, figures.estimates, drawn, axis, None, not of_scores, marks)


def mean_scores(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """The good variants' mean scores, and their contrasts."""
    means, contrasts = results.mean_scores(tables, design), results.score_contrasts(tables)
    if means.empty:
        return
    reared = means[means["condition"].ne("")].drop_duplicates(["test", "metric"])
    metrics = listing(reared["metric"] + " on " + reared["test"])
    yield Text(
        f"The mean score of the good variants, in nats{f': {metrics}' if metrics else ''}. It can move when"
        " accuracy does not. Where no variant is right, it is the first one's. Scores of different models are"
        " on different scales." + ("" if design.one_tokenizer else TOKENIZERS)
    )
    yield score_table("Mean scores", means, folded=len(means) > 12)
    for (judged,), part in contrasts.groupby(["judged"], sort=False) if len(contrasts) else []:
        yield contrast_grid(part, design, "" if judged else " on tests without accuracy", len(part) > 12)
    if len(contrasts) and contrasts["relative"].notna().any():
        yield Text("“Relative” is the difference as a share of the first condition's mean score.")


def ratings(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Scores beside human ratings: by group, and as correlations over items."""
    correlations, means = table(tables, "rating_correlations"), table(tables, "ratings")
    if correlations.empty:
        return
    yield Text(
        "The ratings, and each run's scores of the good variants, are z-scored over the rated items."
        " An interval for the humans is over items, and does not count the sample of raters."
    )
    for test, rows in correlations.groupby("test", sort=False):
        yield heading(f"Human ratings and scores on {test}")
        if len(means) and len(own := means[means["test"].eq(test)]):
            yield from _by_class(own, design, gallery)
        shown = {
            **{name: (name, text) for name in ("condition", "model", "metric")},
            "Pearson's r": ("r", wording.two),
            "95% interval": ("interval", text),
            "Spearman's ρ": ("rho", wording.two),
            "items": ("items", wording.whole),
            "note": ("note", text),
        }
        rows = rows.assign(interval=results.intervals_of(rows, wording.two))
        yield grid("Correlation of scores with ratings, over items", wording.columns(rows, shown))


def _by_class(means: pd.DataFrame, design: Design, gallery: Gallery) -> Iterator[Block]:
    test, human = means["test"].iloc[0], means["human"]
    models = results.by_condition(means[~human], design)
    models = models.assign(series=results.baseline_names(models, design))
    reared, some = first_few(models[models["condition"].ne("")], "series", MOST_REARED, "reared models")
    others, few = first_few(models[models["condition"].eq("")], "series", MOST_BASELINES, "baselines")
    drawn = pd.concat([means[human].assign(series="humans"), reared, others])
    drawn = drawn.assign(label=drawn["value"], value=drawn["z"], reference=0)
    for (group, second), part in drawn.groupby(["group", "group_2"], sort=False):
        if part["label"].nunique() > figures.MOST_LABELS:
            continue
        by = f"{group} and {second}" if second else group
        part = part.assign(panel=second + " = " + part["value_2"] if second else group)
        caption = f"Mean z-score on {test} by {by}, with 95% intervals.{some}{few}{metric_note(part)}"
        picture = gallery.add(
            f"ratings-{test}-{by.replace(' and ', '-')}", caption, figures.estimates, part, "z-score"
        )
        yield Fold(f"By {by}", [picture]) if second else picture
    single = means[means["group_2"].eq("")]
    single = single.assign(model=single["model"].mask(single["human"], "humans"))
    for group, part in single.groupby("group", sort=False):
        ranges = results.intervals_of(part, wording.two)
        cells = [f"{wording.two(z)}\n{ends}" for z, ends in zip(part["z"], ranges, strict=True)]
        wide = results.spread(part.assign(cell=cells), ["condition", "model", "metric"], "value")
        yield grid(f"Mean z-scores by {group}, with 95% intervals", wide, folded=True)
