"""Replacing and deleting the files of a step, in a folder where a user may have saved files too.

A finished step's record, `step.json`, lists its files with their checksums. A file is Rearing's only if it
is listed there and still has that checksum.
"""

import logging
import re
import shutil
from contextlib import suppress
from pathlib import Path

from rearing.files import checksum, has_checksum, is_litter, is_sealed, read_sealed

KEY = re.compile(r"(?P<kind>[a-z_-]+)-[0-9a-f]{20}")  # The name of a step's folder.
RECORD = "step.json"
DISCARDED_RECORD = ".discarded.json"  # That of a step to be done again. It still says which files are ours.
OUTDATED = "outdated"  # The folder for files that have to give way, but may hold a user's work.
# What an unfinished step keeps in its folder under work/.
_WORK = ["out", "snapshots", "checkpoint.safetensors", "progress.json", "failure.json", ".*.tmp"]


def record_of(folder: Path) -> dict | None:
    """The record in a step's folder, discarded or not. None if it has none that is whole."""
    for name in (RECORD, DISCARDED_RECORD):
        if is_sealed(folder / name):
            return read_sealed(folder / name)
    return None


def own_files(folder: Path) -> list[Path]:
    """The files in a step's folder that are as Rearing wrote them, with the record last. This reads them."""
    record = record_of(folder)
    if record is None:
        return []
    listed = [(folder / name, expected) for name, (_, expected) in record["files"].items()]
    unchanged = [path for path, expected in listed if has_checksum(path, expected)]
    return unchanged + [folder / name for name in (RECORD, DISCARDED_RECORD) if is_sealed(folder / name)]


def added_files(folder: Path) -> list[Path]:
    """The files in a step's folder that its record does not list."""
    record = record_of(folder)
    listed = {RECORD, DISCARDED_RECORD, *(record["files"] if record else ())}
    return [path for path in files_in(folder) if path.relative_to(folder).as_posix() not in listed]


def files_in(folder: Path) -> list[Path]:
    """All files at any depth, but for litter."""
    return sorted(path for path in folder.rglob("*") if not path.is_dir() and not is_litter(path))


def delete_step(folder: Path) -> None:
    """Deletes a step's own files, and then its folder, unless something else is in it."""
    own = own_files(folder)
    for path in own:
        path.unlink()
    for path in own:
        delete_empty_parents(path, up_to=folder.parent)


def install_step(new: Path, folder: Path, study: Path) -> None:
    """Moves the finished step in `new` to `folder`, in the study's folder `study`.

    The step that was there is deleted, and other files stay. One that has the name of a new file, but other
    content, is set aside.
    """
    delete_step(folder)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        new.rename(folder)
        return
    # The record goes last, so that a kill in between leaves an unfinished step.
    files = [path for path in new.rglob("*") if path.is_file() and path != new / RECORD]
    for path in [*files, new / RECORD]:
        target = folder / path.relative_to(new)
        if target.exists() and not has_checksum(target, checksum(path)):
            set_aside(target, study)
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
    shutil.rmtree(new)


def work_files(folder: Path) -> list[Path]:
    """The files and folders that an unfinished step has put in its folder under work/."""
    return [path for pattern in _WORK for path in folder.glob(pattern)]


def delete_work(folder: Path) -> None:
    """Deletes what an unfinished step kept under work/, and its folder, unless something else is in it."""
    for path in work_files(folder):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def set_aside(path: Path, study: Path) -> None:
    """Moves a changed file out of the way, to the same place under `outdated/`, and tells the user."""
    target = move_to_outdated(path, study)
    logging.getLogger("rearing").warning(
        "%s had been changed, and is out of date. It is kept as %s.", path, target
    )


def move_to_outdated(path: Path, study: Path) -> Path:
    """Moves a file of the study's folder to the same place under `outdated/`, and returns its new path."""
    first_choice = study / OUTDATED / path.relative_to(study)
    target, number = first_choice, 1
    while target.exists():
        number += 1
        target = first_choice.with_stem(f"{first_choice.stem}-{number}")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target)
    return target


def delete_empty_parents(path: Path, up_to: Path) -> None:
    """Deletes each folder between `path` and `up_to` that holds nothing."""
    with suppress(OSError):  # Only an empty folder can be removed.
        for parent in path.parents:
            if parent == up_to:
                return
            parent.rmdir()
