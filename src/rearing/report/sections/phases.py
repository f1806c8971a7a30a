"""The section on training in phases: what each phase was, what it taught, and the tokens that it saved."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.phases import RUN, tokens_by_phase
from rearing.analysis.tables import Tables, table
from rearing.report import matching, results, wording
from rearing.report.blocks import Block, Text, grid, heading
from rearing.report.figures import curves as curve_figures
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.sections.shapes import BAND, bars, first_few, in_percent, over_seeds, spans
from rearing.report.wording import columns, text, whole

MOST_PANELS, MOST_SENTENCES = 12, 6


def phases(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """Nothing, unless some run with phases has finished."""
    each = table(tables, "phases")
    if each.empty:
        return
    if matched := " ".join(matching.tokens_over_phases(tables, design)):
        yield Text(matched)
    fits = tokens_by_phase(tables)
    shown = {"earlier phases": ("earlier", whole), "last phase": ("last", whole), "in all": ("total", whole)}
    yield grid(f"Tokens trained on{over_seeds(fits)}", spans(fits, ["condition", "model"], shown))
    words = ["source", "reset", "freeze"]
    each = each.assign(**{name: each[name].map(text) for name in words})
    shown = {
        "corpus tokens": ("corpus_tokens", whole),
        "tokens trained on": ("tokens_trained", whole),
        "updates": ("updates", whole),
        "validation loss": ("validation_loss", wording.three),
    }
    yield grid(
        f"Each phase{over_seeds(each)}",
        spans(each, ["condition", "model", "phase", *words], shown),
        footnote="Each phase's validation loss is on its own validation text.",
    )
    yield from _accuracy(tables, design, gallery)
    yield from _saved(tables, design, gallery)


def _accuracy(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    means = table(tables, "accuracy_phases")
    if table(tables, "phase_items").empty or means.empty:
        return
    yield heading("Accuracy after each phase")
    means = results.by_condition(means.sort_values("phase", kind="stable"), design)
    panel = means["test"] + (" · " + means["model"] if means["model"].nunique() > 1 else "")
    label = means["condition"] + ", phase " + means["phase"].astype(str)
    drawn, few = first_few(in_percent(means.assign(panel=panel, label=label)), "panel", MOST_PANELS, "panels")
    if label.nunique() <= figures.MOST_LABELS:
        caption = f"Accuracy after each phase that was tested.{bars(drawn)} The dashed line is chance.{few}"
        yield gallery.add("accuracy-phases", caption, figures.estimates, drawn, "accuracy, %")
    shown = {name: (name, text) for name in ("test", "condition", "model", "phase")}
    shown["accuracy"] = ("accuracy", wording.percent)
    shown["95% interval"] = ("interval", text)
    shown["note"] = ("note", text)
    listed = means.assign(interval=results.intervals_of(means, wording.percent))
    yield grid("Accuracy after each phase", columns(listed, shown))


def _saved(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    savings = table(tables, "tokens_saved")
    if savings.empty:
        return
    yield heading("Tokens saved")
    yield Text(
        "How much sooner does the last phase reach the baseline's final validation loss than the baseline"
        " did? The net saving also counts the tokens of the earlier phases. Below zero is a cost."
    )
    for saving in savings.head(MOST_SENTENCES).itertuples():
        yield Text(saving_sentence(saving))
    compared = [
        name for name in design.conditions if savings[["condition", "baseline"]].eq(name).any(axis=None)
    ]
    caption = f"Validation loss during the last phase. {BAND}"
    drawn = _last_phases(tables, compared)
    yield gallery.add(
        "loss-last-phase", caption, curve_figures.losses, drawn, design.conditions, "tokens of the last phase"
    )
    yield grid("Tokens saved, with 95% intervals over seeds", results.savings_table(savings))


def saving_sentence(saving: Any) -> str:
    """One row of the table `tokens_saved`, in words."""
    who = f"With {saving.model}, {saving.condition}"
    if saving.seeds == 0:
        return f"{who} cannot be set against {saving.baseline}: {saving.note}."
    if saving.reached < saving.seeds:
        some = f" in {saving.seeds - saving.reached} of {saving.seeds} seeds" if saving.reached else ""
        return f"{who} never reaches the final loss of {saving.baseline}{some}, so no saving can be given."
    in_last = _saves(saving.saved, saving.low, saving.high)
    net = _saves(saving.net_saved, saving.net_low, saving.net_high)
    note = f" Note: {saving.note}." if saving.note else ""
    return (
        f"{who} reaches the final loss of {saving.baseline} after {wording.whole(saving.tokens_needed)}"
        f" tokens of its last phase. Against {saving.baseline} that is {in_last}, or {net} once the earlier"
        f" phases are counted.{note}"
    )


def _saves(tokens: float, low: float, high: float) -> str:
    if tokens < 0:
        low, high = -high, -low
    said = f"{wording.whole(abs(tokens))} {'more' if tokens < 0 else 'fewer'}"
    return said if pd.isna(low) else f"{said} (95% interval {wording.interval(low, high, wording.whole)})"


def _last_phases(tables: Tables, conditions: list[str]) -> pd.DataFrame:
    """The curves of these conditions, with their tokens counted from the start of the last phase."""
    curves = table(tables, "curves").merge(tokens_by_phase(tables), on=RUN)
    curves = curves[curves["condition"].isin(conditions) & (curves["tokens"] > curves["earlier"])]
    drawn = curves.assign(
        panel=curves["model"], value=curves["validation_loss"], tokens=curves["tokens"] - curves["earlier"]
    )
    return drawn.assign(series=drawn["condition"]).sort_values("tokens")
