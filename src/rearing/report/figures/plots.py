"""Figures of one number against another. Each takes a tidy frame with a `panel` column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FixedLocator, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from rearing.report.figures.canvas import (
    COLOURS,
    GREY,
    REFERENCE,
    key,
    label_axes,
    line_style,
    mark_style,
    panels,
    reference_styles,
    split,
)

MOST_VECTOR_POINTS = 1_000


def trend(
    means: pd.DataFrame, across: str, up: str, marks: pd.DataFrame | None = None, band: bool = False
) -> Figure:
    """A line of `value` against `x` for each `series`, between `low` and `high`, over a dashed `reference`.

    `marks` has a `value` and a `label` for each line across a panel. The intervals are bars, or a `band`.
    """
    parts = split(means)
    figure, axes = panels(list(parts), 1.6, most=3 if len(parts) != 4 else 2, sharex=True, sharey=True)
    look = {"markersize": 3.5, "linewidth": 1.2}
    styles: dict[str, dict] = {name: line_style(i) | look for i, name in enumerate(means["series"].unique())}
    lines = reference_styles(marks, len(styles))
    # Equal values would hide each other. The shift is in inches, so it suits any scale.
    step = min(0.045, 0.14 / len(styles))
    shifts = {name: step * (i - (len(styles) - 1) / 2) for i, name in enumerate(styles)}
    for ax, (panel, part) in zip(axes, parts.items(), strict=True):
        if part["reference"].notna().any():
            ax.axhline(part["reference"].dropna().iloc[0], **REFERENCE)
        for mark in [] if marks is None else marks[marks["panel"].eq(panel)].itertuples():
            ax.axhline(mark.value, **lines[mark.label])
        for name, rows in part.sort_values("x", kind="stable").groupby("series", sort=False):
            x, value, low, high = rows[["x", "value", "low", "high"]].to_numpy(float).T
            # A line through two conditions at one value would draw a path that does not exist.
            style: dict = styles[name] | ({} if rows["x"].is_unique else {"linestyle": ""})
            (line,) = ax.plot(x, value, **style)
            if band and len(x) > 1:
                ax.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
                continue
            bars = ax.vlines(x, low, high, color=styles[name]["color"], linewidth=0.9, alpha=0.6)
            for drawn in (line, bars):  # only now, since the axes fit what is drawn in their own terms
                drawn.set_transform(
                    ax.transData + ScaledTranslation(shifts[str(name)], 0, figure.dpi_scale_trans)
                )
        ax.grid(axis="y")
    axes[0].yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    _fitting_axis(axes[0], np.unique(means["x"].to_numpy(float)))
    key(figure, [*styles.items(), *lines.items()])
    label_axes(figure, across, up)
    return figure


def _fitting_axis(ax: Axes, values: np.ndarray) -> None:
    """Logarithmic if that spreads the values more evenly, with zero one step below the others."""
    positive = values[values > 0]
    logarithmic = False
    if values[0] >= 0 and len(positive) > 1 and positive[-1] >= 8 * positive[0]:
        plain, logged = (np.diff(x).max() / np.ptp(x) for x in (positive, np.log(positive)))  # widest gaps
        logarithmic = logged <= plain
    if logarithmic and values[0] > 0:
        ax.set_xscale("log")
    elif logarithmic:
        step = np.log10(positive[-1] / positive[0]) / (len(positive) - 1)
        ax.set_xscale("symlog", linthresh=positive[0], linscale=0.9 * max(step, 0.3))
    if logarithmic or len(values) <= 5:
        places, kept = ax.xaxis.get_transform().transform(values), [0]
        for index, place in enumerate(places):
            if place - places[kept[-1]] > np.ptp(places) / 7:  # nearer labels would touch
                kept.append(index)
        ax.xaxis.set_major_locator(FixedLocator(values[kept].tolist()))
        ax.xaxis.set_minor_locator(NullLocator())
    is_long = values[-1] >= (1000 if logarithmic and len(values) > 5 else 10_000)  # the labels would touch
    ax.xaxis.set_major_formatter(EngFormatter(sep="") if is_long else "{x:g}")


def scatter(points: pd.DataFrame, across: str, up: str) -> Figure:
    """`value` against `x`, with a shape and a colour for each `group`."""
    parts = split(points)
    figure, axes = panels(list(parts), 1.35, most=3 if len(parts) != 4 else 4, sharex=True)
    groups = sorted(points["group"].unique())
    styles: list[dict] = [mark_style(i) | {"markersize": 3.5, "alpha": 0.8} for i in range(len(groups))]
    for ax, part in zip(axes, parts.values(), strict=True):
        for group, style in zip(groups, styles, strict=True):
            ax.plot(*part.loc[part["group"].eq(group), ["x", "value"]].to_numpy(float).T, **style)
    if points["x"].min() > 0 and points["x"].max() > 50 * points["x"].min():
        log_axis(axes[0])
    if len(groups) > 1:
        key(figure, list(zip(groups, styles, strict=True)))
    label_axes(figure, across, up)
    return figure


def log_axis(ax: Axes) -> None:
    """Puts the lower axis on a logarithmic scale."""
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:g}")  # the default is written as mathematics, which is switched off
    ax.xaxis.set_major_locator(LogLocator(numticks=5))
    ax.xaxis.set_minor_locator(NullLocator())


def by_length(losses: pd.DataFrame, models: Sequence[str]) -> Figure:
    """A line of `loss` against `length` for each `model`, over the `floor`."""
    parts = split(losses)
    figure, axes = panels(list(parts), 1.6)
    styles = {model: {**line_style(i), "markersize": 3, "linewidth": 1} for i, model in enumerate(models)}
    floor: dict = {"color": "#c4c4c4", "linewidth": 3.5, "marker": "_", "markeredgewidth": 3, "zorder": 1}
    for ax, part in zip(axes, parts.values(), strict=True):
        for model, mine in part.sort_values("length").groupby("model"):
            ax.plot(mine["length"], mine["loss"], **styles[model])
        ax.plot(part.groupby("length")["floor"].mean(), **floor)
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    key(figure, [*styles.items(), *([("floor", floor)] if losses["floor"].notna().any() else [])])
    label_axes(figure, "sentence length", "loss, nats per token")
    return figure


def trials(tried: pd.DataFrame) -> Figure:
    """Validation loss against learning rate, with the chosen trials marked."""
    parts = split(tried)
    figure, axes = panels(list(parts), 1.35, most=3 if len(parts) != 4 else 2, sharex=True)
    styles: dict[str, dict] = {
        "trial": {"color": GREY, "marker": "o", "markersize": 3, "alpha": 0.6, "linestyle": "", "mew": 0},
        "chosen": {"color": COLOURS[1], "marker": "D", "markersize": 4, "linestyle": ""},
    }
    for ax, part in zip(axes, parts.values(), strict=True):
        for mine, style in zip((part[~part["chosen"]], part[part["chosen"]]), styles.values(), strict=True):
            ax.plot(mine["learning_rate"], mine["validation_loss"], **style)
    rates = tried["learning_rate"]
    if rates.min() > 0 and rates.max() >= 20 * rates.min():
        log_axis(axes[0])
    key(figure, list(styles.items()))
    label_axes(figure, "learning rate", "validation loss")
    return figure
