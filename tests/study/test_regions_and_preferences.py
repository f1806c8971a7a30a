"""Tables of regions, tests with no right answer, and the stored words, through whole studies."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

import rearing
from rearing.corpus.tokenizer import train_bpe
from rearing.scoring.measures.word_surprisals import read_words
from rearing.study.engine.plan import Plan

STUDY = """\
corpus: {text: text, validation_words: 200, tokenizer: {vocabulary: 300}}
conditions: {original: []}
models:
  rnn: {type: rnn, width: 8, layers: 1}
  trigram: {type: ngram, order: 3}
  theirs: {type: pretrained, name: theirs}
training: {block_length: 16, batch_tokens: 512, learning_rate: 0.02, snapshots: [2]}
seeds: [1]
tests:
  suite: {items: suite.json}
  table:
    items: cells.csv
    factors: [filler, gap]
    regions: [start, object, end]
    predictions: end[what, gap] < end[that, gap]
  unjudged: {items: cells.csv, factors: [filler, gap], regions: [start, object, end], groups: kind}
  datives: {items: datives.csv, variants: [do, po], groups: kind, end: true}
"""
REACHED = """\
corpus: {text: text, validation_words: 200, tokenizer: {vocabulary: 300}}
conditions:
  original: []
  loud: [{rewrite: "mine.py:loud", reach: all}]
models:
  trigram: {type: ngram, order: 3}
  outside: {type: scores, values: sum, base: e, files: [{test: datives, tables: scores.csv}]}
tests:
  datives: {items: datives.csv, variants: [do, po], groups: kind}
"""
DATIVES = """\
item,kind,prefix,do,po
1,x,they fed,dogs fish,fish to dogs
2,y,they fed,us a horse,a horse to us
seen,y,we saw,again cats,cats again
"""


def write_regions(folder):
    rows, items = [], []
    for number, subject in enumerate(["they", "we"], 1):
        conditions = []
        for filler, gap in [("what", "gap"), ("what", "no"), ("that", "gap"), ("that", "no")]:
            words = [f"I like {filler} {subject} fed", "" if gap == "gap" else "cats", ", again ."]
            rows.append([number, subject, filler, gap, *words])
            regions = [{"region_number": place, "content": text} for place, text in enumerate(words, 1)]
            conditions.append({"condition_name": f"{filler}_{gap}", "regions": regions})
        items.append({"item_number": number, "conditions": conditions})
    columns = ["item", "kind", "filler", "gap", "start", "object", "end"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "cells.csv", index=False)
    suite = {"predictions": ["(3;%what_gap%) < (3;%that_gap%)"], "items": items}
    (folder / "suite.json").write_text(json.dumps(suite))


def write_pretrained(folder):
    tokenizer = train_bpe(["they fed cats"] * 2, 270, False)
    tokenizer.add_special_tokens(["</s>"])
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>").save_pretrained(folder)
    torch.manual_seed(0)
    config = GPT2Config(vocab_size=tokenizer.get_vocab_size(), n_embd=8, n_layer=1, n_head=1)
    GPT2LMHeadModel(config).save_pretrained(folder)


def test_every_kind_of_model_takes_them_and_keeps_its_words(study, done, tmp_path):
    study.write_text(STUDY)
    (study.parent / "datives.csv").write_text(DATIVES)
    write_regions(study.parent)
    write_pretrained(study.parent / "theirs")
    out = tmp_path / "out"
    tables = rearing.run(study, out)

    scores, items = (dict(list(tables[name].groupby("test"))) for name in ("scores", "items"))
    assert set(scores["table"]["model"]) == {"rnn", "trigram", "theirs"}
    assert list(scores["table"]["variant"][:2]) == ["what,gap:start", "what,gap:end"]
    for name in ("table", "unjudged"):
        assert list(scores[name]["logprob"]) == list(scores["suite"]["logprob"])
    assert list(items["table"]["margin"]) == list(items["suite"]["margin"])
    assert list(items["unjudged"]["item"]) == list(items["unjudged"]["cluster"]) == ["1", "2"] * 3
    assert items["unjudged"][["correct", "score", "margin"]].isna().all(axis=None)
    do, po = scores["datives"]["logprob"].to_numpy().reshape(-1, 2).T
    assert list(items["datives"]["margin"]) == pytest.approx(do - po)
    assert list(tables["set_aside"]["item"]) == ["seen"]
    for name in tables:
        if name.startswith("accuracy"):
            assert set(tables[name]["test"]) == {"suite", "table"}, name
    assert "datives" in (out / "report.html").read_text(encoding="utf-8")
    methods = (out / "methods.txt").read_text(encoding="utf-8")
    assert (
        "no right answer, and an item's preference was the score of 'do' less the other variant's" in methods
    )
    assert (
        "'unjudged' had 2 items, whose sentences were scored by the surprisal of each region, in bits."
        in methods
    )
    assert methods.count("an item was correct if the test's prediction held") == 2
    regions = tables["region_surprisals"].query("test == 'table'").set_index(["model", "cell", "region"])
    nats = scores["table"].groupby(["model", "variant"])["logprob"].mean()
    expected = {(model, *variant.split(":")): -mean / np.log(2) for (model, variant), mean in nats.items()}
    assert regions["bits"].to_dict() == pytest.approx(expected)
    assert list(regions.query("model == 'rnn' and cell == 'what,gap'")["place"]) == [
        1,
        3,
    ]  # Its object is empty.
    assert (out / "figures/regions-table.pdf").is_file()
    assert (out / "figures/preference-datives-kind.pdf").is_file()
    facts = Plan.load(out).tests["datives"]
    assert (facts["variants"], facts["columns"]) == (["do", "po"], ["kind", "prefix", "do", "po"])

    stored = list(out.glob("steps/*/words.arrow"))
    assert len(stored) == 12 and "words" not in tables
    for folder in (path.parent for path in stored):
        words, own = (
            read_words(folder, ["2"]),
            pd.read_parquet(folder / "scores.parquet").query("item == '2'"),
        )
        bits = words[words["scored"]].groupby("variant")["bits"].sum()
        nats = own.groupby(own["variant"].str.split(":").str[0])["logprob"].sum()
        assert (bits * -np.log(2)).to_dict() == pytest.approx(nats.to_dict())


def test_a_preference_follows_edits_and_may_be_scored_elsewhere(study, done, no_page, tmp_path):
    files = {
        "study.yaml": REACHED,
        "datives.csv": DATIVES,
        "mine.py": "def loud(text):\n    return text.upper()\n",
        "scores.csv": "item,do,po\n1,-1,-3\n2,-5,-4\nseen,-1,-1\n",
    }
    for name, text in files.items():
        (study.parent / name).write_text(text)
    tables = rearing.run(study, tmp_path / "out")

    items = tables["items"]
    assert list(items["margin"][items["model"] == "outside"]) == [2, -1]
    assert (len(items), items["margin"].count(), items["correct"].count()) == (6, 6, 0)
    assert "accuracy" not in tables
    outside = tables["preferences"].query("model == 'outside'").fillna({"value": ""})
    assert outside.set_index("value")["preference"].to_dict() == {"": 0.5, "x": 2, "y": -1}
    words = [read_words(path.parent, ["1"]) for path in tmp_path.glob("out/steps/*/words.arrow")]
    assert {" ".join(one["word"][:4]) for one in words} == {"they fed dogs fish", "THEY FED DOGS FISH"}
