"""What `plan` counts. Times are only checked to be there, since they depend on the machine."""

import random
from pathlib import Path

import pytest

import rearing
from rearing.study.costs import estimate, rehearsal
from rearing.study.costs.samples import StepCost
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

NGRAMS = {"models": {"tri": {"type": "ngram", "order": 3}}}


@pytest.fixture(autouse=True)
def in_this_process(inline_worker, monkeypatch):
    monkeypatch.setattr(estimate, "Worker", inline_worker)
    monkeypatch.setattr("rearing.study.costs.timing._SECONDS", 0.01)


def cost_of(study, overrides):
    loaded = load_study(study, overrides)
    return estimate.estimate(loaded, make_plan(loaded), (), None)


@pytest.mark.parametrize(
    "corpus", [{}, {"corpus.redraw": True, "corpus.train_words": 20_000, "seeds": [1, 2, 3]}]
)
def test_corpus_steps_and_ngrams_are_counted_from_a_sample(study, done, no_page, monkeypatch, corpus):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijkl", k=4)) for _ in range(300)]
    lines = [" ".join(rng.choices(words, k=8)) + " very big" * (n % 50 == 0) for n in range(8000)]
    (study.parent / "text" / "a.txt").write_text("\n".join(lines))
    monkeypatch.setattr(rehearsal, "_SAMPLE_WORDS", [500, 2000, 8000])  # An eighth of the text.
    cost = cost_of(study, {**NGRAMS, **corpus})
    assert cost.preparing > 0 and cost.training > 0 and cost.memory is None and not cost.not_counted
    assert not Path("rearing-out").exists()

    rearing.run(study, "out", overrides={**NGRAMS, **corpus})
    stored = sum(path.stat().st_size for path in Path("out/steps").rglob("*.*") if path.name != "step.json")
    assert cost.disk == pytest.approx(stored, rel=0.3)


def test_a_corpus_is_not_reckoned_from_a_few_sentences(study, done, no_page):
    """More small texts than are rehearsed come before the large one."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijkl", k=4)) for _ in range(300)]
    conditions = {}
    for number, size in enumerate([12] * rehearsal._MOST_OF_A_KIND + [4000]):
        lines = [" ".join(rng.choices(words, k=8)) for _ in range(size)]
        (study.parent / f"{number}.txt").write_text("\n".join(lines))
        conditions[f"c{number}"] = {"text": str(study.parent / f"{number}.txt"), "validation_words": 10}
    overrides = {**NGRAMS, "conditions": conditions, "contrasts": None, "corpus.match": "none"}
    cost = cost_of(study, overrides)
    rearing.run(study, "out", overrides=overrides)
    stored = sum(path.stat().st_size for path in Path("out/steps").rglob("*.*") if path.name != "step.json")
    assert cost.disk == pytest.approx(stored, rel=0.3)


def test_a_step_that_no_sample_can_bear_is_named(study, monkeypatch):
    monkeypatch.setattr(rehearsal, "_SAMPLE_WORDS", [50, 100, 200])
    conditions = {"less": [{"remove_random": {"tokens": 1500}}]}
    cost = cost_of(study, {**NGRAMS, "conditions": conditions, "contrasts": None})
    assert "edit less" in cost.not_counted and "estimate less / tri" not in cost.not_counted


def test_a_fixed_cost_is_counted_once():
    rounds = [rehearsal._Measured(words, 5 + words / 1000, 700 + 4 * words) for words in (1000, 4000)]
    assert rehearsal._scaled(rounds, 100_000, "search") == StepCost(pytest.approx(105), 400_700)


def test_phases_take_their_time_one_after_another():
    steps = {"a": Step("train", "a"), "b": Step("train", "b", needs={"previous": ["a", ""]})}
    plan, costs = (
        Plan("study", {}, steps={**steps, "c": Step("train", "c")}),
        dict.fromkeys("abc", StepCost(10, 0)),
    )
    assert [estimate._clock_time(plan, costs, workers) for workers in (1, 8)] == [30, 20]


def test_plan_prints_the_phases_and_counts_a_shared_one_once(study, cli):
    later = "conditions={original: [], later: {phases: [{}, {text: project/extra.txt, validation_words: 2}]}}"
    status, printed, errors = cli(
        "plan", study, "--set", later, "--set=contrasts=", "--set=corpus.match=none"
    )
    assert status == 0, errors
    assert "Phases:  later: text, then extra.txt\n" in printed
    assert "The runs' 3 phases are 2 fits, since a shared one is trained once." in printed
    assert "Fits:    2, of which 0" in printed and "for the corpora, and" in printed
