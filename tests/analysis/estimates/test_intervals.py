import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from rearing.analysis.estimates.intervals import Sample, holm, over_seeds, over_seeds_and_items, verdict


def test_the_variance_is_that_of_the_quasi_f():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(4, 1)) + rng.normal(size=20).repeat(3) + rng.normal(size=(4, 60))) / 5
    cells = values.reshape(4, 20, 3).mean(axis=2)
    seeds, clusters = 20 * cells.mean(axis=1).var(ddof=1), 4 * cells.mean(axis=0).var(ddof=1)
    residual = ((cells - cells.mean(0) - cells.mean(1)[:, None] + cells.mean()) ** 2).sum() / (3 * 19)
    found = over_seeds_and_items([Sample(values, np.arange(20).repeat(3))])
    assert found.estimate == pytest.approx(values.mean())
    assert found.se**2 == pytest.approx((seeds + clusters - residual) / 80)


def test_without_seeds_it_is_the_t_test_over_items():
    values = np.random.default_rng(0).choice([-1.0, 0, 1, 1], 200)
    found = over_seeds_and_items([Sample(values[None], np.arange(200))], seeded=False)
    plain = stats.ttest_1samp(values, 0)
    assert (found.low, found.high, found.p) == pytest.approx((*plain.confidence_interval(), plain.pvalue))
    assert found.note == "items alone"


def test_over_seeds_is_the_t_test():
    values = np.array([0.1, 0.4, 0.35, 0.2])
    found, plain = over_seeds(values), stats.ttest_1samp(values, 0)
    assert (found.low, found.high, found.p) == pytest.approx((*plain.confidence_interval(), plain.pvalue))


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize(("seed_noise", "item_noise"), [(0.5, 0.0), (0.3, 0.7), (0.0, 0.7)])
def test_with_no_effect_the_interval_covers_zero(seeds, seed_noise, item_noise):
    rng = np.random.default_rng(seeds)
    clusters = np.arange(30).repeat(rng.integers(1, 20, 30))
    covered = []
    for _ in range(1200):
        skill = (
            rng.normal(0, seed_noise, (2, seeds, 1)) + rng.normal(0, item_noise, (2, 1, 30))[..., clusters]
        )
        a, b = (skill + rng.normal(size=skill.shape) > 0).astype(float)
        found = over_seeds_and_items([Sample(a - b, clusters)])
        covered.append(found.low <= 0 <= found.high)
    assert 0.93 < np.mean(covered) < 0.98


@pytest.mark.parametrize(("items", "clear"), [(2, False), (5, False), (6, True), (500, True)])
def test_unanimous_items_count_as_in_the_sign_test(items, clear):
    assert (stats.binomtest(items, items).pvalue < 0.05) == clear
    found = over_seeds_and_items([Sample(np.ones((3, items)), np.arange(items))])
    assert (found.p < 0.05) == (found.low > 0) == clear


def test_many_unanimous_items_in_three_clusters_prove_nothing():
    assert over_seeds_and_items([Sample(np.ones((3, 300)), np.arange(300) % 3)]).p > 0.05


@pytest.mark.parametrize("clusters", [2, 5, 6, 24])
def test_a_perfect_accuracy_has_the_exact_interval_of_its_clusters(clusters):
    found = over_seeds_and_items([Sample(np.ones((3, 240)), np.arange(240) % clusters)], difference=False)
    assert found.low == pytest.approx(stats.binomtest(clusters, clusters).proportion_ci().low)


def test_one_dissenting_answer_does_not_make_a_few_items_convincing():
    values = np.ones((5, 4))
    values[0, 0] = 0
    assert over_seeds_and_items([Sample(values, np.arange(4))]).p > 0.05


def test_no_difference_at_all_still_has_a_width():
    found = over_seeds_and_items([Sample(np.zeros((3, 100)), np.arange(100))])
    assert found.p == 1
    assert 0.03 <= found.high < 0.05


@pytest.mark.parametrize(
    ("found", "note"),
    [
        (over_seeds(np.array([0.1, 0.1, 0.1])), "same value"),
        (over_seeds(np.array([0.1, 0.2])), "2 seeds"),
        (over_seeds(np.array([0.1, 0.2, np.inf])), "not finite"),
        (over_seeds_and_items([Sample(np.ones((2, 50)), np.arange(50))]), "2 seeds"),
        (over_seeds_and_items([Sample(np.eye(3), np.zeros(3))]), "single cluster"),
    ],
)
def test_no_verdict_and_why(found, note):
    assert note in found.note
    assert np.isnan([found.low, found.high]).all()
    assert verdict(found.estimate, found.p, found.p) == "no verdict"


def test_holm_agrees_with_statsmodels_and_skips_what_is_absent():
    p = np.random.default_rng(0).random(12) ** 4
    corrected = holm(np.insert(p, 3, np.nan))
    assert np.isnan(corrected[3])
    assert np.delete(corrected, 3) == pytest.approx(multipletests(p, method="holm")[1])
