import io

import numpy as np
import pandas as pd
import pytest

RULES = "1\tROOT\tN VP\r\n1\tVP\tN V\t1\r\n3\tN\tcats\r\n1\tN\tdogs\r\n1\tV\tsee\r\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.gr").write_text("# Nothing yet.\n")
    (tmp_path / "toy.gr").write_bytes(RULES.encode())


def test_sample_writes_ten_thousand_sentences_and_the_probabilities_of_the_tests(cli, tmp_path):
    status, out, err = cli("grammar", "sample", "toy.gr", "--out", "data")
    assert status == 0 and "language 0" in err and "1,000 are in training too" in out
    assert len((tmp_path / "data/train.txt").read_text().splitlines()) == 10_000
    lines, table = (tmp_path / "data/test.txt").read_text().splitlines(), pd.read_table("data/logprobs.tsv")
    expected = [0.75 ** line.count("cats") * 0.25 ** line.count("dogs") for line in lines]
    assert np.exp(table["logprob"]).tolist() == pytest.approx(expected)
    assert f"test.txt: 1,000 sentences, floor {np.exp(-table['logprob'].sum() / 4000):.2f}" in out

    assert cli("grammar", "sample", "toy.gr", "--out", "data", "--language", 1, "-n", 7)[::2] == (0, "")
    assert len((tmp_path / "data/train.txt").read_text().splitlines()) == 7
    for first, second in zip(lines, (tmp_path / "data/test.txt").read_text().splitlines(), strict=True):
        assert second.split() == [first.split()[place] for place in (0, 2, 1)]


def test_sample_prints_sentences_glosses_and_tables(cli):
    plain = cli("grammar", "sample", "toy.gr")[1]
    assert len(plain.splitlines()) == 10 and plain != cli("grammar", "sample", "toy.gr", "--seed", 1)[1]
    assert cli("grammar", "sample", "toy.gr", "-n", 1, "--glosses")[1].splitlines()[1] == "N    N    V"
    table = pd.read_csv(io.StringIO(cli("grammar", "sample", "relative-questions", "--set", "deciding")[1]))
    assert list(table) == ["item", "prompt", "target", "linear"] and len(table) == 10


def test_parse_shows_the_tree_or_the_pieces(cli, tmp_path):
    out = cli("grammar", "parse", "toy.gr", "cats see dogs", "--language", 1)[1]
    assert "(ROOT (N cats) (VP (V see) (N dogs)))" in out and f"{np.log(3 / 16):.6f}" in out
    out = cli("grammar", "parse", "toy.gr", "cats see dogs")[1]
    assert out.startswith("Not a sentence") and "(VP (N cats) (V see))\n(N dogs)" in out
    (tmp_path / "lines.txt").write_text("cats dogs see\ncats see dogs\n")
    assert (
        cli("grammar", "parse", "toy.gr", "--file", "lines.txt")[1]
        == "yes\tcats dogs see\nno\tcats see dogs\n"
    )


def test_a_formal_language_is_given_by_its_name_or_by_a_file(cli, tmp_path):
    assert cli("grammar", "parse", "dyck", "(1 (2 )1 )2")[1].startswith("Not a string")
    assert cli("grammar", "parse", "shuffled-dyck", "(1 (2 )1 )2")[1].startswith("A string")
    (tmp_path / "runs.yaml").write_text("formal: anbn\nlengths: 4\nsentences: 20\n")
    assert cli("grammar", "sample", "runs.yaml", "-n", 2)[1] == "a a b b\n" * 2
    assert "train.txt: 20 sentences, floor 1.00" in cli("grammar", "sample", "runs.yaml", "--out", "data")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("parse", "toy.gr", "cat see"), "Did you mean 'cats'"),
        (("parse", "toy.gr", "N V", "--classes"), "--classes is for a categorial grammar"),
        (("parse", "toy.gr", "cats " * 501), "limit of 500"),
        (("sample", "toy.gr", "--language", "01"), "one digit"),
        (("sample", "toy.gr", "--set", "tests"), "Did you mean 'test'"),
        (("sample", "toy.gr", "-n", 10**7), "over the limit"),
        (("sample", "empty.gr"), "no rules in it"),
        (("sample", "dyck", "--language", "0"), "no switches"),
        (("templates", "toy.gr", "--length", 3), "only a categorial grammar"),
    ],
)
def test_refusals(cli, arguments, message):
    status, _, err = cli("grammar", *arguments)
    assert status == 2 and message in err
