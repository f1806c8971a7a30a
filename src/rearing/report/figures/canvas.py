"""The look of every figure, and how one gets onto the page and into a PDF."""

import io
import re
import unicodedata
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil
from pathlib import Path

import matplotlib.style
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rearing.files import file_name, folded_name, replacing
from rearing.report.blocks import Picture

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
    "pdf.fonttype": 42,
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.wspace": 0.07,
    "figure.constrained_layout.hspace": 0.06,
    "figure.labelsize": 8.5,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.markersize": 5,
    "xtick.labelsize": 8,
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
        name = file_name(name)
        while folded_name(name) in self.taken:
            name += "_"
        self.taken.add(folded_name(name))
        svg, pdf = io.BytesIO(), io.BytesIO()
        style: list[str | dict] = ["default", {**STYLE, "font.family": _fonts()}]
        with matplotlib.style.context(style), warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph|Matplotlib currently does not support")
            figure = draw(*data)
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
            figure.set_layout_engine(None)  # laying out is most of the work, and once is enough
            if max(svg.getvalue().decode()) >= FIRST_CJK:  # as TrueType, these fonts make a faulty PDF
                matplotlib.rcParams["pdf.fonttype"] = 3
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        for warning in caught:
            if str(warning.message).startswith(("Glyph", "Matplotlib currently")):
                self.missing_glyphs = True
            else:
                warnings.warn(warning.message, stacklevel=1)
        replace(self.folder / f"{name}.pdf", pdf.getvalue())
        source = "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()
        return Picture(name, caption, source, round(figure.get_figwidth() * 108))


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
    titles: Sequence[str], height: float, margin: float = 0.5, most: int = 4, **shared: bool
) -> tuple[Figure, list[Axes]]:
    """A grid with a titled panel for each title. Sizes are in inches; the margin is for the labels."""
    rows = ceil(len(titles) / most)
    columns = ceil(len(titles) / rows)
    width = min(8.2, margin + {1: 3.6, 2: 5.6}.get(columns, 8.2))
    headings = [wrap(title, max(12, int((width - margin) / columns * 11))) for title in titles]
    height += 0.35 + 0.15 * max(heading.count("\n") + 1 for heading in headings)
    figure = Figure(figsize=(width, rows * height + 0.45), layout="constrained")
    axes: list[Axes] = []
    for index, heading in enumerate(headings):
        like = {name: axes[0] for name, wanted in shared.items() if wanted and axes}
        ax = figure.add_subplot(rows, columns, index + 1, **like)
        ax.set_title(heading, y=1)  # a fixed place spares matplotlib a costly search
        ax.xaxis.set_major_locator(MaxNLocator({1: 7, 2: 5}.get(columns, 3), steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.append(ax)
    return figure, axes


def first_in_row(ax: Axes) -> bool:
    """Whether the panel is at the left edge, where the labels go."""
    place = ax.get_subplotspec()
    return place is None or place.is_first_col()


def key(figure: Figure, entries: Sequence[tuple[str, dict]]) -> None:
    """A legend above the panels, from labels and the styles of their lines."""
    labels = [wrap(label, 44) for label, _ in entries]
    longest = max(map(breadth, labels))
    columns = max(1, min(len(labels), int(figure.get_figwidth() / (0.6 + 0.07 * longest))))
    handles = [Line2D([], [], **style) for _, style in entries]
    legend = figure.legend(handles, labels, loc="outside upper center", ncols=columns)
    figure.set_figwidth(max(figure.get_figwidth(), legend.get_window_extent().width / figure.dpi + 0.2))
    lines = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.18 * ceil(lines / columns))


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
        figure.axes[0].set(xlabel=wrap(across, 55), ylabel=wrap(up))
        return
    figure.supxlabel(wrap(across, 90))
    if up:
        figure.supylabel(wrap(up))


def reference_styles(marks: pd.DataFrame | None, used: int) -> dict[str, dict]:
    """Lines with a hollow shape at each end, in the colours that the series left over."""
    names = [] if marks is None else marks["label"].unique()
    look = {"linestyle": ":", "linewidth": 1.2, "markersize": 6, "fillstyle": "none", "clip_on": False}
    return {name: mark_style(used + i) | look for i, name in enumerate(names)}
