"""How work is spread over GPUs. The cards are mocked."""

import os
from collections import Counter
from concurrent.futures import Future

import pytest

from rearing.errors import InputError
from rearing.study.engine import pool, runner
from rearing.study.engine.plan import Plan, Step
from rearing.study.engine.store import Store


@pytest.fixture
def rounds(monkeypatch, tmp_path):
    """Runs eight fits and an n-gram on some cards. Gives the jobs that were at work together, by card."""
    busy, seen = [], []

    class Mock:
        def __init__(self, threads, card=None):
            self.card = card

        def submit(self, function, job):
            busy.append((self.card, job, Future()))
            return busy[-1][2]

        def stop(self):
            pass

    def finish_the_oldest(futures, *_):
        seen.append([(card, job.step.kind, job.device) for card, job, _ in busy])
        _, job, future = busy.pop(0)
        job.store.begin(job.key)
        job.store.finish(job.key, job.step)
        future.set_result(None)
        return wait(futures, 0)

    def run(cards, jobs):
        plan = Plan("study", {"device": "cuda"}, runs=[None] * 9)
        for number, kind in enumerate(["text", *["train"] * 8, "ngram"]):
            plan.steps[str(number)] = Step(kind, str(number), fingerprint=str(number))
        runner.run_steps(plan, Store(tmp_path), jobs, cards)
        return seen

    wait = runner.wait
    monkeypatch.setattr(runner, "usable_cores", lambda jobs: 2)
    monkeypatch.setattr(runner, "Worker", Mock)
    monkeypatch.setattr(runner, "wait", finish_the_oldest)
    return run


@pytest.mark.parametrize(("jobs", "loads"), [(None, [1, 1]), (1, [1]), (3, [2, 1]), (6, [3, 3])])
def test_workers_are_spread_over_the_cards(rounds, jobs, loads):
    preparing, *fitting = rounds(["4", "7"], jobs)
    assert preparing == [(None, "text", "cpu")]
    for together in fitting[: 10 - sum(loads)]:
        assert Counter(card for card, *_ in together) == dict(zip(["4", "7"], loads, strict=False))
    assert {job[1:] for together in fitting for job in together} == {("train", "cuda"), ("ngram", "cpu")}


@pytest.mark.parametrize(
    ("visible", "count", "cards"),
    [(None, 2, ["0", "1"]), ("3", 1, ["3"]), ("GPU-ab, 2,-1,0", 2, ["GPU-ab", "2"]), ("", 0, [])],
)
def test_only_the_cards_that_were_given_are_used(monkeypatch, tmp_path, visible, count, cards):
    monkeypatch.setattr(pool, "_count_cards", lambda: count)
    monkeypatch.setattr(pool, "_DRIVERS", [tmp_path])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert pool.visible_cards("auto") == cards
    assert pool.visible_cards("cpu") == []


def test_a_study_that_needs_a_card_is_refused_without_one(monkeypatch):
    monkeypatch.setattr(pool, "_count_cards", lambda: 0)
    with pytest.raises(InputError, match="device=cpu"):
        pool.visible_cards("cuda")


def test_a_workers_process_sees_its_own_card_alone():
    worker = pool.Worker(1, "0")
    try:
        assert worker.submit(os.getenv, "CUDA_VISIBLE_DEVICES").result() == "0"
    finally:
        worker.stop()
