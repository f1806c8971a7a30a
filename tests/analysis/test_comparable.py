"""Losses get a verdict only where they are losses on the same thing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rearing.analysis.analyse import analyse

SAME, OTHER = ["01000", "00000"], ["10000", "00000"]  # the first switch is what differs in each test


@pytest.fixture
def study(languages):
    """Conditions of text, in which the second switch and the stack have clear effects."""
    rng = np.random.default_rng(0)
    tables, design = languages(
        lambda runs: 4 + runs["s1"] + runs["s2"] - runs["stack"].eq("sup") + rng.normal(0, 0.01, len(runs)),
        contrasts=[SAME, OTHER],
        model_contrasts=[["rnn-sup", "rnn-none"]],
        alignment="frequency",
        within="s1",
        regression="log(perplexity) ~ stack + s1 + s2",
    )
    tables["perplexity"] = tables["perplexity"].assign(floor=np.nan, floor_exact=False)
    return tables, design


def accounting(design, **columns):
    return pd.DataFrame({"condition": design.conditions, **columns})


def with_obstacle(obstacle, tables, design):
    first = np.array([code[0] == "1" for code in design.conditions])
    if obstacle == "texts differ":
        tables["perplexity"]["text"] = tables["perplexity"]["condition"].str[0]
    elif obstacle == "no `reach`":
        tables["accounting"] = accounting(design, unreached_share=np.where(first, 0.06, 0.05))
    else:
        tables["accounting"] = accounting(design, unknown_share=np.where(first, 0.02, 0.01))
        design = replace(design, one_tokenizer=False)
    return analyse(tables, design)


@pytest.mark.parametrize("obstacle", ["texts differ", "no `reach`", "different words unknown"])
def test_figures_across_unlike_conditions_are_shown_with_no_verdict(study, obstacle):
    before = analyse(*study)
    after = with_obstacle(obstacle, *study)
    across = {"contrasts": "a == '10000'", "model_contrasts": "pooled", "coefficients": "term != 'Intercept'"}
    for name, query in across.items():
        rows, earlier = after[name].query(query), before[name].query(query)
        assert set(earlier["verdict"]) <= {"higher", "lower"}
        assert set(rows["verdict"]) == {"no verdict"}
        assert rows[["p", "p_holm"]].isna().all(axis=None)
        assert rows["note"].str.contains(obstacle).all()
        pd.testing.assert_frame_equal(rows[["estimate", "low", "high"]], earlier[["estimate", "low", "high"]])

    alignment = after["alignment"].query("within == ''")
    assert list(alignment["rho"]) == list(before["alignment"].query("within == ''")["rho"])
    assert alignment[["p_descriptive", "p_flip", "p_corrected"]].isna().all(axis=None)
    assert alignment["note"].str.contains(obstacle).all()

    assert set(after["contrasts"].query("a == '01000'")["verdict"]) == {"higher"}
    assert set(after["contrasts"]["family_size"]) == {2}
    assert set(after["model_contrasts"].query("not pooled")["verdict"]) == {"lower"}
    assert after["alignment"].query("within == 's1 = 0'")["p_flip"].notna().all()


def test_an_average_over_different_texts_says_so(study):
    means = with_obstacle("texts differ", *study)["perplexity_models"]
    assert means["perplexity"].notna().all()
    assert set(means["note"]) == {"the texts differ"}


def reworded(tables):
    """The same total loss, which the conditions with the first switch spread over a tenth more tokens."""
    runs = tables["perplexity"]
    nats = 700 * np.log(runs["perplexity"])
    tokens = np.where(runs["condition"].str.startswith("1"), 770, 700)
    changed = runs.assign(tokens=tokens, nats=nats, perplexity=np.exp(nats / tokens))
    return tables | {"perplexity": changed.assign(bits_per_byte=nats / np.log(2) / (3 * tokens))}


def test_the_same_sentences_in_more_tokens_are_compared_by_their_total_loss(study):
    tables, design = study
    before, after = analyse(tables, design), analyse(reworded(tables), design)
    assert after["perplexity_summary"]["one_tokenizer"].all()
    assert set(after["contrasts"]["measure"]) == {"log perplexity"}
    for name, column in (("contrasts", "low"), ("alignment", "rho"), ("coefficients", "estimate")):
        assert list(after[name][column]) == pytest.approx(list(before[name][column]))
    assert list(after["contrasts"]["note"].str.contains("total losses")) == [False, False, True, True]


def test_with_own_tokenizers_the_total_loss_is_over_one_size_in_bytes(study):
    tables, design = study
    tables = reworded(tables)
    contrast = analyse(tables, replace(design, one_tokenizer=False))["contrasts"].iloc[-1]
    nats = tables["perplexity"].query("model == 'rnn-sup'").groupby("condition")["nats"].mean()
    assert contrast["measure"] == "bits per byte"
    assert contrast["estimate"] == pytest.approx((nats["10000"] - nats["00000"]) / np.log(2) / 2100)


def test_the_languages_of_a_grammar_are_compared_token_by_token(study):
    tables, design = study
    runs = reworded(tables)["perplexity"].assign(floor=20.0, text="grammar")
    contrast = analyse(tables | {"perplexity": runs}, design)["contrasts"].iloc[-1]
    stacked = runs[runs["model"].eq("rnn-sup")]
    losses = [np.log(stacked["perplexity"][stacked["condition"].eq(code)]) for code in OTHER]
    assert contrast["p"] == pytest.approx(stats.ttest_rel(*losses).pvalue)


def test_a_covariate_may_be_named_text(study):
    tables, design = study
    tables["perplexity"]["text"] = "one"
    tables["covariates"]["text"] = tables["covariates"]["s2"]
    terms = analyse(tables, replace(design, regression="log(perplexity) ~ text"))["coefficients"]
    assert terms["estimate"].iloc[1] == pytest.approx(1, abs=0.01)


def test_conditions_with_no_set_in_common_are_named_and_each_set_averages_its_own(study):
    tables, design = study
    runs = tables["perplexity"]
    runs["set"] = np.where(runs["condition"].str.startswith("1"), "short", "validation")
    found = analyse(tables, design)
    assert "'10000' and '00000' are scored on no set in common" in list(found["absent"]["reason"])
    assert list(found["perplexity_models"]["conditions"]) == [16] * 4
    pooled = found["model_contrasts"].query("pooled")
    assert pooled[["conditions", "verdict"]].to_numpy().tolist() == [[16, "lower"]] * 2
