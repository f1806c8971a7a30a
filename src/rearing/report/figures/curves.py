"""Curves over training, and over the regions of a sentence. Each takes a tidy frame with a `panel` column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from rearing.report.figures.canvas import COLOURS, key, label_axes, line_style, panels, split, wrap

_RUN = ["condition", "model", "seed"]


def losses(curves: pd.DataFrame, names: Sequence[str], across: str = "tokens trained on") -> Figure:
    """For each `series` and `phase`, its runs' mean `value` against `tokens`, in a band of their range.

    The `names` of the series give them their colours, while colours last. An upright line marks the end of
    each earlier phase.
    """
    parts = split(curves)
    figure, axes = panels(list(parts), 1.6, most=3 if len(parts) != 4 else 2, sharex=True, sharey=True)
    few = len(names) <= len(COLOURS)
    styles: dict[str, dict] = {}
    for index, name in enumerate(names):
        if curves["series"].eq(name).any():
            look = {"linewidth": 1.1} if few else {"linewidth": 0.5, "alpha": 0.4, "marker": ""}
            styles[name] = {**line_style(index if few else 0), "markersize": 3, **look}
    for ax, part in zip(axes, parts.values(), strict=True):
        # A line stops with its phase, since the next one's loss is on another text.
        for (name, _), own in part.groupby(["series", "phase"], dropna=False):
            runs = [run[["tokens", "value"]].to_numpy(float) for _, run in own.groupby(_RUN, dropna=False)]
            _band(ax, runs, styles[name], 100 if few else 20)
        for name, tokens in _phase_ends(part):
            ax.axvline(tokens, color=styles[name]["color"], linestyle=(0, (1, 2)), linewidth=1, zorder=1)
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.grid(axis="y")
    if few and len(styles) > 1:
        key(figure, list(styles.items()))
    label_axes(figure, across, "loss, nats per token")
    return figure


def _band(ax: Axes, runs: list[np.ndarray], style: dict, most: int) -> None:
    """The mean covers only the stretch that every run has, or a run that stopped would move it."""
    start, stop = max(run[0, 0] for run in runs), min(run[-1, 0] for run in runs)
    tokens = np.unique(np.concatenate([run[:, 0] for run in runs]))
    tokens = _thinned(tokens[(tokens >= start) & (tokens <= stop)], most)
    if len(tokens):
        values = np.array([np.interp(tokens, *run.T) for run in runs])
        ax.plot(tokens, values.mean(axis=0), **style, markevery=max(1, len(tokens) // 4))
        if len(runs) > 1:
            look: dict = {"color": style["color"], "alpha": 0.2 * style.get("alpha", 1), "linewidth": 0}
            ax.fill_between(tokens, values.min(axis=0), values.max(axis=0), **look)
    for run in runs:
        if run[-1, 0] > stop:
            rest = _thinned(run[max(np.searchsorted(run[:, 0], stop, "right") - 1, 0) :], most // 4)
            ax.plot(*rest.T, color=style["color"], linewidth=0.5, alpha=0.5 * style.get("alpha", 1))


def _thinned(points: np.ndarray, most: int) -> np.ndarray:
    if len(points) <= most:
        return points
    return points[np.linspace(0, len(points) - 1, most).round().astype(int)]


def _phase_ends(curves: pd.DataFrame) -> list[tuple[str, float]]:
    """Each series with the tokens at which one of its earlier phases ends, in any run."""
    last = curves.groupby(_RUN, dropna=False)["phase"].transform("max")
    ends = curves[curves["phase"] < last].groupby(["series", *_RUN, "phase"])["tokens"].max()
    return sorted({(names[0], float(tokens)) for names, tokens in ends.items()})


def by_region(means: pd.DataFrame) -> Figure:
    """A line of `bits` over each `region`, in the order of their `place`, for each `series`."""
    parts, regions = split(means), means.drop_duplicates("place").sort_values("place")
    ticks = [wrap(name, 24) for name in regions["region"]]
    slanted = len(ticks) * max(map(len, ticks)) > 30
    most = 1 if len(ticks) > 16 else 2
    figure, axes = panels(list(parts), 1.5 + 0.3 * slanted, most=most, wide=most == 1, sharey=True)
    look = {"markersize": 3.5, "linewidth": 1.1}
    styles: dict[str, dict] = {name: line_style(i) | look for i, name in enumerate(means["series"].unique())}
    places = pd.Index(regions["place"])
    for ax, part in zip(axes, parts.values(), strict=True):
        for index, (name, style) in enumerate(styles.items()):
            # A region that is empty in this cell leaves a gap in its line.
            own = part[part["series"].eq(name)].set_index("place").reindex(places)
            x = np.arange(len(places)) + 0.4 / len(styles) * (index - (len(styles) - 1) / 2)
            ax.plot(x, own["bits"], **style)
            ax.vlines(x, own["low"], own["high"], color=style["color"], linewidth=0.8, alpha=0.6)
        slant: dict = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
        ax.set_xticks(range(len(ticks)), ticks, **slant)
        ax.grid(axis="y")
    key(figure, list(styles.items()))
    label_axes(figure, "region", "surprisal, bits")
    return figure
