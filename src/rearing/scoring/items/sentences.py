"""Sentences to score, from a text file or from a column of a table."""

from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.table import is_table, read_table
from rearing.inputs.text import read_text

MAX_BYTES = 20_000_000


def read_sentences(path: Path, column: str | None = None) -> list[str]:
    """One for each line or row that is not empty."""
    if column is not None:
        name = column.strip().lower()
        cells = read_table(path, [name])[name]
        for line in cells.index[cells == ""]:
            raise InputError(f"the row has an empty '{name}'. Fill it or drop the row.", path, line)
        return list(cells)
    if is_table(path):
        raise InputError("this is a table. Name the column that holds the sentences with --column.", path)
    lines = read_text(path, MAX_BYTES).replace("\r", "\n").split("\n")
    if sentences := [line for line in lines if line.strip()]:
        return sentences
    raise InputError("the file is empty. Write one sentence a line.", path)
