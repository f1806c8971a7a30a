"""Refusing files that have a structure which no reader here knows, so that none is read as prose."""

import csv
import re
from itertools import islice
from pathlib import Path

from rearing.corpus.formats.lines import verbatim_lines
from rearing.errors import InputError
from rearing.inputs.text import file_kind

_LINES_SEEN = 30
_COLUMN_NAME = re.compile(r"[A-Za-z_]\w*(\.\w+)*", re.ASCII)
_EXTRACT = "Extract its utterances into a .txt file, one on each line."
_EXPORT = "Export the tier that holds the words as a CSV or TSV table."
_SAVE = "Save it as plain text, in UTF-8."

# What a file is, the fix, and the endings that show it.
_BY_ENDING = [
    ("an XML file", _EXTRACT, ".xml .tei .exb .xmi .vrt .sgml .sgm .flextext"),
    ("a web page", _EXTRACT, ".html .htm .xhtml"),
    ("a Praat TextGrid", _EXPORT, ".textgrid"),
    ("an ELAN or Transcriber file", _EXPORT, ".eaf .trs"),
    ("a document", _SAVE, ".docx .doc .odt .rtf .pages .epub .pdf"),
    ("a LaTeX file", _EXTRACT, ".tex"),
    ("a workbook", "Save it as CSV UTF-8.", ".xlsx .xls .xlsm .xlsb .ods .numbers"),
    ("a file of bracketed trees", _EXTRACT, ".mrg .ptb .psd .penn .tree .trees .parsed"),
    ("a file of subtitles", _EXTRACT, ".srt .vtt"),
    ("a YAML file", _EXTRACT, ".yaml .yml"),
    ("a CoNLL file with other columns than CoNLL-U's", "Convert it to .conllu.", ".conllx .conllup .cupt"),
    ("an archive", "Unpack it, and name the files or the folder.", ".zip .tar .tgz .7z .rar .zst"),
    ("a program's stored data", "Save it as CSV or Parquet.", ".arrow .feather .rds .rdata .rda .pkl .db"),
]
# What a file is, the fix, and how its text begins.
_BY_BEGINNING = [
    ("a CHAT transcript", "End its name in .cha.", r"(@(UTF8|PID|Font|Window)\b.*\n)*@(UTF8|Begin)\s"),
    ("a CoNLL-U treebank", "End its name in .conllu.", r"(#.*\n)*1(-\d)?(\t[^\t\n]+){9}\n"),
    ("a Praat TextGrid", _EXPORT, r'File type = "ooTextFile'),
    ("an XML file or a web page", _EXTRACT, r"(?i:<\?xml|<!doctype|<html\b|<tei\b)|<[\w:]+ [\w:]+=[\"']"),
    ("a document in Rich Text Format", _SAVE, r"\{\\rtf"),
    ("a LaTeX file", _EXTRACT, r"(%.*\n)*\\documentclass"),
    ("a file of subtitles", _EXTRACT, r"WEBVTT\b|\d+\n\d\d:\d\d:\d\d[,.]\d+ -->"),
    ("a file of bracketed trees", _EXTRACT, r"(\(\s*)?(\([A-Z][\w$=-]*\s+){2,}(?![A-Z]\))[^()]+\)"),
    ("JSON", "Give it as JSON lines, with a name that ends in .jsonl.", r'(\[\s*)?\{\s*"[^"\n]+"\s*:'),
]


def refuse_structure(file: Path) -> None:
    """Refuses a file that would be read as plain text, if its name or its first lines show otherwise."""
    for what, fix, endings in _BY_ENDING:
        if file_kind(file) in endings.split():
            raise InputError(f"this is {what}, which is not read as a corpus. {fix}", file)
    lines = first_lines(file)
    beginning = "\n".join(lines) + "\n"
    for what, fix, pattern in _BY_BEGINNING:
        if re.match(pattern, beginning):
            raise InputError(f"this is {what}, not plain text. {fix}", file)
    if ending := _table_ending(lines):
        fix = f"End its name in {ending}, give it a header if it has none, and name the `column` of text."
        raise InputError(f"this is a table, not plain text. {fix}", file)


def first_lines(file: Path) -> list[str]:
    """The first lines that are not blank, stripped. A pipe gives none, since it can be read only once."""
    if not file.is_file() or file.is_relative_to("/dev"):
        return []
    stripped = (line.strip() for line in verbatim_lines(file))
    return list(islice(filter(None, stripped), _LINES_SEEN))


def _table_ending(lines: list[str]) -> str | None:
    """The ending that the file should have, if these lines can only be a table's."""
    if len(lines) < 2:
        return None
    tabs = {line.count("\t") for line in lines}
    # One tab is not enough, since plain transcripts put one after the speaker.
    if len(lines) > 2 and len(tabs) == 1 and (min(tabs) > 1 or all(re.match(r"\d+\t", x) for x in lines)):
        return ".tsv"
    for separator in "\t,;|":
        names = [name.strip('"') for name in lines[0].split(separator)]
        # R and pandas leave the first column unnamed.
        if len(names) < 2 or not all(map(_COLUMN_NAME.fullmatch, names if names[0] else names[1:])):
            continue
        rows = list(csv.reader(lines[1:], delimiter=separator))
        has_prose = any(" " in "".join(row) for row in rows)
        if has_prose and all(len(row) == len(names) for row in rows):
            return ".tsv" if separator == "\t" else ".csv"
    return None
