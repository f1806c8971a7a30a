"""What someone who is new here gets wrong is said where they will read it."""

from pathlib import Path

import pytest

from rearing.report.cautions import cautions
from rearing.report.sections.training import training
from rearing.study.results import publish

WUGS = "item,prefix,good,bad\n1,you see,wugs,wug\n2,we want,wugs,wug\n3,we see 99,dogs,see\n"


@pytest.fixture
def page(monkeypatch, project):
    """The tables and the design that the last study's page would have been made from."""
    given = []

    def keep(folder, name, tables, design, *rest, **keys):
        given[:] = [tables, design]

    monkeypatch.setattr(publish, "write_report", keep)
    return given


def test_words_of_a_test_that_the_tokenizer_lacks_are_named(run, page):
    Path("wugs.csv").write_text(WUGS)
    Path("held.txt").write_text("you see blick blick\n")
    tests = "{wugs: {items: wugs.csv}, held: {perplexity: held.txt}}"
    unknown = run("{text: talk.txt, tokenizer: {type: words}}", tests=tests)["unknown"].set_index("test")
    assert unknown[["tokens", "unknown", "examples"]].to_dict("split")["data"] == [
        [13, 5, "wugs wug 99"],
        [4, 2, "blick"],
    ]
    words, ties = cautions(*page)[:2]
    assert "unknown to tri: wugs (38.5%), held (50.0%). Among them: wugs, wug, 99, blick." in words
    assert "`corpus.tokenizer.tokens`" in words
    assert "are ties, at most: wugs (66.7%)." in ties
    assert "Of the tokens of 'held', 50.0% were unknown to tri." in Path("out/methods.txt").read_text()

    tables = run("{text: talk.txt, tokenizer: {type: words, tokens: [wugs, wug, '99', blick]}}", tests=tests)
    assert "unknown" not in tables and not Path("out/results/unknown.csv").exists()
    assert not any("unknown to" in caution for caution in cautions(*page))


def test_the_size_of_an_ngram_model_is_no_difference_between_conditions(run, page):
    conditions = {"all": "[]", "no-big": "[{remove: 'mine.py:big'}]"}
    assert run("text: talk.txt", conditions=conditions)["runs"]["parameters"].nunique() == 2
    said = next(iter(training(*page, None))).text
    assert said == "For each model, the conditions are equal in: tokens trained on."


def test_the_methods_name_the_language_of_a_grammar(run):
    run("", conditions={"toy": "TOY", "talk": "{text: talk.txt}"}, tests="{}")
    assert "'six-orders' generated in its language 000" in Path("out/methods.txt").read_text()


def test_a_path_that_is_nearly_a_runs_is_shown_one(run, cli):
    run("text: talk.txt")
    model = Path("out/runs/original/tri/model")
    for path in (*model.parents[:4], model.with_name("seed-1")):
        status, _, errors = cli("score", path, "items.csv")
        assert (status, f"such as {model}." in errors) == (2, True)
    assert cli("score", model, "items.csv")[0] == 0


def test_plan_looks_for_finished_work_in_the_folder_of_out(run, cli):
    run("text: talk.txt", models="{rnn: {type: rnn, width: 8, layers: 1}}", seeds="[1]")
    assert "Fits:    1, of which 1 " in cli("plan", "study.yaml", "--out", "out")[1]
