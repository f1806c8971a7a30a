"""`rearing clean`."""

from typing import Annotated

import typer
from rich.filesize import decimal

from rearing.cli.study import Folder
from rearing.study.engine import clean as cleaning
from rearing.study.engine.own_files import files_in
from rearing.study.folder import stored_plan


def clean(
    folder: Folder, delete: Annotated[bool, typer.Option("--delete", help="Delete what is listed.")] = False
) -> None:
    """List the cached steps that a study no longer uses."""
    stored_plan(folder)  # So that no lock is made in a folder that is not a study's.
    found = cleaning.clean(folder, delete)
    unused = [one for one in found if not one.in_doubt]
    kept = [one for one in found if one.in_doubt]
    for one in unused:
        print(f"{decimal(one.size):>10}  {one.folder.relative_to(folder)}  {one.name or '(unfinished)'}")
    if not unused:
        print("Nothing to delete.")
    elif delete:
        print(f"Deleted: {_total(unused)}.")
        for one in unused:
            for path in files_in(one.folder):
                print(f"Kept, since it is not as Rearing wrote it: {path}")
    else:
        print(f"Not used by the study as it was last run: {_total(unused)}. Add --delete to delete them.")
    if kept:
        print(f"Kept, since the unfinished study may yet use them: {_total(kept)}.")


def _total(leftovers: list[cleaning.Leftover]) -> str:
    return f"{len(leftovers):,} ({decimal(sum(one.size for one in leftovers))})"
