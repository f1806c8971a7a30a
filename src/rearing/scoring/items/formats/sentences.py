"""Sentences to score, from a text file or from a column of a table."""

from pathlib import Path

import pandas as pd

from rearing.corpus.formats.listing import format_of
from rearing.corpus.formats.structure import first_lines, refuse_structure
from rearing.errors import InputError
from rearing.inputs.tables.delimited import column_name
from rearing.inputs.tables.table import is_table, read_table
from rearing.inputs.text import read_text
from rearing.scoring.items.formats.json_lines import is_json_lines, read_json_lines
from rearing.scoring.items.sheet import Sheet

MAX_BYTES = 20_000_000


def read_sentences(path: Path) -> list[str]:
    """The lines of a plain text file that are not blank."""
    if is_table(path) or is_json_lines(path):
        raise InputError("this is a table. Name the column that holds the sentences with --column.", path)
    if format_of(path) != "text":
        fix = "Give a text file with a sentence on each line, or a table and its --column."
        raise InputError(f"this file has a structure, so it is not read as sentences. {fix}", path)
    top = first_lines(path)
    if len(top) > 1 and all("\t" in line for line in top):
        fix = "Give it a header, and name the column that holds the sentences with --column."
        raise InputError(f"its lines all hold a tab, so this is a table. {fix}", path)
    refuse_structure(path)
    lines = read_text(path, MAX_BYTES).replace("\r", "\n").split("\n")
    if sentences := [line for line in lines if line.strip()]:
        return sentences
    raise InputError("the file is empty. Write one sentence a line.", path)


def read_sentence_table(path: Path, column: str) -> pd.DataFrame:
    """A table or JSON lines, indexed by line, in which `column` is filled. Its names are in lower case."""
    table = read_json_lines(path) if is_json_lines(path) else read_table(path, [column])
    require_cells(Sheet.of(table, path), [column_name(column)])
    return table


def require_cells(sheet: Sheet, columns: list[str]) -> None:
    """Refuses a sheet that lacks one of the columns, or has an empty cell in one."""
    sheet.require(columns)
    for column in columns:
        for line in sheet.table.index[sheet.table[column] == ""]:
            raise sheet.error(f"the row has an empty '{column}'. Fill it or drop the row.", line)
