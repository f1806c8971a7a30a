"""The studies of the stack paper, shrunk, from their files to their reports."""

from itertools import combinations
from pathlib import Path

import pytest

import rearing
from rearing.report.blocks import Picture
from rearing.report.figures.canvas import Gallery
from rearing.study.file.load import load_study

EIGHT = Path(__file__).parents[2] / "benchmarks" / "studies" / "stack-claim-eight.yaml"
SETS = ["validation", "short", "medium", "long", "rel", "conj1", "conj2", "nested"]
PAIRS = ["case", "crossing-plain", "crossing-rel", "crossing-conj1", "crossing-conj2", "crossing-nested"]
SIZES = {"train": 120, **dict.fromkeys(SETS, 6), **dict.fromkeys(PAIRS, 0)}
DOSED = {**dict.fromkeys(SIZES, 0), "train": 120, "validation": 6, "crossing-plain": 6, "crossing-rel": 6}
QUICK = {"seeds": [1], "training.epochs": 1, "tuning": None}
SHRUNK = {
    "typology-medium": {"corpus.languages": ["00000", "11111"], "corpus.sentences": SIZES, "analysis": None},
    "crossing": {"sweep.clauses": [0, 50, 100], "conditions.dose-$clauses.sentences": DOSED},
    EIGHT: {"corpus.languages": ["00000"], "corpus.sentences": SIZES},
}


@pytest.mark.parametrize("study", SHRUNK, ids=lambda study: Path(study).stem)
def test_it_answers_all_its_questions(study, done, tmp_path, monkeypatch):
    monkeypatch.setattr(Gallery, "add", lambda self, name, caption, *data: Picture(name, caption, "", 0))
    tables = rearing.run(study, tmp_path, overrides={**QUICK, **SHRUNK[study]}, jobs=1)
    assert tables["runs"]["status"].eq("done").all() and tables["answers"]["estimate"].notna().all()
    if study == "crossing":  # Every dose has the same pairs, so more doses give no more templates.
        assert tables["moved_items"]["text"].str.split().str.len().ge(11).all()
        clusters = tables["answers"].set_index("question")["clusters"]
        assert clusters["stacks"] == clusters["none"]
    page = (tmp_path / "report.html").read_text()
    assert all(question.ask in page for question in load_study(study).settings.questions.values())


def test_the_eight_languages_balance_each_pair_of_switches():
    codes = list(load_study(EIGHT).corpora.conditions)
    for first, second in combinations(range(5), 2):
        assert sorted(code[first] + code[second] for code in codes) == sorted(["00", "01", "10", "11"] * 2)
