"""What the commands say when there is little to say."""

from pathlib import Path

from rearing.study.engine import runner
from rearing.study.engine.worker import Failure


def test_a_failure_in_preparation_leaves_the_rest_pending(study, cli, done, monkeypatch):
    monkeypatch.setattr(runner, "execute", lambda job: Failure("it broke."))
    assert cli("run", study, "--jobs", 1)[0] == 1
    _, _, preparation, runs, *_ = map(str.split, cli("status", "rearing-out/study")[1].splitlines())
    assert (preparation[-1], runs) == ("1", ["runs", "0", "0", "3", "0"])

    for command in (["status", study], ["report", "rearing-out"], ["clean", "."]):
        assert "such as rearing-out/study." in cli(*command)[2]

    for name in ("old/rnn", "kept/rnn/mine"):
        Path("rearing-out/study/runs", name).mkdir(parents=True)
    assert cli("clean", "rearing-out/study", "--delete")[0] == 0
    assert [path.name for path in Path("rearing-out/study/runs").iterdir()] == ["kept"]


def test_a_plan_with_no_network_says_why_it_has_no_estimate(study, cli, edit):
    edit(study, "rnn: {type: rnn, width: 8, layers: 1}", "bi: {type: ngram, order: 2}")
    out = cli("plan", study)[1]
    assert "only for training networks" in out and "0 seeds" not in out


def test_a_misplaced_key_is_shown_its_place(study, cli, edit):
    edit(study, "  tokenizer:", "tokenizer:")
    assert "'tokenizer' belongs under 'corpus'" in cli("plan", study)[2]


def test_each_fault_of_an_output_file_has_its_own_message(study, cli):
    items = study.parent / "items.csv"
    for out, said in {items: "uses this file", study.parent: "is a folder", "no/x.csv": "not exist"}.items():
        assert said in cli("score", "run", items, "--out", out)[2]
