"""Pairs with a sentence on each line and no header: alternating as in Zorro, or labelled as in CLAMS."""

import io
import re
from pathlib import Path

import pandas as pd

from rearing.corpus.overlap import words_of
from rearing.errors import InputError
from rearing.inputs.tables.delimited import MAX_TITLE_LINES
from rearing.inputs.tables.table import MAX_BYTES
from rearing.inputs.text import read_text
from rearing.scoring.items.sheet import Warn

Line = tuple[int, str]  # Its number, from 1, and its text.

# A spreadsheet may have put a comma or a semicolon for the tab, and quotes around either cell.
_LABELLED = re.compile(r'("?)(true|false)\1 *(\t|[,;](?! ))\s*([^\t]+)', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def filled_lines(path: Path) -> list[Line]:
    """The lines that are not blank, stripped."""
    lines = enumerate(io.StringIO(read_text(path, MAX_BYTES), newline=None), 1)
    return [(number, text.strip()) for number, text in lines if text.strip()]


def are_labelled(lines: list[Line]) -> bool:
    """Whether at least half of the first lines start with True or False and a tab."""
    top = lines[:MAX_TITLE_LINES]
    return bool(top) and 2 * sum(_labelled(text) is not None for _, text in top) >= len(top)


def _labelled(text: str) -> tuple[bool, str] | None:
    """A line's label and its sentence, if it has just those two."""
    found = _LABELLED.fullmatch(text)
    if not found:
        return None
    label_quote, label, separator, sentence = found.groups()
    quoted = _QUOTED.fullmatch(sentence)
    # Quote marks that no program would have needed are the sentence's own.
    if quoted and (label_quote or '"' in quoted[1] or separator in quoted[1]):
        sentence = quoted[1].replace('""', '"')
    elif separator in sentence:
        return None
    return label.lower() == "true", sentence


def labelled_pairs(path: Path, lines: list[Line], warn: Warn) -> pd.DataFrame:
    """The columns `good` and `bad`, or `bad_1` and so on, indexed by each item's first line.

    An item is a True line and the False lines after it, or before it if the file starts with a False one.
    """
    labelled: list[tuple[int, bool, str]] = []
    for number, text in lines:
        if found := _labelled(text):
            labelled.append((number, *found))
        elif labelled:
            raise InputError("a line must have True or False, one tab and a sentence. Mend it.", path, number)
    if labelled[0][0] != lines[0][0]:
        warn(f"{path}: what stands above line {labelled[0][0]} has no True or False, and is not scored.")
    first_is_good = labelled[0][1]
    items: dict[int, dict[bool, list[str]]] = {}
    was_good = not first_is_good
    for number, is_good, text in labelled:
        if is_good == first_is_good and was_good != is_good:
            item = items[number] = {True: [], False: []}
        item[is_good].append(text)
        was_good = is_good
    count = max(1, len(items[labelled[0][0]][False]))
    for number, item in items.items():
        if (len(item[True]), len(item[False])) != (1, count):
            fault = f"the item that starts here has {len(item[True])} True and {len(item[False])} False lines"
            raise InputError(f"{fault}, and each needs 1 and {count}. Add or drop a line.", path, number)
    bad = ["bad"] if count == 1 else [f"bad_{number}" for number in range(1, count + 1)]
    rows = [item[True] + item[False] for item in items.values()]
    return pd.DataFrame(rows, list(items), ["good", *bad], dtype=str)


def alternating_pairs(path: Path, lines: list[Line], first: str, warn: Warn) -> pd.DataFrame:
    """The columns `good` and `bad`, indexed by each pair's first line, which is the one named `first`."""
    for number, text in lines:
        if "\t" in text:
            fix = "If this is a table, give it a header with the columns good and bad."
            raise InputError(f"the line holds a tab, so it is not just a sentence. {fix}", path, number)
    if not lines:
        raise InputError("the file is empty. Write a sentence on each line.", path)
    if len(lines) % 2:
        fix = "Look for a title, or a line that is missing."
        raise InputError(f"the file has {len(lines):,} sentences, so one has no partner. {fix}", path)
    rows = {number: (one, other) for (number, one), (_, other) in zip(lines[::2], lines[1::2], strict=True)}
    unlike = [number for number, (one, other) in rows.items() if _are_unlike(one, other)]
    if unlike:
        warn(
            f"{path}: in {len(unlike):,} of {len(rows):,} pairs the two sentences share no word (first on "
            f"line {unlike[0]}). Look there for a title, or a line that is missing."
        )
    names = ["good", "bad"] if first == "good" else ["bad", "good"]
    return pd.DataFrame(list(rows.values()), list(rows), names, dtype=str)[["good", "bad"]]


def _are_unlike(one: str, other: str) -> bool:
    return set(words_of(one)).isdisjoint(words_of(other))
