import json
from types import SimpleNamespace

import pandas as pd
import pytest

from rearing.corpus.tokenizer import train_bpe
from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import write_suite
from rearing.study.engine.plan import Step
from rearing.study.engine.worker import Job
from rearing.study.steps.tests.overlap import FindOverlap

SENTENCES = {"1": ["cats sleep", "cats sleeps"], "2": ["dogs bark", "dogs barks"]}


@pytest.fixture
def overlap(tmp_path):
    items = [
        {
            "item_number": item,
            "conditions": [
                {"condition_name": name, "regions": [{"region_number": 1, "content": text}]}
                for name, text in zip("ab", texts, strict=True)
            ],
        }
        for item, texts in SENTENCES.items()
    ]
    (tmp_path / "s.json").write_text(json.dumps({"predictions": ["(1;%a%) < (1;%b%)"], "items": items}))
    write_suite(tmp_path / "items", read_test(Items(items="s.json"), tmp_path.joinpath))
    for name in ("words", "letters", "out"):
        (tmp_path / name).mkdir()
    known = [text for texts in SENTENCES.values() for text in texts] * 2
    train_bpe(known, 400, False).save(str(tmp_path / "words" / "tokenizer.json"))
    train_bpe(["zz zz"], 400, False).save(str(tmp_path / "letters" / "tokenizer.json"))
    (tmp_path / "train.txt").write_text("He said dogs barks.\n")

    def run(*tokenizers):
        inputs = {"items": tmp_path / "items", "text:c": tmp_path}
        inputs |= {f"tokens:{name}": tmp_path / name for name in tokenizers}
        job = Job(Step("overlap", "o"), "", SimpleNamespace(work=lambda key: tmp_path), inputs, {}, 1)
        FindOverlap(measure={"items": "s.json"}, limits={"opt": 4}).run(job)
        return pd.read_parquet(tmp_path / "out" / "set_aside.parquet").to_numpy().tolist()

    return run


def test_any_sentence_of_a_suites_item_sets_it_aside(overlap):
    assert overlap("words") == [["2", "dogs barks", "c", "in training text"]]


def test_lengths_are_checked_with_every_tokenizer(overlap):
    with pytest.raises(InputError, match="'opt' learns 4 positions"):
        overlap("words", "letters")
