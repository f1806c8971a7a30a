import csv
import io
import re

import pytest
from typer.testing import CliRunner

from rearing.cli.grammar import app
from rearing.errors import InputError

JAPANESE = ["cross-serial", "--language", "00000"]


def run(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_templates():
    assert run("templates", "cross-serial", "--language", "00010", "--length", 4) == "N ADJ ga VI\n"


def test_parse_draws_or_says_why_not():
    assert "->Bx\n" in run("parse", *JAPANESE, "--classes", "N ga N ga N o CAUS_ga VT")
    assert run("parse", *JAPANESE, "--classes", "N o N ga VT").startswith("Not a sentence")
    ambiguous = run("parse", *JAPANESE, "--classes", "ADJ N CONJ N ga VI", "--derivations", 5)
    assert ambiguous.count("<Φ>") == 2


def test_parse_a_file(tmp_path):
    path = tmp_path / "lines.txt"
    path.write_bytes(b"\xef\xbb\xbfN ga VI\r\n\r\nN  o VI\r\n")
    assert run("parse", *JAPANESE, "--classes", "--file", path) == "yes\tN ga VI\nno\tN  o VI\n"
    path.write_text("N ga VI\n\nN ga Lea\n")
    with pytest.raises(InputError, match="line 3: 'Lea'"):
        run("parse", *JAPANESE, "--classes", "--file", path)


def test_samples_are_glossed_seeded_and_grammatical():
    shown = run("sample", *JAPANESE, "--set", "rel", "-n", 3)
    assert shown == run("sample", *JAPANESE, "--set", "rel", "-n", 3)
    assert shown != run("sample", *JAPANESE, "--set", "rel", "-n", 3, "--seed", 1)
    sentences = shown.split("\n\n")
    words, classes = sentences[0].splitlines()
    assert len(sentences) == 3 and "REL_" in classes and words.index(" ga ") == classes.index(" ga ")
    assert run("parse", *JAPANESE, words).endswith(" S\n")
    items = list(csv.DictReader(io.StringIO(run("sample", *JAPANESE, "--set", "case"))))
    assert len(items) == 10 and list(items[0]) == ["item", "good", "bad", "template"]


def test_sample_writes_every_set(tmp_path):
    assert "train.txt: 14,000 sentences" in run(
        "sample", "six-orders", "--language", "010", "--out", tmp_path
    )
    verdicts = run("parse", "six-orders", "--language", "010", "--file", tmp_path / "validation.txt")
    assert [line[:4] for line in verdicts.splitlines()] == ["yes\t"] * 2000
    assert (tmp_path / "case.csv").read_text().startswith("item,good,bad,template\n")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["templates", "cross-serial", "--length", 3], "say which language"),
        (["templates", "cross-serial", "--language", "101", "--length", 3], "not a language code"),
        (["templates", "six-orders", "--language", "101", "--length", 3], "not among"),
        (["templates", *JAPANESE, "--length", 0], "from 1 to 64"),
        (["parse", *JAPANESE], "either a sentence or --file"),
        (["parse", *JAPANESE, "N ga VI"], "Add --classes"),
        (["sample", *JAPANESE, "--set", "lnog"], "Did you mean 'long'"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)


