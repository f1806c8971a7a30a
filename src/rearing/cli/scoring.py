"""What the commands that score with a model have in common."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rearing.errors import InputError
from rearing.files import replacing
from rearing.inputs.text import user_path

if TYPE_CHECKING:
    import pandas as pd

ModelName = Annotated[
    str, typer.Argument(help="A trained run's folder, an ARPA file, or a Hugging Face name or folder.")
]
Out = Annotated[Path | None, typer.Option(metavar="FILE.csv", help="By default standard output.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="auto takes a GPU if there is one.")]
RunCode = Annotated[
    bool, typer.Option("--run-code", help="Allow a run whose network is a user's Python to run that code.")
]


def check_output(option: str, path: Path | None, *others: str | Path | None) -> None:
    """Before any long work: the file can be made, and is none of the command's other files."""
    if path is None:
        return
    taken = [user_path(other) for other in others if other]
    same = any(
        path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()
        for other in taken
    )
    if same:
        raise InputError(f"the command uses this file already. Give {option} another name.", path)
    if path.is_dir():
        raise InputError(f"this is a folder. Give {option} a file's name.", path)
    if not path.parent.is_dir():
        raise InputError(f"its folder does not exist. Make it, or give {option} another place.", path)


def write_table(table: "pd.DataFrame", out: Path | None) -> None:
    if out:
        with replacing(out) as temporary:
            table.to_csv(temporary, index=False)
    else:
        table.to_csv(sys.stdout, index=False)
