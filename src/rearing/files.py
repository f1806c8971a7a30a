"""Writing files so that a kill at any moment leaves the old one or the new one."""

import errno
import hashlib
import json
import os
import re
import shutil
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from rearing.errors import InputError

FORMAT = 2  # The newest format of anything stored: study folders, checkpoints and trained models.
# A file carries the format in which its own layout last changed. So a new format changes no other file's
# bytes, on which cache keys rest.
FIRST_FORMAT = 1
_NEARLY_FULL = 100_000  # Bytes.
# What Git, file managers and editors leave in a folder unasked, in lower case.
_LITTER = (
    ".gitkeep", ".keep", ".gitignore", ".gitattributes", ".ds_store", ".localized", ".directory",
    "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", ".ipynb_checkpoints", "__macosx",
)  # fmt: skip
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def is_litter(path: Path) -> bool:
    """Whether this is something like `.DS_Store`, which a program leaves in a folder unasked."""
    return path.name.lower() in _LITTER or path.name.startswith("._")


def is_empty_folder(path: Path) -> bool:
    """Whether this is a folder that holds nothing but litter. False for a file or a missing path."""
    return path.is_dir() and all(is_litter(entry) for entry in path.iterdir())


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Gives a temporary path to write to, which becomes `path` if the block succeeds.

    A durable file reaches the disk first, so that a power cut cannot leave an empty one under its name.
    """
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        if durable:
            sync(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Waits until a file is on the disk. Network file systems may report a full disk only now."""
    try:
        descriptor = os.open(path, os.O_RDWR)  # Windows syncs only a file that is open for writing.
    except PermissionError:  # A copy of a read-only file.
        return
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_json(
    path: Path, content: dict[str, Any], durable: bool = True, version: int = FIRST_FORMAT
) -> None:
    """Writes the content with its format's version, whole or not at all."""
    with replacing(path, durable) as temporary:
        text = json.dumps({"format": version, **content}, indent=1, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> dict[str, Any]:
    """What `write_json` was given. A damaged file raises ValueError."""
    content = json.loads(path.read_text(encoding="utf-8"))
    if not isinstance(content, dict) or not isinstance(content.get("format", FORMAT), int):
        raise ValueError(f"{path} is damaged.")
    check_format(content.pop("format", FORMAT), path)
    return content


def write_sealed(path: Path, content: dict[str, Any], version: int = FIRST_FORMAT) -> None:
    """JSON that holds its own checksum, for a file that no other vouches for."""
    write_json(path, content | {"seal": seal(content)}, version=version)


def read_sealed(path: Path) -> dict[str, Any]:
    """What `write_sealed` was given. A damaged file raises ValueError."""
    content = read_json(path)
    if "seal" in content and content.pop("seal") != seal(content):
        raise ValueError(f"{path} is damaged.")
    return content


def is_sealed(path: Path) -> bool:
    """Whether this is a file that `write_sealed` wrote, in any format, and that is still as it was."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return False
    if not isinstance(content, dict):
        return False
    content.pop("format", None)
    return content.pop("seal", None) == seal(content)


def seal(content: Any) -> str:
    """The SHA-256 of some plain data, written as JSON."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


def check_format(version: int, path: Path) -> None:
    """Refuses a file whose format is newer than this release reads."""
    if version > FORMAT:
        raise InputError(
            f"this has format {version}, and this Rearing reads up to {FORMAT}. Upgrade Rearing.", path
        )


def checksum(path: Path) -> str:
    """The SHA-256 of a file's bytes, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def current_checksum(path: Path) -> str:
    """As `checksum`, but a process reads a file again only if it has been touched since."""
    found = path.stat()  # On Windows, ctime is when the file was made, so mtime is needed too.
    return _checksum_at(path, found.st_ino, found.st_size, found.st_ctime_ns, found.st_mtime_ns)


def has_checksum(path: Path, expected: str) -> bool:
    """Whether a file has this checksum. False if there is no such file."""
    try:
        return current_checksum(path) == expected
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return False


@lru_cache(maxsize=100_000)
def _checksum_at(path: Path, *state: int) -> str:
    return checksum(path)


def is_disk_full(error: BaseException, folder: Path) -> bool:
    """Whether an error means that the disk or quota of `folder` is full.

    Libraries give that as an OSError, as the text of an error of their own, or as a short write.
    """
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT)):
        return True
    return isinstance(error, OSError) and folder.exists() and shutil.disk_usage(folder).free < _NEARLY_FULL


def file_name(name: str) -> str:
    """A user's name for something, as one harmless part of a path.

    Different names stay different, except to a file system that ignores case: see `file_names`.
    """
    is_device = sys.platform == "win32" and _WINDOWS_DEVICES.fullmatch(name)
    return name if _harmless(name) == name and not is_device else _with_hash(name)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """The `file_name` of each of the names that are to share a folder.

    Names that differ only in case or Unicode form, such as `rnn` and `RNN`, all get a hash added, since
    macOS and Windows would take them for one.
    """
    usual = {name: file_name(name) for name in names}
    uses = Counter(folded_name(one) for one in usual.values())
    return {name: one if uses[folded_name(one)] == 1 else _with_hash(name) for name, one in usual.items()}


def _harmless(name: str) -> str:
    return re.sub(r"[^\w+-]", "_", name).lstrip("-")[:50]


def _with_hash(name: str) -> str:
    return f"{_harmless(name)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def folded_name(name: str) -> str:
    """Equal for names that some file system takes for one. Windows compares capitals, macOS folds letters."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())
