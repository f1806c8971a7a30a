"""The look of every figure, and how one gets onto the page and into a PDF."""

import io
import re
import unicodedata
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil
from pathlib import Path

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rearing.files import file_name, folded_name, replacing
from rearing.report.blocks import Picture

# In inches: a column of a journal that has two, the text of a whole page, and the height of that.
COLUMN, PAGE, TALLEST = 3.3, 6.3, 9.0
MOST_STACKED = 4.6  # Panels that fit in this height stand in one column.
PIXELS = 130  # to an inch, in the browser
MOST_SVG = 250_000  # bytes. The page gets a larger figure as a PNG.
# Okabe and Ito's colours without the yellow, then a wine and an indigo. Shapes repeat what they say.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#882255", "#332288"]
MARKERS = "os^DvPX<>"
DASHES = ["-", "--", ":"]
INK, GREY = "#222222", "#6b6b6b"
REFERENCE: dict = {"color": GREY, "linestyle": "--", "linewidth": 1}
# DejaVu comes with matplotlib. The others fill its gaps where they are installed.
FONTS = [
    "DejaVu Sans",
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Yu Gothic",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Arial Unicode MS",
    "Nirmala UI",
    "Noto Sans Devanagari",
]
BREAKS = [r"(?<= )", r"(?<=:)", r"(?<=[-_/,=])|(?=[\[(])", ""]  # where a label may wrap, best first
FIRST_CJK = "\u2e80"
STYLE = {
    "text.parse_math": False,  # a name such as $x_1$ stays as typed
    "svg.fonttype": "none",  # the browser sets the text, in any script
    "svg.hashsalt": "rearing",
    "savefig.dpi": 300,  # for dots that are too many to draw one by one
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.wspace": 0.07,
    "figure.constrained_layout.hspace": 0.06,
    "figure.labelsize": 8,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.markersize": 5,
    "legend.columnspacing": 1.2,
    "legend.fontsize": 7.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
}


@dataclass
class Gallery:
    """Draws figures into a folder."""

    folder: Path
    missing_glyphs: bool = False
    taken: set[str] = field(default_factory=set)

    def add(self, name: str, caption: str, draw: Callable[..., Figure], *data: object) -> Picture:
        """Saves what `draw(*data)` gives as a PDF, and returns it for the page.

        `name` may hold a user's words. Names that some file system would take for one get different files.
        """
        style: list[str | dict] = ["default", {**STYLE, "font.family": _fonts()}]
        with matplotlib.style.context(style), warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph|Matplotlib currently does not support")
            first, *continued = (
                self._save(f"{name}-{number}" if number > 1 else name, caption, figure)
                for number, figure in enumerate(_on_pages(draw, data), 1)
            )
        for warning in caught:
            if str(warning.message).startswith(("Glyph", "Matplotlib currently")):
                self.missing_glyphs = True
            else:
                warnings.warn(warning.message, stacklevel=1)
        return Picture(first.name, caption, first.source, first.width, continued)

    def _save(self, name: str, caption: str, figure: Figure) -> Picture:
        name = file_name(name)
        while folded_name(name) in self.taken:
            name += "_"
        self.taken.add(folded_name(name))
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        figure.set_layout_engine(None)  # laying out is most of the work, and once is enough
        has_cjk = max(svg.getvalue().decode()) >= FIRST_CJK  # as TrueType, these fonts make a faulty PDF
        with matplotlib.rc_context({"pdf.fonttype": 3 if has_cjk else 42}):
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        replace(self.folder / f"{name}.pdf", pdf.getvalue())
        image, kind = svg, "svg+xml"
        if len(svg.getvalue()) > MOST_SVG:
            image, kind = io.BytesIO(), "png"
            figure.savefig(image, format="png", dpi=200)
        source = f"data:image/{kind};base64,{b64encode(image.getvalue()).decode()}"
        return Picture(name, caption, source, round(figure.get_figwidth() * PIXELS))


def _on_pages(draw: Callable[..., Figure], data: tuple) -> Iterator[Figure]:
    """The figure, or if that is too tall, one for each half of its panels or else of its rows."""
    figure = draw(*data)
    if figure.get_figheight() > TALLEST and data and isinstance(rows := data[0], pd.DataFrame):
        grid = figure.axes[0].get_gridspec()
        by = "panel" if "panel" in rows and grid and grid.nrows > 1 else "label"
        if by in rows and len(names := rows[by].unique()) > 1:
            first = rows[by].isin(names[: ceil(len(names) / 2)])
            for half in (rows[first], rows[~first]):
                yield from _on_pages(draw, (half, *data[1:]))
            return
    yield figure


