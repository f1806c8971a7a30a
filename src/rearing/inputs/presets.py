"""The YAML files that ship with the package."""

from pathlib import Path

from rearing.errors import InputError, choices
from rearing.inputs.text import path_from

_FOLDER = Path(__file__).parent.parent / "presets"
KINDS = {"study": "studies", "construction": "constructions", "grammar": "grammars"}


def presets(kind: str) -> dict[str, Path]:
    """The presets of one kind (study, construction or grammar), by name."""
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
    raise InputError(
        f"'{name}' is neither a {kind} file nor a preset. {choices(str(name), [*nearby, *known])}"
    )
