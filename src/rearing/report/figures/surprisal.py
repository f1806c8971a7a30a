"""The plot of surprisal by word: a row of bars for each sentence, all on one scale."""

import io
import re
import struct
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rearing.report.figures.canvas import COLOURS, Gallery, replace, wrap

MAX_SENTENCES = 12
MAX_WORDS = 40
_DPI = 200
_PNG_RESOLUTION = b"pHYs" + struct.pack(">I", round(_DPI / 0.0254))  # In pixels per metre.
_LABEL = 16  # Characters.


def plot_surprisal(table: pd.DataFrame, path: Path, corrected: bool) -> list[str]:
    """Writes a PDF or a PNG, as the name says. Gives notes on what the plot leaves out.

    `table` has a row for each word, with `sentence`, `position`, `word` and `surprisal_bits`.
    """
    numbers = table["sentence"].unique()
    first = table[table["sentence"].isin(numbers[:MAX_SENTENCES])]
    notes = []
    if len(numbers) > MAX_SENTENCES:
        notes.append(f"The plot shows the first {MAX_SENTENCES} of {len(numbers):,} sentences.")
    if first["position"].max() > MAX_WORDS:
        notes.append(f"The plot shows the first {MAX_WORDS} words of a sentence.")
    png, wants_png = io.BytesIO(), path.suffix.lower() == ".png"

    def draw() -> Figure:
        figure = _bars(first[first["position"] <= MAX_WORDS], corrected, notes)
        if wants_png:  # Here, where the gallery's style is in force.
            figure.savefig(png, format="png", dpi=_DPI)
        return figure

    with TemporaryDirectory() as aside:
        gallery = Gallery(Path(aside))
        gallery.add("surprisal", "", draw)
        replace(path, png.getvalue() if wants_png else (gallery.folder / "surprisal.pdf").read_bytes())
    if gallery.missing_glyphs:
        notes.append(
            "No installed font has some of the plot's characters. Install one, such as Noto Sans CJK."
        )
    return notes


def is_surprisal_plot(path: Path) -> bool:
    """Whether `plot_surprisal` wrote the file: matplotlib saved it with our settings, at one of our sizes."""
    with path.open("rb") as file:
        content = file.read(20_000_000)
    page = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+) \]", content)
    if content.startswith(b"\x89PNG") and _PNG_RESOLUTION in content[:200]:
        width, height = (pixels / _DPI for pixels in struct.unpack(">II", content[16:24]))
    elif content.startswith(b"%PDF") and page and b"/CreationDate" not in content:
        width, height = float(page[1]) / 72, float(page[2]) / 72
    else:
        return False
    has_width = any(abs(width - _width(words)) < 0.008 for words in range(1, MAX_WORDS + 1))
    has_height = any(abs(height - _height(rows)) < 0.008 for rows in range(1, MAX_SENTENCES + 1))
    return b"Matplotlib" in content and has_width and has_height


def _width(words: int) -> float:
    return max(4.5, 1.2 + 0.3 * words)


def _height(sentences: int) -> float:
    return 0.5 + 1.7 * sentences


def _bars(table: pd.DataFrame, corrected: bool, notes: list[str]) -> Figure:
    sentences, longest = table.groupby("sentence", sort=False), table["position"].max()
    figure = Figure(figsize=(_width(longest), _height(len(sentences))), layout="constrained")
    axes = figure.subplots(len(sentences), sharey=True, squeeze=False)[:, 0]
    for ax, (number, words) in zip(axes, sentences, strict=True):
        ax.bar(words["position"], words["surprisal_bits"], color=COLOURS[0], width=0.7)
        labels = [wrap(word if len(word) <= _LABEL else word[: _LABEL - 1] + "…") for word in words["word"]]
        ax.set_xticks(words["position"], labels, rotation=40, ha="right", rotation_mode="anchor")
        ax.set(xlim=(0.4, longest + 0.6), ylabel="bits")
        ax.set_title(f"Sentence {number}", y=1)
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.grid(axis="y")
    figure.suptitle(f"Surprisal by word, {'with' if corrected else 'without'} the word-boundary correction")
    if notes:
        figure.supxlabel("\n".join(notes))
    return figure
