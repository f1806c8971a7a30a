from importlib.metadata import version

import pytest
from typer.main import get_command

from rearing.cli.main import app


def command_lines(command, words=()):
    yield words
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_lines(inner, (*words, name))


def test_version(cli):
    assert cli("--version") == (0, version("rearing") + "\n", "")


@pytest.mark.parametrize("words", list(command_lines(get_command(app))), ids=" ".join)
def test_help_shows_no_flag_as_taking_a_value_and_cuts_no_sentence_short(cli, words):
    status, out, _ = cli(*words, "--help")
    assert status == 0 and "--help" in out and "<bool>" not in out
    assert "..." not in out.partition("Commands:")[2]
