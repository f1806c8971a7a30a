"""Sentences to and from text files, one a line."""

from collections.abc import Iterator
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.text import read_text
from rearing.languages.categorial.language import Language

MAX_BYTES = 200_000_000


def judge_file(language: Language, path: Path, classes: bool = False) -> list[tuple[bool, str]]:
    """The verdict on each line that is not blank. An unknown word is an error, and never a `no`."""
    verdicts = []
    for number, line in _lines(path):
        try:
            verdicts.append((language.accepts(line.split(), classes), line))
        except InputError as error:
            raise InputError(str(error), path, number) from None
    return verdicts


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    text = read_text(path, MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def write_files(folder: Path, texts: dict[str, str]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write here ({error.strerror}). Choose another folder.", folder) from None
