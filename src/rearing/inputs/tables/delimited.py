"""CSV and TSV text, streamed: where its header is, what separates its cells, and its rows."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from rearing.errors import InputError, choices
from rearing.inputs.text import file_kind, normalised

MAX_TITLE_LINES = 50
MAX_CELL = 50_000_000  # Characters. A corpus's cell may hold a book.
_QUOTE_FIX = 'A cell that holds a quote mark must be in quotes, with the mark doubled: """Go,"" I said".'
_log = logging.getLogger(__name__)

Row = tuple[int, list[str]]  # The line at which a row starts, from 1, and its cells.
Trim = Callable[[str], str]  # How a cell is stripped.


class Header(NamedTuple):
    """A line that names a table's columns, or that might."""

    line: int  # From 1.
    where: str  # The separator, or in a workbook the sheet.
    names: list[str]  # As `column_name` gives them.


class NoSuchColumn(InputError):
    """A table lacks the column `name`. Its header, at `line`, has `names`."""

    def __init__(self, name: str, names: list[str], path: Path, line: int):
        super().__init__(f"there is no column '{name}'. {choices(name, names)}", path, line)
        self.name, self.names, self.line = name, names, line

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        """So that a worker process can pass it on."""
        return InputError, (str(self),)


def column_name(typed: str) -> str:
    """The form in which the names of columns are compared."""
    return normalised(typed.strip().lower())


def read_delimited(
    path: Path, lines: Iterable[str], required: Sequence[str], documents: bool = False, trim: Trim = str.strip
) -> tuple[list[str], Iterator[Row]]:
    """The names of the columns, and the rows under the first line that names all the required ones.

    `lines` are those of `path`, with their endings. Cells are stripped and normalised, and each row has one
    for each name. `documents` says that the cells of a table of one column may well hold line breaks.
    """
    csv.field_size_limit(MAX_CELL)
    lines = iter(lines)
    top = list(islice(lines, MAX_TITLE_LINES))
    # The order settles a header of one column, which shows no separator.
    separators = "\t,;|" if file_kind(path) == ".tsv" else ",\t;|"
    candidates = []
    for number, line in enumerate(top, 1):
        for separator in separators:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
            candidates.append(Header(number, separator, [column_name(cell) for cell in cells]))
    header = find_header(path, candidates, required)
    padded = f"{header.where} " in top[header.line - 1]
    rows = _rows(path, chain(top[header.line :], lines), header, padded, documents, trim)
    fix = f"Put quotes around a cell that holds {header.where!r}, or name the extra column."
    return named_columns(path, header, rows, fix)


def find_header(path: Path, candidates: list[Header], required: Sequence[str]) -> Header:
    """The first candidate that names all the required columns. If none does, the nearest is reported."""
    wanted = [column_name(name) for name in required]
    if not any(any(candidate.names) for candidate in candidates):
        raise InputError(f"the file is empty. It needs the columns: {', '.join(wanted)}.", path)

    def fit(candidate: Header) -> tuple[int, bool, int, int]:
        has_several = sum(map(bool, candidate.names)) > 1
        return len(set(wanted) & set(candidate.names)), has_several, -candidate.line, len(candidate.names)

    header = max(candidates, key=fit)
    for name in wanted:
        if name not in header.names:
            raise NoSuchColumn(name, [cell[:40] for cell in header.names if cell], path, header.line)
    return header


def named_columns(
    path: Path, header: Header, rows: Iterable[Row], fix: str
) -> tuple[list[str], Iterator[Row]]:
    """The columns that have a name, and their cells. Empty rows and repeats of the header are left out.

    `fix` ends the message about a row that has a cell past the last name.
    """
    named = [index for index, name in enumerate(header.names) if name]
    seen = set()
    for index in named:
        if header.names[index] in seen:
            raise InputError(f"two columns are named '{header.names[index]}'. Rename one.", path, header.line)
        seen.add(header.names[index])
    names = [header.names[index] for index in named]

    def filled_rows() -> Iterator[Row]:
        # A first column with no name holds the row numbers of R or pandas.
        unnamed = [index for index in range(1, named[-1]) if not header.names[index]]
        for line, cells in rows:
            if any(cells[named[-1] + 1 :]):
                raise InputError(f"the row has more cells than the header. {fix}", path, line)
            if not any(cells):
                continue
            cells += [""] * (len(header.names) - len(cells))
            for index in [index for index in unnamed if cells[index]]:
                _log.warning(f"{path}, line {line}: column {index + 1} has no name, so it is not read.")
                unnamed.remove(index)
            kept = [cells[index] for index in named]
            if len(names) == 1 or kept[0].lower() != names[0] or [cell.lower() for cell in kept] != names:
                yield line, kept

    return names, filled_rows()


def _rows(
    path: Path, lines: Iterable[str], header: Header, padded: bool, documents: bool, trim: Trim
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=header.where, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            last = header.line + reader.line_num
            if last > line and _are_merged(cells, header, padded, documents):
                message = f"a quote mark opens a cell that closes on line {last}, so these rows would be one."
                other = "If the cell is meant to hold line breaks, give the table as JSON lines or .xlsx."
                raise InputError(f"{message} {_QUOTE_FIX} {other}", path, line)
            yield line, [normalised(trim(cell)) for cell in cells]
            line = last + 1
    except csv.Error as error:
        message = f"cannot read the row, since a quote mark is stray or never closed ({error})."
        raise InputError(f"{message} {_QUOTE_FIX}", path, line) from None


def _are_merged(cells: list[str], header: Header, padded: bool, documents: bool) -> bool:
    """Whether a row that spans lines is several rows between two stray quotes.

    Such a cell has swallowed the separators of the rows. The commas of prose differ from those by the space
    that follows, unless the table is `padded` with one, or by standing within a number.
    """
    gaps = max(index for index, name in enumerate(header.names) if name)
    if not gaps:
        return not documents
    separator = re.escape(header.where)
    if not padded and header.where != "\t":
        separator += r"(?! |(?<=\d,)\d{3}\b)"
        if len(cells) > gaps and cells[gaps].count("\n"):
            separator += r"(?!\n)"  # In the last column, no separator can end a line.
    is_ragged = len(cells) <= gaps or any(cells[gaps + 1 :])
    for cell in cells:
        breaks = len(re.findall(r"\n+", cell))
        swallowed = len(re.findall(separator, cell))
        if breaks and swallowed and (swallowed >= gaps * breaks or is_ragged):
            return True
    return False
