"""Answers and their words, from made-up tables."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
import yaml

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design
from rearing.analysis.questions.question import Cell, Question
from rearing.report.answers.power import power_advice
from rearing.report.answers.tables import worded_answers

A_AND_B = [Cell(1, ["a"], ["m"], ["t"]), Cell(-1, ["b"], ["m"], ["t"])]


def answered(tables, design):
    tables = {**tables, **analyse(tables, design)}
    return {**tables, **worded_answers(tables, design)}


@pytest.fixture
def two(scored):
    """The tables and design of two conditions whose items are right at these rates."""

    def build(a, b, items=400, seeds=4, seed=0, **asked):
        rng = np.random.default_rng(seed)
        cells = {
            (name, "m"): {number: rng.random(items) < share for number in range(1, seeds + 1)}
            for name, share in (("a", a), ("b", b))
        }
        question = asdict(Question("q", "Is it?", "accuracy", A_AND_B, **asked))
        return scored(cells), Design(["a", "b"], ["m"], list(range(1, seeds + 1)), questions=[question])

    return build


def cautions_of(tables):
    return " ".join(tables["answer_cautions"].get("caution", []))


@pytest.mark.parametrize(
    ("shares", "asked", "start"),
    [
        ((0.8, 0.6), {}, "Higher. Accuracy on t is "),
        ((0.6, 0.8), {"expect": "lower"}, "Yes. "),
        ((0.8, 0.6), {"expect": "lower"}, "No, the reverse. "),
        ((0.7, 0.7), {"expect": "lower"}, "Unclear. "),
        ((0.7, 0.7), {"negligible": 0.1}, "No effect that matters. "),
        ((0.7, 0.7), {"negligible": 0.01}, "Unclear. "),
    ],
)
def test_the_short_answer_follows_the_verdict(two, shares, asked, start):
    assert answered(*two(*shares, **asked))["answers"]["answer"].item().startswith(start)


def test_an_interval_that_passes_the_negligible_size_is_explained(two):
    first = answered(*two(0.7, 0.7))["answers"].iloc[0]
    end = max(-first["low"], first["high"])
    for share, is_explained in ((0.97, True), (1.03, False)):
        answer = answered(*two(0.7, 0.7, negligible=float(share * end)))["answers"]["answer"].item()
        assert answer.startswith("No effect that matters") and ("one-sided" in answer) == is_explained


@pytest.mark.parametrize("paired", [True, False])
def test_two_outcomes_of_one_test_are_one_sample_of_items(scored, paired):
    right = np.arange(200) < 120
    tables = scored({("a", "m"): dict.fromkeys([1, 2, 3], right)}, paired=paired)
    items, tests = tables["items"], tables["tests"].assign(part_of="whole")
    tables["items"] = pd.concat([items, items.assign(test="rival", correct=1 - items["correct"])])
    tables["tests"] = pd.concat([tests, tests.assign(test="rival")])
    cells = [Cell(1, ["a"], ["m"], ["t"]), Cell(-1, ["a"], ["m"], ["rival"])]
    question = asdict(Question("q", "Is it?", "accuracy", cells))
    answer = analyse(tables, Design(["a"], ["m"], [1, 2, 3], questions=[question]))["answers"].iloc[0]
    assert answer["items"] == 200
    assert answer["se"] == pytest.approx(np.where(right, 1, -1).std(ddof=1) / 200**0.5, rel=0.02)


def test_a_fall_is_given_by_its_size_with_its_interval_turned(two):
    answer = answered(*two(0.6, 0.8))["answers"].iloc[0]
    size, low, high = (f"{-100 * answer[name]:.1f}" for name in ("estimate", "high", "low"))
    assert (
        f"{size} points lower in a than in b (95% interval {low} to {high}; 4 seeds, 400 items)"
        in answer["answer"]
    )
    assert "these corpora only" in answer["answer"]


@pytest.mark.parametrize(
    ("shares", "words"),
    [
        ((0.51, 0.5), "not clearly above chance"),
        ((0.01, 0.02), "floor"),
        ((0.99, 0.98), "ceiling"),
        ((0.3, 0.2), "below chance"),
    ],
)
def test_a_caution_says_where_the_models_are(two, shares, words):
    assert words in cautions_of(answered(*two(*shares)))


@pytest.mark.parametrize(
    ("clusters", "share", "sides", "is_cautioned"),
    [
        (6, 0.85, 1, True),
        (6, 0.15, 1, True),
        (6, 0.6, 1, False),
        (6, 1.0, 1, False),
        (6, 0.85, 2, False),
        (24, 0.85, 1, False),
    ],
)
def test_a_lopsided_accuracy_on_few_clusters_gets_a_caution(scored, clusters, share, sides, is_cautioned):
    rng = np.random.default_rng(0)
    runs = {(name, "m"): {seed: rng.random(120) < share for seed in (1, 2, 3)} for name in "ab"}
    question = Question("q", "Is it?", "accuracy", A_AND_B[:sides], against="chance")
    design = Design(["a", "b"], ["m"], [1, 2, 3], questions=[asdict(question)])
    said = cautions_of(answered(scored(runs, clusters=np.arange(120) % clusters), design))
    assert (f"only {clusters} clusters" in said) == is_cautioned


def test_no_caution_fires_on_noise(two):
    assert not any(cautions_of(answered(*two(0.7, 0.7, items=60, seed=seed))) for seed in range(15))


def test_words_that_one_condition_lacks_by_design_do_not_hide_anothers(two):
    tables, design = two(0.7, 0.7)
    unseen = [("a", "t", 400, 400, 4, "wug dax fep zav"), ("b", "t", 400, 100, 1, "zav")]
    columns = ["condition", "test", "items", "affected", "words", "examples"]
    said = cautions_of(answered({**tables, "unseen": pd.DataFrame(unseen, columns=columns)}, design))
    assert "In b, 25.0% of the items have a word that training never had, such as “zav”." in said


def test_ties_words_precisions_and_learning_get_cautions(two):
    tables, design = two(0.7, 0.7)
    tables["items"].loc[tables["items"]["item"] < "100", "tie"] = 1
    runs = tables["runs"]
    tables["runs"] = runs.assign(
        updates=9, still_improving=True, precision=np.where(runs["seed"] > 1, "float32", "bfloat16")
    )
    unseen = [("b", "t", 400, 40, 2, "wug blick"), ("other", "t", 400, 400, 1, "dax")]
    tables["unseen"] = pd.DataFrame(
        unseen, columns=["condition", "test", "items", "affected", "words", "examples"]
    )
    said = cautions_of(answered(tables, design))
    for words in (
        "ties: 25.0% for a",
        "In b, 10.0% of the items",
        "“wug”",
        "bfloat16, float32",
        "every run was still improving",
    ):
        assert words in said
    assert "dax" not in said


def test_power_advises_the_seeds_that_an_effect_needs(two):
    tables, design = two(0.72, 0.7, seeds=3)
    tables = answered(tables, design)
    seeds = [
        yaml.safe_load("\n".join(power_advice(tables, design, {"q": size})))["seeds"] for size in (0.5, 0.08)
    ]
    assert seeds[0] == [1, 2, 3] and len(seeds[1]) > 3 and seeds[1] == list(range(1, len(seeds[1]) + 1))


def test_power_does_not_call_enough_seeds_too_few(two):
    tables, design = two(0.72, 0.7, seeds=3, seed=1)
    design = replace(design, seeds=list(range(1, 2001)))
    tables = answered(tables, design)
    tables["answers"]["estimate"] = 0.02
    tables["answer_noise"][["over_seeds", "over_clusters", "residual"]] = [0.003, 0.0, 0.0]
    advice = " ".join(power_advice(tables, design, {}))
    assert 30 < int(advice.split("It takes ")[1].split()[0]) < 2000 and "not enough" not in advice


def test_a_question_that_waits_for_its_runs_counts_in_the_correction(two):
    tables, design = two(0.75, 0.7)
    design.conditions.append("c")
    waiting = Question("later", "Later?", "accuracy", [A_AND_B[0], Cell(-1, ["c"], ["m"], ["t"])])
    design.questions.append(asdict(waiting))
    first, second = answered(tables, design)["answers"].itertuples()
    assert first.p_holm == pytest.approx(2 * first.p) and first.family_size == 2 and np.isnan(second.p_holm)


def test_the_runs_that_reached_a_step_do_not_stand_for_those_that_stopped(two):
    tables, design = two(0.75, 0.7)
    tables["step_items"] = tables["items"].query("seed > 1").assign(step="9")
    early = Question("q", "q", "accuracy", [replace(cell, step="9") for cell in A_AND_B])
    said = answered(tables, replace(design, questions=[asdict(early)]))["answers"]["answer"].item()
    assert said == "No answer: 1 of 4 runs ended before update 9."


def test_a_comparison_against_chance_is_not_called_below_chance(two):
    said = answered(*two(0.9, 0.9, against="chance", value=0.3))["answers"]["answer"].item()
    assert said.startswith("Lower. ")


def test_power_says_when_the_items_are_too_few(scored):
    rng = np.random.default_rng(0)
    cells = {(name, "m"): dict.fromkeys([1, 2], rng.random(40) < 0.6) for name in "ab"}
    design = Design(["a", "b"], ["m"], [1, 2], questions=[asdict(Question("q", "q", "accuracy", A_AND_B))])
    advice = " ".join(power_advice(answered(scored(cells), design), design, {"q": 0.1}))
    assert "No number of seeds will do, because the items are too few. It takes 400 items" in advice


def test_a_loss_is_taken_over_the_floor_where_floors_differ(languages):
    rng = np.random.default_rng(0)
    cells = [Cell(1, ["10000"], ["rnn-none"], ["short"]), Cell(-1, ["00000"], ["rnn-none"], ["short"])]

    def build(**asked):
        tables, design = languages(
            lambda runs: 3.1 + 0.12 * runs["s1"] + rng.normal(0, 0.002, len(runs)), **asked
        )
        losses = tables["perplexity"]
        losses["floor"] = np.exp(3 + 0.12 * losses["condition"].str.startswith("1"))
        return answered(tables, design)

    asked = build(questions=[asdict(Question("q", "q", "loss", cells))])
    assert asked["answers"]["outcome"].item() == "excess" and abs(asked["answers"]["estimate"].item()) < 0.01
    assert not cautions_of(asked)
    contrasted = build(contrasts=[["10000", "00000"]])
    assert contrasted["answers"]["estimate"].to_numpy() == pytest.approx(0.12, abs=0.01)
    assert "The floors differ" in cautions_of(contrasted)


@pytest.mark.parametrize(("sign", "verdict"), [(-1, "aligned"), (1, "unclear")])
def test_an_alignment_is_a_question(languages, sign, verdict):
    rng = np.random.default_rng(0)
    tables, design = languages(
        lambda runs: 4 + sign * np.log(runs["frequency"]) / 10 + rng.normal(0, 0.003, len(runs))
    )
    known = tables["covariates"][["condition", "frequency"]].to_numpy()
    cells = [Cell(0, [name], ["rnn-none"], ["short"], dose=dose) for name, dose in known]
    design.questions.append(asdict(Question("q", "q", "loss", cells, alignment="frequency")))
    answer = answered(tables, design)["answers"].iloc[0]
    assert answer["verdict"] == verdict and answer["estimate"] == pytest.approx(sign, abs=0.01)
    assert (answer["p"] == 1 / 32) == (verdict == "aligned")
    assert ("four times in five" in answer["answer"]) == (verdict == "unclear")
