"""The figure of one answer: what its cells hold, and under that its estimate against zero.

Each takes the cells with `label`, `value`, `low` and `high`, and the seeds with `label` and `value`.
"""

from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rearing.report.figures.canvas import (
    COLOURS,
    COLUMN,
    GREY,
    INK,
    REFERENCE,
    key,
    mark_style,
    wrap,
)
from rearing.report.figures.plots import MOST_VECTOR_POINTS, log_axis
from rearing.report.figures.rows import FLOOR, LABEL, keep_names_inside, remark

_BAND: dict = {"color": "#dcdcdc", "linewidth": 0, "zorder": 0}
_SEED: dict = {"color": INK, "alpha": 0.5, "marker": "o", "markersize": 3, "mew": 0, "linestyle": ""}
_STRIP = 0.3  # inches


@dataclass(frozen=True)
class Effect:
    """The estimate of a question, less what it is set against."""

    label: str
    axis: str
    estimate: float
    low: float
    high: float
    clear: bool
    negligible: float = nan


def one_cell(cells: pd.DataFrame, seeds: pd.DataFrame, axis: str, effect: Effect, against: str) -> Figure:
    """One cell beside its `reference`, which is called `against`. The estimate is the gap between them."""
    figure = Figure(figsize=(COLUMN, 0.85 + _row_height(cells)), layout="constrained")
    ax, reference = figure.add_subplot(), cells["reference"].iloc[0]
    _rows(ax, cells, seeds, axis, effect.clear)
    _null(ax, reference, effect.negligible, against)
    keep_names_inside(figure, cells["label"])
    return figure


def many_cells(cells: pd.DataFrame, seeds: pd.DataFrame, axis: str, effect: Effect) -> Figure:
    """A row for each cell, with any `chance` and `floor`."""
    figure, ax = _over_effect(_row_height(cells) * len(cells), effect)
    _rows(ax, cells, seeds, axis, filled=True)
    chances = cells["chance"].dropna().unique()
    if len(chances) == 1:
        _null(ax, chances[0], nan, "chance")
    else:
        rows = np.arange(len(cells))
        ax.vlines(cells["chance"], rows - 0.45, rows + 0.45, color=GREY, linestyles="--", linewidth=1)
    if cells["floor"].notna().any():
        ax.plot(cells["floor"], range(len(cells)), **FLOOR)
    keep_names_inside(figure, cells["label"])
    return figure


def over_doses(cells: pd.DataFrame, seeds: pd.DataFrame, across: str, up: str, effect: Effect) -> Figure:
    """The cells at their `x`, named by their `dose`, with the least-squares line of each `series`."""
    figure, ax = _over_effect(1.6, effect)
    styles = {name: mark_style(index) for index, name in enumerate(cells["series"].unique())}
    step = np.ptp(cells["x"].to_numpy()) / 40
    for index, (name, own) in enumerate(cells.groupby("series", sort=False)):
        style, x = styles[name], own["x"] + step * (index - (len(styles) - 1) / 2)
        dots = seeds.merge(own[["label"]].assign(x=x))
        ax.plot(dots["x"] + step / 2, dots["value"], **_SEED)
        ax.vlines(x, own["low"], own["high"], color=style["color"], linewidth=1.2)
        ax.plot(x, own["value"], **style, markersize=4)
        if own["x"].nunique() > 1:
            ends = np.array([x.min(), x.max()])
            ax.plot(ends, np.polyval(np.polyfit(x, own["value"], 1), ends), color=style["color"], lw=1)
    doses = cells.drop_duplicates("x").sort_values("x")
    kept = [0]
    for index, place in enumerate(doses["x"]):
        if place - doses["x"].iloc[kept[-1]] > 5 * step:  # nearer labels would touch
            kept.append(index)
    ax.set_xticks(doses["x"].iloc[kept], [f"{dose:,g}" for dose in doses["dose"].iloc[kept]])
    if cells["chance"].nunique() == 1:
        ax.axhline(cells["chance"].dropna().iloc[0], **REFERENCE)
    _name_axes(figure, ax, across, up, styles)
    return figure


