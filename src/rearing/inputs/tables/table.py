"""Tables, as people and their spreadsheets save them. Every cell stays the text that was typed."""

import io
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from rearing.errors import InputError
from rearing.inputs.tables.delimited import (
    MAX_TITLE_LINES,
    Header,
    Row,
    Trim,
    column_name,
    find_header,
    named_columns,
    read_delimited,
)
from rearing.inputs.tables.workbook import read_workbook
from rearing.inputs.text import file_kind as file_kind
from rearing.inputs.text import read_verbatim

MAX_BYTES = 200_000_000
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")


def is_table(path: Path) -> bool:
    """Whether the file's name is that of a table, even one of a kind that `read_table` refuses."""
    return file_kind(path) in (".csv", ".tsv", ".xlsx", *_OTHER_SPREADSHEETS)


def read_table(path: Path, required: Sequence[str], trim: Trim = str.strip) -> pd.DataFrame:
    """The table under the first line that names all the required columns, indexed by line number.

    Column names are lower-cased, cells are stripped and normalised, and empty rows are left out.
    """
    if file_kind(path) in _OTHER_SPREADSHEETS:
        raise InputError(f"{file_kind(path)} files are not read. Save it as .xlsx or CSV UTF-8.", path)
    if file_kind(path) == ".xlsx":
        names, rows = _read_excel(path, required)
    else:
        lines = io.StringIO(read_verbatim(path, MAX_BYTES), newline=None)
        names, rows = read_delimited(path, lines, required, trim=trim)
    by_line = dict(rows)
    if not by_line:
        raise InputError("the table has a header but no rows.", path)
    return pd.DataFrame(list(by_line.values()), list(by_line), names, dtype=str)


def _read_excel(path: Path, required: Sequence[str]) -> tuple[list[str], Iterator[Row]]:
    sheets = {sheet.name: sheet for sheet in read_workbook(path)}
    candidates = []
    for sheet in sheets.values():
        for number, row in enumerate(sheet.rows[:MAX_TITLE_LINES], 1):
            candidates.append(Header(number, sheet.name, [column_name(cell) for cell in row]))
    wanted = {column_name(name) for name in required}
    fitting = {one.where for one in candidates if any(one.names) and wanted <= set(one.names)}
    if len(fitting) > 1:
        names = ", ".join(f"'{name}'" for name in sheets if name in fitting)
        raise InputError(f"the sheets {names} all have the columns. Hide or delete all but one.", path)
    header = find_header(path, candidates, required)
    sheet = sheets[header.where]
    for line, fault in sheet.faults.items():
        if line >= header.line:
            raise InputError(fault, path, line)
    if others := [f"'{one.name}'" for one in sheets.values() if one is not sheet and any(map(any, one.rows))]:
        message = f"{path}: only the sheet '{sheet.name}' is read, and not {', '.join(others)}."
        logging.getLogger(__name__).warning(message)
    rows = enumerate(sheet.rows[header.line :], header.line + 1)
    return named_columns(path, header, rows, "Name the column.")
