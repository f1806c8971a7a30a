"""Heat maps. Each takes a tidy frame with a `panel`, a `label` for the row, and a `column`."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rearing.report.figures.canvas import COLUMN, INK, PAGE, breadth, first_in_row, panels, split, wrap

_SMALL = 7  # points
_LETTER = 0.056  # inches, at that size
_CELL, _NARROW_CELL = 0.4, 0.13  # inches, with and without a number in it
_MOST_NUMBERS = 400


def own_scales(means: pd.DataFrame, unit: str) -> Figure:
    """Each panel's `value` on a scale of its own. A cell that is missing stays white."""
    figure, drawn = _grid(means, _NARROW_CELL, 0.55)
    for ax, part in drawn:
        mesh = _mesh(ax, _cells(means, part, "value"), colormaps["viridis"], Normalize())
        bar = figure.colorbar(mesh, ax=ax, location="bottom", aspect=14, pad=0.01, ticks=MaxNLocator(3))
        bar.set_label(unit, fontsize=_SMALL)
    return figure


def one_scale(means: pd.DataFrame, unit: str, diverging: bool) -> Figure:
    """Cells coloured by their `shade`, from zero, with their `text` in them if there is room."""
    with_text = len(means) <= _MOST_NUMBERS and means["column"].nunique() * _CELL < PAGE - 2.4
    figure, drawn = _grid(means, _CELL if with_text else _NARROW_CELL, 0.1)
    figure.set_figheight(figure.get_figheight() + 0.55)
    most = means["shade"].abs().max()
    most = most if most > 0 else 1
    colours = colormaps["RdBu" if diverging else "Oranges"]
    scale = Normalize(-most if diverging else 0, most)
    for ax, part in drawn:
        shades = _cells(means, part, "shade")
        mesh = _mesh(ax, shades, colours, scale)
        for (row, column), text in np.ndenumerate(_cells(means, part, "text")) if with_text else ():
            ink = "white" if abs(shades[row, column]) > 0.6 * most else INK
            shown = text if isinstance(text, str) else "–"
            ax.text(column + 0.5, row + 0.5, shown, ha="center", va="center", color=ink, fontsize=_SMALL)
    bar = figure.colorbar(
        mesh, ax=figure.axes, location="bottom", aspect=25, fraction=0.12, pad=0.02, ticks=MaxNLocator(4)
    )
    bar.set_label(wrap(unit, 34), fontsize=_SMALL)
    return figure


def _grid(means: pd.DataFrame, cell: float, below: float) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """Labelled panels, each with its part of the frame. Sizes are in inches."""
    parts, names = split(means), means["column"].unique()
    broad = max(len(names) * cell, 1.0)
    is_short = max(breadth(str(name)) for name in names) * _LETTER < min(cell * 1.2, broad / len(names) * 1.2)
    heads = [wrap(name, 40) for name in names]
    ticks = [wrap(name, 26 if len(means["label"].unique()) <= 12 else 46) for name in means["label"].unique()]
    margin = 0.2 + _LETTER * max(map(breadth, ticks))
    step = max(0.115 * max(tick.count("\n") + 1 for tick in ticks), 0.2 if len(ticks) <= 12 else 0)
    height = step * len(ticks) + below + (0 if is_short else _LETTER * max(map(breadth, heads)))
    most = max(1, int((PAGE - margin) / (broad + 0.15)))
    figure, axes = panels(list(parts), height, margin, most, wide=margin + broad > COLUMN)
    for ax in axes:
        ax.set(xlim=(0, len(heads)), ylim=(len(ticks), 0), yticks=[])
        ax.set_xticks(np.arange(len(heads)) + 0.5, heads, rotation=0 if is_short else 90, fontsize=_SMALL)
        if first_in_row(ax):
            ax.set_yticks(np.arange(len(ticks)) + 0.5, ticks, fontsize=_SMALL)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    return figure, list(zip(axes, parts.values(), strict=True))


def _cells(means: pd.DataFrame, part: pd.DataFrame, values: str) -> np.ndarray:
    cells = part.pivot(index="label", columns="column", values=values)
    return cells.reindex(index=means["label"].unique(), columns=means["column"].unique()).to_numpy()


def _mesh(ax: Axes, cells: np.ndarray, colours: Colormap, scale: Normalize) -> QuadMesh:
    known = np.ma.masked_invalid(cells.astype(float))
    return ax.pcolormesh(known, cmap=colours, norm=scale, edgecolors="white", linewidth=0.3)
