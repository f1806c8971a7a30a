"""What the commands say when there is little to say."""

from rearing.study.engine import runner
from rearing.study.engine.worker import Failure


def test_a_failure_in_preparation_leaves_the_rest_pending(study, cli, done, monkeypatch):
    monkeypatch.setattr(runner, "execute", lambda job: Failure("it broke."))
    assert cli("run", study, "--jobs", 1)[0] == 1
    _, _, preparation, runs, *_ = map(str.split, cli("status", "rearing-out/study")[1].splitlines())
    assert (preparation[-1], runs) == ("1", ["runs", "0", "0", "3", "0"])

    for command in (["status", study], ["report", "rearing-out"], ["clean", "."]):
        assert "such as rearing-out/study." in cli(*command)[2]


def test_a_misplaced_key_is_shown_its_place(study, cli, edit):
    edit(study, "  tokenizer:", "tokenizer:")
    assert "'tokenizer' belongs under 'corpus'" in cli("plan", study)[2]


def test_each_fault_of_an_output_file_has_its_own_message(study, cli):
    items = study.parent / "items.csv"
    for out, said in {items: "uses this file", study.parent: "is a folder", "no/x.csv": "not exist"}.items():
        assert said in cli("score", "run", items, "--out", out)[2]


def test_an_override_with_a_space_for_its_equals_sign_is_told_so(study, cli):
    for command in ("plan", "run"):
        for words in (["training.epochs", "2"], ["training.epochs"]):
            status, _, errors = cli(command, study, "--set", *words)
            assert status == 2 and "KEY=VALUE" in errors and "extra argument" not in errors


def test_options_that_have_no_effect_are_named(study, cli, done, edit, no_page):
    edit(study, "rnn: {type: rnn, width: 8, layers: 1}", "bi: {type: ngram, order: 2}")
    errors = cli("run", study, "--set", "name=a", "--set", "name=b", "--jobs", "9")[2]
    assert "--set gives name more than once" in errors
    assert "--jobs is 9, but the study has work for only 3" in errors
    printed = cli("plan", study, "--set", "name=b", "--jobs", "2")[1]
    assert "no time to estimate, and --jobs changes nothing" in printed and "0 seeds" not in printed


def test_a_site_file_sends_the_study_to_slurm_and_runs_nothing_here(study, cli, done, monkeypatch, tmp_path):
    (tmp_path / "site.yaml").write_text("time: 60")
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, errors = cli("run", study, "--cluster", "site.yaml")
    assert status == 2 and "Slurm's commands are not here" in errors and not done