SMALL = r"""atoms: [S, NP]
classes:
  N: {words: 30, category: NP}
  V: {words: 30, category: S\NP}
sets:
  train: {sentences: 40, lengths: 2}
  test: {sentences: 9, lengths: 2}
pairs:
  order: {items: 5, from: test, exchange: [N, V]}
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL)
    return tmp_path / "small.yaml"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_glosses_can_be_left_out(small):
    glossed = run("sample", small, "--count", 2, "--glosses").splitlines()
    plain = run("sample", small, "--count", 2, "--no-glosses").splitlines()
    assert [line.split() for line in plain] == [glossed[0].split(), glossed[3].split()]
    assert glossed[1].split() == ["N", "V"]


@pytest.mark.parametrize("name", ["train.txt", "test.txt", "order.csv", ".rearing-sample.json"])
def test_out_never_replaces_someones_own_file(cli, small, tmp_path, name):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / name).write_text("mine")
    status, _, err = cli("grammar", "sample", small, "--out", folder)
    assert status == 2 and name in err and "--out" in err
    assert contents(folder) == {name: b"mine"}


def test_out_replaces_an_earlier_sample_until_it_is_edited(cli, small, tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")

    def sample(seed):
        return cli("grammar", "sample", small, "--out", folder, "--seed", seed)

    assert sample(1)[0] == 0
    first = contents(folder)
    (folder / ".rearing-sample.json").unlink()  # As release 1 left its folders.
    assert sample(1)[0] == sample(1)[0] == sample(2)[0] == 0
    assert contents(folder)["train.txt"] != first["train.txt"] and contents(folder)["notes.txt"] == b"mine"
    small.write_text(SMALL.replace("test", "dev"))
    assert "still holds test.txt" in sample(2)[2]
    with (folder / "order.csv").open("a") as file:
        file.write("mine,a b,b a,N V\n")
    edited = contents(folder)
    assert sample(3)[0] == 2 and contents(folder) == edited


@pytest.mark.parametrize(
    "arguments, unused",
    [
        (
            ["sample", "--out", "out", "--set", "test", "-n", 2, "--glosses"],
            ["--set", "--count", "--glosses"],
        ),
        (["sample", "--set", "order", "--glosses"], ["--glosses"]),
        (["sample", "--set", "order"], []),
        (
            ["parse", "N V", "--classes", "--file", "lines.txt", "--derivations", 2],
            ["'N V'", "--derivations"],
        ),
        (["parse", "--classes", "--file", "lines.txt"], []),
    ],
)
def test_an_option_that_does_not_apply_is_named(cli, small, monkeypatch, arguments, unused):
    monkeypatch.chdir(small.parent)
    small.with_name("lines.txt").write_text("N V\n")
    status, out, err = cli("grammar", arguments[0], small, *arguments[1:])
    assert status == 0 and out
    assert re.findall("warning: (.*) is not used", err) == unused


def test_an_unused_part_of_the_grammar_is_named(cli, small):
    small.write_text(SMALL + "variables: {K: [N, V]}\n")
    for arguments in (["sample"], ["templates", "--length", 2], ["parse", "--classes", "N V"]):
        status, _, err = cli("grammar", arguments[0], small, *arguments[1:])
        assert status == 0 and err.count("line 10: variables.K: no template uses $K") == 1


def test_a_table_is_not_judged_as_sentences(cli, small):
    small.with_name("items.csv").write_text("item,good,bad\n")
    status, _, err = cli("grammar", "parse", small, "--file", small.with_name("items.csv"))
    assert status == 2 and "a .csv file is not read here" in err


def test_sets_whose_names_differ_by_case_get_files_that_do_not(small, tmp_path):
    small.write_text(SMALL.replace("train", "Test"))
    run("sample", small, "--out", tmp_path / "out")
    assert len({path.name.lower() for path in (tmp_path / "out").glob("*.txt")}) == 2


@pytest.mark.parametrize("code, template, verdict", [("000", "N ga VI", "yes"), ("110", "VI N ga", "no")])
def test_each_command_follows_the_language(tmp_path, code, template, verdict):
    chosen = ["six-orders", "--language", code]
    assert run("templates", *chosen, "--length", 3) == template + "\n"
    (tmp_path / "line.txt").write_text("N ga VI")
    assert run("parse", *chosen, "--classes", "--file", tmp_path / "line.txt").split()[0] == verdict
    classes = run("sample", *chosen, "--set", "embedded", "-n", 1).splitlines()[1].split()
    assert classes[0 if code == "110" else -1] == "VC"
