"""Users' paths, and small text files read whole."""

import gzip
import lzma
import os
import unicodedata
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from rearing.errors import InputError

ARCHIVE_ERRORS = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error)
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}


def normalised(text: str) -> str:
    """The text in Unicode's composed form (NFC), so that two spellings of one letter compare as equal."""
    return unicodedata.normalize("NFC", text)


def user_path(typed: str | Path) -> Path:
    """With `~` as the home folder. Unlike pathlib, this leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def open_file(path: Path, mode: str, **options: str) -> IO[Any]:
    """Through gzip or xz, if the name says so. Reading a damaged archive raises one of ARCHIVE_ERRORS."""
    return _OPENERS.get(path.suffix.lower(), open)(path, mode, **options)


def read_text(path: Path, max_bytes: int) -> str:
    """The file as text. It must be UTF-8, with or without a BOM, and may be gzip or xz."""
    try:
        with open_file(path, "rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"the file is over the limit of {max_bytes:,} bytes.", path)
        text = data.decode("utf-8-sig")
    except ARCHIVE_ERRORS:
        raise InputError("the archive is damaged or cut short. Fetch it again.", path) from None
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror}). Check the path.", path) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.", path, line) from None
    if "\0" in text:
        raise InputError("this is not UTF-8 text: it holds NUL bytes. Save the file as UTF-8.", path)
    return text
