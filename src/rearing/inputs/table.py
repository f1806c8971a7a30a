"""Tables, as people and their spreadsheets save them. Every cell stays the text that was typed."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from rearing.errors import InputError, choices
from rearing.inputs.text import read_text

MAX_BYTES = 200_000_000
MAX_TITLE_LINES = 50
_SEPARATORS = ",\t;|"


def is_table(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").removesuffix(".xz").endswith((".csv", ".tsv"))


def read_table(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """The table under the first line that names all the required columns, indexed by line number.

    Column names are lower-cased, cells are stripped, and empty rows are left out.
    """
    lines = io.StringIO(read_text(path, MAX_BYTES), newline=None).readlines()
    start, separator, header = _find_header(path, lines, [name.lower() for name in required])
    named = [index for index, name in enumerate(header) if name]
    for index in named:
        if header[index] in header[:index]:
            raise InputError(f"two columns are named '{header[index]}'. Rename one.", path, start + 1)
    rows = {}
    for line, cells in _rows(path, lines, start + 1, separator):
        if any(cells[len(header) :]) or any(cells[named[-1] + 1 :]):
            fix = f"Put quotes around a cell that holds {separator!r}, or name the extra column."
            raise InputError(f"the row has more cells than the header. {fix}", path, line)
        if any(cells) and [cell.lower() for cell in cells] != header:
            cells += [""] * (len(header) - len(cells))
            rows[line] = [cells[index] for index in named]
    if not rows:
        raise InputError("the table has a header but no rows.", path, start + 1)
    return pd.DataFrame(list(rows.values()), list(rows), [header[index] for index in named], dtype=str)


def _find_header(path: Path, lines: list[str], required: list[str]) -> tuple[int, str, list[str]]:
    candidates = [
        (number, separator, [cell.strip().lower() for cell in _cells(line[:100_000], separator)])
        for number, line in enumerate(lines[:MAX_TITLE_LINES])
        for separator in _SEPARATORS
    ]
    if not any(any(cells) for _, _, cells in candidates):
        raise InputError(f"the file is empty. It needs the columns: {', '.join(required)}.", path)
    number, separator, header = max(
        candidates, key=lambda c: (len(set(required) & set(c[2])), sum(map(bool, c[2])) > 1, -c[0], len(c[2]))
    )
    for name in required:
        if name not in header:
            found = choices(name, (cell[:40] for cell in header if cell))
            raise InputError(f"there is no column '{name}'. {found}", path, number + 1)
    return number, separator, header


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
