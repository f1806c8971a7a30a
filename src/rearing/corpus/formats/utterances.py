"""Files and folders of text, streamed as utterances."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rearing.corpus.formats.columns import json_lines, parquet_lines
from rearing.corpus.formats.conllu import read_conllu
from rearing.corpus.formats.lines import MAX_LINE as MAX_LINE
from rearing.corpus.formats.lines import numbered_lines
from rearing.errors import InputError

_FORMATS = {
    **dict.fromkeys(["txt", "train", "dev"], "text"),
    **dict.fromkeys(["conllu", "conll"], "conllu"),
    **dict.fromkeys(["jsonl", "ndjson", "json"], "json"),
    "parquet": "parquet",
}
_ENDING = re.compile(rf"\.({'|'.join(_FORMATS)})(\.gz|\.xz)?$", re.IGNORECASE)
_NOTICE = re.compile(r"(readme|licen[cs]e|requirements)\b.*\.txt", re.IGNORECASE)


class Utterance(NamedTuple):
    """A line of a file, or one sentence of that line. `line` counts from 1, blank lines included.

    In Parquet it is the row, and in CoNLL-U the line at which the sentence starts.
    """

    file: Path
    line: int
    text: str


def text_files(paths: Sequence[Path]) -> list[Path]:
    """The files to read, each once: those named, whatever their names, and the text files in folders."""
    if not paths:
        raise InputError("no text was given. Name a file or a folder.")
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder. Check the path.", path)
        for file in _in_folder(path) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def is_treebank(files: Sequence[Path]) -> bool:
    """Whether the files, from `text_files`, are CoNLL-U. A mix is refused."""
    trees = [file for file in files if text_format(file) == "conllu"]
    others = [file for file in files if text_format(file) != "conllu"]
    if trees and others:
        raise InputError(
            f"{trees[0]} is CoNLL-U and {others[0]} is not. A treebank's annotations and a tagger's "
            "cannot be mixed, so name files of only one kind."
        )
    return bool(trees)


def read_utterances(
    paths: Sequence[Path], split_sentences: bool = False, column: str = "text"
) -> Iterator[Utterance]:
    """The lines that are not blank, stripped, in order; or the sentences of those lines.

    `column` holds the text in JSON lines and Parquet. A treebank's sentences are never cut again.
    """
    return _utterances(text_files(paths), split_sentences, column)


def _utterances(files: list[Path], split_sentences: bool, column: str) -> Iterator[Utterance]:
    split = None
    for file in files:
        lines = _lines(file, column)
        if split_sentences and text_format(file) != "conllu":
            from rearing.corpus.formats.sentencize import sentence_splitter

            split = split or sentence_splitter()
            lines = ((number, sentence) for number, text in lines if text for sentence in split(text))
        yield from (Utterance(file, number, text) for number, text in lines if text)


def _lines(file: Path, column: str) -> Iterator[tuple[int, str]]:
    match text_format(file):
        case "conllu":
            return ((sentence.line, sentence.text) for sentence in read_conllu(file))
        case "json":
            return json_lines(file, column)
        case "parquet":
            return parquet_lines(file, column)
    return numbered_lines(file)


def text_format(file: Path) -> str:
    ending = _ENDING.search(file.name)
    return _FORMATS[ending[1].lower()] if ending else "text"


def _in_folder(folder: Path) -> list[Path]:
    files = [
        file
        for file in folder.rglob("*")
        if _ENDING.search(file.name)
        and file.suffix.lower() != ".json"  # a data set's metadata, which is never compressed
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    files.sort(key=lambda file: file.parts)
    # Data sets come with notices, and treebanks with a plain copy of each file.
    stems = {_ENDING.sub("", str(file)) for file in files if text_format(file) == "conllu"}
    data = {file.parent for file in files if text_format(file) != "text"}
    files = [
        file
        for file in files
        if text_format(file) != "text"
        or not ((file.parent in data and _NOTICE.fullmatch(file.name)) or _ENDING.sub("", str(file)) in stems)
    ]
    if not files:
        raise InputError(
            "the folder holds no text files. Their names must end in .txt, .train, .dev, .conllu or .jsonl, "
            "which .gz or .xz may follow, or in .parquet.",
            folder,
        )
    # Such as a saved concordance beside its text, or one data set in two formats.
    kinds = list({text_format(file): file.name for file in files if file.parent == folder}.values())
    if len(kinds) > 1:
        message = f"the folder mixes formats, as in {kinds[0]} and {kinds[1]}. Name the files to read."
        raise InputError(message, folder)
    return files
