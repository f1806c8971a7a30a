"""What the commands that score with a model have in common."""

import csv
import logging
import sys
from collections.abc import Sequence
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
Separator = Annotated[
    Literal["auto", "space", "none", "newline"] | None,
    typer.Option(help="What joins a text's parts. By default a space, unless its script has none."),
]

warn = logging.getLogger("rearing").warning


def check_output(option: str, path: Path | None, *others: str | Path | None) -> None:
    """Before any long work: the file can be made, and is none of the command's other files."""
    if path is None:
        return
    for other in [user_path(other) for other in others if other]:
        both_exist = path.exists() and other.exists()
        if path.samefile(other) if both_exist else path.resolve() == other.resolve():
            raise InputError(f"the command uses this file already. Give {option} another name.", path)
    if path.is_dir():
        raise InputError(f"this is a folder. Give {option} a file's name.", path)
    if not path.parent.is_dir():
        raise InputError(f"its folder does not exist. Make it, or give {option} another place.", path)


def has_content(path: Path | None) -> bool:
    """Whether writing to the path would destroy anything."""
    return path is not None and path.is_file() and path.stat().st_size > 0


def not_ours(option: str, path: Path) -> InputError:
    """The refusal to replace a file that the command cannot tell that it wrote."""
    fault = "this file exists, and is not an earlier output of this command."
    return InputError(f"{fault} Give {option} another name, or delete the file.", path)


def check_replaceable(path: Path | None, headers: Sequence[Sequence[str]]) -> None:
    """Refuses an `--out` that exists, unless it has one of the headers that the command writes."""
    if path is None or not has_content(path):
        return
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header = next(csv.reader([file.readline(100_000).replace("\0", "")]))
    if header not in [list(own) for own in headers]:
        raise not_ours("--out", path)


def write_table(table: "pd.DataFrame", out: Path | None) -> None:
    """As CSV, to the file, whole or not at all, or else to standard output."""
    if out is None:
        table.to_csv(sys.stdout, index=False)
    elif out.exists() and not out.is_file():  # A pipe or a device is written to, and never replaced.
        table.to_csv(out, index=False, compression=None)
    else:
        with replacing(out.resolve()) as temporary:
            table.to_csv(temporary, index=False)
