"""What stands beside a study's perplexities and pairs: the two n-grams, unseen words, and templates."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rearing
from rearing.inputs.presets import locate
from rearing.languages.categorial.load import load_grammar
from rearing.study.file.load import load_study
from rearing.study.steps.tests import references
from rearing.study.steps.tests.untrained_words import untrained_words

NGRAMS = {"one": {"type": "ngram", "order": 1}, "three": {"type": "ngram", "order": 3}}
LANGUAGES = """\
corpus:
  grammar: cross-serial
  languages: [00000, 10000]
  words: {N: 25, VI: 20, VT: 4, VC: 2, ADJ: 3, P: 2, CAUS_ga: 2, CAUS_o: 2, CAUS_ni: 2}
  sentences: {train: 800, validation: 50, short: 100, medium: 0, long: 0, rel: 90,
              conj1: 0, conj2: 0, nested: 0, case: 0, crossing-plain: 24, crossing-rel: 0,
              crossing-conj1: 0, crossing-conj2: 0, crossing-nested: 0}
models:
  one: {type: ngram, order: 1}
  three: {type: ngram, order: 3}
"""


@pytest.fixture
def languages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("languages.yaml").write_text(LANGUAGES)
    return Path("languages.yaml")


def assert_references_are_the_listed_ngrams(perplexity):
    keys = [name for name in ("condition", "seed", "set") if perplexity[name].notna().any()]
    listed = perplexity.pivot(index=keys, columns="model", values="perplexity")
    beside = perplexity.groupby(keys)[["unigram", "trigram"]].first()
    assert np.allclose(beside, listed[["one", "three"]], rtol=1e-6)
    assert (beside["trigram"] != beside["unigram"]).all()


def test_of_text_they_follow_edits_seeds_and_lines_that_are_set_aside(study, done, no_page):
    (study.parent / "own.txt").write_text("we saw cats\ncats saw we again\nold dogs fed a horse\n")
    overrides = {
        "models": NGRAMS,
        "tests": {"own": {"perplexity": str(study.parent / "own.txt")}},
        "corpus.redraw": True,
    }
    tables = rearing.run(study, "out", overrides={**overrides, "seeds": [1, 2], "training": {}})
    assert set(tables["set_aside"]["text"]) == {"we saw cats"}
    assert set(tables["perplexity"]["set"]) == {"own", "validation"}
    assert_references_are_the_listed_ngrams(tables["perplexity"])
    assert tables["perplexity"]["reference_share"].eq(1).all()


def test_of_a_long_text_they_read_a_sample_and_say_so(languages, done, monkeypatch):
    monkeypatch.setattr(references, "MOST_TOKENS", 2000)
    tables = rearing.run(languages, "out", overrides={"corpus.languages": ["00000"]})
    (share,) = set(tables["perplexity"]["reference_share"])
    assert 1990 < share * tables["accounting"]["tokens_final"].iloc[0] < 2000.5
    short = tables["perplexity"].query("set == 'short' and model == 'three'").iloc[0]
    assert short["perplexity"] < short["trigram"] < short["unigram"]
    page = Path("out/report.html").read_text()
    assert f"They read a sample of it ({share:.1%})" in page and f"{short['trigram']:.2f}" in page
    assert "Many sentences of some sets have a word that training never had" in page


def test_a_grammars_sets_have_them_and_its_pairs_go_by_template(languages, done, no_page, caplog):
    with caplog.at_level(logging.WARNING, "rearing"):
        tables = rearing.run(languages, "out")
    assert_references_are_the_listed_ngrams(tables["perplexity"])
    assert set(tables["accuracy"]["clusters"]) == {6} and list(tables["tests"]["cluster"]) == ["template"]
    assert "N ga N ga N ni N o CAUS_ga CAUS_ni VT" in set(tables["items"]["cluster"])

    classes = load_grammar(locate("grammar", "cross-serial")).classes
    lacked = sorted([*classes["REL_o"], *classes["REL_ni"]])
    assert (
        f"'00000' lacks 2 words that it is tested on, and so does that of 1 more condition: {lacked[0]}"
        in caplog.text
    )
    for path in Path("out/steps").glob("language-*/text/rel.txt"):
        affected = sum(not set(lacked).isdisjoint(line.split()) for line in path.read_text().splitlines())
        assert affected in set(tables["unseen"].query("test == 'rel' and items == 90")["affected"])


def test_pairs_of_one_template_keep_their_interval(languages, done, no_page):
    Path("one.yaml").write_text(
        "atoms: [S, N]\nclasses: {A: {words: 20, category: N}, V: {words: 20, category: S\\N}}\n"
        "sets: {train: {sentences: 100, lengths: 2}, validation: {sentences: 9, lengths: 2}}\n"
        "pairs: {order: {items: 20, templates: A V, exchange: [A, V]}}\n"
    )
    tables = rearing.run(languages, "out", overrides={"corpus": {"grammar": "one.yaml"}})
    assert (
        set(tables["accuracy"]["clusters"]) == {20}
        and pd.isna(tables["tests"]["cluster"].replace("", None)).all()
    )


def warnings_of(path, **overrides):
    study = load_study(path, overrides)
    return untrained_words(study.corpora, study.scope, study.settings.tests)


def test_a_source_that_cannot_list_its_words_is_written_and_gives_the_same_warning(languages):
    study = load_study(languages)
    (listed,) = untrained_words(study.corpora, study.scope, {})
    for ingredient in study.corpora.ingredients:
        object.__setattr__(ingredient.checked, "words_drawn", None)
    assert untrained_words(study.corpora, study.scope, {}) == [listed] and "They are in rel," in listed


def test_only_words_that_are_tested_are_warned_of(languages):
    assert warnings_of(languages, **{"corpus.grammar": "cross-serial-one-rel"}) == []
    assert warnings_of(languages, **{"corpus.sentences.rel": 0}) == []
    (word,) = load_grammar(locate("grammar", "cross-serial")).classes["REL_o"]
    Path("items.csv").write_text(f"item,good,bad\n1,ga {word},{word} ga\n")
    (warning,) = warnings_of(languages, **{"corpus.sentences.rel": 0, "tests.mine": {"items": "items.csv"}})
    assert f": {word}. They are in mine," in warning


def test_after_three_warnings_the_tests_of_other_languages_are_not_drawn(languages):
    codes = ["00000", "00001", "00010", "00011", "00100"]
    small = {"corpus.languages": codes, "corpus.words.N": 400, "corpus.sentences.train": 100}
    *first, last = warnings_of(languages, **small)
    assert [warning.split("'")[1] for warning in first] == codes[:3]
    assert last.startswith("Words are also missing from the training text of 00011, 00100.")


def test_samples_that_each_have_the_whole_lexicon_share_one_warning(languages):
    Path("items.csv").write_text("item,good,bad\n1,ga zork,zork ga\n")
    Path("one.yaml").write_text(
        "atoms: [S, N]\nclasses: {A: {words: 5, category: N}, V: {words: 5, category: S\\N}}\n"
        "sets: {train: {sentences: 22, lengths: 2}, validation: {sentences: 2, lengths: 2}}\n"
    )
    Path("samples.yaml").write_text(
        "sweep: {n: [1, 2, 3, 4, 5]}\nconditions: {draw$n: {grammar: one.yaml, seed: $n}}\n"
        "models: {one: {type: ngram}}\ntests: {mine: {items: items.csv}}\n"
    )
    (warning,) = warnings_of(Path("samples.yaml"))
    assert "so does that of 4 more conditions" in warning and "zork" in warning


def test_plan_gives_the_warning(languages, cli, monkeypatch):
    monkeypatch.setattr("rearing.study.costs.estimate.estimate", lambda *arguments: None)
    status, _, errors = cli("plan", languages)
    assert status == 0 and "warning: The training text of '00000' lacks 2 words" in errors
