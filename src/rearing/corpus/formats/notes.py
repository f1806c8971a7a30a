"""What a user must be told of how a corpus is read: the settings that do nothing, and what is left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from rearing.corpus.formats.listing import format_of, some_names
from rearing.corpus.formats.records import SPEAKER_COLUMNS
from rearing.corpus.formats.selection import COLUMN_FORMATS, MISSING, RECORD_FORMATS, Selection, speaker_name
from rearing.corpus.formats.structure import first_lines
from rearing.errors import choices

ROWS_SEEN = 50_000  # The notes rest on this many rows of each file at most, so that they are quick.


@dataclass
class _Survey:
    """What the first rows of the files hold."""

    speakers: dict[str, str] = field(default_factory=dict)  # By `speaker_name`, as the files spell them.
    values: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))  # By column.
    with_speakers: set[Path] = field(default_factory=set)
    missing: list[str] = field(default_factory=list)
    is_partial: bool = False


def reading_notes(files: Sequence[Path], selection: Selection, split_sentences: bool) -> list[str]:
    """A sentence for each setting that misses some or all of the files, and for each likely mistake."""
    notes = []
    with_columns = {file for file in files if format_of(file) in COLUMN_FORMATS}
    has_columns = "only tables, JSON lines and Parquet have columns"
    if selection.column != "text" and not with_columns:
        notes += _misses("column", files, with_columns, has_columns)
    if selection.where:
        notes += _misses("where", files, with_columns, has_columns)
    if split_sentences and files and all(format_of(file) == "conllu" for file in files):
        notes.append("`split_sentences` has no effect, since a treebank's sentences are never cut again.")
    elif split_sentences and (thai := [file.name for file in files if _is_thai_or_lao(file)]):
        notes.append(
            f"`split_sentences` cannot cut the Thai or Lao of {some_names(thai)}, since no mark ends their "
            "sentences. Put each on a line of its own."
        )
    survey = _survey(files, selection)
    has_speakers = f"speakers are known only in CHAT, or from a column named {' or '.join(SPEAKER_COLUMNS)}"
    within = f" in the first {ROWS_SEEN:,} rows of each file" if survey.is_partial else ""
    for key, named in (("speakers", selection.speakers), ("except_speakers", selection.except_speakers)):
        if named:
            notes += _misses(key, files, survey.with_speakers, has_speakers)
        for name, typed in named.items():
            if survey.with_speakers and name not in survey.speakers:
                known = choices(typed, survey.speakers.values())
                notes.append(f"`{key}` has '{typed}', but there is no such speaker{within}. {known}")
    for column, values in selection.where.items():
        for value in values:
            if with_columns and value not in survey.values[column]:
                known = choices(value, islice(survey.values[column], 1000))
                notes.append(f"`where` has '{value}', which is not in the column '{column}'{within}. {known}")
    return notes + survey.missing + _tab_notes(files)


def missing_note(file: Path, line: int) -> str:
    """The sentence about a table whose column of text has R's mark of a missing value."""
    return f"{file}, line {line}: {MISSING} is R's mark of a missing value, so such rows are left out."


def _misses(key: str, files: Sequence[Path], reached: set[Path], reason: str) -> list[str]:
    missed = [file.name for file in files if file not in reached]
    if not missed:
        return []
    if not reached:
        return [f"`{key}` has no effect, since {reason}."]
    return [f"`{key}` has no effect on {some_names(missed)}, since {reason}."]


def _survey(files: Sequence[Path], selection: Selection) -> _Survey:
    survey = _Survey()
    for file in files:
        if format_of(file) not in RECORD_FORMATS or not file.is_file():
            continue
        if format_of(file) == "chat":
            survey.with_speakers.add(file)
            if _has_all(survey, selection):
                continue
        is_table = format_of(file) == "table"
        has_missing = False
        for count, record in enumerate(selection.records(file)):
            if count == ROWS_SEEN:
                survey.is_partial = True
                break
            if record.speaker is not None:
                survey.with_speakers.add(file)
                survey.speakers.update((speaker_name(name), name) for name in record.speaker if name)
            for column, cell in record.cells.items():
                survey.values[column][cell] = None
            if is_table and not has_missing and record.text == MISSING and selection.keeps(record):
                survey.missing.append(missing_note(file, record.line))
                has_missing = True
            if not is_table and _has_all(survey, selection):
                break
    return survey


def _has_all(survey: _Survey, selection: Selection) -> bool:
    """Whether every speaker and value that the filters name has been met."""
    for column, values in selection.where.items():
        if any(value not in survey.values[column] for value in values):
            return False
    return all(name in survey.speakers for name in [*selection.speakers, *selection.except_speakers])


def _is_thai_or_lao(file: Path) -> bool:
    lines = first_lines(file) if format_of(file) == "text" else []
    return any(re.search("[\u0e00-\u0eff]", line) for line in lines)


def _tab_notes(files: Sequence[Path]) -> list[str]:
    tabbed = []
    for file in files:
        lines = first_lines(file) if format_of(file) == "text" else []
        if lines and all("\t" in line for line in lines):
            tabbed.append(file.name)
    if not tabbed:
        return []
    return [
        f"The first lines of {some_names(tabbed)} all hold a tab, and each is read whole, with any label. "
        "To read one column, give the file a header and end its name in .tsv."
    ]
