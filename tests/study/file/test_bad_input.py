from pathlib import Path

import pytest

from rearing.study.engine.status import locked
from rearing.study.file.load import load_study, parse_override

FAULTS = [
    ("study.yaml", "seeds:", "seed:", "study.yaml, line 13: seed: unknown key 'seed'. Did you mean 'seeds'?"),
    ("study.yaml", "width: 8", "widht: 8", "line 11: models.rnn.widht: unknown key"),
    ("study.yaml", "type: rnn", "type: gru", "line 11: models.rnn.type: "),
    ("study.yaml", "text: text", "text: txt", "line 2: corpus.text: there is no file or folder"),
    ("study.yaml", "extra.txt", "more.txt", "line 9: conditions.enriched.inject: there is no file"),
    ("study.yaml", "very.yaml", "vary.yaml", "line 8: conditions.removed.remove: 'vary.yaml' is neither"),
    (
        "study.yaml",
        "original, removed]",
        "original, remove]",
        "line 16: contrasts: there is no condition or model",
    ),
    (
        "study.yaml",
        "original, removed]",
        "original, rnn]",
        "two different conditions, or two different models",
    ),
    ("study.yaml", "seeds: [1]", "seeds: [1, 1]", "line 13: seeds: a seed is listed twice"),
    (
        "study.yaml",
        "very.yaml}",
        "very.yaml, times: 2}",
        "line 8: conditions.removed: `times` goes with `inject`",
    ),
    ("study.yaml", "times: 3", "times: 3000", "cannot make room"),
    ("study.yaml", "blank:en", "no_such_pipeline", "line 3: corpus.pipeline: "),
    ("study.yaml", "  pipeline", "  validation: text\n  pipeline", "is also training text"),
    ("study.yaml", "type: rnn", "type: opt, positions: 8", "line 11: models.rnn: a sequence of 16 tokens"),
    ("study.yaml", "seeds: [1]", "tuning: {search: grid}", "line 13: tuning: there is nothing to search"),
    ("study.yaml", "seeds: [1]", "analysis: {alignment: size}", "there is no covariate 'size'"),
    ("study.yaml", "seeds: [1]", "analysis: {regression: 'perplexity ~ exit(1)'}", "analysis.regression: "),
    ("study.yaml", "extra.txt", "text/a.txt", "is part of the corpus"),
    ("study.yaml", "extra.txt", "~nobody-at-all/a.txt", "there is no file"),
    (
        "study.yaml",
        "type: rnn",
        "type: rnn, stack_width: 4",
        "`stack_width` means nothing with `stack: none`",
    ),
    (
        "study.yaml",
        "type: rnn",
        "type: opt, positions: 7, training: {sequences: sentences}",
        "limit of 7 positions",
    ),
    ("study.yaml", "seeds: [1]", "seeds: 3", "line 13: seeds: list the seeds in brackets"),
    ("study.yaml", "[[original, removed]]", "[original, removed]", "a pair in brackets of its own"),
    ("study.yaml", "very.yaml", "very", "Did you mean 'very.yaml'?"),
    ("very.yaml", "big", "small", "very.yaml: 'very' matches nothing"),
    ("very.yaml", "[a big dog]", "[very big]", "very.yaml, line 7: "),
    ("items.csv", "cats the today", "", "items.csv, line 4: item 'nan' has an empty 'bad'"),
]


@pytest.mark.parametrize(("file", "old", "new", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_fault_is_reported_before_training(study, done, cli, edit, file, old, new, message):
    edit(study.parent / file, old, new)
    status, out, err = cli("run", study)
    assert (status, out) == (2, "")
    assert message in err
    assert not any(name.startswith("train") for name in done)


def test_an_empty_corpus(study, cli):
    (study.parent / "text" / "a.txt").write_text("\n  \n")
    status, _, err = cli("plan", study)
    assert status == 2
    assert "there is no text in" in err
    assert not Path("rearing-out").exists()


@pytest.mark.parametrize("sequences", ["training.block_length=4000", "training.sequences=sentences"])
def test_a_sequence_too_long_for_the_stack_is_refused_with_the_limit(study, cli, sequences):
    (study.parent / "text" / "b.txt").write_text("word " * 4000)
    status, _, err = cli("plan", study, "--set", "models.rnn.stack=nondeterministic", "--set", sequences)
    assert status == 2
    assert "the limit is 905 tokens" in err


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.epoch=2", "--set: training.epoch: unknown key"),
        ("tunning=", "unknown key 'tunning'"),
        ("seeds.4=2", "this list has places 0 to 0"),
        ("corpus.text.x=2", "is a single value"),
        ("seeds", "is not KEY=VALUE"),
        ("seeds=[1,", "not valid YAML"),
        ("questions.q={ask: Does it help?}", "put quotes around a text that has a question mark"),
    ],
)
def test_a_bad_override(study, cli, override, message):
    status, _, err = cli("plan", study, "--set", override)
    assert status == 2
    assert message in err


def test_overrides(study, edit):
    edit(study, "  rnn: {type", "  rnn: &m {type")
    edit(study, "training:", "  v1.5: *m\ntraining:")
    texts = [
        "models.v1.5.width=4",
        "conditions.enriched.0.inject=my #1: x.txt",
        "training.learning_rate=",
        "seeds=[7]",
    ]
    loaded = load_study(study, dict(map(parse_override, texts)))
    assert [loaded.settings.models[name].width for name in ("rnn", "v1.5")] == [8, 4]
    assert loaded.settings.conditions["enriched"].edits[0].inject == "my #1: x.txt"
    assert (loaded.settings.training.learning_rate, loaded.settings.seeds) == (1e-3, [7])
    assert (loaded.scope.base("my #1: x.txt"), loaded.scope.base("items.csv")) == (Path(), study.parent)


def test_a_folder_of_other_files_is_left_alone(study, cli):
    status, _, err = cli("run", study, "--out", study.parent)
    assert status == 2
    assert "not a study's" in err


def test_two_runs_cannot_share_a_folder(study, cli):
    Path("out").mkdir()
    with locked(Path("out")):
        status, _, err = cli("run", study, "--out", "out")
    assert status == 2
    assert "another `rearing run`" in err


@pytest.mark.parametrize("command", ["status", "report", "run"])
def test_a_newer_format_is_refused_and_kept(study, cli, command):
    Path("out").mkdir()
    Path("out/plan.json").write_text('{"format": 99}')
    status, _, err = cli(command, *([study, "--out"] if command == "run" else []), "out")
    assert status == 2
    assert "Upgrade Rearing" in err
    assert Path("out/plan.json").read_text() == '{"format": 99}'
