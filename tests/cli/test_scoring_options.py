"""Each option of `rearing score` and `rearing surprisal` changes something, and neither destroys a file."""

import io

import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.figure import Figure

from rearing.corpus.tokenizer import train_bpe
from rearing.files import write_json
from rearing.inputs.python.usercode import read_code
from rearing.models.architectures.python import PythonSettings
from rearing.models.saved import save_network

BIGRAM = """
from torch import nn

def build(vocabulary):
    return nn.Embedding(vocabulary, vocabulary)
"""
FILES = {
    "items.csv": "item,prefix,good,bad,other,whole,kind,rating\n"
    "1,We spent,five days,days,we,I had five days,x,2\n"
    "2,We,spent,days spent five,five,They spent it,y,5\n",
    "cells.csv": "item,order,size,start,end\n1,plain,s,We,spent\n1,odd,l,spent,We\n",
    "more.csv": "kind,weight\nx,1\ny,9\n",
    "lines.txt": "We spent\nspent We days\n",
    "words.csv": "Word,Story,Place,RT,tokens\nspent,a,2,301,x\nWe,a,1,0.50,y\ndays,b,3,,z\n",
}


@pytest.fixture
def use(cli, tmp_path, monkeypatch):
    """Runs a command on a run of a user's own network, in a folder with FILES."""
    monkeypatch.chdir(tmp_path)
    for name, text in {**FILES, "mine.py": BIGRAM}.items():
        (tmp_path / name).write_text(text)
    tokenizer, run = train_bpe(["We spent five days"] * 2, 280, False), tmp_path / "run"
    settings, size = (
        PythonSettings(type="python", code=read_code("mine.py:build", tmp_path)),
        tokenizer.get_vocab_size(),
    )
    run.mkdir()
    torch.manual_seed(0)
    save_network(run, settings.build(size), settings, size)
    tokenizer.save(str(run / "tokenizer.json"))
    np.save(run / "counts.npy", np.arange(size))
    write_json(run / "run.json", {"training": {"sequences": "blocks", "block_length": 32}})

    def call(line):
        command, *rest = line.split()
        return cli(command, "run", *rest, "--run-code")

    return call


def table(output):
    return pd.read_csv(io.StringIO(output), dtype=str, keep_default_na=False)


@pytest.mark.parametrize("command", ["score", "surprisal"])
def test_a_users_network_runs_only_with_run_code(use, cli, command):
    file = "items.csv" if command == "score" else "lines.txt"
    status, _, err = cli(command, "run", file)
    assert (status, "add --run-code" in err) == (2, True)
    assert use(f"{command} {file}")[0] == 0


@pytest.mark.parametrize(
    ("plain", "option"),
    [
        ("score items.csv", "--id kind"),
        ("score items.csv", "--prefix other"),
        ("score items.csv", "--good other"),
        ("score items.csv", "--bad bad --bad other"),
        ("score items.csv", "--variants other,bad"),
        ("score cells.csv --factors order --regions start", "--factors size"),
        ("score cells.csv --factors order --regions start", "--regions end"),
        ("score items.csv", "--sentence whole"),
        ("score items.csv", "--separator none"),
        ("score items.csv", "--metric slor"),
        ("score items.csv", "--end"),
        ("score items.csv", "--set exclude=2"),
        ("score items.csv", "--set join.m.table=more.csv --set join.m.on=kind --set where.weight.above=5"),
        ("score items.csv", "--set end=true"),
        ("score lines.txt --first good", "--first bad"),
        ("surprisal lines.txt", "--boundary-correction"),
        ("surprisal items.csv --column good", "--column bad"),
        ("surprisal items.csv --column good", "--keep-columns"),
        ("surprisal words.csv --column word", "--words"),
        ("surprisal words.csv --words", "--group story"),
        ("surprisal words.csv --words", "--position place"),
        ("surprisal words.csv --words", "--separator none"),
    ],
)
def test_each_option_changes_the_table(use, plain, option):
    (before, without, _), (after, with_it, err) = use(plain), use(f"{plain} {option}")
    assert (before, after) == (0, 0), err
    assert without != with_it


