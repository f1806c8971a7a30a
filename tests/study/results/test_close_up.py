"""The items that moved most, from a study's stored scores to its page, and the answers in the terminal."""

import html
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rearing.report.blocks import Picture
from rearing.report.figures.canvas import Gallery

STUDY = """\
corpus: {text: text, validation_words: 200, tokenizer: {vocabulary: 300}, redraw: true}
conditions:
  original: []
  enriched: [{inject: extra.txt, times: 30}]
models:
  tri: {type: ngram, order: 3}
seeds: [1, 2]
tests:
  pairs: {items: pairs.csv, search: none}
questions:
  helps: {ask: "Does it help?", compare: [enriched, original], outcome: margin}
"""
GOOD = ["very big cats", "<b>old</b> dogs", *(f"{number} hens" for number in range(23))]


def read(name):
    return pd.read_csv(f"out/results/{name}.csv", dtype={"item": str})


def test_the_items_that_moved_most_with_their_words_and_without(study, done, cli, monkeypatch):
    monkeypatch.setattr(Gallery, "add", lambda self, name, caption, *data: Picture(name, caption, "", 1))
    study.write_text(STUDY)
    (study.parent / "extra.txt").write_text("we saw very big cats\nwe saw <b>old</b> dogs\n")
    items = pd.DataFrame({"prefix": "we saw", "good": GOOD, "bad": "cats big very"})
    items.to_csv(study.parent / "pairs.csv", index=False)
    status, out, errors = cli("run", study, "--out", "out")
    assert status == 0, errors

    answer = read("answers")["answer"].item()
    after = " ".join(out.rpartition("\nAnswers\n")[2].split())
    assert after.startswith(f"Does it help? {answer}") and "Caution: " in after and "Accuracy\n" in out

    margins = read("items").groupby(["condition", "item"])["margin"].mean()
    shifts = (margins["enriched"] - margins["original"]).sort_values(key=abs, ascending=False)
    moved, words = read("moved_items"), read("moved_words")
    assert list(moved["in_a"] - moved["in_b"]) == pytest.approx(list(shifts[:20]))
    assert list(moved["in_a"]) == pytest.approx(list(margins["enriched"][moved["item"]]))
    assert set(moved["text"][:2]) == {f"we saw {good}" for good in GOOD[:2]}
    keys = ["condition", "item", "variant"]
    bits = words[words["scored"]].groupby(keys)["bits"].sum()
    nats = read("scores").groupby(keys)["logprob"].mean()
    assert len(bits) == 80 and list(bits) == pytest.approx(list(-nats[bits.index] / np.log(2)), rel=1e-5)
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert html.escape("<b>old</b>") + "<small>" in page and "<b>old" not in page

    monkeypatch.setattr("rearing.scoring.measures.word_surprisals._FILE", "absent")  # as in release 1
    assert cli("report", "out")[0] == 0
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "No surprisals of words were kept for enriched or original" in page
    assert "we saw very big cats" in page and 'class="reading"' not in page
    assert not Path("out/results/moved_words.csv").exists()
