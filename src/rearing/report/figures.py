"""The figures. Each takes a tidy frame with a `panel` column and returns a matplotlib figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

from rearing.report.canvas import COLOURS, GREY, INK, MARKERS, first_in_row, key, line_style, panels, wrap

REFERENCE = {"color": GREY, "linestyle": "--", "linewidth": 1}
FLOOR = {"color": COLOURS[1], "marker": "|", "markersize": 13, "markeredgewidth": 1.6, "linestyle": ""}


def _split(found: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): part for name, part in found.groupby("panel", sort=False)}


def _rows(found: pd.DataFrame, step: float, shared: bool) -> tuple[Figure, list, pd.Index]:
    """Panels that have a row for each label; each comes with its part of the frame."""
    labels = pd.Index(found["label"].unique())
    ticks = [wrap(label, 36) for label in labels]
    lines = [tick.split("\n") for tick in ticks]
    margin = 0.2 + 0.068 * max(len(line) for tick in lines for line in tick)
    height = max(step, 0.15 * max(map(len, lines)) + 0.05) * len(labels) + 0.1
    parts = _split(found)
    figure, axes = panels(list(parts), height, margin, most=4 if margin < 2.2 else 3, sharex=shared)
    for ax in axes:
        ax.set_ylim(len(labels) - 0.5, -0.5)
        ax.set_yticks([])
        if first_in_row(ax):
            ax.set_yticks(range(len(labels)), ticks)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
    return figure, list(zip(axes, parts.values(), strict=True)), labels


def estimates(
    found: pd.DataFrame, axis: str, dots: pd.DataFrame | None = None, shared: bool = True
) -> Figure:
    """`value` between `low` and `high` for each `label`, with a dot for each seed.

    Optional columns: `reference` (a dashed line), `floor`, and `clear` (false leaves the mark hollow).
    """
    figure, drawn, labels = _rows(found, 0.2 if dots is None else 0.3, shared)
    for ax, part in drawn:
        y = labels.get_indexer(part["label"])
        ax.hlines(
            range(len(labels)), 0, 1, transform=ax.get_yaxis_transform(), color="#ececec", lw=0.7, zorder=0
        )
        if "reference" in part and part["reference"].notna().any():
            ax.axvline(part["reference"].dropna().iloc[0], **REFERENCE)
        if "floor" in part:
            ax.plot(part["floor"], y, **FLOOR)
        if dots is not None:
            mine = dots[dots["panel"].eq(part["panel"].iloc[0])]
            repeats = mine.groupby(["label", "value"]).cumcount().clip(upper=2)  # equal seeds stay visible
            below = labels.get_indexer(mine["label"]) + 0.24 + 0.11 * repeats
            ax.plot(mine["value"], below, "o", color=INK, alpha=0.55, markersize=3.2, markeredgewidth=0)
        bars = part["low"].notna().to_numpy()
        ax.hlines(y[bars], part["low"][bars], part["high"][bars], color=COLOURS[0], linewidth=1.6)
        clear = part["clear"].to_numpy(bool) if "clear" in part else np.ones(len(part), bool)
        for chosen, face in ((clear, COLOURS[0]), (~clear, "white")):
            ax.plot(part["value"][chosen], y[chosen], "D", color=COLOURS[0], markerfacecolor=face, ms=4.5)
        ax.margins(x=0.08)
    _label(figure, axis)
    return figure


def _label(figure: Figure, across: str, up: str = "") -> None:
    if len(figure.axes) == 1:
        figure.axes[0].set(xlabel=wrap(across, 55), ylabel=wrap(up))
        return
    figure.supxlabel(wrap(across, 90))
    if up:
        figure.supylabel(wrap(up))


def loss_parts(found: pd.DataFrame, parts: Sequence[str]) -> Figure:
    """Stacked bars that add up to log perplexity."""
    figure, drawn, labels = _rows(found, 0.2, shared=True)
    colours = [COLOURS[4], COLOURS[0], "#c9c9c9"]
    for ax, part in drawn:
        y, left = labels.get_indexer(part["label"]), np.zeros(len(part))
        for name, colour in zip(parts, colours, strict=True):
            right = left + part[name].to_numpy(float)
            ax.hlines(y, left, right, color=colour, linewidth=9, capstyle="butt")
            left = right
        ax.plot(np.log(part["floor"].astype(float)), y, **{**FLOOR, "color": INK})
    drawn[0][0].set_xlim(0, 1.05 * found[list(parts)].sum(axis=1).max())
    entries = [(name, {"color": colour, "linewidth": 6}) for name, colour in zip(parts, colours, strict=True)]
    key(figure, [*entries, ("floor", {**FLOOR, "color": INK})])
    _label(figure, "loss, nats per token")
    return figure


def heat_map(found: pd.DataFrame, conditions: Sequence[str], models: Sequence[str], unit: str) -> Figure:
    """Conditions by models. Each panel has its own scale, and a cell that is missing stays white."""
    parts = _split(found)
    ticks, heads = [wrap(name, 24) for name in conditions], [wrap(name, 24) for name in models]
    step = 0.125 * max(tick.count("\n") + 1 for tick in ticks)
    height = step * len(ticks) + 0.06 * min(24, max(map(len, heads))) + 0.5
    margin = 0.3 + 0.06 * min(24, max(map(len, ticks)))
    figure, axes = panels(list(parts), height, margin, most=4 if len(models) <= 10 else 2)
    for ax, part in zip(axes, parts.values(), strict=True):
        cells = part.pivot(index="condition", columns="model", values="value")
        cells = cells.reindex(index=conditions, columns=models).to_numpy(float)
        mesh = ax.pcolormesh(
            np.ma.masked_invalid(cells), cmap=colormaps["viridis"], edgecolors="face", lw=0.1
        )
        ax.set_ylim(len(ticks), 0)
        ax.set_xticks(np.arange(len(heads)) + 0.5, heads, rotation=90, fontsize=7)
        ax.set_yticks([])
        if first_in_row(ax):
            ax.set_yticks(np.arange(len(ticks)) + 0.5, ticks, fontsize=7)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        bar = figure.colorbar(mesh, ax=ax, location="bottom", aspect=16, pad=0.01, ticks=MaxNLocator(3))
        bar.ax.set_xlabel(unit, fontsize=7.5)
    return figure


def scatter(found: pd.DataFrame, across: str, up: str) -> Figure:
    """`value` against `x`, with a shape and a colour for each `group`."""
    parts = _split(found)
    figure, axes = panels(list(parts), 1.35, most=3 if len(parts) != 4 else 4, sharex=True)
    groups = sorted(found["group"].unique())
    styles: list[dict] = [
        {"color": COLOURS[i % 9], "marker": MARKERS[i % 9], "linestyle": "", "markersize": 3.5, "alpha": 0.8}
        for i in range(len(groups))
    ]
    for ax, part in zip(axes, parts.values(), strict=True):
        for group, style in zip(groups, styles, strict=True):
            ax.plot(*part.loc[part["group"].eq(group), ["x", "value"]].to_numpy(float).T, **style)
    if found["x"].min() > 0 and found["x"].max() > 50 * found["x"].min():
        _log_axis(axes[0])
    if len(groups) > 1:
        key(figure, list(zip(groups, styles, strict=True)))
    _label(figure, across, up)
    return figure


def _log_axis(ax: Axes) -> None:
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:g}")  # the default is written as mathematics, which is switched off
    ax.xaxis.set_major_locator(LogLocator(numticks=5))
    ax.xaxis.set_minor_locator(NullLocator())


def by_length(found: pd.DataFrame, models: Sequence[str]) -> Figure:
    parts = _split(found)
    figure, axes = panels(list(parts), 1.6)
    styles = {
        model: {**line_style(i), "marker": MARKERS[i % 9], "markersize": 3, "linewidth": 1}
        for i, model in enumerate(models)
    }
    floor: dict = {"color": "#c4c4c4", "linewidth": 3.5, "marker": "_", "markeredgewidth": 3, "zorder": 1}
    for ax, part in zip(axes, parts.values(), strict=True):
        for model, mine in part.sort_values("length").groupby("model"):
            ax.plot(mine["length"], mine["loss"], **styles[model])
        ax.plot(part.groupby("length")["floor"].mean(), **floor)
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    key(figure, [*styles.items(), *([("floor", floor)] if found["floor"].notna().any() else [])])
    _label(figure, "sentence length", "loss, nats per token")
    return figure


def curves(found: pd.DataFrame, conditions: Sequence[str]) -> Figure:
    """A line of `value` against `tokens` for each run. Conditions are told apart while colours last."""
    parts = _split(found)
    figure, axes = panels(list(parts), 1.7, most=3 if len(parts) != 4 else 2, sharey=True)
    few = len(conditions) <= len(COLOURS)
    styles = {name: line_style(i if few else 0) for i, name in enumerate(conditions)}
    for ax, part in zip(axes, parts.values(), strict=True):
        for (condition, _), run in part.groupby(["condition", "seed"], dropna=False):
            points = run[["tokens", "value"]].to_numpy(float)
            points = points[
                np.unique(np.linspace(0, len(points) - 1, 120 if few else 25).round().astype(int))
            ]
            look: dict = {"linewidth": 1, "alpha": 0.85} if few else {"linewidth": 0.5, "alpha": 0.3}
            ax.plot(*points.T, **styles[condition], **look, marker="." if len(points) == 1 else "")
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.grid(axis="y")
    if few and len(conditions) > 1:
        key(figure, list(styles.items()))
    _label(figure, "tokens trained on", "loss, nats per token")
    return figure


def trials(found: pd.DataFrame) -> Figure:
    """Validation loss against learning rate, with the chosen trials marked."""
    parts = _split(found)
    figure, axes = panels(list(parts), 1.35, most=3 if len(parts) != 4 else 2, sharex=True)
    styles: dict[str, dict] = {
        "trial": {"color": GREY, "marker": "o", "markersize": 3, "alpha": 0.6, "linestyle": "", "mew": 0},
        "chosen": {"color": COLOURS[1], "marker": "D", "markersize": 4, "linestyle": ""},
    }
    for ax, part in zip(axes, parts.values(), strict=True):
        for mine, style in zip((part[~part["chosen"]], part[part["chosen"]]), styles.values(), strict=True):
            ax.plot(mine["learning_rate"], mine["validation_loss"], **style)
    rates = found["learning_rate"]
    if rates.min() > 0 and rates.max() >= 20 * rates.min():
        _log_axis(axes[0])
    key(figure, list(styles.items()))
    _label(figure, "learning rate", "validation loss")
    return figure
