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


def trend(means: pd.DataFrame, across: str, up: str, marks: pd.DataFrame | None = None) -> Figure:
    """A line of `value` against `x` for each `series`, between `low` and `high`, over a dashed `reference`.

    `marks` has a `value` and a `label` for each line across a panel.
    """
    parts = split(means)
    figure, axes = panels(list(parts), 1.8, most=3 if len(parts) != 4 else 2, sharex=True, sharey=True)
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
    ax.xaxis.set_major_formatter(EngFormatter(sep="") if values[-1] >= 10_000 else "{x:g}")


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
        _log_axis(axes[0])
    if len(groups) > 1:
        key(figure, list(zip(groups, styles, strict=True)))
    label_axes(figure, across, up)
    return figure


def _log_axis(ax: Axes) -> None:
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


def curves(losses: pd.DataFrame, conditions: Sequence[str], across: str = "tokens trained on") -> Figure:
    """A line of `value` against `tokens` for each `condition`, `seed` and `phase`.

    Conditions are told apart while colours last. An upright line marks the end of each earlier phase.
    """
    parts = split(losses)
    figure, axes = panels(list(parts), 1.7, most=3 if len(parts) != 4 else 2, sharey=True)
    few = len(conditions) <= len(COLOURS)
    styles: dict[str, dict] = {}
    for index, name in enumerate(conditions):
        if losses["condition"].eq(name).any():
            styles[name] = {**line_style(index if few else 0), "markersize": 3}
    look: dict = {"linewidth": 1, "alpha": 0.85} if few else {"linewidth": 0.5, "alpha": 0.3}
    for ax, part in zip(axes, parts.values(), strict=True):
        # A line stops with its phase, since the next one's loss is on another text.
        for (condition, _, _), run in part.groupby(["condition", "seed", "phase"], dropna=False):
            points = run[["tokens", "value"]].to_numpy(float)
            kept = np.unique(np.linspace(0, len(points) - 1, 120 if few else 25).round().astype(int))
            marked: int | list = max(1, len(kept) // 4) if few or len(kept) == 1 else []
            ax.plot(*points[kept].T, **styles[condition], **look, markevery=marked)
        for condition, tokens in _phase_ends(part):
            ax.axvline(tokens, color=styles[condition]["color"], linestyle=(0, (1, 2)), linewidth=1, zorder=1)
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.grid(axis="y")
    if few and len(styles) > 1:
        key(figure, list(styles.items()))
    label_axes(figure, across, "loss, nats per token")
    return figure


def _phase_ends(losses: pd.DataFrame) -> list[tuple[str, float]]:
    """Each condition with the tokens at which one of its earlier phases ends, in any run."""
    last = losses.groupby(["condition", "seed"], dropna=False)["phase"].transform("max")
    ends = losses[losses["phase"] < last].groupby(["condition", "seed", "phase"])["tokens"].max()
    return sorted({(condition, float(tokens)) for (condition, _, _), tokens in ends.items()})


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
        _log_axis(axes[0])
    key(figure, list(styles.items()))
    label_axes(figure, "learning rate", "validation loss")
    return figure
