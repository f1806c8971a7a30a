"""Writes a sample's files into a folder, in which it replaces only what an earlier sample wrote."""

import hashlib
from pathlib import Path

from rearing.errors import InputError
from rearing.files import checksum, read_json, replacing, write_json

RECORD = ".rearing-sample.json"  # For each file that was written, the checksums by which it is known.
_FIX = "Move it away, or name another folder with --out."


def write_sample(folder: Path, texts: dict[str, str]) -> list[str]:
    """Writes each text under its file's name, and gives the names of other files left by earlier samples.

    If any of the names is taken by something that no sample wrote, or that has been edited since, this raises
    an InputError and writes nothing.
    """
    try:
        return _write(folder, {name: text.encode() for name, text in texts.items()})
    except OSError as error:
        raise InputError(f"cannot write here ({error.strerror}). Choose another folder.", folder) from None


def _write(folder: Path, contents: dict[str, bytes]) -> list[str]:
    record = _read_record(folder / RECORD)
    known = {}
    for name, content in contents.items():
        known[name] = [hashlib.sha256(content).hexdigest()]
        path = folder / name
        if path.exists() or path.is_symlink():
            if not _is_one_of(path, known[name] + record.get(name, [])):
                raise InputError(f"Rearing did not write this, or it has been edited since. {_FIX}", path)
            known[name].append(checksum(path))
    left = [name for name in record if name not in contents and _is_one_of(folder / name, record[name])]
    known.update({name: record[name] for name in left})

    folder.mkdir(parents=True, exist_ok=True)
    # The record has each file's old checksum too, so that after a kill both old and new files are known.
    write_json(folder / RECORD, {"sample": known})
    for name, content in contents.items():
        with replacing(folder / name) as temporary:
            temporary.write_bytes(content)
    return left


def _is_one_of(path: Path, checksums: list[str]) -> bool:
    return path.is_file() and not path.is_symlink() and checksum(path) in checksums


def _read_record(path: Path) -> dict[str, list[str]]:
    if not path.exists() and not path.is_symlink():
        return {}
    try:
        return {name: list(checksums) for name, checksums in read_json(path)["sample"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise InputError(
            f"this is not Rearing's record of a sample, or it is damaged. {_FIX}", path
        ) from None
