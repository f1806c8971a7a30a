"""The cells of an Excel workbook, as text."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rearing.errors import InputError
from rearing.inputs.text import normalised

MAX_BYTES = 100_000_000  # Unpacked.
MAX_CELLS = 2_000_000
_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, TypeError)


@dataclass
class Worksheet:
    """A sheet's name, and the text of its cells, row by row."""

    name: str
    rows: list[list[str]] = field(default_factory=list)
    # Row's number -> why one of its cells has lost its text. That matters only within the table.
    faults: dict[int, str] = field(default_factory=dict)


def read_workbook(path: Path) -> list[Worksheet]:
    """Its sheets that are not hidden."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise InputError(f"unpacked, it is over the limit of {MAX_BYTES:,} bytes. Save as CSV.", path)
        with warnings.catch_warnings(action="ignore"):  # Of styles and extensions, which are not read.
            return list(_worksheets(path))
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read the file ({error.strerror}). Check the path.", path) from None
        fault = "this workbook is damaged, has a password, or is another kind of file"
        raise InputError(f"{fault}. Save it again as .xlsx or CSV UTF-8.", path) from None


def _worksheets(path: Path) -> Iterator[Worksheet]:
    from openpyxl import load_workbook

    # The library gives a formula or its value, so the file is read both ways.
    with (
        closing(load_workbook(path, read_only=True, data_only=True, keep_links=False)) as values,
        closing(load_workbook(path, read_only=True, keep_links=False)) as formulas,
    ):
        cells = 0
        for shown, typed in zip(values.worksheets, formulas.worksheets, strict=True):
            if shown.sheet_state != "visible":
                continue
            sheet = Worksheet(shown.title)
            shown.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
            typed.reset_dimensions()
            for number, (row, typed_row) in enumerate(zip(shown.rows, typed.rows, strict=True), 1):
                if (cells := cells + max(len(row), 1)) > MAX_CELLS:
                    raise InputError(f"it is over the limit of {MAX_CELLS:,} cells. Save as CSV.", path)
                sheet.rows.append([_text(cell) for cell in row])
                for cell, typed_cell in zip(row, typed_row, strict=True):
                    if fault := _fault(cell, typed_cell):
                        sheet.faults.setdefault(number, f"cell {cell.coordinate} of '{sheet.name}' {fault}")
            yield sheet


def _fault(cell: Any, typed: Any) -> str | None:
    if cell.data_type == "d":
        return "is a date or a time, which Excel makes of 1-2 and the like. Format it as Text and retype it."
    if cell.data_type == "e":
        return f"holds the error {cell.value}. Mend it. If it is text, type ' before it."
    if typed.data_type == "f" and cell.value is None and cell.data_type != "str":
        return "is a formula with no saved value. Open the file in a spreadsheet program and save it."
    return None


def _text(cell: Any) -> str:
    if isinstance(cell.value, bool):
        return str(cell.value).upper()
    if isinstance(cell.value, int | float):
        return _number(cell.value, cell.number_format)
    return "" if cell.value is None else normalised(str(cell.value).replace("_x000D_", "").strip())


def _number(value: float, style: str) -> str:
    """With the zeros that its format shows, as in 007 or 1.10, but never rounded to fit that format."""
    found = _DIGITS.fullmatch(style)
    before, after, percent = found.groups("") if found else ("", "", "")
    digits = f"{abs(value) * (100 if percent else 1):.15g}"  # Excel keeps 15 digits.
    if "e" not in digits:
        whole, _, decimals = digits.partition(".")
        digits = f"{whole.zfill(len(before))}.{decimals.ljust(len(after), '0')}".removesuffix(".")
    return f"{'-' if value < 0 else ''}{digits}{percent}"
