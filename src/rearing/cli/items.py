"""`rearing items`: the items that a file of templates makes, to read before a study runs."""

from typing import Annotated

import typer

from rearing.cli.scoring import warn, write_table
from rearing.errors import InputError
from rearing.inputs.presets import locate


def items(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A YAML file of item templates, or a preset.")],
    count: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many to make. By default, as the file says.")
    ] = None,
) -> None:
    """Print, as CSV, the test items that a file of templates makes."""
    from rearing.scoring.items.settings import MAX_MADE
    from rearing.scoring.items.templates.make import make_items

    if count and count > MAX_MADE:
        raise InputError(f"{count:,} is over the limit of {MAX_MADE:,} items. Lower it.", "--count")
    write_table(make_items(locate("items", file), count, warn).table, None)
