import csv
import io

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
