from collections import Counter

import pytest

from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

CHILD = ["conditions.child-first.phases.0", "conditions.child-last.phases.1"]
ADULT = ["conditions.child-first.phases.1", "conditions.child-last.phases.0"]


def test_from_its_file_to_its_report(shrunk, excerpt, tmp_path):
    overrides = {"corpus.text": excerpt("novels_1900_1929", 400), "training.epochs": 1}
    for place in [*CHILD, "conditions.mixed.mix.0"]:
        overrides[f"{place}.text"] = excerpt("childes_ud", 400)
    overrides |= {f"{place}.train_tokens": 640 for place in CHILD}
    overrides |= {f"{place}.train_tokens": 3200 for place in ADULT}
    overrides |= {"conditions.mixed.train_tokens": 3840, "tests.verbs.count": 20}
    overrides |= {"tests.passives.items": "data:blimp/passive_1.jsonl"}
    for test in ("determiners", "reflexives", "passives"):
        overrides[f"tests.{test}.where"] = {"item": {"below": 12}}
    tables = shrunk("curriculum", overrides, "answer-first-or-mixed")

    assert list(tables["answers"]["question"]) == ["first-or-mixed", "first-or-last"]
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "matched in all the tokens that they were trained on" in page
    samples = (tmp_path / "out").glob("steps/sample-*/train.txt")
    child, adult, mixed = sorted(
        (Counter(file.read_text().splitlines()) for file in samples), key=Counter.total
    )
    assert child + adult == mixed


def test_a_part_of_a_mixture_needs_a_source_unless_the_corpus_has_one(tmp_path):
    (tmp_path / "a.txt").write_text("a b c\n" * 50)
    study = "conditions: {both: {mix: [{text: a.txt, share: 1}, {share: 5}]}}\nmodels: {m: {type: ngram}}"
    (tmp_path / "study.yaml").write_text(study)
    with pytest.raises(InputError, match="line 1: conditions.both.mix: each part of a mixture needs"):
        make_plan(load_study(tmp_path / "study.yaml"))
