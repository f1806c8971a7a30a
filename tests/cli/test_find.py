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


SENTENCE = "1|It|it|PRON|PRP|_|3|nsubj|_|_\n2|is|be|AUX|VBZ|_|3|{}|_|_\n3|done|do|VERB|VBN|_|0|root|_|_\n\n"


@pytest.fixture
def treebank(tmp_path):
    text = (SENTENCE.format("cop") + SENTENCE.format("aux:pass")).replace("|", "\t")
    (tmp_path / "a.conllu").write_text(text)
    return tmp_path / "a.conllu"


def test_each_sentence_of_a_treebank_is_judged_by_its_own_tree(treebank):
    found = json.loads(run("passive", treebank, "--format", "jsonl").stdout)
    assert (found["line"], found["slots"]) == (5, {"auxiliary": "is", "verb": "done"})


def test_find_and_audit_take_every_kind_of_corpus_and_detector(treebank, tmp_path, cli):
    (tmp_path / "a.jsonl").write_text('{"body": "It is done\\nNot yet"}')
    (tmp_path / "mine.py").write_text("def done(text):\n    return 'done' in text\n")
    mine = f"{tmp_path / 'mine.py'}:done"
    cases = [([mine, tmp_path / "a.jsonl", "--column", "body"], 1), ([mine, treebank], 2)]
    for n, (arguments, hits) in enumerate(cases):
        assert f"done: {hits} found" in cli("find", *arguments)[2]
        assert f"{hits} hits" in cli("audit", "draw", *arguments, "--out", tmp_path / f"{n}.csv")[2]
    # As in a removal, a text counts wherever it comes if any of its trees fits.
    assert "2 hits" in cli("audit", "draw", "passive", treebank, "--out", tmp_path / "tree.csv")[2]
