"""`rearing data`: published data sets, fetched and checked."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, help="Fetch and check published data sets.")


@app.command()
def get(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A data set that `rearing data list` names.")],
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fill DIR/NAME, and not the data folder.")
    ] = None,
) -> None:
    """Download what is missing of a data set, check all of it, and print its folder."""
    from rearing.inputs.published.datasets import data_folder
    from rearing.inputs.published.download import get_dataset
    from rearing.inputs.text import user_path

    cache = user_path(to).absolute() if to else data_folder()
    print(get_dataset(name, cache, lambda message: print(message, file=sys.stderr)))
    if cache != data_folder():
        print(f"For a study to find it as data:{name}/..., set REARING_DATA to {cache}.", file=sys.stderr)


@app.command("list")
def list_() -> None:
    """Name the data sets, and say which are on this computer."""
    from rearing.inputs.published.datasets import data_folder
    from rearing.inputs.published.download import catalogue

    for name, dataset in catalogue().items():
        here = [dataset.complete(file, data_folder() / name) for file in dataset.files]
        if all(here):
            state = "here"
        elif any(here):
            state = f"{sum(here)} of {len(here)} files here"
        else:
            state = "not here"
        print(f"{name} ({state})\n  {dataset.about}\n  Terms: {dataset.terms}")
    print(f"\nThe data folder is {data_folder()}. Set REARING_DATA to choose another.")
