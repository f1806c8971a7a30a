"""The studies in examples/, shrunk."""

import lzma
import re
from pathlib import Path

import pytest

import rearing
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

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


def test_the_recipes_are_whole_studies(english_pipeline, tmp_path):
    page = (EXAMPLES.parent / "docs/recipes.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(text)
    (tmp_path / "english").mkdir()
    (tmp_path / "english/a.txt").write_text("\n".join(f"We saw {number} cats." for number in range(50_000)))
    polarity, passives = (make_plan(load_study(tmp_path / name)) for name in ("alone.yaml", "thinned.yaml"))
    assert [one["name"] for one in polarity.design["questions"]] == ["curve-negation", "curve-conditional"]
    assert [one["name"] for one in passives.design["questions"]] == ["dose"]
