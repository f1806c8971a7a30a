"""Parsing on several cores, into the user's cache."""

from contextlib import ExitStack

from filelock import FileLock

import rearing
from rearing.corpus.annotation import annotate
from rearing.corpus.annotation.annotate import Annotator
from rearing.study.engine.crew import StepCrew
from rearing.study.engine.store import Store


def test_a_crew_annotates_as_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(annotate, "_WORTH_A_CREW", 100)
    monkeypatch.setattr(annotate, "_BATCH_CHARACTERS", 50)
    texts = [f"Line {number} isn't long." for number in range(40)]
    with ExitStack() as at_end:
        crew = StepCrew(Store(tmp_path), 2, at_end, lambda: None)
        annotator = Annotator("blank:en", frozenset(), tmp_path / "cache", crew, everything=True)
        assert annotator.annotate(texts) == Annotator("blank:en", frozenset(), everything=True).annotate(
            texts
        )
        assert annotator._nlp is None and len(crew._workers) == 2


def test_a_step_that_finds_its_lines_parsed_holds_no_other_up(tmp_path, monkeypatch):
    monkeypatch.setattr(annotate, "_WORTH_A_CREW", 1)
    store, texts = Store(tmp_path), ["A line."]
    other_step = Annotator("blank:en", frozenset(), tmp_path / "cache", everything=True)
    with ExitStack() as at_end:
        crew = StepCrew(store, 2, at_end, before_waiting=lambda: other_step.annotate(texts))
        Annotator("blank:en", frozenset(), tmp_path / "cache", crew, everything=True).annotate(texts)
        with FileLock(store.work("crew.lock"), timeout=0):
            assert other_step.lines_annotated == 1 and not crew._workers


def test_a_second_study_parses_nothing_again(study, done, no_page, monkeypatch, tmp_path):
    monkeypatch.setenv("REARING_PARSES", str(tmp_path / "parses"))
    quick = {"models": {"gram": {"type": "ngram"}}, "training": None}
    rearing.run(study, "first", overrides=quick)
    shards = sorted((tmp_path / "parses").rglob("*.arrow"))
    rearing.run(study, "second", overrides=quick)
    assert shards and sorted((tmp_path / "parses").rglob("*.arrow")) == shards
    assert done.count("search for very") == 2