@pytest.mark.parametrize("line", ["score items.csv", "surprisal lines.txt"])
def test_the_device_can_be_chosen(use, monkeypatch, line):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    status, _, err = use(f"{line} --device cuda")
    assert (use(f"{line} --device cpu")[0], status, "the device is cuda" in err) == (0, 2, True)


def test_score_reports_by_group_and_against_ratings_and_names_what_it_leaves(use):
    _, out, err = use("score items.csv --set groups=kind --set ratings=rating --set cluster=kind")
    first, first_bad, second, _ = table(out)["logprob"].astype(float)
    assert f"Where kind is x: {first > first_bad:.1%} of 1 item." in err
    assert f"with rating: {np.sign(second - first):.3f}." in err
    assert "Columns that are not scored: other, whole." in err
    assert "`cluster` has no effect outside a study" in err
    assert "Did you mean 'groups'" in use("score items.csv --set group=kind")[2]
    assert "'good' is given twice" in use("score items.csv --good other --set good=bad")[2]


def test_score_judges_predictions_and_gives_preferences(use):
    cells = "score cells.csv --factors order --regions start,end"
    _, out, err = use(f"{cells} --prediction end[plain]<end[odd] --prediction end[plain]>end[odd]")
    logprobs = table(out).set_index("variant")["logprob"].astype(float)
    holds = logprobs["plain:end"] > logprobs["odd:end"]
    for number, share in enumerate([holds, not holds], 1):
        assert f"Prediction {number}. Accuracy by summed log-probability: {share:.1%}" in err
    assert "the test has no `predictions`" in use(cells)[2]
    status, _, err = use(f"{cells} --prediction end[plain]<end[even]")
    assert (status, "no cell 'even'" in err) == (2, True)

    _, out, err = use("score items.csv --variants other --variants bad --set groups=kind")
    other, bad, *_ = table(out)["logprob"].astype(float)
    assert f"Where kind is x: a mean preference of {other - bad:+.3f} nats" in err
    assert "Accuracy" not in err


def test_words_keep_their_rows_and_columns_and_are_scored_in_context(use):
    _, out, err = use("surprisal words.csv --group story --position place")
    assert out.splitlines()[0] == "Word,Story,Place,RT,tokens_,surprisal_bits,tokens"
    assert list(table(out)["RT"]) == ["301", "0.50", ""]
    sentence = table(use("surprisal lines.txt")[1])["surprisal_bits"]
    assert list(table(out)["surprisal_bits"][:2]) == [sentence[1], sentence[0]]
    assert "is scored alone" in use("surprisal words.csv --column word")[2]


@pytest.mark.parametrize(
    "line",
    [
        "score items.csv --out {}.csv",
        "surprisal lines.txt --out {}.csv",
        "surprisal words.csv --words --out {}.csv",
        "surprisal lines.txt --plot {}.pdf",
        "surprisal lines.txt --plot {}.png",
    ],
)
def test_an_earlier_output_is_replaced_and_a_users_file_is_not(use, tmp_path, line):
    (tmp_path / "theirs.csv").write_text("item,variant,logprob,tokens,my note\n1,good,-1,1,odd\n")
    for ending in ("pdf", "png"):
        Figure().savefig(tmp_path / f"theirs.{ending}", dpi=200)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    assert [use(line.format("ours"))[0] for _ in range(2)] == [0, 0]
    status, _, err = use(line.format("theirs"))
    assert (status, "not an earlier output" in err) == (2, True)
    assert before == {path: path.read_bytes() for path in before}


def test_a_file_that_the_test_reads_is_never_the_output(use, tmp_path):
    status, _, err = use("score items.csv --set join.m.table=more.csv --set join.m.on=kind --out more.csv")
    assert (status, "uses this file already" in err) == (2, True)
    assert (tmp_path / "more.csv").read_text() == FILES["more.csv"]
