import json

import pytest
import typer
from rich.cells import cell_len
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


@pytest.fixture
def everything(tmp_path):
    (tmp_path / "all.py").write_text("def any_text(text):\n    return True\n")
    return f"{tmp_path / 'all.py'}:any_text"


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ([], 3),
        (["--split-sentences"], 4),
        (["--speakers", "MOT,FAT"], 2),
        (["--except-speakers", "CHI", "--except-speakers", "MOT"], 1),
        (["--where", "age=2,4"], 2),
        (["--where", "age=2", "--where", "speaker=CHI"], 1),
    ],
)
def test_each_option_of_reading_changes_what_find_and_audit_read(cli, tmp_path, everything, options, count):
    (tmp_path / "a.csv").write_text("age,speaker,gloss\n2,MOT,Look. A cat.\n2,CHI,cat\n3,FAT,Yes\n")
    arguments = [everything, tmp_path / "a.csv", "--column", "gloss", *options]
    assert f"{count} found" in cli("find", *arguments)[2]
    assert f"{count} hits" in cli("audit", "draw", *arguments, "--out", tmp_path / "s.csv")[2]


def test_all_that_goes_unused_is_named(cli, tmp_path, everything):
    (tmp_path / "a.txt").write_text("A line.")
    options = ["--column", "gloss", "--speakers", "MOT", "--pipeline", "blank:de", "--cache", tmp_path / "c"]
    status, _, err = cli("find", everything, tmp_path, *options, "--no-filter")
    assert status == 0 and "not read: all.py" in err
    for name in ("`column`", "`speakers`", "--pipeline", "--cache", "--no-filter"):
        assert f"{name} has no effect" in err
    assert "is not COLUMN=VALUE" in cli("find", everything, tmp_path, "--where", "age")[2]


def test_a_pattern_finds_chinese_or_says_why_it_cannot(cli, tmp_path):
    (tmp_path / "a.txt").write_text("门被打开了。\n今天的杯子被打破了。\n他来了。\n", encoding="utf-8")

    def search(words, example, pipeline):
        lines = [f"classes: {{bei: {{word: {words}}}}}", "pattern: [{marker: bei}, any]", "filter: bei any"]
        (tmp_path / "c.yaml").write_text("\n".join([*lines, f"examples: {{positive: {example}}}"]), "utf-8")
        return cli("find", tmp_path / "c.yaml", tmp_path / "a.txt", "--pipeline", pipeline)

    _, out, err = search("被", "他被打了", "blank:zh")
    assert [cell_len(line.partition("[marker 被]")[0]) for line in out.splitlines()] == [40, 40]
    assert "warning" not in err
    assert "lists 遭到, which the pipeline 'blank:zh' cuts" in search("[被, 遭到]", "他被打了", "blank:zh")[2]
    assert "or blank:zh" in search("被", "他被打了", "blank:en")[2]
    assert "takes '门被打开了' for one word" in search("被", "他 被 打 了", "blank:en")[2]


def test_a_cache_leaves_other_files_in_its_folder_alone(text, tmp_path):
    run("aann", text, "--cache", tmp_path / "tags")
    (folder,) = (tmp_path / "tags").iterdir()
    (folder / "mine.arrow").write_text("mine")
    assert run("aann", text, "--cache", tmp_path / "tags").stdout
    assert (folder / "mine.arrow").read_text() == "mine"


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
