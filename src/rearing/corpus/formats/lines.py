"""The lines of a large text file, streamed, with faults named by their line."""

import re
from collections.abc import Iterator
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.text import ARCHIVE_ERRORS, open_file

MAX_LINE = 100_000  # characters

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_line(line: str, file: Path, number: int, limit: int = MAX_LINE) -> None:
    if "\0" in line:
        raise InputError("this is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.", file, number)
    if not line.isascii() and _SURROGATE.search(line):
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.", file, number)
    if len(line) > limit:
        raise InputError(f"the line is over the limit of {limit:,} characters. Break it up.", file, number)


def numbered_lines(file: Path, limit: int = MAX_LINE) -> Iterator[tuple[int, str]]:
    """Every line, stripped, with its number from 1."""
    number = 0
    try:
        # Bad bytes are let through as surrogates, so that the error can name their line.
        with open_file(file, "rt", encoding="utf-8-sig", errors="surrogateescape") as stream:
            while line := stream.readline(limit + 1):
                number += 1
                check_line(line.removesuffix("\n"), file, number, limit)
                yield number, line.strip()
    except ARCHIVE_ERRORS as error:
        message = f"the archive is cut short or damaged ({error}). Download or compress it again."
        raise InputError(message, file, number + 1) from None
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror}). Check the path.", file) from None
