"""What a page is made of. The template has one rule for each kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

MOST_ROWS = 600
# Columns that hold names, which are set as text even if they look like numbers.
_NAMES = {
    "condition",
    "baseline",
    "model",
    "test",
    "set",
    "item",
    "text",
    "note",
    "error",
    "term",
    "contrast",
    "value",
    "source",
}


@dataclass(frozen=True)
class Text:
    """A paragraph, a heading or a line of code."""

    text: str
    kind: str = "text"  # or "heading", or "code"


@dataclass(frozen=True)
class Table:
    """Strings in rows. `left_out` counts the rows that are only in the results folder."""

    caption: str
    heads: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    left_out: int
    folded: bool
    footnote: str = ""
    kind: str = "table"


@dataclass(frozen=True)
class Picture:
    """A figure. `name` is that of its PDF, and `source` is the image itself as a data address."""

    name: str
    caption: str
    source: str
    width: int  # pixels
    kind: str = "picture"


@dataclass(frozen=True)
class Quotes:
    """Utterances, each as the text before a match, the match, the rest, the reason, and the old form."""

    caption: str
    quotes: list[tuple[str, str, str, str, str]]
    folded: bool
    kind: str = "quotes"


@dataclass(frozen=True)
class Fold:
    """Blocks that stay hidden until the reader opens them."""

    caption: str
    blocks: Sequence["Block"]
    kind: str = "fold"


Block = Text | Table | Picture | Quotes | Fold


def heading(text: str) -> Text:
    """A heading within a section."""
    return Text(text, "heading")


def grid(caption: str, frame: pd.DataFrame, folded: bool = False, footnote: str = "") -> Table:
    """A table of strings. A long one is folded away, and a very long one cut short."""
    rows = frame.head(MOST_ROWS).to_numpy().tolist()
    heads = [str(head) for head in frame.columns]
    numeric = []
    for index, head in enumerate(heads):
        numeric.append(head not in _NAMES and all(row[index][:1] in "0123456789+−–<≤" for row in rows))
    return Table(caption, heads, rows, numeric, len(frame) - len(rows), folded or len(frame) > 26, footnote)
