"""Questions about switches, and their tables, on eight of the 32 orders."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml

import rearing
from rearing.analysis.design import Design
from rearing.errors import InputError
from rearing.report.figures.canvas import Gallery
from rearing.report.names import with_names
from rearing.report.sections.switches import switches
from rearing.sources.checked import Lexicon
from rearing.study.engine.plan import Plan
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

STUDY = """\
corpus:
  grammar: cross-serial-one-rel
  languages: [00000, 00101, 01010, 01111, 10011, 10110, 11001, 11100]
  words: {N: 12, VI: 12, VT: 3, VC: 2, ADJ: 3, P: 2, CAUS_ga: 2, CAUS_o: 2, CAUS_ni: 2}
  sentences: {train: 300, validation: 20, short: 60, medium: 0, long: 0, rel: 0, conj1: 0, conj2: 0,
              nested: 0, case: 6, crossing-plain: 0, crossing-rel: 0, crossing-conj1: 0,
              crossing-conj2: 0, crossing-nested: 0}
  redraw: true
models:
  two: {type: ngram, order: 2}
  three: {type: ngram, order: 3}
seeds: [1, 2, 3]
"""
ON_SHORT = {"model": "three", "test": "short"}
QUESTIONS = {
    "order": {**ON_SHORT, "switch": "base_order"},
    "both": {**ON_SHORT, "switch": ["complementizer", "adposition"]},
    "whose": {"compare": ["three", "two"], "test": "short", "switch": "base_order"},
    "any": {**ON_SHORT, "spread": True, "negligible": 0.5},
    "stronger": {"compare": ["three", "two"], "test": "short", "spread": True},
    "pairs": {"model": "three", "test": "case", "switch": "base_order"},
}


@pytest.fixture
def orders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("orders.yaml").write_text(STUDY)
    return Path("orders.yaml")


def test_the_answers_and_the_tables_agree_with_the_perplexities(orders, done, no_page):
    tables = rearing.run(orders, "out", overrides={"questions": QUESTIONS, "analysis.effects": "short"})
    runs = tables["perplexity"].assign(excess=lambda rows: np.log(rows["perplexity"] / rows["floor"]))
    excess = runs.groupby(["model", "condition"])["excess"].mean().unstack("model")
    signs = 2 * tables["covariates"].set_index("condition").drop(columns="frequency") - 1
    order = 2 * excess.mul(signs["base_order"], axis=0).mean()
    both = 4 * (excess["three"] * signs["complementizer"] * signs["adposition"]).mean()
    answers = tables["answers"].set_index("question")
    assert list(answers["estimate"][:3]) == pytest.approx(
        [order["three"], both, order["three"] - order["two"]]
    )
    assert 0 <= answers["estimate"]["any"] < excess["three"].std(ddof=0)
    assert answers["verdict"]["any"] == "no effect that matters" and answers["p"].notna().all()
    assert "where base order is 1 than where base order is 0" in answers["answer"]["order"]
    assert re.search(
        r"effect of base order \(1 less 0\) on .* with three than with two", answers["answer"]["whose"]
    )

    effects = tables["switch_effects"].query("model == 'three'").set_index("term")
    assert len(effects) == 7  # Eight orders have seven contrasts.
    assert effects["estimate"]["base order"] == pytest.approx(order["three"])
    assert effects["se"]["base order"] == pytest.approx(answers["se"]["order"], rel=0.02)
    assert effects["confounded"]["complementizer × adposition"].startswith("adjective × relative clause")
    spreads = tables["switch_spreads"].set_index("model")
    assert spreads["easiest"].to_dict() == excess.idxmin().to_dict()
    assert answers["estimate"]["stronger"] == pytest.approx(spreads["estimate"] @ np.array([-1, 1]))
    assert len(tables["losses"]) == 8 * 2 * 3 * 60

    cautions = tables["answer_cautions"].query("question == 'order'")["caution"]
    assert cautions.str.contains("cannot tell base order from complementizer × adjective").any()
    design = Design(**Plan.load(Path("out")).design)
    shown = str(list(switches(*with_names(tables, design), Gallery(Path("figures")))))
    assert "What is confounded" in shown and "base order †" in shown
    assert "random slopes by seed and by sentence" in Path("out/methods.txt").read_text()


def test_the_luck_of_each_languages_test_sentences_is_no_effect(orders, done, no_page):
    """A unigram is blind to order, so two orders of one grammar are equally hard for it."""
    asked = {"model": "one", "test": "short"}
    overrides = {
        "corpus.languages": ["00000", "11111"],
        "corpus.words.N": 50,
        "corpus.words.VI": 50,
        "corpus.sentences.train": 6000,
        "corpus.sentences.short": 30,
        "models.one": {"type": "ngram", "order": 1},
        "models.two": None,
        "models.three": None,
        "questions.order": {**asked, "compare": ["00000", "11111"]},
        "contrasts": [["00000", "11111"]],
    }
    tables = rearing.run(orders, "out", overrides=overrides, jobs=1)
    answers, contrast = tables["answers"], tables["contrasts"].set_index("test").loc["short"]
    assert list(answers["verdict"]) == ["unclear"] and list(answers["items"]) == [60]
    by_seed = np.log(tables["perplexity"].pivot(index="seed", columns="condition", values="perplexity"))
    gaps = by_seed["00000"] - by_seed["11111"]
    assert abs(gaps.mean()) > 10 * gaps.sem()  # The seeds alone would call it clear.
    assert contrast["estimate"] == pytest.approx(gaps.mean()) and contrast["verdict"] == "unclear"
    # Each sentence's part in its run's loss for each token, averaged over seeds.
    losses = tables["losses"].groupby(["condition", "item"], observed=True)[["nats", "tokens"]].mean()
    pulls = []
    for own in (losses.loc["00000"], losses.loc["11111"]):
        expected = own["tokens"] * own["nats"].sum() / own["tokens"].sum()
        pulls.append((own["nats"] - expected) / own["tokens"].mean())
    assert contrast["se"] == pytest.approx((pulls[0] - pulls[1]).sem(), rel=0.02)
    sloped = make_plan(load_study(orders, {"questions.one": {**ON_SHORT, "slope": "frequency"}}))
    assert sloped.design["questions"][0]["by_sentence"]


def test_edits_of_one_language_share_its_pairs_beside_other_languages(orders, done, no_page):
    source = yaml.load(STUDY, yaml.BaseLoader)["corpus"]
    del source["redraw"]
    source["sentences"]["case"] = 30
    conditions = {}
    for code in ("00000", "11111"):
        conditions[f"all-{code}"] = {**source, "languages": code}
        conditions[f"less-{code}"] = {
            **source,
            "languages": code,
            "edits": [{"remove_random": {"tokens": 9}}],
        }
    whole = {"compare": ["three", "two"], "test": "case", "outcome": "margin"}
    questions = {"four": whole, "two": {**whole, "condition": ["all-00000", "all-11111"]}}
    overrides = {"corpus": {"match": "none"}, "conditions": conditions, "questions": questions}
    tables = rearing.run(orders, "out", overrides={**overrides, "contrasts": [["three", "two"]]}, jobs=1)
    four, two = tables["answers"].itertuples()
    assert (four.items, four.clusters) == (60, two.clusters)
    assert four.se == pytest.approx(two.se, rel=0.1)  # And not smaller by the square root of two.
    assert list(tables["model_contrasts"].query("pooled and test == 'case'")["items"]) == [60]


def test_parallel_languages_are_analysed_unasked_and_compared_by_sentence(orders, monkeypatch):
    asked = {"questions.one": {"test": "short", "compare": ["three", "two"]}}
    design = make_plan(load_study(orders, asked)).design
    assert design["effects"] == [] and not design["questions"][0]["by_sentence"]
    study = load_study(orders, asked)
    for one in study.corpora.ingredients:
        lexicon: Lexicon = one.checked.lexicon
        object.__setattr__(one.checked, "lexicon", replace(lexicon, parallel=True))
    design = make_plan(study).design
    assert design["effects"] == ["short"] and design["questions"][0]["by_sentence"]


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"switch": "base-order"}, "no switch 'base-order'. Did you mean 'base_order'"),
        ({"switch": ["adjective", "adjective"]}, "up to 3 different ones"),
        ({"switch": "base_order", "condition": ["00000", "00101"]}, "no condition where base order is 1"),
        ({"switch": ["base_order", "complementizer", "adjective"]}, "no condition where"),
        ({"switch": "adjective", "compare": ["00000", "01010"]}, "have the same conditions"),
        ({"switch": "adjective", "slope": "frequency"}, "`switch` takes no `slope`"),
        ({"spread": True, "against": 0.1}, "`spread` takes no `against`"),
        ({"spread": True, "condition": "00000"}, "two conditions or more"),
        ({"spread": True, "test": "case"}, "is of a loss"),
        ({"spread": True, "weights": {"two": 1, "three": 1}}, "sum of spreads"),
    ],
)
def test_what_cannot_be_answered_is_refused(orders, question, message):
    shared = {"test": "short"} if "weights" in question else ON_SHORT
    with pytest.raises(InputError, match=message):
        make_plan(load_study(orders, {"questions.q": {**shared, **question}}))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"analysis.effects": "shrt"}, "'shrt' is no perplexity set"),
        ({"corpus.languages": "00000"}, "no switch"),
    ],
)
def test_effects_need_a_set_and_a_switch(orders, overrides, message):
    with pytest.raises(InputError, match=message):
        make_plan(load_study(orders, {"analysis.effects": "short", **overrides}))
