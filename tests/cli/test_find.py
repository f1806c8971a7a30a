import json

import pytest
import typer
from typer.testing import CliRunner

from rearing.cli.find import find
from rearing.errors import InputError


def run(*arguments):
    app = typer.Typer()
    app.command()(find)
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture
def text(tmp_path, english_pipeline):
    path = tmp_path / "a.txt"
    lines = "Nothing.\n\nSo \x1b[red] é. It took a good ten days and an extra 3 hours.\n"
    path.write_text(lines, encoding="utf-8")
    return path


def test_json_has_a_line_for_each_instance(text):
    result = run("aann", text.parent, "--format", "jsonl", "--split-sentences")
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == {
        "file": str(text),
        "line": 3,
        "text": "It took a good ten days and an extra 3 hours.",
        "slots": {"article": "a", "adjective": "good", "numeral": "ten", "noun": "days"},
        "start": 8,
        "end": 23,
    }
    assert second["slots"]["numeral"] == "3"
    assert "2 found, in 1 of" in result.stderr


def test_the_concordance_lines_instances_up_and_marks_slots(text):
    first, second = run("aann", text).stdout.splitlines()
    assert "So  [red] é. It took [article a] [adjective good] [numeral ten] [noun days] and an" in first
    assert first.index("[article a]") == second.index("[article an]")
    assert first.endswith(f"({text}:3)")


def test_the_filter_can_be_turned_off(text, tmp_path):
    mine = tmp_path / "mine.yaml"
    mine.write_text("pattern: word=ten any\nfilter: word=years\nexamples: {positive: ten years}\n")
    arguments = [mine, text, "--pipeline", "blank:en", "--cache", tmp_path / "tags"]
    assert run(*arguments).stdout == ""
    assert "ten days" in run(*arguments, "--no-filter").stdout
    assert list((tmp_path / "tags").rglob("*.arrow"))


def test_bad_input_is_an_input_error(text):
    with pytest.raises(InputError, match="Did you mean 'aann'"):
        run("aan", text)
    with pytest.raises(InputError, match="no such file"):
        run("aann", text.with_name("b.txt"))
    with pytest.raises(InputError, match="spacy download"):
        run("aann", text, "--pipeline", "xx_none_sm")
