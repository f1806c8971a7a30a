"""Choosing the rows of a table and the turns of a transcript, by their speakers and their columns."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rearing.corpus.formats.chat import chat_records
from rearing.corpus.formats.columns import json_records, parquet_records, table_records
from rearing.corpus.formats.listing import format_of
from rearing.corpus.formats.records import Record
from rearing.inputs.text import normalised

_COLUMN_READERS = {"table": table_records, "json": json_records, "parquet": parquet_records}
COLUMN_FORMATS = tuple(_COLUMN_READERS)
RECORD_FORMATS = (*COLUMN_FORMATS, "chat")
MISSING = "NA"  # What R writes in a table for a cell that has no value.


class Selection:
    """The column of text, and the filters. A filter keeps every record that lacks what it tests."""

    def __init__(
        self,
        column: str,
        speakers: Sequence[str],
        except_speakers: Sequence[str],
        where: Mapping[str, Sequence[str]],
    ):
        self.column = normalised(column)
        self.speakers = {speaker_name(typed): typed for typed in speakers}
        self.except_speakers = {speaker_name(typed): typed for typed in except_speakers}
        self.where: dict[str, list[str]] = {}
        for name, values in where.items():
            self.where[normalised(name)] = [normalised(value.strip()) for value in values]

    def records(self, file: Path) -> Iterator[Record]:
        """All the records of a file in one of RECORD_FORMATS, kept or not."""
        if format_of(file) == "chat":
            return chat_records(file)
        return _COLUMN_READERS[format_of(file)](file, self.column, list(self.where))

    def keeps(self, record: Record) -> bool:
        """Whether the record passes every filter."""
        if record.speaker is not None and (self.speakers or self.except_speakers):
            names = {speaker_name(name) for name in record.speaker}
            if self.speakers and names.isdisjoint(self.speakers):
                return False
            if not names.isdisjoint(self.except_speakers):
                return False
        return all(cell in self.where[name] for name, cell in record.cells.items())


def speaker_name(typed: str) -> str:
    """The form in which speakers are compared, so that `*CHI:` is `chi` and `Target Child` is the role."""
    return normalised(typed).strip("*: ").casefold().replace(" ", "_")
