"""Users' paths, the one form that their text is put in, and small text files read whole."""

import bz2
import gzip
import lzma
import os
import re
import unicodedata
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from rearing.errors import InputError

ARCHIVE_ERRORS = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error)
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
# How files that are not text begin, and what to say of each.
_SIGNATURES = {
    rb"PK\x03\x04": "a workbook, a document or a zip archive. Save it as plain text or CSV, or unpack it",
    rb"\xd0\xcf\x11\xe0": "a workbook or a document in an old Office format. Save it as plain text or CSV",
    rb"%PDF-": "a PDF file. Save its text as plain text",
    rb"\x1f\x8b": "compressed with gzip. End its name in .gz",
    rb"\xfd7zXZ": "compressed with xz. End its name in .xz",
    rb"BZh\d1AY&SY": "compressed with bzip2. End its name in .bz2",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar(\x00|  \x00)": "an archive of files. Unpack it",
    rb"PAR1\x15": "a Parquet file. End its name in .parquet",
    rb"\xff\xfe|\xfe\xff": 'not UTF-8 text but UTF-16, which Excel calls "Unicode Text". Save it as UTF-8',
}
SIGNATURE_BYTES = 300


def normalised(text: str) -> str:
    """The text in Unicode's composed form (NFC), so that two spellings of one letter compare as equal."""
    return unicodedata.normalize("NFC", text)


def user_path(typed: str | Path) -> Path:
    """With `~` as the home folder. Unlike pathlib, this leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def path_from(base: Path, typed: str | Path) -> Path:
    """The path that was typed, starting from `base`, and spelled as it is on disk.

    What is typed in a file has been `normalised`, while a name that was made on a Mac often is not.
    """
    path = base / user_path(typed)
    if str(path).isascii() or os.path.lexists(path):
        return path
    folder = path_from(Path(), path.parent) if path.parent != path else path
    if folder.is_dir() and not os.path.lexists(folder / path.name):
        for entry in sorted(folder.iterdir()):
            if normalised(entry.name) == normalised(path.name):
                return entry
    return folder / path.name


def unpacked_name(path: Path) -> str:
    """The file's name, less any .gz, .xz or .bz2."""
    return path.stem if path.suffix.lower() in _OPENERS else path.name


def file_kind(path: Path) -> str:
    """The ending of the file's name, in lower case, before any .gz, .xz or .bz2."""
    return Path(unpacked_name(path)).suffix.lower()


def open_file(path: Path, mode: str, **options: str) -> IO[Any]:
    """Opens through gzip, xz or bzip2, if the name says so. `unreadable` words the errors of reading."""
    return _OPENERS.get(path.suffix.lower(), open)(path, mode, **options)


def unreadable(error: Exception, path: Path, line: int | None = None) -> InputError:
    """What to tell the user of an OSError, or of one of ARCHIVE_ERRORS, that came of reading a file."""
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"cannot read the file ({error.strerror}). Check the path.", path)
    message = f"the archive is cut short or damaged ({error}). Download or compress it again."
    return InputError(message, path, line)


def refuse_binary(start: bytes, path: Path) -> None:
    """Refuses a file whose first SIGNATURE_BYTES show that it is not text, and says what it is."""
    for signature, description in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"this is {description}.", path)


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, `normalised`. It must be UTF-8, with or without a BOM, and may be compressed."""
    return normalised(read_verbatim(path, max_bytes))


def read_verbatim(path: Path, max_bytes: int) -> str:
    """As `read_text`, for a reader that parses first and normalises each value afterwards.

    The order matters, since normalising turns the Greek question mark into a semicolon.
    """
    try:
        with open_file(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except (OSError, *ARCHIVE_ERRORS) as error:
        raise unreadable(error, path) from None
    refuse_binary(data[:SIGNATURE_BYTES], path)
    if len(data) > max_bytes:
        raise InputError(f"the file is over the limit of {max_bytes:,} bytes.", path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = "this is not UTF-8 text, but perhaps an older encoding such as Windows-1252."
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{message} Save the file as UTF-8.", path, line) from None
    if "\0" in text:
        raise InputError("this is not UTF-8 text: it holds NUL bytes. Save the file as UTF-8.", path)
    return text