def replace(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(content)


@cache
def _fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [*(name for name in FONTS if name in installed), "sans-serif"]


def wrap(label: object, width: int = 30) -> str:
    """The label in lines of at most this breadth. Control characters, which would break the SVG, go."""
    lines = [""]
    for piece in _pieces("".join(c if c.isprintable() else " " for c in str(label)), width, BREAKS):
        if lines[-1] and breadth(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.strip() for line in lines)


def _pieces(text: str, width: int, breaks: Sequence[str]) -> list[str]:
    if not breaks or breadth(text.rstrip()) <= width:
        return [text]
    pieces = []
    for part in re.split(breaks[0], text):
        pieces += _pieces(part, width, breaks[1:])
    return pieces


def breadth(label: str) -> int:
    """The longest line, in Latin letters."""
    widths = []
    for line in label.split("\n"):
        widths.append(sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in line))
    return max(widths)


def panels(
    titles: Sequence[str],
    height: float,
    margin: float = 0.5,
    most: int = 4,
    wide: bool = False,
    **shared: bool,
) -> tuple[Figure, list[Axes]]:
    """A grid with a titled panel for each title. Sizes are in inches; the margin is for the labels.

    It takes one column, unless its panels are too many to stand under each other, or it must be `wide`.
    """
    wide = wide or (len(titles) > 1 and len(titles) * (height + 0.5) > MOST_STACKED)
    rows = ceil(len(titles) / most) if wide else len(titles)
    columns, width = ceil(len(titles) / rows), PAGE if wide else COLUMN
    headings = [wrap(title, max(10, int((width - margin) / columns * 11))) for title in titles]
    height += 0.3 + 0.15 * max(heading.count("\n") + 1 for heading in headings)
    figure = Figure(figsize=(width, rows * height + 0.35), layout="constrained")
    ticks = int(np.clip((width - margin) / columns / 0.5, 3, 7))
    axes: list[Axes] = []
    for index, heading in enumerate(headings):
        like = {name: axes[0] for name, wanted in shared.items() if wanted and axes}
        ax = figure.add_subplot(rows, columns, index + 1, **like)
        ax.set_title(heading, y=1)  # a fixed place spares matplotlib a costly search
        ax.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], min_n_ticks=3))
        ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
        axes.append(ax)
    return figure, axes


def first_in_row(ax: Axes) -> bool:
    """Whether the panel is at the left edge, where the labels go."""
    place = ax.get_subplotspec()
    return place is None or place.is_first_col()


def key(figure: Figure, entries: Sequence[tuple[str, dict]]) -> None:
    """A legend above the panels, from labels and the styles of their lines."""
    handles, room = [Line2D([], [], **style) for _, style in entries], figure.get_figwidth() - 0.1
    for width in (40, 28, 20):
        labels = [wrap(label, width) for label, _ in entries]
        most = max(1, min(len(labels), int(room / (0.45 + 0.06 * max(map(breadth, labels))))))
        for columns in range(most, 0, -1):
            figure.legends.clear()
            box = figure.legend(
                handles, labels, loc="outside upper center", ncols=columns
            ).get_window_extent()
            if box.width / figure.dpi <= room:
                break
        if box.width / figure.dpi <= room:
            break
    figure.set_figheight(figure.get_figheight() + box.height / figure.dpi)


def line_style(index: int) -> dict:
    """The colour, shape and dashes of a series, by its number."""
    return {**mark_style(index), "linestyle": DASHES[index % len(DASHES)]}


def mark_style(index: int) -> dict:
    """The colour and shape of a series, by its number, with no line."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)], "linestyle": ""}


def split(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The frame's rows for each `panel`, in the order in which they come."""
    return {str(name): part for name, part in rows.groupby("panel", sort=False)}


def label_axes(figure: Figure, across: str, up: str = "") -> None:
    """Names the axes once for the whole figure."""
    if len(figure.axes) == 1:
        figure.axes[0].set(xlabel=wrap(across, 30), ylabel=wrap(up, 26))
        return
    figure.supxlabel(wrap(across, int(13 * figure.get_figwidth())))
    if up:
        figure.supylabel(wrap(up))


def reference_styles(marks: pd.DataFrame | None, used: int) -> dict[str, dict]:
    """Lines with a hollow shape at each end, in the colours that the series left over."""
    names = [] if marks is None else marks["label"].unique()
    look = {"linestyle": ":", "linewidth": 1.2, "markersize": 6, "fillstyle": "none", "clip_on": False}
    return {name: mark_style(used + i) | look for i, name in enumerate(names)}
