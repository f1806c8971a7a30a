"""What a page is made of. The template has one rule for each kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
    "question",
    "cell",
    "region",
    "easiest",
    "hardest",
}


@dataclass(frozen=True)
class Text:
    """A paragraph, a heading or a line of code."""

    text: str
    kind: str = "text"  # or "heading", "quiet" or "code"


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
    file: str = ""  # the name of its LaTeX
    kind: str = "table"


@dataclass(frozen=True)
class Picture:
    """A figure. `name` is that of its PDF, and `source` is the image itself as a data address.

    One that would be taller than a page is `continued` in others. One that is too large has no `source`.
    """

    name: str
    caption: str
    source: str
    width: int  # pixels
    continued: Sequence["Picture"] = ()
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
    opened: bool = False
    left_out: int = 0
    kind: str = "fold"


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    lines: list[str]
    kind: str = "bullets"  # or "cautions"
    title: str = ""
    left_out: int = 0


@dataclass(frozen=True)
class Answer:
    """A question, the short answer and the rest of it, its cautions and its figure."""

    ask: str
    short: str
    rest: str
    clear: bool
    cautions: list[str]
    picture: Picture | None
    kind: str = "answer"


class Word(NamedTuple):
    """A word of an item, with its surprisal as text and as a shade."""

    text: str
    bits: str
    shade: int
    scored: bool


class Reading(NamedTuple):
    """One variant's words under one condition, and the bits of those that are scored."""

    condition: str
    words: list[Word]
    total: str


@dataclass(frozen=True)
class Item:
    """A line of the item browser, which opens on its variants if their words were kept."""

    shift: str
    text: str
    figures: str
    variants: list[tuple[str, list[Reading]]]
    note: str
    opened: bool
    kind: str = "item"


Block = Text | Table | Picture | Quotes | Fold | Bullets | Answer | Item


def clipped(text: str, most: int = 300) -> str:
    """The text, with an ellipsis in the place of all past this many characters."""
    return text if len(text) <= most else text[:most] + "…"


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
