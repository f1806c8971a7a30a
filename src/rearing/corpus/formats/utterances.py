"""Files and folders of text, streamed as utterances."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rearing.corpus.formats.conllu import read_conllu
from rearing.corpus.formats.lines import MAX_LINE, check_line, numbered_lines
from rearing.corpus.formats.listing import format_of, is_treebank, passed_over, text_files
from rearing.corpus.formats.notes import ROWS_SEEN, missing_note, reading_notes
from rearing.corpus.formats.selection import MISSING, RECORD_FORMATS, Selection
from rearing.corpus.formats.structure import refuse_structure
from rearing.inputs.yamlfile import OneOrMore, Strict

__all__ = [
    "MAX_LINE",
    "Reading",
    "Utterance",
    "is_treebank",
    "passed_over",
    "read_utterances",
    "text_files",
]

_LINE_BREAK = re.compile(r"\r\n?|\n")
_log = logging.getLogger(__name__)


class Utterance(NamedTuple):
    """A line of a file, or one sentence of that line. `line` counts from 1, blank lines included.

    In Parquet it is the row. In a table, CHAT and CoNLL-U it is the line at which the row, the turn or the
    sentence starts.
    """

    file: Path
    line: int
    text: str


class Reading(Strict):
    """How a corpus's files are read."""

    column: str = "text"  # The one that holds the text, in tables, JSON lines and Parquet.
    split_sentences: bool = False  # A treebank's sentences are never cut again.
    speakers: OneOrMore[str] = []  # Codes or roles, in any case.
    except_speakers: OneOrMore[str] = []
    where: dict[str, OneOrMore[str]] = {}  # Keeps the rows in which each column has one of its values.

    def utterances(self, files: Sequence[Path]) -> Iterator[Utterance]:
        """The utterances of these `text_files`, in order: stripped, normalised, and never blank.

        A file of a kind that cannot be read is refused at once, before the first utterance is given.
        """
        for file in files:
            if format_of(file) == "text":
                refuse_structure(file)
            elif format_of(file) in ("table", "parquet") and file.is_file():
                next(self._selection().records(file), None)  # Checks the columns.
        return self._utterances(files)

    def notes(self, files: Sequence[Path]) -> list[str]:
        """What a user must be told of how these files are read, such as a setting that has no effect."""
        return reading_notes(files, self._selection(), self.split_sentences)

    def _selection(self) -> Selection:
        return Selection(self.column, self.speakers, self.except_speakers, self.where)

    def _utterances(self, files: Sequence[Path]) -> Iterator[Utterance]:
        for file in files:
            lines = self._lines(file)
            if self.split_sentences and format_of(file) != "conllu":
                lines = _sentences(lines)
            for number, text in lines:
                if text:
                    yield Utterance(file, number, text)

    def _lines(self, file: Path) -> Iterator[tuple[int, str]]:
        if format_of(file) in RECORD_FORMATS:
            return _lines_of_records(file, self._selection())
        if format_of(file) == "conllu":
            return ((sentence.line, sentence.text) for sentence in read_conllu(file))
        return numbered_lines(file)


def read_utterances(
    paths: Sequence[Path], split_sentences: bool = False, column: str = "text"
) -> Iterator[Utterance]:
    """The utterances of these files and folders, as `Reading` gives them with no filter."""
    return Reading(column=column, split_sentences=split_sentences).utterances(text_files(paths))


def _sentences(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    from rearing.corpus.formats.sentencize import sentence_splitter  # spaCy is slow to import.

    split = sentence_splitter()
    for number, text in lines:
        for sentence in split(text):
            yield number, sentence


def _lines_of_records(file: Path, selection: Selection) -> Iterator[tuple[int, str]]:
    is_table = format_of(file) == "table"
    has_missing = False
    for count, record in enumerate(selection.records(file)):
        if not selection.keeps(record):
            continue
        if is_table and record.text == MISSING:
            if not has_missing and count >= ROWS_SEEN:  # An earlier one is in the notes.
                _log.warning(missing_note(file, record.line))
            has_missing = True
            continue
        for line in _LINE_BREAK.split(record.text):
            check_line(line, file, record.line)
            yield record.line, line.strip()
