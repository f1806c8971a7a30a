"""`rearing export`"""

import sys
from pathlib import Path
from typing import Annotated

import typer


def export(
    run: Annotated[Path, typer.Argument(help="A trained run's folder: OPT or an n-gram model.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write a run as a Hugging Face folder, or an n-gram model as an ARPA file."""
    from rearing.scoring.export.run import export_run

    print(f"Wrote {', '.join(export_run(run, folder))} to {folder}.", file=sys.stderr)
