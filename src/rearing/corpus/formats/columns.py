"""The rows of CSV and TSV tables, JSON lines and Parquet, streamed.

Each reader takes the file, the `column` that holds the text, and the `tested` columns that a filter needs.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rearing.corpus.formats.lines import verbatim_lines
from rearing.corpus.formats.records import Record, names_speakers
from rearing.errors import InputError, choices
from rearing.inputs.tables.delimited import NoSuchColumn, column_name, read_delimited
from rearing.inputs.text import normalised

MAX_RECORD = 50_000_000  # characters in one line of JSON or of a table, which may hold a book

_BATCH_ROWS = 256


def table_records(file: Path, column: str, tested: Sequence[str]) -> Iterator[Record]:
    """The rows of a CSV or TSV file, whose columns are named in any case."""
    lines = verbatim_lines(file, MAX_RECORD)
    try:
        names, rows = read_delimited(file, lines, [column, *tested], documents=True)
    except NoSuchColumn as error:
        if error.name != column_name(column):
            raise
        raise InputError(_no_text_column(column, error.names), file, error.line) from None
    text_at = names.index(column_name(column))
    tested_at = {name: names.index(column_name(name)) for name in tested}
    speaker_at = [index for index, name in enumerate(names) if names_speakers(name)]
    for line, cells in rows:
        speaker = [cells[index] for index in speaker_at] if speaker_at else None
        yield Record(line, cells[text_at], speaker, {name: cells[at] for name, at in tested_at.items()})


def json_records(file: Path, column: str, tested: Sequence[str]) -> Iterator[Record]:
    """The objects of a file that has one on each line."""
    for number, line in enumerate(verbatim_lines(file, MAX_RECORD), 1):
        if line.isspace():
            continue
        try:
            values = json.loads(line.strip())
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            example = json.dumps({column: "..."}, ensure_ascii=False)
            message = f"this is not JSON lines. Each line must be one whole object, such as {example}."
            raise InputError(message, file, number)
        yield _record(values, column, tested, file, number)


def parquet_records(file: Path, column: str, tested: Sequence[str]) -> Iterator[Record]:
    """The rows of a Parquet file, numbered from 1."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # With a buffer, a row group is read in pieces, however large it is.
        with file.open("rb") as stream, pq.ParquetFile(stream, buffer_size=1 << 20) as table:
            names = table.schema_arrow.names
            _check_columns([normalised(name) for name in names], column, tested, file)
            wanted = {column, *tested}
            read = [name for name in names if normalised(name) in wanted or names_speakers(name)]
            number = 0
            for batch in table.iter_batches(_BATCH_ROWS, columns=read, use_threads=False):
                for values in batch.to_pylist():
                    number += 1
                    yield _record(values, column, tested, file, number)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"cannot read this as Parquet ({error}). Download it again.", file) from None


def _record(values: dict[str, Any], column: str, tested: Sequence[str], file: Path, line: int) -> Record:
    if column not in values or any(name not in values for name in tested):
        values = {normalised(name): value for name, value in values.items()}
        _check_columns(list(values), column, tested, file, line)
    text = "" if values[column] is None else values[column]
    if not isinstance(text, str):
        message = f"the column '{column}' holds {repr(text)[:80]}, which is not text. Name another column."
        raise InputError(message, file, line)
    speaker = [_as_typed(value) for name, value in values.items() if names_speakers(name)]
    cells = {name: _as_typed(values[name]) for name in tested}
    return Record(line, normalised(text.removeprefix("\ufeff")), speaker or None, cells)


def _as_typed(value: Any) -> str:
    """A value as a user would type it in a filter."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():  # As pandas stores whole numbers beside gaps.
        return str(int(value))
    return "" if value is None else normalised(str(value).strip())


def _check_columns(
    names: list[str], column: str, tested: Sequence[str], file: Path, line: int | None = None
) -> None:
    if column not in names:
        raise InputError(_no_text_column(column, names), file, line)
    for name in tested:
        if name not in names:
            raise InputError(f"there is no column '{name}'. {choices(name, names)}", file, line)


def _no_text_column(column: str, names: list[str]) -> str:
    return f"there is no column '{column}'. Give the one with the text as `column`. {choices(column, names)}"
