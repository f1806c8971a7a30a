import pytest

from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

PAIR = {"compare": ["dose-16", "none"], "model": "rnn", "test": "order"}
ONE = {"condition": "none", "model": "rnn", "test": "order"}
PETS = {"where": {"animal": "pet"}}
GAP = "end[what, gap] - end[that, gap]"
THIRDS = {"dose-1": 0.33, "dose-4": 0.33, "dose-16": 0.33, "none": -1}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({**PAIR, "compare": ["dose-61", "none"]}, "no condition, model or test 'dose-61'. Did you mean"),
        ({**PAIR, "compare": ["none"]}, "`compare` takes two"),
        ({**PAIR, "compare": ["none", "none"]}, "add up to zero"),
        ({**PAIR, "compare": ["none", "rnn"]}, "not all conditions"),
        ({**PAIR, "condition": "none"}, "`condition` is not used"),
        ({**PAIR, "model": "lstm"}, "there is no model 'lstm'"),
        ({**PAIR, "model": None}, "say which `model`"),
        ({**PAIR, "test": None}, "say which `test`"),
        ({**PAIR, "compare": None, "weights": {"none": 0, "dose-1": 0}}, "all zero"),
        ({**PAIR, "weights": {"none": 1}}, "Keep it or `weights`"),
        ({**PAIR, "test": "liking", "outcome": "accuracy"}, "no right answer"),
        ({**PAIR, "test": "gaps"}, "Give the question a `formula`"),
        ({**PAIR, "test": "gaps", "formula": "ned[what, gap]"}, "no region 'ned'"),
        (
            {**PAIR, "test": "gaps", "formula": "end[what, gap]", "outcome": "accuracy"},
            "neither right nor wrong",
        ),
        ({**PAIR, "formula": "end[what, gap]"}, "the test has no regions"),
        ({**PAIR, "test": "held", "outcome": "margin"}, "is a perplexity set"),
        ({**PAIR, "test": "held", "outcome": "excess"}, "have a floor"),
        ({**PAIR, "outcome": "loss"}, "a loss is of a perplexity set"),
        ({**PAIR, "against": "chance"}, "so it cancels"),
        ({**PAIR, "against": "luck"}, "give a number"),
        ({**PAIR, "negligible": 2}, "two points are 0.02"),
        ({**PAIR, "where": {"colour": "red"}}, "no column 'colour'"),
        ({**PAIR, "where": {"adjective": "blue"}}, "no item of 'order' has 'blue'"),
        ({**PAIR, "where": {"adjective": {"above": 3}}}, "take a column of numbers"),
        ({**PAIR, "regress": "adjective"}, "has 6 values"),
        ({**PAIR, "regress": "length", "where": {"length": 4}}, "does not vary"),
        ({**PAIR, "rival": "bad"}, "no variant 'bad'"),
        ({**PAIR, "step": 4}, r"snapshots: \[4\]"),
        ({**PAIR, "step": "area", "model": "bigram"}, "no network"),
        ({**PAIR, "phase": 2}, "has no phase 2"),
        ({**ONE, "outcome": "score"}, "means nothing alone"),
        ({**ONE, "outcome": "margin", "against": "chance"}, "Name one `rival`"),
        ({**ONE, "outcome": "margin"}, "Name one `rival`"),
        (
            {
                **ONE,
                "test": "gaps",
                "outcome": "margin",
                "formula": f"({GAP} > 0) & (wh[what, gap] > wh[that, gap])",
            },
            "holds by chance 25%",
        ),
        ({**ONE, "against": -0.5}, "cannot be below zero"),
        ({**ONE, "where": {"item": 3}}, "only one item"),
        ({**ONE, "compare": [PETS, {"where": {"animal": "PET"}}]}, "the sides are the same"),
        ({**ONE, "test": "liking", "compare": [{"rival": "bad_swap"}, {}]}, "the sides are the same"),
        ({**ONE, "compare": [PETS, {"where": {"animal": "farm"}}], **PETS}, "this one is not used"),
        ({**PAIR, "compare": None, "weights": THIRDS}, "add up to -0.01"),
        ({**ONE, "regress": "animal", "expect": "higher"}, "as in `reference: farm`"),
        ({**ONE, "regress": "animal", "reference": "wild"}, "no item has 'wild'"),
        ({**ONE, "regress": "length", "reference": "pet"}, "belongs to a regression on two words"),
        (
            {
                **ONE,
                "regress": "adjective",
                "compare": [{"where": {"adjective": ["big", word]}} for word in ("old", "red")],
            },
            "other values in one cell than in another",
        ),
        ({**ONE, "against": 60}, "60% is 0.6"),
        ({**ONE, "condition": None}, "say which `condition`"),
        ({**ONE, "condition": None, "slope": "amount"}, "no sweep or covariate"),
        ({**ONE, "condition": ["none", "dose-1", "dose-4"], "slope": "dose"}, "'none' has no 'dose'"),
        ({**ONE, "condition": None, "alignment": "dose"}, "flipping switches"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused_with_its_line(asking, question, message):
    study = asking(q={key: value for key, value in question.items() if value is not None})
    with pytest.raises(InputError, match=rf"study.yaml, line \d+: .*{message}"):
        make_plan(load_study(study))


def test_a_sweep_writes_a_question_for_each_value(asking):
    plan = make_plan(load_study(asking(**{"with-$dose": {**PAIR, "compare": ["dose-$dose", "none"]}})))
    asked = {one["name"]: one["cells"][0]["conditions"] for one in plan.design["questions"]}
    assert asked == {"with-1": ["dose-1"], "with-4": ["dose-4"], "with-16": ["dose-16"]}


def test_plan_warns_that_an_ngram_needs_redraw(asking):
    plan = make_plan(load_study(asking(q={**PAIR, "model": "bigram"})))
    assert any("'q' will get no verdict" in warning and "redraw" in warning for warning in plan.warnings)
