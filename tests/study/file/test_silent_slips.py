"""Slips that would give a plausible, wrong number if they were let through."""

from pathlib import Path

import pytest

import rearing
from rearing.errors import InputError
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

pytestmark = pytest.mark.usefixtures("done", "no_page")
QUICK = {"models": {"bi": {"type": "ngram", "order": 2}}}


def test_a_text_file_that_is_renamed_to_another_format_is_read_again(study):
    text = study.parent / "text/a.txt"
    text.write_text("text\n" + text.read_text())
    rearing.run(study, "out", overrides=QUICK)
    text.rename(text.with_suffix(".csv"))
    again, fresh = (rearing.run(study, out, overrides=QUICK)["accounting"] for out in ("out", "fresh"))
    assert again.equals(fresh)


def test_a_control_that_would_remove_nothing_is_refused(study):
    control = {"conditions.control": [{"remove_random": {"as_much_as": "enriched"}}]}
    with pytest.raises(InputError, match="'enriched' removes no text"):
        rearing.run(study, "out", overrides=QUICK | control)


def test_a_control_that_has_lost_too_much_already_is_refused(study):
    control = [{"remove_random": {"tokens": 1500}}, {"remove_random": {"as_much_as": "removed"}}]
    with pytest.raises(InputError, match="remove 1,500 tokens, and 'removed' loses only"):
        rearing.run(study, "out", overrides=QUICK | {"conditions.control": control})


def test_search_none_sets_nothing_aside(study):
    tables = rearing.run(study, "out", overrides=QUICK | {"tests.order.search": "none"})
    assert "set_aside" not in tables and tables["items"]["item"].nunique() == 4


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"tests.order.join.more": {"table": "more.csv", "on": "item"}}, "line 3: 'prefix' is 'we met' here"),
        ({"tests.order.where.prefix": {"among": ["we saw", "we fde"]}}, "Did you mean 'we fed'"),
        ({"conditions.enriched.0.inject": "project"}, "is a folder"),
    ],
)
def test_refused_when_planned(study, overrides, message):
    Path("more.csv").write_text("item,prefix\n007,we saw\nno,we met\n")
    with pytest.raises(InputError, match=message):
        make_plan(load_study(study, overrides))


def test_a_pipeline_folder_is_found_beside_the_study(study, edit):
    import spacy

    spacy.blank("en").to_disk(study.parent / "mine")
    edit(study, "blank:en", "mine")
    assert rearing.run(study, "out", overrides=QUICK)["accounting"]["tokens_removed"].max() > 0


def test_each_family_of_a_sweep_has_its_own_line(study):
    conditions = {"$file-$n": [{"inject": str(study.parent / "$file.txt"), "times": "$n"}]}
    conditions["control-$n"] = [{"remove_random": {"tokens": "$n"}}]
    for name in "ab":
        (study.parent / f"{name}.txt").write_text(name)
    overrides = {"sweep": {"n": [0, 9], "file": ["a", "b"]}, "conditions": conditions, "contrasts": None}
    loaded = load_study(study, overrides)
    lines = {name: one["n"] for name, one in make_plan(loaded).design["lines"].items()}
    assert lines == {f"{family}-{n}": f"{family}-$n" for family in ("a", "b", "control") for n in (0, 9)}


def test_conditions_of_a_model_without_seeds_get_no_verdict(study):
    models = {"bi": {"type": "ngram", "order": 2}, "tri": {"type": "ngram", "order": 3}}
    overrides = {"models": models, "contrasts": [["original", "removed"], ["bi", "tri"]]}
    tables = rearing.run(study, "out", overrides=overrides | {"tests.order.groups": "prefix"})
    for name in ("contrasts", "score_contrasts", "group_contrasts"):
        assert set(tables[name]["verdict"]) == {"no verdict"}
    accuracy = tables["contrasts"].query("measure == 'accuracy'")
    assert accuracy[["low", "high"]].abs().max(axis=None) == 1  # Three items say next to nothing.
    assert tables["model_contrasts"].query("measure == 'accuracy'")["p"].notna().all()


def test_random_controls_with_seeds_make_draws_of_their_own(study):
    controls = {f"c{n}": [{"remove_random": {"tokens": 300, "seed": n}}] for n in (1, 2)}
    changes = rearing.run(study, "out", overrides=QUICK | {"conditions": controls, "contrasts": None})[
        "changes"
    ]
    one, two = changes.query("action == 'removed'").groupby("condition")["utterance"].agg(set)
    assert len(one & two) < len(one) / 3


def test_a_rewrite_by_unseeded_chance_is_refused(study):
    Path("m.py").write_text("import random\ndef f(text):\n    return f'{text} {random.random()}'\n")
    with pytest.raises(InputError, match="line 2: f gave two different answers"):
        rearing.run(study, "out", overrides=QUICK | {"conditions.removed": [{"rewrite": "m.py:f"}]})


@pytest.mark.parametrize("name", ["prefx", "Context"])
def test_a_misnamed_prefix_column_is_pointed_out(study, edit, name):
    edit(study.parent / "items.csv", "prefix", name)
    plan = make_plan(load_study(study))
    assert f"If '{name.lower()}' holds the prefixes" in " ".join(plan.warnings)


def test_a_thousand_with_its_comma_is_not_two_doses(study, edit):
    edit(study, "conditions:", "sweep: {n: [10, 1,000]}\nconditions:")
    with pytest.raises(InputError, match="Write 1000"):
        load_study(study)


def test_a_value_that_is_set_moves_no_path_of_the_file(study):
    plan = make_plan(load_study(study, {"description": "text", "corpus.column": "text"}))
    assert str(study.parent / "text" / "a.txt") in plan.checksums
