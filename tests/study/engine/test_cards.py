"""How work is spread over GPUs. The cards are mocked."""

import os
import re
from collections import Counter, defaultdict
from concurrent.futures import Future

import pytest

import rearing
from rearing.errors import InputError
from rearing.files import write_json
from rearing.study import api
from rearing.study.engine import pool, runner
from rearing.study.engine.kinds import KINDS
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
        plan = Plan("study", {}, runs=[None] * 9)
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


@pytest.fixture
def devices(study, monkeypatch):
    """Runs the study on one card and four more cores, with steps that do nothing.

    Gives the devices that ran networks, for each seed or number of trial.
    """

    class Mock:
        def __init__(self, threads, card=None):
            self.card = card

        def submit(self, function, job):
            assert (job.device == "cuda") == (self.card == "0")
            if KINDS[job.step.kind].fit:
                used[re.search(r"(seed|trial) \d+", job.step.name)[0]].add(job.device)
            out = job.store.begin(job.key)
            write_json(out / "run.json", {"summary": {"device": job.device}, "key": job.key})
            (out / "corpus").mkdir()
            (out / "corpus" / "key").write_text(job.key)  # So that the conditions differ.
            job.store.finish(job.key, job.step)
            future = Future()
            future.set_result(None)
            return future

        def stop(self):
            pass

    def run(**overrides):
        used.clear()
        rearing.run(study, "out", overrides={"seeds": [1, 2, 3, 4], **overrides})
        return {number: " and ".join(found) for number, found in used.items()}

    used = defaultdict(set)
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(pool, "cpu_count", lambda: 5)
    monkeypatch.setattr(runner, "Worker", Mock)
    monkeypatch.setattr(api, "visible_cards", lambda device: ["0"])
    monkeypatch.setattr(api, "_publish", lambda *arguments: {})
    return run


def test_the_cores_beside_a_card_take_whole_seeds_and_trials(devices):
    phased = {"phases": [{}, {"edits": [{"remove": "project/very.yaml"}]}]}
    found = devices(**{"conditions.later": phased, "tuning": {"trials": 2, "learning_rate": [0.1, 0.2]}})
    seeds = {"seed 1": "cuda", "seed 2": "cuda", "seed 3": "cpu", "seed 4": "cpu"}
    assert found == {**seeds, "trial 1": "cuda", "trial 2": "cpu"}


@pytest.mark.parametrize("overrides", [{"device": "cuda"}, {"models.large": {"type": "rnn", "width": 1024}}])
def test_the_cores_train_no_large_network_and_none_that_asks_for_a_card(devices, overrides):
    assert set(devices(**overrides).values()) == {"cuda"}


def test_a_seed_stays_on_the_device_that_it_began_on(devices):
    first = devices(**{"conditions.enriched": None})
    assert first["seed 3"] == "cpu"
    assert devices(seeds=list(range(1, 13))).items() >= first.items()
