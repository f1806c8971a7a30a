"""Telling a study's folder from any other. A file's name proves nothing: only a sealed record does."""

import re
from contextlib import suppress
from pathlib import Path

from rearing.errors import InputError
from rearing.files import is_litter, is_sealed, read_json
from rearing.study.engine.plan import Plan

# All that a run leaves if it is killed before it has saved its plan.
_LOCKS = (".lock", ".report.lock")
_DRAFT = re.compile(r"\.(plan|\.origin)\.json\.\d+\.tmp")
_MOST_SUGGESTED = 8


def is_study_folder(folder: Path) -> bool:
    """Whether `rearing run` has worked here, in this release or an earlier one."""
    if is_sealed(folder / ".origin.json") or is_sealed(folder / "plan.json"):
        return True
    return any(is_sealed(record) for record in folder.glob("steps/*/step.json"))


def check_folder(folder: Path) -> None:
    """Refuses a folder that `run` must not write to: one with other files, or a study of a newer format."""
    if folder.is_file():
        raise InputError("this is a file. Give a folder with --out.", folder)
    refuse_newer(folder)
    if folder.is_dir() and not is_study_folder(folder):
        others = sorted(path.name for path in folder.iterdir() if not _is_scrap(path))
        if others:
            raise InputError(
                f"the folder holds files that are not a study's, such as {others[0]}. "
                "Give a new or empty one with --out.",
                folder,
            )


def stored_plan(folder: Path) -> Plan:
    """The plan that was last run in a study's folder. Any other folder is refused, and left untouched."""
    refuse_newer(folder)
    if not is_study_folder(folder):
        raise InputError(
            f"this is not a study's folder. Give the one that `run` wrote, such as {_nearby(folder)}.", folder
        )
    return Plan.load(folder)


def refuse_newer(folder: Path) -> None:
    """Refuses a study's folder that a later release has written to."""
    for name in ("plan.json", "manifest.json"):
        with suppress(OSError, ValueError):
            read_json(folder / name)


def _is_scrap(path: Path) -> bool:
    if path.name in _LOCKS:
        return path.is_file() and path.stat().st_size == 0
    return is_litter(path) or bool(_DRAFT.fullmatch(path.name))


def _nearby(folder: Path) -> str:
    for place in (folder, folder / "rearing-out", folder.parent / "rearing-out", Path("rearing-out")):
        studies = sorted(path.parent for path in place.glob("*/plan.json") if is_study_folder(path.parent))
        if studies:
            return ", ".join(str(path) for path in studies[:_MOST_SUGGESTED])
    return "rearing-out/NAME"
