"""The lines of a large text file, streamed, with faults named by their line."""

import re
from collections.abc import Iterator
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.text import (
    ARCHIVE_ERRORS,
    SIGNATURE_BYTES,
    normalised,
    open_file,
    refuse_binary,
    unreadable,
)

MAX_LINE = 100_000  # characters

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_line(line: str, file: Path, number: int, limit: int = MAX_LINE) -> None:
    """Refuses a line that is not text, or that has more than `limit` characters."""
    if "\0" in line:
        raise InputError("this is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.", file, number)
    if not line.isascii() and _SURROGATE.search(line):
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.", file, number)
    if len(line) > limit:
        raise InputError(f"the line is over the limit of {limit:,} characters. Break it up.", file, number)


def verbatim_lines(file: Path, limit: int = MAX_LINE) -> Iterator[str]:
    """Every line as it stands, but for its ending, which becomes a line feed."""
    number = 0
    try:
        # Bad bytes are let through as surrogates, so that the error can name their line.
        with open_file(file, "rt", encoding="utf-8-sig", errors="surrogateescape") as stream:
            refuse_binary(stream.buffer.peek(SIGNATURE_BYTES), file)  # type: ignore[attr-defined]
            while line := stream.readline(limit + 1):
                number += 1
                check_line(line.removesuffix("\n"), file, number, limit)
                yield line
    except (OSError, *ARCHIVE_ERRORS) as error:
        raise unreadable(error, file, number + 1) from None


def numbered_lines(file: Path) -> Iterator[tuple[int, str]]:
    """Every line, stripped and normalised, with its number from 1."""
    return enumerate(map(normalised, map(str.strip, verbatim_lines(file))), 1)
