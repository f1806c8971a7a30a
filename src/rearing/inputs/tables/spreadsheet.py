"""Tables that are meant to be opened in a spreadsheet, where text must stay text."""

import csv
import re
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.errors import InputError
from rearing.files import replacing

MAX_ROWS = 1_048_575  # Excel's, less the header.
MAX_CELL = 32_767  # Excel's, in characters.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def check_sheet_path(path: Path) -> None:
    """For calling before the long work whose result the sheet is."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError("the name of a sheet must end in .csv or .xlsx.", path)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError("give the name of a file, in a folder that exists.", path)


def write_sheet(frame: pd.DataFrame, path: Path) -> None:
    """As .xlsx, with text typed as text, or as .csv, with `'` before text that could be read as a formula.

    Numbers stay numbers. A control character that a spreadsheet cannot hold becomes U+FFFD.
    """
    check_sheet_path(path)
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[_printable(cell) for cell in row] for row in [list(frame.columns), *cells]]
    try:
        with replacing(path) as temporary:
            if path.suffix.lower() == ".csv":
                _write_csv(rows, temporary)
            else:
                _write_xlsx(rows, temporary, path)
    except OSError as error:
        fix = "Close it if a spreadsheet has it open, or choose another place."
        raise InputError(f"cannot write the file ({error.strerror}). {fix}", path) from None


def _printable(cell: Any) -> Any:
    return _NOT_IN_XML.sub("\ufffd", cell) if isinstance(cell, str) else cell


def _write_csv(rows: list[list[Any]], temporary: Path) -> None:
    with temporary.open("w", encoding="utf-8-sig", newline="") as file:
        # Quoted, so that a spreadsheet that also splits at `;` or tabs cannot start a cell inside our text.
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
            for row in rows
        )


def _write_xlsx(rows: list[list[Any]], temporary: Path, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    if len(rows) - 1 > MAX_ROWS or max(widths, default=0) > MAX_CELL:
        limits = f"{MAX_ROWS:,} rows, and {MAX_CELL:,} characters in a cell"
        raise InputError(f"an Excel sheet holds at most {limits}. Write a .csv file.", path)
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = min(max(width + 2, 10), 120)

    def typed(value: Any) -> Any:
        if isinstance(value, float) and abs(value) == float("inf"):
            value = str(value)  # Excel has no such number.
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, value or None)
        if value:
            cell.data_type, cell.number_format = "s", "@"
        return cell

    with temporary.open("wb") as file:
        for row in rows:
            sheet.append([typed(value) for value in row])
        book.save(file)
