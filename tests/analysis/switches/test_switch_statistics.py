"""The closed forms against statsmodels and arithmetic, and a short form of benchmarks/switch_rates.py."""

import runpy
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rearing.analysis.switches.effects import effect_of
from rearing.analysis.switches.spread import spread_of, weighted_sum
from rearing.analysis.switches.terms import confounds, terms_up_to, weights

RATES = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "switch_rates.py"))
SQUARE = pd.DataFrame(list(product([0, 1], repeat=2)), columns=["a", "b"])


def test_each_term_has_the_estimate_and_the_error_of_a_mixed_model():
    from statsmodels.formula.api import mixedlm

    rng, seeds, sentences = np.random.default_rng(1), 4, 8
    codes = SQUARE.assign(a=SQUARE["a"] - 0.5, b=SQUARE["b"] - 0.5).eval("ab = a * b").assign(one=1.0)
    slopes = rng.normal(0, 2, (4, seeds, 1)) + rng.normal(0, 2, (4, 1, sentences))
    values = np.tensordot(codes.to_numpy(), 1 + slopes, 1) + rng.normal(0, 0.1, (4, seeds, sentences))
    index = pd.MultiIndex.from_product([range(4), range(seeds), range(sentences)], names=["row", "s", "i"])
    rows = pd.DataFrame({"loss": values.ravel()}, index).reset_index().join(codes, on="row")
    random = {f"{term}_{by}": f"0 + C({by}):{term}" for term in codes for by in "si"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fitted = mixedlm("loss ~ a + b + ab", rows, groups="one", vc_formula=random).fit(method="lbfgs")
    for name, term in (("a", ["a"]), ("b", ["b"]), ("ab", ["a", "b"])):
        ours = effect_of(values, weights(SQUARE, term))
        assert ours.estimate == pytest.approx(fitted.fe_params[name])
        assert ours.se == pytest.approx(fitted.bse_fe[name], rel=0.01)


def test_a_fraction_names_what_it_confounds():
    settings = RATES["SETTINGS"]
    assert confounds(settings, ["a"]).whole == [("b", "c", "e"), ("d", "e", "f")]
    assert confounds(settings, ["e", "a"]).whole == [("b", "c"), ("d", "f")]
    assert not any(confounds(settings, term).partial for term in terms_up_to(settings, 2))
    assert confounds(SQUARE, ["a"]).whole == confounds(SQUARE, ["a"]).partial == []
    lopsided = SQUARE.iloc[1:]
    assert ("b",) in confounds(lopsided, ["a"]).partial and weights(lopsided, ["a", "b"]) is None


def test_a_spread_is_the_true_one_and_not_the_noise():
    rng, simulated = np.random.default_rng(0), RATES["simulated"]
    found = [spread_of(simulated(rng, "each run", 3, effect=0.3)).figure.estimate for _ in range(60)]
    assert np.mean(found) == pytest.approx(0.3, abs=0.015)  # The means' own deviation is 0.35.


def test_the_spread_of_two_conditions_is_tested_as_their_difference_is():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 1, (2, 5, 1)) + rng.normal(0, 1e-4, (2, 5, 30)) + [[[0]], [[2]]]
    assert spread_of(values).figure.p == pytest.approx(effect_of(values, np.array([1, -1])).p, rel=1e-3)


def test_a_stronger_preference_is_found_and_a_small_one_is_bounded():
    rng, simulated = np.random.default_rng(0), RATES["simulated"]
    strong, weak = (
        spread_of(simulated(rng, "all three", 5, effect), stream=place) for place, effect in enumerate((1, 0))
    )
    difference = weighted_sum([strong, weak], [1, -1]).figure
    assert difference.p < 0.01 and difference.low < 1 < difference.high
    assert weak.p_under(0.6) < 0.05 < strong.p_under(0.6)
    assert np.isnan(spread_of(simulated(rng, "all three", 2)).figure.p)


def test_false_alarms_are_rare_only_if_seeds_are_random_too():
    ours, by_sentences_alone, spread = np.mean(
        [RATES["false_alarms"](one, 3, 80) for one in RATES["NOISES"]], 0
    )
    assert 0.02 < ours < 0.075 and spread < 0.075 and by_sentences_alone > 0.5
