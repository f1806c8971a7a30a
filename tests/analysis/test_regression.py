from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from rearing.analysis.analyse import analyse
from rearing.analysis.regression import check_formula, clustered_fit, default_formula
from rearing.errors import InputError

FORMULA = default_formula(["s1", "s2", "s3", "s4", "s5"])


def planted(runs):
    rng = np.random.default_rng(0)
    lstm, sup = runs["architecture"].eq("lstm"), runs["stack"].eq("sup")
    noise = rng.normal(0, 0.01, 32).repeat(len(runs) // 32) + rng.normal(0, 0.01, len(runs))
    return 4 - 0.2 * lstm - 0.1 * sup + 0.07 * (lstm & sup) + 0.05 * runs["s3"] + noise


def coefficients(tables, design):
    return analyse(tables, design)["coefficients"].set_index("term")


def test_planted_coefficients_are_recovered(languages):
    study = languages(planted, ["sup", "none"], ["rnn", "lstm"], regression=FORMULA)
    found = coefficients(*study)
    effects = {
        "architecture[lstm]": -0.2,
        "stack[sup]": -0.1,
        "architecture[lstm]:stack[sup]": 0.07,
        "s3": 0.05,
    }
    truth = {"Intercept": 4, "s1": 0, "s2": 0, "s4": 0, "s5": 0, **effects}
    assert found["estimate"].to_dict() == pytest.approx(truth, abs=0.012)
    assert list(found.loc[list(effects), "verdict"]) == ["lower", "lower", "higher", "higher"]
    assert found.loc["s3", "p_holm"] > found.loc["s3", "p"]


def test_errors_equal_the_textbook_matrices():
    rng = np.random.default_rng(0)
    clusters = np.arange(8).repeat(rng.integers(2, 9, 8))
    x = np.column_stack([np.ones(len(clusters)), 1e4 * rng.normal(size=len(clusters)), clusters < 3])
    y = rng.normal(size=len(clusters))
    bread = np.linalg.inv(x.T @ x)
    residual_maker = np.eye(len(y)) - x @ bread @ x.T
    for column, found in enumerate(clustered_fit(x, y, clusters)):
        weights = []
        for rows in (clusters == c for c in range(8)):
            values, vectors = np.linalg.eigh(residual_maker[np.ix_(rows, rows)])
            weights.append(
                residual_maker[:, rows] @ (vectors / values**0.5 @ vectors.T) @ x[rows] @ bread[column]
            )
        spectrum = np.linalg.eigvalsh(np.inner(weights, weights))
        plain = (
            (bread @ x.T @ y)[column],
            np.linalg.norm(weights @ y),
            spectrum.sum() ** 2 / (spectrum**2).sum(),
        )
        assert (found.estimate, found.se, found.df) == pytest.approx(plain)


def test_a_difference_within_clusters_is_the_paired_t_test():
    y = np.random.default_rng(0).normal(size=12)
    found = clustered_fit(np.column_stack([np.ones(12), np.arange(12) % 2]), y, np.arange(12) // 2)[1]
    assert found.p == pytest.approx(stats.ttest_rel(y[1::2], y[::2]).pvalue)


def test_coverage_with_32_clusters():
    rng = np.random.default_rng(0)
    x = np.array([(1, *row) for row in product([0, 1], repeat=6)], float).repeat(3, axis=0)
    covered = []
    for _ in range(400):
        y = rng.normal(size=32).repeat(6) + rng.normal(size=64).repeat(3) + rng.normal(size=192)
        covered.append([one.low < 0 < one.high for one in clustered_fit(x, y, np.arange(192) // 6)])
    assert 0.935 < np.mean(np.array(covered)[:, 1:6]) < 0.965  # the switches
    assert 0.92 < np.mean(np.array(covered)[:, 6]) < 0.98  # the model


def test_terms_that_the_data_cannot_give_are_named(languages):
    tables, design = languages(planted, regression="log(perplexity) ~ stack * flat + s1 + twin + s3 + alone")
    known = tables["covariates"]
    tables["covariates"] = known.assign(flat=1, twin=1 - known["s1"], alone=(known.index == 0) * 1)
    found = coefficients(tables, design)
    assert set(found.loc[["flat", "stack[sup]:flat"], "note"]) == {"does not vary"}
    assert found.loc[["s1", "twin", "flat"], "estimate"].isna().all()
    assert found.loc["alone", "note"] == "rests on a single cluster"
    assert found.loc[["stack[sup]", "s3"], "estimate"].tolist() == pytest.approx([-0.1, 0.05], abs=0.012)
    assert found.loc[["stack[sup]", "s3"], "verdict"].tolist() == ["lower", "higher"]


def test_too_few_clusters_or_a_perfect_fit_give_no_verdict(languages):
    tables, design = languages(planted, regression=FORMULA)
    few = coefficients(tables, replace(design, conditions=design.conditions[:2]))
    assert few.loc["stack[sup]", "note"] == "fewer than 4 clusters"
    exact = coefficients(*languages(lambda runs: 4 + runs["s1"], regression=FORMULA))
    assert few["p"].isna().all()
    assert exact["p"].isna().all()


def test_odd_names_and_levels_stay_text(languages):
    formula = default_formula(["base order", "class-1", "語順"]) + " + C(s4) + log(dose)"
    tables, design = languages(planted, stacks=["none", "v0[1]:'$"], regression=formula)
    names = {"s1": "base order", "s2": "class-1", "s3": "語順"}
    tables["covariates"] = (
        tables["covariates"].rename(columns=names).assign(dose=["", *map(str, range(1, 32))])
    )
    check_formula(formula, list(tables["covariates"]))
    found = coefficients(tables, design)
    assert set(found.index) == {"Intercept", "stack[v0[1]:'$]", "s4[1]", "log(dose)", *names.values()}
    assert set(found["left_out"]) == {6}


def test_the_logarithm_of_zero_is_reported(languages):
    found = analyse(*languages(planted, regression="perplexity ~ log(s1)"))
    assert found["absent"]["reason"].item() == "on short, log(s1) is not finite for every run"


@pytest.mark.parametrize(
    "formula", ["class ~ 0 + model", "log(perplexity) ~ (s1 + s2)**2 - 1", "word~stack/s1+center( `s2` )"]
)
def test_good_formulas_pass(formula):
    check_formula(formula, ["s1", "s2"])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("perplexity ~ print(s1)", "no function 'print'"),
        ("perplexity ~ print('hello')", "cannot be read"),
        ("perplexity ~ s1.mean()", "cannot be read"),
        ("perplexity ~ s1[0]", "cannot be read"),
        ("perplexity ~ log(s1 + 1)", "cannot be read"),
        ("perplexity ~ s1 ** 99", "cannot be read"),
        ("perplexity ~ (s1)(s1)", "lacks an operator"),
        ("perplexity ~ s1 model", "lacks an operator"),
        ("perplexity ~ stak", "Did you mean 'stack'"),
        ("perplexity ~ base order", "backticks"),
        ("perplexity ~ (s1 +", "out of place"),
        ("perplexity ~ 0", "no terms"),
        ("s1 + model", "one column, then ~"),
        ("", "one column, then ~"),
        ("model ~ s1", "must be a number"),
        ("perplexity ~ s1" + " * s1" * 9, "limit"),
    ],
)
def test_bad_formulas_are_refused(formula, message):
    with pytest.raises(InputError, match=message):
        check_formula(formula, ["s1", "base order"])
