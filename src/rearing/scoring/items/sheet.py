"""A test's rows, one an item: joined to other tables, chosen and checked."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.errors import InputError, choices
from rearing.inputs.table import file_kind, is_table, read_table
from rearing.scoring.items.settings import Items, Where

MAX_FILES = 500
MAX_GROUPS = 200

Places = dict[Any, tuple[Path, int | None]]  # A row's label -> its file and line.


@dataclass(frozen=True)
class Sheet:
    """A table of text that knows where each cell was written."""

    table: pd.DataFrame
    places: Places
    joined: dict[str, Places] = field(default_factory=dict)  # For the columns that came from other tables.

    @staticmethod
    def of(table: pd.DataFrame, path: Path) -> "Sheet":
        """From a table that is indexed by line number."""
        return Sheet(table, {line: (path, line) for line in table.index})

    @property
    def path(self) -> Path:
        return next(iter(self.places.values()))[0]

    def error(self, message: str, row: Any, column: str = "") -> InputError:
        return InputError(message, *self.joined.get(column, self.places)[row])

    def require(self, columns: Iterable[str | None]) -> None:
        for column in filter(None, columns):
            if column not in self.table:
                raise InputError(f"there is no column '{column}'. {choices(column, self.table)}", self.path)

    def require_filled(self, columns: Iterable[str | None], id: str) -> None:
        for column in filter(None, columns):
            self.require([column])
            for row, item in self.table[id][self.table[column].str.strip() == ""].items():
                raise self.error(
                    f"item '{item}' has an empty '{column}'. Fill it or drop the row.", row, column
                )

    def require_distinct(self, column: str) -> None:
        ids = self.table[column]
        for row, item in ids[ids.duplicated() | (ids == "")].items():
            fault = f"'{item}' is used twice" if item else "is empty"
            raise self.error(f"the {column} {fault}. Give each row its own.", row)

    def numbers(self, column: str) -> pd.Series:
        values = self.table[column]
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        for row, value in values[~np.isfinite(numbers)].items():
            comma = "," in value and value.lstrip("+-").replace(",", "", 1).isdigit()
            fix = "Use a decimal point, not a decimal comma" if comma else "Write a number"
            if "\N{MINUS SIGN}" in value:
                raise self.error(f"the {column} is '{value}'. Type its minus as a hyphen.", row, column)
            shown = f"'{value}'" if value else "empty"
            raise self.error(f"the {column} is {shown}. {fix}, as in 7.5.", row, column)
        return numbers

    def keep(self, rows: pd.Series) -> "Sheet":
        return replace(self, table=self.table[rows])


def item_files(path: Path) -> list[Path]:
    """The file itself, or the files of items in a folder, by name."""
    if not path.is_dir():
        return [path]
    shown = (file for file in path.iterdir() if file.is_file() and not file.name.startswith((".", "~$")))
    files = sorted(file for file in shown if is_table(file) or file_kind(file) in (".jsonl", ".json"))
    if not 0 < len(files) <= MAX_FILES:
        kinds = ".csv, .tsv, .xlsx, .jsonl, .json"
        raise InputError(f"found {len(files)} files of items ({kinds}). Give from 1 to {MAX_FILES}.", path)
    return files


def stack(sheets: Sequence[Sheet], id: str) -> Sheet:
    """The files' rows, numbered from 0. With several files an id becomes FILE:ID, and `file` is a column."""
    tables: dict[str, pd.DataFrame] = {}
    for sheet in sheets:
        sheet.require([id])
        sheet.require_distinct(id)
        name = Path(re.sub(r"(?i)\.(gz|xz)$", "", sheet.path.name)).stem
        if name in tables:
            raise InputError(f"two of the test's files are named '{name}'. Rename or drop one.", sheet.path)
        tables[name] = sheet.table
        if sheets[1:]:
            columns = {id: f"{name}:" + sheet.table[id], "file": sheet.table.get("file", name)}
            tables[name] = sheet.table.assign(**columns)
    places = (sheet.places[row] for sheet in sheets for row in sheet.table.index)
    return Sheet(pd.concat(tables.values(), ignore_index=True).fillna(""), dict(enumerate(places)))


def select(sheet: Sheet, settings: Items, joined: dict[str, Path]) -> Sheet:
    """The rows that the test uses, with the columns that are joined to them."""
    for item in sorted(set(settings.exclude) - set(sheet.table[settings.id])):
        raise InputError(f"there is no item '{item}' to exclude. Write it as the file does.", sheet.path)
    for key, join in settings.join.items():
        sheet = _join(sheet, joined[key], join.on, settings.columns)
    sheet.require(settings.where)
    for column, rule in settings.where.items():
        known = list(sheet.table[column].map(_truth).unique())
        for value in (value for value in rule.among or () if _truth(value) not in known):
            raise InputError(f"no item's '{column}' is '{value}'. {choices(value, known)}", sheet.path)
    sheet = sheet.keep(~sheet.table[settings.id].isin(settings.exclude))
    for column, rule in settings.where.items():
        sheet = _where(sheet, column, rule)
    if sheet.table.empty:
        raise InputError("no item is left after `join`, `where` and `exclude`. Loosen them.", sheet.path)
    sheet.require_filled([settings.cluster, settings.ratings, *settings.groups], settings.id)
    if settings.ratings:
        sheet.numbers(settings.ratings)
    for column in settings.groups:
        if (count := sheet.table[column].nunique()) > MAX_GROUPS:
            fault = f"'{column}' has {count:,} different values, and the limit for `groups` is {MAX_GROUPS}."
            raise InputError(f"{fault} Name a coarser column.", sheet.path)
    return sheet


def _join(sheet: Sheet, path: Path, key: str, used: set[str]) -> Sheet:
    sheet.require([key])
    other = read_table(path, [key])
    Sheet.of(other, path).require_distinct(key)
    gained = other.set_index(key)[[column for column in other if column not in sheet.table]]
    table = sheet.table[sheet.table[key].isin(gained.index)].join(gained, on=key)
    if table.empty:
        raise InputError(f"no value of '{key}' is also in {sheet.path}. Check the column to join on.", path)
    lines = dict(zip(other[key], other.index, strict=True))
    for column in sorted(used & set(sheet.table) & set(other) - {key}):
        theirs = table[key].map(other.set_index(key)[column])
        for row, value in theirs[theirs != table[column]].items():
            fault = (
                f"'{column}' is '{value}' here, but '{table[column][row]}' in an earlier table of the test."
            )
            raise InputError(f"{fault} Rename one of the two columns.", path, lines[table[key][row]])
    places: Places = {row: (path, lines[value]) for row, value in table[key].items()}
    return Sheet(table, sheet.places, sheet.joined | dict.fromkeys(gained.columns, places))


def _where(sheet: Sheet, column: str, rule: Where) -> Sheet:
    if rule.among is not None:
        sheet = sheet.keep(sheet.table[column].map(_truth).isin([_truth(value) for value in rule.among]))
    if rule.above is not None:
        sheet = sheet.keep(sheet.numbers(column) > rule.above)
    if rule.below is not None:
        sheet = sheet.keep(sheet.numbers(column) < rule.below)
    return sheet


def _truth(value: str) -> str:
    """Each program has its own way to write TRUE."""
    return value.lower() if value.lower() in ("true", "false") else value
