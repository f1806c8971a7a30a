"""`rearing schema`: what editors need in order to check the files that users write."""

import json
from typing import Annotated

import typer

from rearing.errors import InputError, choices


def schema(
    kind: Annotated[
        str,
        typer.Argument(metavar="KIND", help="study, construction, grammar, rules, items, templates or site."),
    ],
) -> None:
    """Print the JSON Schema of a kind of file, with which editors complete and check it."""
    from rearing.study.file.json_schema import SCHEMAS, json_schema

    if kind not in SCHEMAS:
        raise InputError(f"there is no kind of file '{kind}'. {choices(kind, SCHEMAS)}")
    print(json.dumps(json_schema(kind), indent=1))
