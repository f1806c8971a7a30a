"""Weighted rules and formal languages as the sources of a study."""

import numpy as np
import pandas as pd
import pytest

import rearing
from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

NOUNS = "".join(f"{number + 1}\tN\tn{number}\n" for number in range(12))
RULES = f"1\tROOT\tNP VP\t1\n1\tVP\tNP V\t2\n3\tNP\tN\n1\tNP\tbig N\t3\n1\tV\tsees\n1\tV\tbites\n{NOUNS}"
SIZES = "sentences: {train: 200, validation: 30, test: 40}"
NAMES = ("copy", "reversal")
BIGRAM = "models: {bi: {type: ngram, order: 2}}\nseeds: [1, 2]\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "toy.gr").write_text(RULES)

    def write_study(text):
        (tmp_path / "study.yaml").write_text(text)
        return "study.yaml"

    return write_study


def texts(tmp_path, name):
    return [path.read_text().splitlines() for path in (tmp_path / "out").glob(f"**/text/{name}.txt")]


def test_parallel_languages_have_named_switches_one_floor_and_a_sample_for_each_seed(
    write, done, no_page, tmp_path
):
    corpus = (
        f"{{grammar: toy.gr, switches: [subject, object, adjective], balanced: 4, redraw: true, {SIZES}}}"
    )
    study = write(f"corpus: {corpus}\n{BIGRAM}")
    plan = make_plan(load_study(study))
    assert list(plan.conditions) == ["000", "011", "101", "110"]
    assert plan.design["switches"] == ["subject", "object", "adjective"]
    assert [row["adjective"] for row in plan.covariates] == [0, 1, 1, 0]
    assert all(one.checked.lexicon.parallel for one in load_study(study).corpora.ingredients)

    perplexity = rearing.run(study, "out")["perplexity"]
    assert len(perplexity) == 8 and perplexity["floor_exact"].all() and np.ptp(perplexity["floor"]) < 1e-9
    assert (perplexity["perplexity"] > perplexity["floor"]).all()
    bags = {tuple(frozenset(line.split()) for line in lines) for lines in texts(tmp_path, "train")}
    assert len(texts(tmp_path, "train")) == 12 and len(bags) == 3  # The source's own, and each seed's.
    assert "one sample of trees put into each order" in (tmp_path / "out/methods.txt").read_text()

    done.clear()
    rearing.run(write(f"corpus: {corpus.replace('subject', 'agent')}\n{BIGRAM}"), "out")
    assert not done


def test_no_seed_trains_on_what_is_held_out(write, done, no_page, tmp_path):
    (tmp_path / "toy.yaml").write_text("rules_file: toy.gr\npairs: {order: {items: 20, reverse: VP}}")
    corpus = f"{{grammar: toy.yaml, languages: '000', held_out: true, redraw: true, {SIZES}}}"
    study = write(f"corpus: {corpus}\n{BIGRAM}")
    assert len(rearing.run(study, "out")["items"]) == 40
    (pairs,) = (tmp_path / "out").glob("**/text/order.csv")
    held_out = {*texts(tmp_path, "test")[0], *texts(tmp_path, "validation")[0], *pd.read_csv(pairs)["good"]}
    assert [held_out & set(lines) for lines in texts(tmp_path, "train")] == [set()] * 3

    done.clear()
    (tmp_path / "toy.gr").write_text(RULES.replace("3\tNP", "2\tNP"))
    rearing.run(study, "out")
    assert "generate toy 000" in done


