from itertools import product

import numpy as np
import pytest
from scipy import stats

from rearing.analysis.alignment import align, flips
from rearing.analysis.analyse import analyse
from rearing.analysis.perplexity import EXCESS, LOG_PERPLEXITY, Losses, Measured

ASKED = {"alignment": "frequency", "within": "s1"}


def planted(runs):
    slope = np.where(runs["stack"].eq("sup"), -0.02, 0.02)
    return 4 + slope * np.log(runs["frequency"]) + np.random.default_rng(0).normal(0, 0.005, len(runs))


def overall(found):
    return found.query("within == '' and measure == 'log perplexity'").set_index("model")


def test_a_planted_correlation_is_recovered(languages):
    tables, design = languages(planted, stacks=["sup"], **ASKED)
    found = analyse(tables, design)["alignment"]
    row = overall(found).loc["rnn-sup"]
    loss = np.log(tables["perplexity"]["perplexity"]).groupby(tables["perplexity"]["condition"]).mean()
    plain = stats.spearmanr(loss, tables["covariates"]["frequency"])
    assert (row["rho"], row["p_descriptive"]) == pytest.approx(
        (plain.statistic, plain.pvalue), rel=1e-6, abs=0
    )
    assert row["low"] < row["rho"] < row["high"] < -0.8
    assert (row["p_flip"], row["smallest_p"], row["verdict"]) == (1 / 32, 1 / 32, "aligned")

    within = found[found["within"].ne("")]
    assert set(within["within"]) == {"s1 = 0", "s1 = 1"}
    assert (set(within["smallest_p"]), set(within["verdict"])) == ({1 / 16}, {"no verdict"})


def test_the_opposite_of_alignment_is_not_called_aligned(languages):
    row = overall(analyse(*languages(planted, **ASKED))["alignment"]).loc["rnn-none"]
    assert row["rho"] > 0.9
    assert (row["p_flip"], row["verdict"]) == (1, "unclear")


def test_the_flip_test_equals_relabelling_the_languages_with_tied_frequencies(languages):
    rng = np.random.default_rng(1)
    tables, design = languages(lambda runs: rng.normal(4, 0.1, len(runs)), stacks=["sup"], **ASKED)
    frequency = tables["covariates"]["frequency"] = rng.integers(0, 6, 32)
    loss = np.log(tables["perplexity"]["perplexity"]).to_numpy().reshape(32, 3).mean(axis=1)
    rhos = np.array([stats.spearmanr(loss, frequency[np.arange(32) ^ mask]).statistic for mask in range(32)])
    row = overall(analyse(tables, design)["alignment"]).iloc[0]
    assert (row["rho"], row["p_flip"]) == pytest.approx((rhos[0], np.mean(rhos <= rhos[0] + 1e-12)))


def test_a_correlation_that_is_all_floor_leaves_the_excess(languages):
    tables, design = languages(planted, stacks=["sup"], **ASKED)
    runs = tables["perplexity"]
    runs["floor"] = runs["perplexity"] * np.exp(np.random.default_rng(0).normal(-0.1, 0.001, len(runs)))
    found = analyse(tables, design)["alignment"].query("within == ''").set_index("measure")["rho"]
    assert found[LOG_PERPLEXITY] < -0.9
    assert abs(found[EXCESS]) < 0.5


def test_random_switch_effects_fool_the_usual_p_value_but_not_the_flips(languages):
    tables, design = languages(planted, architectures="abc", stacks=["none"], alignment="frequency")
    covariates = tables["covariates"].set_index("condition")
    switches = covariates[design.switches].to_numpy()
    rng = np.random.default_rng(0)
    rates = []
    for _ in range(300):
        losses = (rng.normal(size=(3, 5)) @ switches.T)[..., None] + rng.normal(0, 0.5, (3, 32, 3))
        cells = {
            (c, m): Losses((1, 2, 3), {LOG_PERPLEXITY: losses[j, i], EXCESS: np.full(3, np.nan)}, True)
            for (j, m), (i, c) in product(enumerate(design.models), enumerate(design.conditions))
        }
        found, _ = align([Measured("short", cells, True)], covariates, design, design.conditions)
        usual = found["p_descriptive"].lt(0.05) & found["rho"].lt(0)
        rates.append([usual.mean(), found["p_flip"].le(0.05).mean(), found["verdict"].eq("aligned").any()])
    usual, flipped, any_in_family = np.mean(rates, axis=0)
    assert usual > 0.15
    assert 0.01 < flipped <= 0.05
    assert any_in_family <= 0.05


def test_only_flips_that_stay_within_the_conditions_count():
    square = np.array([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]], bool)
    assert flips(square).tolist() == [[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]]
    assert flips(square[:3]).tolist() == [[0, 1, 2]]
    assert flips(square[[0, 0, 1, 1]]).tolist() == [[0, 1, 2, 3]]


def test_a_failed_run_leaves_the_correlation_but_no_test(languages):
    tables, design = languages(planted, **ASKED)
    tables["runs"].loc[0, "status"] = "failed"
    row = overall(analyse(tables, design)["alignment"]).loc["rnn-sup"]
    assert (row["conditions"], row["verdict"]) == (31, "no verdict")
    assert row["rho"] < -0.9
    assert "no switch can be flipped" in row["note"]


def test_two_seeds_give_no_verdict(languages):
    row = overall(analyse(*languages(planted, seeds=(1, 2), **ASKED))["alignment"]).loc["rnn-sup"]
    assert (row["verdict"], row["note"]) == ("no verdict", "2 seeds; it takes 3")


def test_a_constant_has_no_correlation(languages):
    tables, design = languages(planted, **ASKED)
    tables["covariates"]["frequency"] = 1.0
    found = analyse(tables, design)["alignment"]
    assert found["rho"].isna().all()
    assert set(found["note"]) == {"frequency does not vary"}
