"""Published data sets on this computer, which study files name as `data:NAME/FILE`."""

import os
from pathlib import Path, PurePosixPath

from rearing.errors import InputError
from rearing.inputs.text import user_path

_PREFIX = "data:"


def is_data(reference: str) -> bool:
    """Whether a study's reference to a file has the form `data:...`."""
    return reference.startswith(_PREFIX)


def data_folder() -> Path:
    """The folder that holds a folder for each data set: $REARING_DATA, or else the system's cache."""
    if chosen := os.environ.get("REARING_DATA"):
        return user_path(chosen).absolute()
    import pooch

    return Path(pooch.os_cache("rearing"))


def data_path(reference: str) -> Path:
    """The file or folder that `data:NAME/FILE` means. Nothing is downloaded."""
    inside = PurePosixPath(reference.removeprefix(_PREFIX).strip())
    if not inside.parts or inside.is_absolute() or ".." in inside.parts:
        raise InputError(f"'{reference}' must have the form data:NAME/FILE. See `rearing data list`.")
    name = inside.parts[0]
    if found := present(data_folder() / inside):
        return found
    fix = f"Run `rearing data get {name}`, or put the files in {data_folder() / name} by hand."
    raise InputError(f"'{reference}' is not on this computer. {fix}")


def present(path: Path) -> Path | None:
    """The path, or else its compressed twin, or None if neither exists."""
    for suffix in ("", ".gz", ".xz"):
        twin = Path(f"{path}{suffix}")
        if twin.exists():
            return twin
    return None
