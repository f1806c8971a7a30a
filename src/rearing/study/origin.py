"""Which study a folder belongs to, so that a second study cannot replace the results of the first.

A study is known by the place of its file, since its content changes with each edit. The folder's
`.origin.json` holds that place, and where the folder itself then was.
"""

import os
from pathlib import Path

from rearing.errors import InputError
from rearing.files import read_sealed, write_sealed
from rearing.inputs.presets import presets
from rearing.study.engine.plan import Plan
from rearing.study.folder import is_study_folder

_ORIGIN = ".origin.json"
_LEVELS_ABOVE_INPUTS = 3  # How far above its inputs a study's file is looked for.


def check_origin(folder: Path, study_file: Path, plan: Plan) -> bool:
    """Refuses a folder that is another study's. Returns whether the folder is this study's to claim.

    Another study with the very same plan would write the same results, so it is let in, but claims nothing.
    """
    other = _other_study(folder.resolve(), study_file.resolve(), plan)
    if other is None:
        return True
    earlier = _earlier_plan(folder)
    if earlier and _content(earlier) == _content(plan):
        return False
    raise InputError(
        f"the folder holds the results of another study ({other}), which this one would replace. "
        "Give this study a folder of its own with --out.",
        folder,
    )


def record_origin(folder: Path, study_file: Path) -> None:
    """Notes in the folder that it belongs to the study in this file."""
    file = study_file.resolve()
    preset = _preset_name(file)
    origin = {"preset": preset, "file": None if preset else str(file), "folder": str(folder.resolve())}
    if _read_origin(folder) != origin:
        write_sealed(folder / _ORIGIN, origin)


def _other_study(folder: Path, file: Path, plan: Plan) -> str | None:
    """Words for the study that the folder belongs to, unless that is this one, or none."""
    if not (folder / _ORIGIN).exists():
        return _other_study_by_inputs(folder, file, plan)
    origin = _read_origin(folder)
    if origin is None:  # Emptying the file is how a user hands the folder over.
        return None
    if origin["preset"]:
        if origin["preset"] == _preset_name(file):
            return None
        return f"the preset {origin['preset']}"

    first_file, first_folder = Path(origin["file"]), Path(origin["folder"])
    moved_file = _moved_along(first_file, first_folder, folder)
    if _is_same(file, first_file) or _is_same(file, moved_file):
        return None
    if moved_file.is_file():
        return str(moved_file)
    is_copy = is_study_folder(first_folder) and not _is_same(first_folder, folder)
    if first_file.is_file() and not is_copy:
        return str(first_file)
    # The first file has gone, or has its own folder still. This may be that file, under another name.
    earlier = _earlier_plan(folder)
    if earlier is None or _share_inputs(earlier, plan):
        return None
    if not earlier.checksums and earlier.name == plan.name:
        return None
    return str(first_file)


def _other_study_by_inputs(folder: Path, file: Path, plan: Plan) -> str | None:
    """Format 1 kept no origin. Its study is a file of that name near the inputs, if there is one."""
    earlier = _earlier_plan(folder)
    if earlier is None:
        return None
    if earlier.name != plan.name and earlier.checksums and not _share_inputs(earlier, plan):
        return f"'{earlier.name}'"
    for path in map(Path, earlier.checksums):
        for home in path.parents[:_LEVELS_ABOVE_INPUTS]:
            first_file = home / file.name
            if not os.path.isfile(first_file) or _is_same(first_file, file):  # noqa: PTH113  It never raises.
                continue
            still_read = [one for one in earlier.checksums if one in plan.checksums]
            if any(Path(one).is_relative_to(home) for one in still_read):
                continue
            # If that study has a folder of its own in the same place, the two were copied together.
            first_folder = _moved_along(folder, file.parent, home)
            if _is_same(first_folder, folder) or not is_study_folder(first_folder):
                return str(first_file)
    return None


def _moved_along(path: Path, old: Path, new: Path) -> Path:
    """Where `path` is now, if it moved with the folder that went from `old` to `new`."""
    try:
        return (new / os.path.relpath(path, old)).resolve()
    except ValueError:  # They were on different drives of Windows.
        return path


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _share_inputs(earlier: Plan, plan: Plan) -> bool:
    """Whether both read a file of the same path or of the same content, or have the same settings."""
    same_path = earlier.checksums.keys() & plan.checksums.keys()
    same_content = set(earlier.checksums.values()) & set(plan.checksums.values())
    return bool(same_path or same_content) or _content(earlier) == _content(plan)


def _content(plan: Plan) -> tuple[dict[str, object], list[str]]:
    """All that decides a study's results: its settings but for its name, and what its inputs hold."""
    settings = {key: value for key, value in plan.settings.items() if key != "name"}
    return settings, sorted(plan.checksums.values())


def _earlier_plan(folder: Path) -> Plan | None:
    try:
        return Plan.load(folder)
    except InputError:
        return None


def _read_origin(folder: Path) -> dict[str, str] | None:
    try:
        origin = read_sealed(folder / _ORIGIN)
    except (FileNotFoundError, ValueError):
        return None
    return origin if origin.keys() >= {"preset", "file", "folder"} else None


def _preset_name(file: Path) -> str | None:
    """A preset is known by its name, since its file moves with each installation."""
    return next((name for name, path in presets("study").items() if _is_same(path, file)), None)
