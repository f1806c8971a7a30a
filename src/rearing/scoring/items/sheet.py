"""A test's rows, as its files have them: joined to other tables, chosen and checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from rearing.errors import InputError, choices
from rearing.inputs.tables.table import read_table
from rearing.inputs.text import unpacked_name
from rearing.scoring.items.settings import Items, Where

MAX_GROUPS = 200

Place = tuple[Path, int | None]  # A file and a line.
Places = dict[Any, Place]  # By a row's label.
Warn = Callable[[str], None]  # Takes a message for the user.


@dataclass(frozen=True)
class Sheet:
    """A table of stripped text that knows where each cell was written."""

    table: pd.DataFrame
    places: Places
    joined: dict[str, Places] = field(default_factory=dict)  # For the columns that came from other tables.
    # By place and column, the cells that had white space at an end, as they were typed.
    padded: dict[tuple[Place, str], str] = field(default_factory=dict)

    @staticmethod
    def of(table: pd.DataFrame, path: Path) -> "Sheet":
        """From a table that is indexed by line number."""
        stripped = table.copy()
        padded: dict[tuple[Place, str], str] = {}
        for column in table.select_dtypes(["object", "string"]).columns:
            stripped[column] = table[column].str.strip()
            for line, cell in table[column][table[column] != stripped[column]].items():
                padded[(path, cast(int, line)), column] = cell
        return Sheet(stripped, {line: (path, line) for line in table.index}, padded=padded)

    @property
    def path(self) -> Path:
        """The first of its files."""
        return next(iter(self.places.values()))[0]

    def unstripped(self, row: Any, column: str, text: str) -> str:
        """`text`, which comes from this cell, with the white space that the cell had at its ends."""
        typed = self.padded.get((self.places[row], column)) if text else None
        if typed is None:
            return text
        return typed[: len(typed) - len(typed.lstrip())] + text + typed[len(typed.rstrip()) :]

    def error(self, message: str, row: Any, column: str = "") -> InputError:
        """An error at the line where this cell was written."""
        return InputError(message, *self.joined.get(column, self.places)[row])

    def require(self, columns: Iterable[str | None]) -> None:
        """Refuses a sheet that lacks one of these columns. A None is passed over."""
        for column in filter(None, columns):
            if column not in self.table:
                raise InputError(f"there is no column '{column}'. {choices(column, self.table)}", self.path)

    def require_filled(self, columns: Iterable[str | None], id: str) -> None:
        """As `require`, and refuses an empty cell in them. `id` is the column that names the items."""
        for column in filter(None, columns):
            self.require([column])
            for row, item in self.table[id][self.table[column].str.strip() == ""].items():
                raise self.error(
                    f"item '{item}' has an empty '{column}'. Fill it or drop the row.", row, column
                )

    def require_distinct(self, column: str, advice: str = "") -> None:
        """Refuses a value of the column that is empty or repeated. `advice` ends the message."""
        ids = self.table[column]
        for row, item in ids[ids.duplicated() | (ids == "")].items():
            fault = f"'{item}' is used twice" if item else "is empty"
            raise self.error(f"the {column} {fault}. Give each row its own{advice}.", row)

    def numbers(self, column: str) -> pd.Series:
        """The column as finite numbers. Any other cell is refused."""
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
        """The sheet with only the rows that this mask picks."""
        return replace(self, table=self.table[rows])

    def with_columns(self, columns: pd.DataFrame) -> "Sheet":
        """The sheet with these columns in place of its own of the same names."""
        return replace(self, table=pd.DataFrame({**self.table, **columns}))


def stack(sheets: Sequence[Sheet], id: str, distinct: bool = True) -> Sheet:
    """The files' rows, numbered from 0. With several files an id becomes FILE:ID, and `file` is a column.

    Without `distinct`, an item may have several rows.
    """
    tables: dict[str, pd.DataFrame] = {}
    for sheet in sheets:
        sheet.require([id])
        if distinct:
            sheet.require_distinct(id, ", or give `factors` and `regions` if an item has a row for each cell")
        for row in sheet.table.index[sheet.table[id] == ""]:
            raise sheet.error(f"the {id} is empty. Write it in every row of an item.", row)
        name = Path(unpacked_name(sheet.path)).stem
        if name in tables:
            raise InputError(f"two of the test's files are named '{name}'. Rename or drop one.", sheet.path)
        tables[name] = sheet.table
        if len(sheets) > 1:
            columns = {id: f"{name}:" + sheet.table[id], "file": sheet.table.get("file", name)}
            tables[name] = sheet.table.assign(**columns)
    places = (sheet.places[row] for sheet in sheets for row in sheet.table.index)
    padded = {}
    for sheet in sheets:
        padded.update(sheet.padded)
    table = pd.concat(tables.values(), ignore_index=True).fillna("")
    return Sheet(table, dict(enumerate(places)), padded=padded)


def select(sheet: Sheet, settings: Items, joined: dict[str, Path], warn: Warn) -> Sheet:
    """The rows that the test uses, with the columns that are joined to them."""
    for item in sorted(set(settings.exclude) - set(sheet.table[settings.id])):
        raise InputError(f"there is no item '{item}' to exclude. Write it as the file does.", sheet.path)
    for key, join in settings.join.items():
        sheet = _join(sheet, joined[key], join.on, settings.columns)
    sheet.require(settings.where)
    for column, rule in settings.where.items():
        if rule == Where():
            warn(f"{sheet.path}: `where` has no effect on '{column}'. Give `above`, `below` or `among`.")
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
    """The rows that the other table has too, with its columns. `used` are those that the test reads."""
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
    return replace(sheet, table=table, joined={**sheet.joined, **dict.fromkeys(gained.columns, places)})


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
