"""Putting new tables, figures and pages in the place of the old ones, without losing a user's work.

`.published.json` holds the checksum of each file as Rearing wrote it. So a file is one of three things:

unchanged   It is replaced.
edited      It stays, and Rearing's version goes beside it as NAME.new. Once its results are out of date it
            moves to outdated/, so that it cannot pass for current. Only the methods text never moves.
not listed  It is the user's own. It stays, and Rearing's file of that name goes beside it as NAME.new.
"""

import logging
import shutil
from pathlib import Path, PurePosixPath

from rearing.files import checksum, has_checksum, is_sealed, read_sealed, write_sealed
from rearing.study.engine.own_files import set_aside
from rearing.study.results.unlisted import EDITED, checksums_from_manifest

_LIST = ".published.json"


def replace_published(staged: Path, folder: Path) -> None:
    """Moves all files from `staged` to the same places in the study's folder, and retires the old ones."""
    paths = sorted(path for path in staged.rglob("*") if path.is_file())
    fresh = {path.relative_to(staged).as_posix(): checksum(path) for path in paths}
    listed = _retire(folder, fresh)
    places = {name: _free_place(folder, name, fresh[name]) for name in fresh}
    for name, place in places.items():
        listed[place] = fresh[name]
    # The list comes first, so that a kill leaves no published file unlisted.
    write_sealed(folder / _LIST, {"files": listed})
    # The manifest comes last, since it says that the others are there.
    for name in sorted(places, key=lambda name: name == "manifest.json"):
        target = folder / places[name]
        target.parent.mkdir(exist_ok=True)
        shutil.move(staged / name, target)
        if places[name] != name:
            logging.getLogger("rearing").warning(
                "%s is not as Rearing wrote it, so it is kept. The new version is %s.", folder / name, target
            )


def withdraw_published(folder: Path) -> None:
    """Takes away all that was published, since the study has changed."""
    _retire(folder, {})


def current_path(folder: Path, name: str) -> Path:
    """Where the latest version of a published file is: under its own name, or beside a user's edit."""
    listed = _read_list(folder) or {}
    for place, expected in listed.items():
        if _without_new(place) == name and has_checksum(folder / place, expected):
            return folder / place
    return folder / name


def _retire(folder: Path, fresh: dict[str, str]) -> dict[str, str]:
    """Removes the published files, and returns the list's entries for the edited ones that stay.

    `fresh` has the checksums of the files that are about to be published, by name.
    """
    listed = _read_list(folder)
    if listed is None:
        listed = checksums_from_manifest(folder, fresh)
        if listed:
            write_sealed(folder / _LIST, {"files": listed})
    staying = {}
    for place, written in listed.items():
        path, name = folder / place, _without_new(place)
        if not path.is_file() or ".." in PurePosixPath(place).parts or not path.is_relative_to(folder):
            continue
        if checksum(path) in (written, fresh.get(name)):
            path.unlink()
        elif name in fresh and written in (fresh[name], EDITED):
            staying[place] = fresh[name]
        elif name == "methods.txt":
            staying[place] = written
        else:
            set_aside(path, folder)
    if listed:
        write_sealed(folder / _LIST, {"files": staying})
    return staying


def _free_place(folder: Path, name: str, content: str) -> str:
    """`name`, or if a file with other content has that, `name` with as many `.new` as it takes."""
    place = PurePosixPath(name)
    while (folder / place).is_symlink() or (folder / place).exists():
        if has_checksum(folder / place, content):
            break
        place = place.with_suffix(f".new{place.suffix}")
    return str(place)


def _without_new(place: str) -> str:
    return place.replace(".new", "")  # `file_name` lets no dot of a user's into a name.


def _read_list(folder: Path) -> dict[str, str] | None:
    return read_sealed(folder / _LIST)["files"] if is_sealed(folder / _LIST) else None
