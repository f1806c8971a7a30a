"""Writing files so that a kill at any moment leaves the old one or the new one."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rearing.errors import InputError

FORMAT = 1  # Of everything stored: study folders, checkpoints and trained models.


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write to, which becomes `path` if the block succeeds."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as temporary:
        text = json.dumps({"format": FORMAT, **content}, indent=1, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    """What `write_json` was given."""
    content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    check_format(content.pop("format", FORMAT), path)
    return content


def check_format(version: int, path: Path) -> None:
    if version > FORMAT:
        raise InputError(
            f"this has format {version}, and this Rearing reads up to {FORMAT}. Upgrade Rearing.", path
        )


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_name(name: str) -> str:
    """A user's name for something, as one harmless part of a path. Different names stay different."""
    plain = re.sub(r"[^\w+-]", "_", name).lstrip("-")[:50]
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
