"""Each kind of test, in Chinese, through a whole study of n-gram models."""

import json
import random

import rearing

STUDY = """\
corpus: {text: text.txt, validation_words: 20, tokenizer: {type: words}}
conditions: {original: []}
models: {trigram: {type: ngram, order: 3}}
tests:
  pairs: {items: items.csv}
  regions: {items: suite.json}
  held-out: {perplexity: held.txt}
"""


def suite():
    conditions = []
    for name, classifier in {"match": "只", "mismatch": "本"}.items():
        regions = [
            {"region_number": 1, "content": "谁养了两"},
            {"region_number": 2, "content": f"{classifier}猫"},
        ]
        conditions.append({"condition_name": name, "regions": regions})
    predictions = ["(2;%match%) < (2;%mismatch%)", "(2;%match%) = (2;%mismatch%)"]
    return json.dumps({"predictions": predictions, "items": [{"item_number": 1, "conditions": conditions}]})


def test_items_predictions_and_a_perplexity_set(tmp_path):
    rng, parts = random.Random(0), ["我你她", ["买了", "有"], "两三四", ["只猫。", "本书。"]]
    files = {
        "study.yaml": STUDY,
        "text.txt": "\n".join("".join(map(rng.choice, parts)) for _ in range(800)),
        "items.csv": "item,prefix,good,bad\nnew,谁有两,只猫。,本猫。\nseen,她有两,本书。,只书。\n",
        "suite.json": suite(),
        "held.txt": "我有两只猫。\n谁有书。\n我有两只猫。\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")

    tables = rearing.run(tmp_path / "study.yaml", tmp_path / "out", jobs=1)

    assert tables["items"][["test", "item", "correct"]].to_numpy().tolist() == [
        ["pairs", "new", 1],
        ["regions:1", "1", 1],
        ["regions:2", "1", 0],
    ]
    aside = tables["set_aside"][["test", "item"]].to_numpy().tolist()
    assert sorted(aside) == [["held-out", "1"], ["held-out", "3"], ["pairs", "seen"]]
    assert tables["perplexity"].set_index("set")["tokens"]["held-out"] == 5
