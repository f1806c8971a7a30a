"""`rearing clean`."""

from typing import Annotated

import typer
from rich.filesize import decimal

from rearing.cli.study import Folder
from rearing.study.engine import clean as cleaning


def clean(
    folder: Folder, delete: Annotated[bool, typer.Option("--delete", help="Delete what is listed.")] = False
) -> None:
    """List the cached steps that a study no longer uses."""
    found = cleaning.clean(folder, delete)
    unused, kept = ([one for one in found if one.in_doubt == doubt] for doubt in (False, True))
    for one in unused:
        print(f"{decimal(one.size):>10}  {one.folder.relative_to(folder)}  {one.name or '(unfinished)'}")
    if not unused:
        print("Nothing to delete.")
    elif delete:
        print(f"Deleted: {_total(unused)}.")
    else:
        print(f"Not used by the study as it was last run: {_total(unused)}. Add --delete to delete them.")
    if kept:
        print(f"Kept, since the unfinished study may yet use them: {_total(kept)}.")


def _total(leftovers: list[cleaning.Leftover]) -> str:
    return f"{len(leftovers):,} ({decimal(sum(one.size for one in leftovers))})"
