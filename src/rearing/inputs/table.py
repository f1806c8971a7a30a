"""Tables, as people and their spreadsheets save them. Every cell stays the text that was typed."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from rearing.errors import InputError, choices
from rearing.inputs.text import read_text
from rearing.inputs.workbook import read_workbook

MAX_BYTES = 200_000_000
MAX_TITLE_LINES = 50
_SEPARATORS = ",\t;|"
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")

_Header = tuple[int, str, list[str]]  # A line's index, its separator or its sheet, and its cells.


def file_kind(path: Path) -> str:
    """The ending of its name, in lower case, before any .gz or .xz."""
    return Path(path.name.lower().removesuffix(".gz").removesuffix(".xz")).suffix


def is_table(path: Path) -> bool:
    return file_kind(path) in (".csv", ".tsv", ".xlsx", *_OTHER_SPREADSHEETS)


def read_table(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """The table under the first line that names all the required columns, indexed by line number.

    Column names are lower-cased, cells are stripped, and empty rows are left out.
    """
    required = [name.lower() for name in required]
    if file_kind(path) in _OTHER_SPREADSHEETS:
        raise InputError(f"{file_kind(path)} files are not read. Save it as .xlsx or CSV UTF-8.", path)
    if file_kind(path) == ".xlsx":
        return _read_excel(path, required)
    lines = io.StringIO(_text(path), newline=None).readlines()
    candidates = [
        (number, separator, [cell.strip().lower() for cell in _cells(line[:100_000], separator)])
        for number, line in enumerate(lines[:MAX_TITLE_LINES])
        for separator in _SEPARATORS
    ]
    start, separator, header = _find_header(path, candidates, required)
    fix = f"Put quotes around a cell that holds {separator!r}, or name the extra column."
    return _frame(path, start, header, _rows(path, lines, start + 1, separator), fix)


def _text(path: Path) -> str:
    try:
        return read_text(path, MAX_BYTES)
    except InputError as error:
        if not isinstance(fault := error.__context__, UnicodeDecodeError):
            raise
    if fault.object.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("this is a workbook or an archive. Save it as .xlsx or CSV UTF-8.", path)
    wide = fault.object.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    cause = 'UTF-16, which Excel calls "Unicode Text"' if wide else "an older encoding, such as Windows-1252"
    line = fault.object.count(b"\n", 0, fault.start) + 1
    raise InputError(f"this is not UTF-8 text but {cause}. Save it as CSV UTF-8 or .xlsx.", path, line)


def _read_excel(path: Path, required: list[str]) -> pd.DataFrame:
    sheets = {sheet.name: sheet for sheet in read_workbook(path)}
    candidates = [
        (number, name, [cell.lower() for cell in row])
        for name, sheet in sheets.items()
        for number, row in enumerate(sheet.rows[:MAX_TITLE_LINES])
    ]
    fitting = {name for _, name, cells in candidates if any(cells) and set(required) <= set(cells)}
    if len(fitting) > 1:
        names = ", ".join(f"'{name}'" for name in sheets if name in fitting)
        raise InputError(f"the sheets {names} all have the columns. Hide or delete all but one.", path)
    start, name, header = _find_header(path, candidates, required)
    for line, fault in sheets[name].faults.items():
        if line > start:
            raise InputError(fault, path, line)
    return _frame(
        path, start, header, enumerate(sheets[name].rows[start + 1 :], start + 2), "Name the column."
    )


def _frame(
    path: Path, start: int, header: list[str], body: Iterable[tuple[int, list[str]]], fix: str
) -> pd.DataFrame:
    named = [index for index, name in enumerate(header) if name]
    for index in named:
        if header[index] in header[:index]:
            raise InputError(f"two columns are named '{header[index]}'. Rename one.", path, start + 1)
    rows = {}
    for line, cells in body:
        if any(cells[len(header) :]) or any(cells[named[-1] + 1 :]):
            raise InputError(f"the row has more cells than the header. {fix}", path, line)
        if any(cells) and [cell.lower() for cell in cells] != header:
            cells += [""] * (len(header) - len(cells))
            rows[line] = [cells[index] for index in named]
    if not rows:
        raise InputError("the table has a header but no rows.", path, start + 1)
    return pd.DataFrame(list(rows.values()), list(rows), [header[index] for index in named], dtype=str)


def _find_header(path: Path, candidates: list[_Header], required: list[str]) -> _Header:
    if not any(any(cells) for _, _, cells in candidates):
        raise InputError(f"the file is empty. It needs the columns: {', '.join(required)}.", path)
    number, where, header = max(
        candidates, key=lambda c: (len(set(required) & set(c[2])), sum(map(bool, c[2])) > 1, -c[0], len(c[2]))
    )
    for name in required:
        if name not in header:
            found = choices(name, (cell[:40] for cell in header if cell))
            raise InputError(f"there is no column '{name}'. {found}", path, number + 1)
    return number, where, header


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _rows(path: Path, lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = start + reader.line_num + 1
    except csv.Error as error:
        fix = 'A cell that holds a quote mark must be in quotes, with the mark doubled: """Go,"" I said".'
        raise InputError(f"cannot read the row ({error}). {fix}", path, line) from None
