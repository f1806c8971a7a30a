"""Figures with a row for each label. Each takes a tidy frame with a `panel` column and returns a figure."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from rearing.report.figures.canvas import (
    COLOURS,
    GREY,
    INK,
    REFERENCE,
    breadth,
    first_in_row,
    key,
    label_axes,
    mark_style,
    panels,
    reference_styles,
    split,
    wrap,
)

MOST_LABELS = 80  # a figure with more rows than this is left to its table
LABEL = 22  # letters in a line of a row's label
FLOOR: dict = {"color": COLOURS[1], "marker": "|", "markersize": 13, "markeredgewidth": 1.6, "linestyle": ""}


def _rows(means: pd.DataFrame, step: float, shared: bool) -> tuple[Figure, list, pd.Index]:
    """Panels that have a row for each label; each comes with its part of the frame."""
    labels = pd.Index(means["label"].unique())
    ticks = [wrap(label, LABEL) for label in labels]
    lines = [tick.split("\n") for tick in ticks]
    margin = 0.2 + 0.062 * max(map(breadth, ticks))
    height = max(step, 0.125 * max(map(len, lines)) + 0.04) * len(labels) + 0.1
    parts = split(means)
    figure, axes = panels(list(parts), height, margin, most=4, sharex=shared)
    for ax in axes:
        ax.set_ylim(len(labels) - 0.5, -0.5)
        ax.set_yticks([])
        if first_in_row(ax):
            ax.set_yticks(range(len(labels)), ticks)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
    return figure, list(zip(axes, parts.values(), strict=True)), labels


def estimates(
    means: pd.DataFrame,
    axis: str,
    dots: pd.DataFrame | None = None,
    shared: bool = True,
    marks: pd.DataFrame | None = None,
) -> Figure:
    """`value` between `low` and `high` for each `label`, with a dot for each seed.

    Optional columns: `series` (several marks in a row), `reference` (a dashed line), `floor`, `remark`,
    and `clear` (false leaves the mark hollow). `marks` has a `value` and a `label` for each line across a
    panel.
    """
    named = "series" in means
    means = means if named else means.assign(series="")
    series = pd.Index(means["series"].unique())
    styles = [mark_style(i) if named else {**mark_style(0), "marker": "D"} for i in range(len(series))]
    lines = reference_styles(marks, len(series))
    crowded = len(series) > 1
    lane = 0.8 / len(series)
    step = 0.06 + (0.085 if dots is None else 0.12) * len(series) if crowded else 0.2 if dots is None else 0.3
    figure, drawn, labels = _rows(means, step, shared)

    def place(rows: pd.DataFrame) -> np.ndarray:
        within = series.get_indexer(rows["series"]) - (len(series) - 1) / 2 if crowded else 0
        return labels.get_indexer(rows["label"]) + lane * within

    for ax, part in drawn:
        panel = part["panel"].iloc[0]
        _guides(ax, len(labels), banded=crowded)
        if "reference" in part and part["reference"].notna().any():
            ax.axvline(part["reference"].dropna().iloc[0], **REFERENCE)
        for mark in [] if marks is None else marks[marks["panel"].eq(panel)].itertuples():
            ax.axvline(mark.value, **lines[mark.label])
        if "floor" in part:
            ax.plot(part["floor"], labels.get_indexer(part["label"]), **FLOOR)
        if dots is not None:
            mine = dots[dots["panel"].eq(panel) & dots["label"].isin(labels)]
            repeats = mine.groupby(["label", "value"]).cumcount().clip(upper=2)  # equal seeds stay visible
            below = place(mine) + (0.42 * lane if crowded else 0.24 + 0.11 * repeats)
            ax.plot(mine["value"], below, "o", color=INK, alpha=0.55, ms=2.2 if crowded else 3.2, mew=0)
        for name, style in zip(series, styles, strict=True):
            mine = part[part["series"].eq(name)]
            _intervals(ax, mine, place(mine), {**style, "markersize": 3.8 if crowded else 4.5})
        ax.margins(x=0.08)
        remark(ax, part, place(part))
    if entries := [*(zip(series, styles, strict=True) if named else []), *lines.items()]:
        key(figure, entries)
    label_axes(figure, axis)
    keep_names_inside(figure, labels)
    return figure


def keep_names_inside(figure: Figure, labels: Iterable[str]) -> None:
    """Long labels leave a narrow panel. The name of its axis then ends where the panel does."""
    if max(breadth(wrap(label, LABEL)) for label in labels) > 14:
        for ax in figure.axes:
            ax.set_xlabel(ax.get_xlabel(), loc="right" if breadth(ax.get_xlabel()) > 18 else "center")


def remark(ax: Axes, rows: pd.DataFrame, y: np.ndarray) -> None:
    """Writes each row's `remark`, if it has one, at the right edge of the panel."""
    look: dict = {"ha": "right", "va": "center", "color": GREY, "fontsize": 6.5, "style": "italic"}
    for place, said in zip(y, rows["remark"], strict=True) if "remark" in rows else ():
        if said:
            box = {"facecolor": "white", "linewidth": 0, "pad": 0.5, "alpha": 0.8}
            ax.text(0.99, place, said, transform=ax.get_yaxis_transform(), bbox=box, **look)


def _guides(ax: Axes, rows: int, banded: bool) -> None:
    look: dict = {"transform": ax.get_yaxis_transform(), "zorder": 0}
    if banded:
        bands = [[(0, y - 0.5), (1, y - 0.5), (1, y + 0.5), (0, y + 0.5)] for y in range(0, rows, 2)]
        ax.add_collection(PolyCollection(bands, color="#f4f4f4", linewidth=0, **look), autolim=False)
    else:
        ax.hlines(range(rows), 0, 1, color="#ececec", linewidth=0.7, **look)


def _intervals(ax: Axes, rows: pd.DataFrame, y: np.ndarray, style: dict) -> None:
    bars = rows["low"].notna().to_numpy()
    ax.hlines(y[bars], rows["low"][bars], rows["high"][bars], color=style["color"], linewidth=1.4)
    clear = rows["clear"].to_numpy(bool) if "clear" in rows else np.ones(len(rows), bool)
    for chosen, face in ((clear, style["color"]), (~clear, "white")):
        if chosen.any():
            ax.plot(rows["value"][chosen], y[chosen], **style, markerfacecolor=face)


def loss_parts(means: pd.DataFrame, parts: Sequence[str]) -> Figure:
    """Stacked bars that add up to log perplexity."""
    figure, drawn, labels = _rows(means, 0.2, shared=True)
    colours = [COLOURS[4], COLOURS[0], "#c9c9c9"]
    for ax, part in drawn:
        y, left = labels.get_indexer(part["label"]), np.zeros(len(part))
        for name, colour in zip(parts, colours, strict=True):
            right = left + part[name].to_numpy(float)
            ax.hlines(y, left, right, color=colour, linewidth=9, capstyle="butt")
            left = right
        ax.plot(np.log(part["floor"].astype(float)), y, **{**FLOOR, "color": INK})
    drawn[0][0].set_xlim(0, 1.05 * means[list(parts)].sum(axis=1).max())
    entries = [(name, {"color": colour, "linewidth": 6}) for name, colour in zip(parts, colours, strict=True)]
    key(figure, [*entries, ("floor", {**FLOOR, "color": INK})])
    label_axes(figure, "loss, nats per token")
    return figure
