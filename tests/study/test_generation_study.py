import numpy as np
import pytest

import rearing
from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan
from rearing.tokens import NO_TARGET, Tokens
from rearing.training.batches import after_separator

GRAMMAR = """\
rules:
  - S -> Noun Aux Verb Adverb
  - Noun -> 'otters' | 'herons' | 'badgers' | 'lizards'
  - Aux -> 'do' | 'can'
  - Verb -> 'yawn' | 'doze' | 'blink' | 'swim'
  - Adverb -> 'now' | 'here' | 'too' | 'well'
transformations:
  quest: {move: Aux, rivals: {verb: {move: Verb}}}
sets:
  train: {sentences: 100, transform: quest}
  validation: {sentences: 20}
pairs:
  fresh: {items: 12, transform: quest}
"""
STUDY = """\
conditions:
  one: {grammar: toy.yaml}
  other: {grammar: toy.yaml, seed: 1}
models:
  gpt:
    type: gpt
    layers: 2
    width: 16
    training: {loss_after: quest, epochs: 30, batch_tokens: 128, learning_rate: 0.01}
  ngram: {type: ngram, order: 2}
seeds: [1]
tests:
  made: {generate: fresh}
questions:
  rule: {condition: one, model: gpt, compare: ["made:first", "made:verb:first"]}
  learned: {condition: one, model: gpt, test: "made:whole", outcome: score, against: untrained}
  alike: {model: gpt, compare: [one, other], test: "made:first"}
"""


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "toy.yaml").write_text(GRAMMAR)
    (tmp_path / "study.yaml").write_text(STUDY)
    return tmp_path / "study.yaml"


def test_only_what_follows_the_first_separator_is_a_target():
    text = Tokens.from_lists([[1, 9, 2, 9], [3, 4], [8, 5]])
    targets = after_separator(*text.batch(text.starts, text.lengths), [8, 9])
    assert [row[row != NO_TARGET].tolist() for row in targets] == [[2, 9, 0], [3, 4, 0], [5, 0]]


def test_from_a_grammars_pairs_to_the_report(pairs, done, tmp_path):
    tables = rearing.run(pairs, tmp_path / "out")
    answers = tables["answers"].set_index("question")["estimate"]
    assert answers["rule"] > 0.8 and answers["learned"] > 0 and np.isfinite(answers["alike"])
    # A whole line has a floor of log 128 over its ten tokens, which only the loss on second parts can beat.
    assert tables["runs"].query("model == 'gpt'")["validation_loss"].max() < np.log(128) / 10
    assert len(tables["generated"]) == 2 * 2 * (12 - tables["set_aside"]["item"].nunique())
    outputs = tables["generated"].query("model == 'gpt'").groupby("condition")["output"].agg(list)
    assert outputs["one"] != outputs["other"]  # Each has its own source's items.
    methods = (tmp_path / "out/methods.txt").read_text()
    assert "greedy output after its prompt began with the first word of the rival 'verb'" in methods
    assert "only on what followed a line's separator ('quest')" in methods
    assert "made:verb:whole" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (
            {"questions.learned": {"condition": "one", "model": "gpt", "test": "made:first"}},
            "no level of chance",
        ),
        ({"tests.made.generate": "stale"}, "no table of prompts of that name"),
        ({"tests.made.rivals": "noun"}, "there is no column 'noun'"),
        ({"models.gpt.training.sequences": "blocks"}, "needs `sequences: sentences`"),
        ({"models.gpt.objective": "mixed"}, "needs the causal objective"),
        ({"models.gpt.objective": "masked", "models.gpt.training": None}, "cannot go on from a prompt"),
        ({"tests.text": {"perplexity": "toy.txt"}}, "so it has no perplexity"),
    ],
)
def test_what_cannot_be_asked_is_refused_in_the_plan(pairs, overrides, message, monkeypatch):
    monkeypatch.chdir(pairs.parent)
    (pairs.parent / "toy.txt").write_text("otters do yawn now\n")
    with pytest.raises(InputError, match=message):
        make_plan(load_study(pairs, overrides))


def test_a_separator_that_is_no_token_is_reported_before_any_training(pairs, done, tmp_path):
    with pytest.raises(InputError, match="`loss_after` names 'qest', which is not one token"):
        rearing.run(pairs, tmp_path / "out", overrides={"models.gpt.training.loss_after": "qest"})
    assert not any(name.startswith("train") for name in done)
