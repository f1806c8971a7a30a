"""One column of text, streamed from JSON lines or Parquet."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rearing.corpus.formats.lines import check_line, numbered_lines
from rearing.errors import InputError, choices

MAX_RECORD = 50_000_000  # characters in one line of JSON, which may hold a book

_BATCH_ROWS = 256
_LINE_BREAK = re.compile(r"\r\n?|\n")


def json_lines(file: Path, column: str) -> Iterator[tuple[int, str]]:
    for number, line in numbered_lines(file, MAX_RECORD):
        if not line:
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            example = json.dumps({column: "..."}, ensure_ascii=False)
            message = f"this is not JSON lines. Each line must be one whole object, such as {example}."
            raise InputError(message, file, number)
        if column not in record:
            raise InputError(_no_column(column, list(record)), file, number)
        yield from _cell(record[column], column, file, number)


def parquet_lines(file: Path, column: str) -> Iterator[tuple[int, str]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # With a buffer, a row group is read in pieces, however large it is.
        with file.open("rb") as stream, pq.ParquetFile(stream, buffer_size=1 << 20) as table:
            if column not in table.schema_arrow.names:
                raise InputError(_no_column(column, table.schema_arrow.names), file)
            batches = table.iter_batches(_BATCH_ROWS, columns=[column], use_threads=False)
            cells = (cell for batch in batches for cell in batch.column(0).to_pylist())
            for number, cell in enumerate(cells, 1):
                yield from _cell(cell, column, file, number)
    except (OSError, ValueError, pa.ArrowException) as error:
        raise InputError(f"cannot read this as Parquet ({error}). Download it again.", file) from None


def _no_column(column: str, names: list[str]) -> str:
    return f"there is no column '{column}'. Give the one with the text as `column`. {choices(column, names)}"


def _cell(value: Any, column: str, file: Path, number: int) -> Iterator[tuple[int, str]]:
    if value is None:
        return
    if not isinstance(value, str):
        message = f"the column '{column}' holds {repr(value)[:80]}, which is not text. Name another column."
        raise InputError(message, file, number)
    for line in _LINE_BREAK.split(value.removeprefix("\ufeff")):
        check_line(line, file, number)
        yield number, line.strip()
