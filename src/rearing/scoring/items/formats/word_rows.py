"""Reading-time corpora: a table with a word, or a region of a few words, in each row."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rearing.errors import InputError
from rearing.inputs.tables.delimited import MAX_TITLE_LINES, column_name, read_delimited
from rearing.inputs.tables.table import MAX_BYTES, is_table, read_table
from rearing.inputs.tables.workbook import read_workbook
from rearing.inputs.text import file_kind, read_verbatim
from rearing.scoring.items.formats.json_lines import is_json_lines, read_json_lines
from rearing.scoring.items.formats.sentences import require_cells
from rearing.scoring.items.sheet import Sheet, Warn

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_POSITIONS = ("position", "zone", "word_number", "wordnum", "wnum", "word_nr", "word_index")


@dataclass(frozen=True)
class WordRows:
    """A table's rows, put together as texts."""

    table: pd.DataFrame  # All of the user's columns, under their names as typed.
    texts: list[list[str]]  # The words of each text, in order.
    places: list[int]  # For each row, the number of its word, counted from 0 through all the texts.


def read_word_rows(path: Path, column: str, groups: list[str], position: str | None, warn: Warn) -> WordRows:
    """Rows that agree in the `groups` columns are one text, in the file's order or in that of `position`.

    Rows with the same position are the same word, as several people read it.
    """
    column, groups = column_name(column), [column_name(name) for name in groups]
    order = [column_name(position)] if position else []
    table, top_rows = _read(path, [column, *groups, *order])
    sheet = Sheet.of(table, path)
    require_cells(sheet, [column, *groups, *order])
    rows = pd.DataFrame({"word": sheet.table[column], "text": 0})
    if groups:
        rows["text"] = sheet.table.groupby(groups, sort=False).ngroup()
    rows["position"] = sheet.numbers(order[0]) if order else range(len(rows))
    by_place = rows.groupby(["text", "position"])
    expected = by_place["word"].transform("first")
    for line in rows.index[rows["word"] != expected]:
        fault = f"the word is '{rows['word'][line]}', but '{expected[line]}' earlier at this {order[0]}."
        raise sheet.error(f"{fault} Name each column that tells the texts apart with --group.", line)
    words = by_place["word"].first()
    if order:
        _warn_of_gaps(words.reset_index(), order[0], path, warn)
    else:
        _warn_of_disorder(sheet, rows["text"], warn)
    texts: list[list[str]] = [[] for _ in range(rows["text"].max() + 1)]
    for text, word in zip(words.index.get_level_values("text"), words.tolist(), strict=True):
        texts[text].append(word)
    typed = sheet.table.rename(columns=_typed_names(list(table.columns), top_rows))
    return WordRows(typed, texts, by_place.ngroup().tolist())


def _read(path: Path, required: list[str]) -> tuple[pd.DataFrame, list[list[str]]]:
    """The table, and the cells of the file's first rows, one of which is its header as typed."""
    if is_json_lines(path):
        return read_json_lines(path), []
    if is_table(path) and file_kind(path) not in (".csv", ".tsv"):
        table = read_table(path, required)
        return table, [row for sheet in read_workbook(path) for row in sheet.rows[:MAX_TITLE_LINES]]
    lines = io.StringIO(read_verbatim(path, MAX_BYTES), newline=None).readlines()
    top_rows: list[list[str]] = []
    for separator in "\t,;|":
        for line in lines[:MAX_TITLE_LINES]:
            top_rows += csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)
    if _has_bare_quotes(lines, required[0]):
        lines = [_with_cells_quoted(line) for line in lines]
    names, rows = read_delimited(path, lines, required)
    by_line = dict(rows)
    if not by_line:
        raise InputError("the table has a header but no rows.", path)
    return pd.DataFrame(list(by_line.values()), list(by_line), names, dtype=str), top_rows


def _has_bare_quotes(lines: list[str], column: str) -> bool:
    """Whether this is a tab-separated table whose quote marks are its words' own, as in `"Go` and `home."`.

    A program that quotes cells quotes its header too, or else only the cells that hold a quote mark.
    """
    if not any(column in map(column_name, line.split("\t")) for line in lines[:MAX_TITLE_LINES]):
        return False
    for line in lines:
        for cell in line.split("\t") if '"' in line else ():
            if cell.startswith('"') and not (_QUOTED.fullmatch(cell.strip()) and '""' in cell):
                return True
    return False


def _with_cells_quoted(line: str) -> str:
    cells = line.removesuffix("\n").split("\t")
    return "\t".join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


def _typed_names(names: list[str], top_rows: list[list[str]]) -> dict[str, str]:
    for row in top_rows:
        typed = {column_name(cell): cell.strip() for cell in row if cell.strip()}
        if list(typed) == names:
            return typed
    return {}


def _warn_of_gaps(words: pd.DataFrame, position: str, path: Path, warn: Warn) -> None:
    steps = words.groupby("text")["position"].diff()
    if (steps > 1).any():
        warn(
            f"{path}: '{position}' skips numbers, first before {words['position'][steps > 1].iloc[0]:g}. "
            "If words are missing there, those after them are scored without them."
        )


def _warn_of_disorder(sheet: Sheet, texts: pd.Series, warn: Warn) -> None:
    for name in (name for name in _POSITIONS if name in sheet.table):
        steps = pd.to_numeric(sheet.table[name], errors="coerce").groupby(texts).diff()
        if (steps <= 0).any():
            warn(
                f"{sheet.path}: the rows are read in the file's order, but '{name}' does not rise on line "
                f"{steps.index[steps <= 0][0]}. Check --group, or give --position {name}."
            )
