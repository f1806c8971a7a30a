"""The `rearing` command. Each command imports what it needs when it is called, so that help is quick."""

import io
import logging
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from rearing.cli import audit, data, grammar, study
from rearing.cli.cancel import cancel
from rearing.cli.clean import clean
from rearing.cli.export import export
from rearing.cli.find import find
from rearing.cli.init import init
from rearing.cli.items import items
from rearing.cli.plan import plan
from rearing.cli.power import power
from rearing.cli.schema import schema
from rearing.cli.score import score
from rearing.cli.surprisal import surprisal
from rearing.errors import InputError, StudyFailed

# Typer's boxed help shows a flag as `--version <bool>`, as if it took a value. Its plain help does not.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (init, plan, study.run, study.status, study.report, power, cancel, clean, find, score):
    app.command()(command)
for tool in (items, surprisal, export, schema):
    app.command()(tool)
for name, group in {"audit": audit, "data": data, "grammar": grammar}.items():
    app.add_typer(group.app, name=name)
for commands in (app, audit.app, data.app, grammar.app):
    for entry in commands.registered_commands:
        # Without this, a list of commands cuts each one's first sentence short.
        entry.short_help = (entry.callback.__doc__ or "").strip().partition("\n")[0]


def _show_version(asked: bool) -> None:
    if asked:
        print(version("rearing"))
        raise typer.Exit


@app.callback()
def _rearing(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Controlled-rearing studies of language models: one study file in, a report out."""


def main() -> None:
    """Runs the command that was typed. Bad input exits with status 2, and a failed study with 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Results hold users' text, whatever the locale.
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("warning: %(message)s"))
    logging.getLogger("rearing").handlers = [handler]
    try:
        app(prog_name="rearing")
    except InputError as error:
        _stop(str(error), 2)
    except StudyFailed as error:
        _stop(str(error), 1)
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)


def _stop(message: str, status: int) -> NoReturn:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(status)