def test_they_serve_as_conditions_phases_and_parts_of_a_mixture(write, done, no_page, tmp_path):
    (tmp_path / "text.txt").write_text("".join(f"we saw {number} big cats\n" for number in range(150)))
    toy = f"grammar: toy.gr, languages: '000', {SIZES}"
    tables = rearing.run(
        write(f"""\
corpus: {{text: text.txt, validation_words: 50, tokenizer: {{vocabulary: 300}}, match: none, redraw: true}}
conditions:
  toy: {{{toy}}}
  mixed: {{mix: [{{{toy}}}, {{formal: anbn, {SIZES}}}, {{text: text.txt}}]}}
  after:
    phases:
      - {{formal: dyck, tokens: 900, {SIZES}}}
      - {{{toy}, tokens: 700, reset: [embeddings]}}
      - {{text: text.txt}}
models: {{rnn: {{type: rnn, layers: 1, width: 8}}}}
training: {{block_length: 16, batch_tokens: 256}}
seeds: [1]
"""),
        "out",
    )
    assert tables["runs"]["status"].tolist() == ["done"] * 3
    floors = tables["perplexity"].dropna(subset="floor")
    assert floors[["condition", "set"]].to_numpy().tolist() == [["toy", "test"]]
    assert "nested brackets (Dyck) of 8 types" in (tmp_path / "out/methods.txt").read_text()


def test_formal_languages_of_the_same_words_are_compared_against_their_floors(write, done, no_page):
    conditions = "".join(f"  {name}: {{formal: {name}, types: 3, lengths: 6, {SIZES}}}\n" for name in NAMES)
    question = "questions: {harder: {compare: [copy, reversal], test: test}}"
    study = f"corpus: {{redraw: true}}\nconditions:\n{conditions}{BIGRAM.replace('2]', '2, 3]')}{question}"
    tables = rearing.run(write(study), "out")
    assert tables["perplexity"]["floor"].tolist() == pytest.approx([27 ** (1 / 7)] * 6)
    assert tables["answers"]["p"].notna().all()


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("grammar: toy.gr, switches: [a, b]", "the rules have 3 switches"),
        ("grammar: toy.gr, switches: [a, b, b]", "a name of its own"),
        ("grammar: toy.gr, balanced: 3", "Choose from: 4, 8"),
        ("grammar: toy.gr, balanced: 4, languages: '000'", "not both"),
        ("grammar: toy.gr, lengths: 1-2", "no sentence of 1 to 2 words"),
        ("grammar: toy.gr, doses: {test: 3}", "`mix`"),
        ("grammar: toy.gr, sentences: {validation: 0}", "needs the grammar's 'validation' set"),
        ("grammar: six-orders, lengths: 3-5", "goes with weighted rules"),
        ("grammar: toy.gr, depth: 3", "goes with `formal`"),
        ("formal: dyck, sentences: 0", "needs the set 'train'"),
    ],
)
def test_refusals(write, corpus, message):
    with pytest.raises(InputError, match=f"study.yaml, line 1: .*{message}"):
        make_plan(load_study(write(f"corpus: {{{corpus}}}\n{BIGRAM}")))


@pytest.mark.parametrize("first_word", [False, True])
def test_a_first_word_is_scored_with_no_end_after_it(write, done, no_page, tmp_path, first_word):
    pairs = f"pairs: {{p: {{items: 5, transform: to, first_word: {first_word}}}}}"
    transformations = "transformations: {to: {move: V, rivals: {noun: {move: N}}}}"
    sets = "sets: {train: {sentences: 300, transform: to}}"
    (tmp_path / "toy.yaml").write_text(f"rules_file: toy.gr\n{transformations}\n{sets}\n{pairs}")
    study = write(f"corpus: {{grammar: toy.yaml, languages: '000', redraw: true}}\n{BIGRAM}")
    scores = rearing.run(study, "out")["scores"].query("seed == 1 and variant == 'good'")
    (path,) = (tmp_path / "out").glob("**/text/p.csv")
    prompts, targets = (pd.read_csv(path)[column] for column in ("prompt", "target"))
    scored = prompts.str.split().str.len() + (1 if first_word else targets.str.split().str.len() + 1)
    assert scores["tokens"].tolist() == scored.tolist()
    assert not any(set(prompts + " " + targets) & set(lines) for lines in texts(tmp_path, "train"))
