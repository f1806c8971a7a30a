"""Files and folders of text, streamed as utterances."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rearing.errors import InputError
from rearing.inputs.text import ARCHIVE_ERRORS, open_file

MAX_LINE = 100_000  # characters

_TEXT_NAME = re.compile(r"\.(txt|train|dev)(\.gz|\.xz)?$", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")


class Utterance(NamedTuple):
    """A line of a file, or one sentence of that line. `line` counts from 1, blank lines included."""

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


def _in_folder(folder: Path) -> list[Path]:
    files = [
        file
        for file in folder.rglob("*")
        if _TEXT_NAME.search(file.name)
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(
            "the folder holds no text files. Their names must end in .txt, .train or .dev, "
            "which .gz or .xz may follow.",
            folder,
        )
    return sorted(files, key=lambda file: file.parts)


def read_utterances(paths: Sequence[Path], split_sentences: bool = False) -> Iterator[Utterance]:
    """The lines that are not blank, stripped, in order; or the sentences of those lines."""
    files = text_files(paths)
    utterances = (utterance for file in files for utterance in _lines(file))
    if not split_sentences:
        return utterances
    from rearing.corpus.sentencize import sentence_splitter

    split = sentence_splitter()
    return (Utterance(file, line, sentence) for file, line, text in utterances for sentence in split(text))


def _lines(file: Path) -> Iterator[Utterance]:
    number = 0
    try:
        # Bad bytes are let through as surrogates, so that the error can name their line.
        with open_file(file, "rt", encoding="utf-8-sig", errors="surrogateescape") as stream:
            while line := stream.readline(MAX_LINE + 1):
                number += 1
                if "\0" in line:
                    raise InputError(
                        "this is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.", file, number
                    )
                if not line.isascii() and _UNDECODED.search(line):
                    raise InputError("this is not UTF-8 text. Save the file as UTF-8.", file, number)
                if len(line) > MAX_LINE and not line.endswith("\n"):
                    message = f"the line is over the limit of {MAX_LINE:,} characters. Break it up."
                    raise InputError(message, file, number)
                if text := line.strip():
                    yield Utterance(file, number, text)
    except ARCHIVE_ERRORS as error:
        message = f"the archive is cut short or damaged ({error}). Download or compress it again."
        raise InputError(message, file, number + 1) from None
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror}). Check the path.", file) from None
