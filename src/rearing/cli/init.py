"""`rearing init`: a copy of a preset, to edit."""

import logging
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from rearing.errors import InputError, choices
from rearing.inputs.presets import KINDS, presets
from rearing.inputs.text import user_path

log = logging.getLogger(__name__)


class _Preset(NamedTuple):
    name: str
    kind: str
    path: Path


def init(
    preset: Annotated[
        str | None, typer.Argument(metavar="PRESET", help="With none, the presets are listed.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, or a folder. By default PRESET.yaml.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="study, construction, grammar, items or templates. A shared name means the study.",
        ),
    ] = None,
) -> None:
    """Write a preset to edit: a commented study file, a construction, a grammar, or templates."""
    known = _presets(kind)
    if preset is None:
        if out is not None:
            log.warning("--out is not used, since no preset is named. Name one of these before it.")
        width = max(len(entry.name) for entry in known) + 2
        for entry in known:
            title = entry.path.read_text(encoding="utf-8").splitlines()[0].lstrip("# ")
            print(f"{entry.name:{width}}{entry.kind:14}{title}")
        return
    named = [entry for entry in known if entry.name == preset]
    if not named:
        names = [entry.name for entry in known]
        raise InputError(f"there is no {kind or 'preset'} '{preset}'. {choices(preset, names)}")
    chosen, *namesakes = named
    path = user_path(out or ".")
    if path.is_dir():
        path = path / f"{preset}.yaml"
    _write_new(path, chosen.path.read_bytes())
    then = f"run: rearing plan {path}" if chosen.kind == "study" else "name it in a study"
    print(f"Wrote {path}. Edit it, then {then}")
    for namesake in namesakes:
        print(f"For the {namesake.kind} of this name, add --kind {namesake.kind}.")


def _presets(kind: str | None) -> list[_Preset]:
    """Those of one kind, or of all."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"there is no kind '{kind}'. {choices(kind, KINDS)}", "--kind")
    found = []
    for own_kind in [kind] if kind else KINDS:
        found += [_Preset(name, own_kind, path) for name, path in presets(own_kind).items()]
    return found


def _write_new(path: Path, content: bytes) -> None:
    """Never replaces a file. One that has this content already is left as it is."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    if path.exists() or path.is_symlink():
        raise InputError("the file exists already, and is not this preset. Name another with --out.", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
