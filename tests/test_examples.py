"""The studies in examples/, shrunk."""

import lzma
from pathlib import Path

import pytest

import rearing

EXAMPLES = Path(__file__).parent.parent / "examples"
TINY = {"seeds": [1], "models.opt.width": 8, "models.opt.layers": 1, "training.warmup": 0}


@pytest.fixture
def little_text(shared_data, english_pipeline, tmp_path, monkeypatch):
    monkeypatch.setenv("REARING_DATA", str(shared_data))
    lines = lzma.decompress((shared_data / "english/novels_1839_1879.txt.xz").read_bytes()).splitlines()
    (text := tmp_path / "text.txt").write_bytes(b"\n".join(lines[:1000]))
    return TINY | {"corpus.text": text, "corpus.tokenizer.vocabulary": 600}


def test_dose(little_text, tmp_path):
    tables = rearing.run(EXAMPLES / "dose/study.yaml", tmp_path / "out", overrides=little_text, jobs=1)
    assert list(tables["runs"]["status"]) == ["done"] * 4
    assert list(tables["accounting"]["utterances_injected"]) == [0, 10, 100, 1000]
    assert list(tables["accuracy_sweeps"]["value"]) == [0, 10, 100, 1000]
    assert tables["accuracy_steps"]["update"].nunique() > 2
    assert "set_aside" not in tables


def test_agreement(tmp_path):
    sizes = {"train": 300, "validation": 50, "familiar": 50, "short": 20, "nested": 20}
    overrides = {"corpus.sentences": sizes, "seeds": [1], "training.epochs": 1}
    tables = rearing.run(EXAMPLES / "agreement/study.yaml", tmp_path / "out", overrides=overrides, jobs=1)
    assert list(tables["runs"]["status"]) == ["done"] * 6
    assert set(tables["accuracy"]["test"]) == {"short", "nested"}
    assert (tables["perplexity"]["perplexity"] > tables["perplexity"]["floor"]).all()
