"""The sections on accuracy and on perplexity."""

from collections.abc import Iterator

import numpy as np

from rearing.analysis.design import Design
from rearing.analysis.perplexity import PARTS
from rearing.analysis.tables import Tables, complete_conditions, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Text, grid, heading
from rearing.report.figures import maps, plots
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.figures.rows import MOST_LABELS
from rearing.report.sections import contrast_map, contrasts, details
from rearing.report.sections.shapes import (
    bars,
    first_few,
    in_percent,
    items_alone,
    marks_apart,
    metric_note,
    score_table,
)
from rearing.report.wording import count

MOST_SINGLE_ROWS = 10  # with more, the models of a condition share a row
MOST_MAPS, MOST_COLUMNS = 4, 24  # models, and tests or sets, in a heat map


def accuracy(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Accuracy on each test, its contrasts, and then its details."""
    yield from _scores(tables, design, gallery, "accuracy")
    yield from _by_test(tables, design, gallery, "accuracy")
    yield from contrasts.section(tables, design, gallery, "accuracy")
    yield from contrast_map.by_test(tables, gallery)
    yield from _by_condition(tables, design, gallery, "accuracy")
    yield from details.sweeps(tables, design, gallery)
    yield from details.steps(tables, design, gallery)
    yield from details.groups(tables, design, gallery)
    yield from details.metrics(tables, design)


def perplexity(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Perplexity on each set, its contrasts, and where a generated language's loss comes from."""
    for name, groups in results.different_texts(tables, design).items():
        sharing = "; ".join(f"one for {wording.listing(conditions)}" for conditions in groups)
        yield Text(
            f"The set {name} is {len(groups)} different texts: {sharing}. One text may simply be harder than"
            " another, so only perplexities on the same text get a verdict."
        )
    yield from _scores(tables, design, gallery, "perplexity")
    yield from _references(tables, design)
    yield from _by_test(tables, design, gallery, "perplexity")
    yield from contrasts.section(tables, design, gallery, "perplexity")
    yield from _by_condition(tables, design, gallery, "perplexity")
    means = results.scores(tables, design, "perplexity", results.is_large(design))
    lengths = table(tables, "loss_by_length")
    if len(means):  # only a grammar's languages have parts, and other conditions may stand beside them
        means = means[means["floor"].notna() | means[PARTS].notna().any(axis=1)]
    if not means.empty and np.isfinite(means[PARTS]).all(axis=None):
        yield heading("Where the loss comes from")
        caption = (
            "The loss split into ending the sentence, choosing the class, and choosing the word within it."
            " A loss on endings comes from unfamiliar lengths, which is not syntax."
        )
        yield gallery.add("loss-parts", caption, figures.loss_parts, means, PARTS)
        shown = {name: (name, wording.text) for name in ("set", "condition", "model")}
        shown.update({name: (name, wording.three) for name in [*PARTS, "excess"]})
        yield grid(
            "The parts, and the excess over the floor, in nats per token", wording.columns(means, shown), True
        )
    if not lengths.empty and not means.empty and means["one_tokenizer"].all():
        averaged = set(complete_conditions(tables, design)) & set(table(tables, "lengths")["condition"])
        caption = f"Loss by sentence length, over {count(len(averaged), 'condition')}."
        lengths = lengths.assign(panel=lengths["set"])
        yield gallery.add("loss-by-length", caption, plots.by_length, lengths, design.models)


def _references(tables: Tables, design: Design) -> Iterator[Block]:
    """What the unigram and the trigram in the tables are, or why there are none."""
    runs = table(tables, "perplexity")
    runs = runs[runs["condition"].ne("")]
    if runs.empty:
        return
    if runs["trigram"].isna().all():
        if not design.references:
            yield Text("Run the study again to add a unigram and a trigram. That trains no network.", "quiet")
        return
    text = "the training text of the last phase" if design.phases else "the same training text"
    said = f"The unigram and the Kneser-Ney trigram are estimated on {text}, and show what counting achieves."
    if len(shares := runs["reference_share"][runs["reference_share"] < 1]):
        said += (
            f" They read a sample of it ({wording.span(shares, wording.percent)}), so they could do better."
        )
    yield Text(said, "quiet")


def _scores(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    averaged = results.is_large(design)
    means = results.scores(tables, design, kind, averaged)
    if means.empty:
        return
    unit = means["unit"].iloc[0]
    title = unit.capitalize()
    if averaged:
        title += f", averaged {wording.over_conditions(means)}"

    runs = table(tables, "accuracy_runs" if kind == "accuracy" else "perplexity")
    runs = runs.assign(
        panel=runs["test" if kind == "accuracy" else "set"], value=runs[unit.replace(" ", "_")]
    )
    runs = runs[runs["seed"].notna()].astype({"value": float})
    if averaged:
        mean = (lambda values: np.exp(np.log(values).mean())) if unit == "perplexity" else "mean"
        runs = runs[runs["condition"].isin(complete_conditions(tables, design))]
        runs = runs.groupby(["panel", "model", "seed"], as_index=False)["value"].agg(mean)
    keys = [name for name in ("panel", "condition", "model") if name in means]
    drawn, marks = marks_apart(in_percent(means) if kind == "accuracy" else means, design)
    crowded = drawn["label"].nunique() > MOST_SINGLE_ROWS and len(design.conditions) > 1
    if crowded and not averaged and 1 < len(design.models) <= results.MOST_SERIES:
        reared = drawn["condition"].ne("")
        drawn = drawn.assign(
            series=drawn["model"].where(reared, "baseline"),
            label=drawn["condition"].where(reared, drawn["label"]),
        )
    dots = runs[[*keys, "value"]].merge(
        drawn.dropna(subset="value").filter([*keys, "label", "series"]), on=keys
    )

    caption = f"{title}. A large mark is the mean, and a dot is one seed." if len(dots) else f"{title}."
    if kind == "accuracy":
        dots["value"] *= 100
        caption += bars(drawn) + " The dashed line is chance."
        caption += " A dotted line is a baseline." if len(marks) else ""
        caption += metric_note(means) + items_alone(drawn)
        axis = "accuracy, %"
    else:
        axis = f"{unit} (lower is better)"
        caption += " A bar is the 95% interval over seeds." if len(dots) else ""
        if results.different_texts(tables, design):
            caption += " The conditions are not all scored on the same text."
        if means["floor"].notna().any():
            caption += " The orange tick is the floor, the perplexity of the process that made the sentences."
            caption += (
                "" if means["floor_exact"].all() else " Where the table has ≤, it is only an upper bound."
            )
    if drawn["label"].nunique() <= MOST_LABELS:
        yield gallery.add(kind, caption, figures.estimates, drawn, axis, dots, kind == "accuracy", marks)
    yield score_table(title, means)


def _by_test(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    """A heat map of the conditions by the tests or sets, for each model."""
    means = results.scores(tables, design, kind, averaged=False)
    if means.empty:
        return
    means = results.by_condition(means[means["condition"].ne("") & means["value"].notna()], design)
    if means["condition"].nunique() < 2 or means["panel"].nunique() < 2:
        return
    drawn = means.assign(label=means["condition"], column=means["panel"], panel=means["model"])
    drawn, models = first_few(drawn, "panel", MOST_MAPS, "models")
    drawn, rows = first_few(drawn, "label", MOST_LABELS, "conditions")
    unit, noun = means["unit"].iloc[0], "test" if kind == "accuracy" else "set"
    if drawn["column"].nunique() > MOST_COLUMNS >= drawn["label"].nunique():
        drawn = drawn.assign(label=drawn["column"], column=drawn["label"])
    drawn, columns = first_few(drawn, "column", MOST_COLUMNS, f"{noun}s")
    caption = f"Mean {unit} in each condition, on each {noun}."
    if kind == "accuracy":
        tied = drawn["ties"] > results.MOST_TIED
        shade = 100 * (drawn["value"] - drawn["chance"])
        numbers = drawn["value"].map(wording.number(".0f", 100)) + np.where(tied, "*", "")
        drawn = drawn.assign(
            shade=shade.mask(tied & shade.lt(0)), text=numbers.mask(drawn["ties"].eq(1), "ties")
        )
        scale = "points above chance"
        if tied.any():
            caption += (
                f" A star marks over {results.MOST_TIED:.0%} ties. Below chance, such a cell stays white."
            )
    else:
        lowest = drawn.groupby(["model", "set"])["value"].transform("min")
        numbers = drawn["value"].map(lambda value: f"{value:.0f}" if value >= 100 else f"{value:#.3g}")
        drawn = drawn.assign(shade=100 * (drawn["value"] / lowest - 1), text=numbers)
        scale = "% above the set's best condition"
        if results.different_texts(tables, design):
            caption += " The conditions are not all scored on the same text."
    caption += models + rows + columns
    yield gallery.add(f"{kind}-by-{noun}", caption, maps.one_scale, drawn, scale, kind == "accuracy")


def _by_condition(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    """Whichever view the answer did not take."""
    large = results.is_large(design)
    means = results.scores(tables, design, kind, averaged=not large)
    if means.empty or len(design.models) == 1:
        return
    unit = means["unit"].iloc[0]
    if not large:
        title = f"{unit.capitalize()}, averaged {wording.over_conditions(means)}"
        yield score_table(title, means, folded=True)
        return
    yield heading("Each condition")
    reared = means[means["condition"].ne("")]
    caption = (
        f"Mean {unit} of each model in each condition, over the runs that finished. Each panel has its own"
        " scale. A white cell has no finished run."
    )
    drawn, axis = (in_percent(reared), "accuracy, %") if kind == "accuracy" else (reared, unit)
    if len(drawn) and len(design.conditions) <= 2 * MOST_LABELS:
        drawn = results.by_condition(drawn.assign(label=drawn["condition"], column=drawn["model"]), design)
        yield gallery.add(f"{kind}-map", caption, maps.own_scales, drawn, axis)
    yield score_table(f"{unit.capitalize()} in each condition", means, folded=True)
