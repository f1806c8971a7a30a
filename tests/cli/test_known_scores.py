"""distilgpt2's scores on small files of the kinds that the field publishes, against known values."""

import io
from functools import cache

import pandas as pd
import pytest

from rearing.scoring.scorers import load

loaded_once = cache(load.load_model)


@pytest.fixture
def use(cli, shared_data, distilgpt2, monkeypatch):
    monkeypatch.setattr(load, "load_model", loaded_once)

    def call(command, file, *options):
        status, out, err = cli(command, distilgpt2, shared_data.parent / "cases" / file, *options)
        assert status == 0, err
        return pd.read_csv(io.StringIO(out)), err

    return call


@pytest.mark.parametrize(
    ("arguments", "logprobs", "said"),
    [
        ("no_space.csv", [-15.017, -19.542, -17.407, -18.470], "`separator: none`"),
        ("no_space.csv --separator none", [-15.017, -19.542, -17.407, -18.470, -21.124, -36.446], "100.0%"),
        ("dialogue.jsonl", [-46.414, -58.234], "66.7% of 12"),
        ("no_id.jsonl", [-32.0525, -38.9022], "100.0%"),
        ("other_names.csv", [-32.0525, -38.9022], "'source_sentence' is taken for the good"),
        ("bad_then_good.txt --first bad", [-36.9395, -43.4364], "100.0% of 2"),
    ],
)
def test_scores(use, arguments, logprobs, said):
    scores, err = use("score", *arguments.split())
    assert scores["logprob"][: len(logprobs)].tolist() == pytest.approx(logprobs, abs=1e-3)
    assert said in err


def test_two_predictions(use):
    first, second = use("score", "two_predictions.json")[1].splitlines()
    assert ": 100.0% of 3 items" in first and ": 0.0% of 3 items" in second


def test_a_word_a_row(use):
    words, _ = use("surprisal", "words.tsv", "--column", "word", "--group", "text")
    assert list(words) == ["word", "position", "text", "surprisal_bits", "tokens"]
    expected = [6.56, 15.57, 10.42, 3.21, 6.40, 3.83, 12.11]
    assert words["surprisal_bits"].tolist() == pytest.approx(expected, abs=0.006)


def test_a_story_longer_than_the_window(use):
    words, err = use("surprisal", "story.txt")
    assert (len(words), words["surprisal_bits"].notna().all(), "overlap by 512" in err) == (1080, True, True)


def test_no_bos_changes_a_score_and_an_idle_flag_is_named(use):
    plain, _ = use("score", "no_space.csv")
    assert use("score", "no_space.csv", "--no-bos", "--bos")[0].equals(plain)
    bare, err = use("score", "no_space.csv", "--no-bos", "--run-code", "--metric", "slor")
    assert (plain["logprob"] != bare["logprob"]).all()
    assert "--run-code has no effect" in err and "so `mean` is used" in err
