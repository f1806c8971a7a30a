from itertools import pairwise

from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan


def test_each_run_is_finished_before_the_next_is_trained(asking):
    question = {"compare": ["dose-16", "none"], "model": "rnn", "test": "validation"}
    plan = make_plan(load_study(asking(loss=question)))
    order = list(plan.steps)
    runs = [run for run in plan.runs if run.model == "rnn"]
    assert any(role.startswith("probe:") for role in runs[0].steps)
    for run, following in pairwise(runs):
        assert max(map(order.index, run.steps.values())) < order.index(following.steps["train"])
    for step in plan.steps.values():
        assert all(order.index(need) < order.index(step.name) for need, _ in step.needs.values())
