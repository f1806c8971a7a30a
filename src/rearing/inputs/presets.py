"""The YAML files that ship with the package."""

from pathlib import Path

from rearing.errors import InputError, choices
from rearing.inputs.text import path_from

_FOLDER = Path(__file__).parent.parent / "presets"
KINDS = {
    "study": "studies",
    "construction": "constructions",
    "grammar": "grammars",
    "items": "items",
    "templates": "templates",  # of sentences to inject
}


def presets(kind: str) -> dict[str, Path]:
    """The presets of one of the KINDS, by name."""
    return {path.stem: path for path in sorted((_FOLDER / KINDS[kind]).glob("*.yaml"), key=lambda p: p.stem)}


def locate(kind: str, name: str | Path, base: Path = Path()) -> Path:
    """The file that `name` means: a path relative to `base`, or else a preset."""
    path = path_from(base, name)
    if path.is_file():
        return path
    known = presets(kind)
    if str(name) in known:
        return known[str(name)]
    nearby = [f"{name}{suffix}" for suffix in (".yaml", ".yml") if Path(f"{path}{suffix}").is_file()]
    a_file = f"a file of {kind}" if kind == KINDS[kind] else f"a {kind} file"
    raise InputError(f"'{name}' is neither {a_file} nor a preset. {choices(str(name), [*nearby, *known])}")


def preset_unless_own(kind: str, name: str, base: Path) -> Path | None:
    """The preset of this name, unless the user has a file or a folder of that name in `base`.

    The folder that a study wrote does not count, since it is often named after the same preset.
    """
    path = path_from(base, name)
    is_own = path.exists() and not (path / "plan.json").is_file()
    return None if is_own else presets(kind).get(name)
