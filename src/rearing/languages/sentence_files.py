"""Judges a file of sentences, one a line."""

from collections.abc import Callable
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.text import file_kind, read_text

MAX_BYTES = 200_000_000
_STRUCTURED = {".csv", ".tsv", ".json", ".jsonl", ".conllu", ".cha", ".xml", ".yaml", ".yml"}


def judge_file(accepts: Callable[[list[str]], bool], path: Path) -> list[tuple[bool, str]]:
    """Whether each line that is not blank is grammatical, and the line.

    An unknown word is an error, and never a `no`.
    """
    text = read_text(path, MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    verdicts = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            verdicts.append((accepts(line.split()), line))
        except InputError as error:
            if (kind := file_kind(path)) in _STRUCTURED:
                message = f"a {kind} file is not read here. Give a text file with one sentence a line."
                raise InputError(message, path) from None
            raise InputError(str(error), path, number) from None
    return verdicts
