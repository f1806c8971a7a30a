import pandas as pd
import pytest

BRACKETS = r"""atoms: [S, R, Q]
classes:
  OR: {words: "<", category: [S/R, (S/R)/S, (S/S)/R, ((S/S)/R)/S]}
  CR: {words: ">", category: R}
  OQ: {words: "{", category: [S/Q, (S/Q)/S, (S/S)/Q, ((S/S)/Q)/S]}
  CQ: {words: "}", category: Q}
sets:
  train: {sentences: 100, lengths: 7-8}
  validation: {sentences: 20, lengths: 8}
  test: {sentences: 20, lengths: 8}
pairs:
  closing: {items: 20, from: test, replace: [CR, CQ]}
"""
STUDY = """corpus: {grammar: grammar.yaml}
models: {rnn: {type: rnn, layers: 1, width: 8}}
training: {epochs: 1}
seeds: [1]
"""


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.yaml").write_text(STUDY)


def test_a_language_of_few_words_and_many_templates_plans_and_runs(cli, tmp_path):
    (tmp_path / "grammar.yaml").write_text(BRACKETS)
    assert cli("plan", "study.yaml")[0] == 0
    status, _, err = cli("run", "study.yaml", "--out", "out", "--jobs", 1)
    assert status == 0, err
    assert "line 8: sets.train.lengths: there is no sentence of 7 words" in err
    perplexity = pd.read_csv(tmp_path / "out/results/perplexity.csv")
    assert perplexity["floor"].tolist() == pytest.approx([224 ** (1 / 9)])


def test_plan_refuses_twins_that_are_always_grammatical(cli, tmp_path):
    (tmp_path / "grammar.yaml").write_text(BRACKETS.replace('"}"', '">"').replace('"<"', "20"))
    status, _, err = cli("plan", "study.yaml")
    assert status == 2 and "every twin" in err and "'>' is in CR and CQ" in err
