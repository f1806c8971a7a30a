"""`rearing init`."""

from pathlib import Path
from typing import Annotated

import typer

from rearing.errors import InputError, choices
from rearing.inputs.presets import KINDS, presets


def init(
    preset: Annotated[
        str | None, typer.Argument(metavar="PRESET", help="With none, the presets are listed.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default PRESET.yaml.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="study, construction or grammar. A shared name means the study.")
    ] = None,
) -> None:
    """Write a preset to edit: a commented study file, a construction or a grammar."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"there is no kind '{kind}'. {choices(kind, KINDS)}", "--kind")
    known = [(name, one, path) for one in KINDS if kind in (None, one) for name, path in presets(one).items()]
    if preset is None:
        for name, one, source in known:
            print(f"{name:20}{one:14}{source.read_text(encoding='utf-8').splitlines()[0].lstrip('# ')}")
        return
    named = [(one, source) for name, one, source in known if name == preset]
    if not named:
        raise InputError(f"there is no preset '{preset}'. {choices(preset, [name for name, *_ in known])}")
    (found, source), *others = named
    path = out or Path(f"{preset}.yaml")
    if path.exists():
        raise InputError("the file exists already. Name another with --out.", path)
    path.write_bytes(source.read_bytes())
    then = f"run: rearing plan {path}" if found == "study" else "name it in a study"
    print(f"Wrote {path}. Edit it, then {then}")
    for other, _ in others:
        print(f"For the {other} of this name, add --kind {other}.")