def over_items(items: pd.DataFrame, across: str, up: str, effect: Effect, levels: list[str]) -> Figure:
    """A dot for each item at its `x` and `value`, and for each `series` a line with its `slope`.

    `levels` name 0 and 1, if the column has two words in the place of numbers.
    """
    figure, ax = _over_effect(1.7, effect)
    styles = {name: mark_style(index) for index, name in enumerate(items["series"].unique())}
    many = len(items) > MOST_VECTOR_POINTS
    look: dict = {"markersize": 1.8 if many else 3, "alpha": 0.25 if many else 0.5, "mew": 0}
    places, rng = np.unique(items["x"]), np.random.default_rng(0)
    # Items at the same few values would hide each other.
    spread = 0.12 * np.diff(places).min() if 1 < len(places) <= 15 else 0
    for name, own in items.groupby("series", sort=False):
        x = own["x"] + rng.uniform(-spread, spread, len(own))
        ax.plot(x, own["value"], **styles[name], **look, rasterized=many)
        ends = np.array([own["x"].min(), own["x"].max()])
        heights = own["value"].mean() + own["slope"].iloc[0] * (ends - own["x"].mean())
        ax.plot(ends, heights, color=styles[name]["color"] if len(styles) > 1 else INK, lw=1.4, zorder=3)
    if levels:
        ax.set_xticks([0, 1], [wrap(level, 14) for level in levels])
        ax.set_xlim(-0.5, 1.5)
    _name_axes(figure, ax, across, up, styles)
    return figure


def over_conditions(cells: pd.DataFrame, across: str, up: str, effect: Effect) -> Figure:
    """A mark for each condition at its `dose`, for an alignment."""
    figure, ax = _over_effect(1.7, effect)
    ax.vlines(cells["dose"], cells["low"], cells["high"], color=COLOURS[0], linewidth=0.7, alpha=0.5)
    ax.plot(cells["dose"], cells["value"], **mark_style(0), markersize=3.5)
    if cells["dose"].min() > 0 and cells["dose"].max() > 50 * cells["dose"].min():
        log_axis(ax)
    figure.axes[1].set_xlim(-1.05, 1.05)
    _name_axes(figure, ax, across, up, {})
    return figure


def _row_height(cells: pd.DataFrame) -> float:
    lines = max(wrap(label, LABEL).count("\n") + 1 for label in cells["label"])
    return max(0.28, 0.125 * lines + 0.05)


def _over_effect(height: float, effect: Effect) -> tuple[Figure, Axes]:
    """A figure with an empty panel of this height, in inches, above that of the effect."""
    figure = Figure(figsize=(COLUMN, height + _STRIP + 1.3), layout="constrained")
    ax, strip = figure.subplots(2, height_ratios=[height, _STRIP])
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    strip.hlines(0, effect.low, effect.high, color=COLOURS[1], linewidth=1.8)
    strip.plot(effect.estimate, 0, "D", color=COLOURS[1], mfc=COLOURS[1] if effect.clear else "white")
    _label_rows(strip, [effect.label], effect.axis)
    _null(strip, 0, effect.negligible)
    return figure, ax


def _rows(ax: Axes, cells: pd.DataFrame, seeds: pd.DataFrame, axis: str, filled: bool) -> None:
    rows = np.arange(len(cells))
    dots = seeds.merge(pd.DataFrame({"label": cells["label"].to_numpy(), "row": rows}))
    ax.plot(dots["value"], dots["row"] + 0.28, **_SEED)
    ax.hlines(rows, cells["low"], cells["high"], color=COLOURS[0], linewidth=1.6)
    ax.plot(cells["value"], rows, "D", color=COLOURS[0], mfc=COLOURS[0] if filled else "white", ms=4.5)
    _label_rows(ax, list(cells["label"]), axis)
    remark(ax, cells, rows)


def _label_rows(ax: Axes, labels: list[str], axis: str) -> None:
    ax.set_yticks(range(len(labels)), [wrap(label, LABEL) for label in labels])
    ax.set_ylim(len(labels) - 0.45, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
    ax.set_xlabel(wrap(axis, 30))
    ax.margins(x=0.08)


def _null(ax: Axes, value: float, negligible: float, name: str = "") -> None:
    """The dashed line of no effect, within the band of the effects that would not matter."""
    ax.axvline(value, **REFERENCE)
    if np.isfinite(negligible):
        ax.axvspan(value - negligible, value + negligible, **_BAND)
    if name:
        ax.text(value, 1.02, name, transform=ax.get_xaxis_transform(), ha="center", va="bottom", color=GREY)


def _name_axes(figure: Figure, ax: Axes, across: str, up: str, styles: dict[str, dict]) -> None:
    ax.set(xlabel=wrap(across, 36), ylabel=wrap(up, 26))
    ax.grid(axis="y")
    if len(styles) > 1:
        key(figure, list(styles.items()))
