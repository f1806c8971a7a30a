"""An alignment as a question: the cells' rank correlation with a covariate, tested by flipping switches."""

from collections.abc import Sequence
from math import nan

import numpy as np
from scipy import special

from rearing.analysis.alignment import flips, unit_ranks
from rearing.analysis.design import ALPHA, FEWEST_SEEDS
from rearing.analysis.estimates.intervals import TINY, Estimate, too_few_seeds
from rearing.analysis.estimates.power import WANTED
from rearing.analysis.questions.grids import Total
from rearing.analysis.questions.question import LOSSES, Question, Unanswerable

_DRAWS = 1000
_PUSHES = np.geomspace(0.05, 50, 80)  # of the covariate, against the spread of the cells


def rank_correlation(question: Question, means: Sequence[Total], switches: np.ndarray) -> Total:
    """The correlation with its one-sided p-value.

    `switches` is (cells, switches). To be aligned is to do better where the covariate is higher.
    """
    figures = np.array([mean.by_seed for mean in means])  # (cells, seeds)
    covariate = unit_ranks(np.array([cell.dose for cell in question.cells], float))
    ranks = unit_ranks(figures.mean(axis=1))
    if not ranks.any():
        raise Unanswerable("the conditions do not differ")
    rho, seeds, orders = float(np.clip(covariate @ ranks, -1, 1)), means[0].seeds, flips(switches)
    better = -covariate if question.outcome in LOSSES else covariate
    p = float(np.mean(better[orders] @ ranks >= better @ ranks - TINY))
    if seeds is None:
        figure = Estimate(rho, p=p, note="no seeds to vary")
    elif len(seeds) < FEWEST_SEEDS:
        figure = Estimate(rho, note=too_few_seeds(len(seeds)))
    else:
        figure = Estimate(rho, *_interval(figures, covariate), p=p)
    return Total(figure, None, seeds, np.empty(0))


def _interval(figures: np.ndarray, covariate: np.ndarray) -> tuple[float, float]:
    """Where the correlation of the conditions' true means may lie.

    Noise pulls a correlation towards zero, so the true means are drawn from what is known of them: nearer to
    their line on the covariate, and to each other, than the measured ones.
    """
    rng, (cells, seeds) = np.random.default_rng(0), figures.shape
    residuals = figures - figures.mean(axis=1, keepdims=True) - figures.mean(axis=0) + figures.mean()
    means = figures.mean(axis=1) - figures.mean()
    df = (cells - 1) * (seeds - 1)
    noise = (residuals**2).sum() / seeds / rng.chisquare(df, (_DRAWS, 1)) + TINY**2  # of a cell's mean
    along = covariate @ means
    across = means - along * covariate
    # The spread about the line cannot be less than the noise, so its chi-square is drawn below that bound.
    half_df, squares = (cells - 2) / 2, across @ across + TINY**2
    below = special.gammainc(half_df, squares / noise / 2) * rng.uniform(TINY, 1, (_DRAWS, 1))
    real = np.clip(1 - noise * 2 * special.gammaincinv(half_df, below) / squares, 0, 1)
    luck = rng.standard_normal((_DRAWS, cells)) * np.sqrt(noise)
    luck_along = (luck @ covariate)[:, None] * covariate
    truths = along * covariate + luck_along + real * across + np.sqrt(real) * (luck - luck_along)
    ranks = truths.round(12).argsort(axis=1).argsort(axis=1) - (cells - 1) / 2
    rhos = ranks @ covariate / np.linalg.norm(ranks, axis=1)
    low, high = np.quantile(rhos, [ALPHA / 2, 1 - ALPHA / 2])
    measured = float(covariate @ unit_ranks(means))
    return min(float(low), measured), max(float(high), measured)


def weakest_found(question: Question, means: np.ndarray, switches: np.ndarray) -> float:
    """The size of the weakest correlation that would be found four times in five, if it were asked alone.

    Each flip of these means is a study with no alignment. They are pushed until four in five pass.
    """
    better, orders = unit_ranks(np.array([cell.dose for cell in question.cells], float)), flips(switches)
    unaligned = (means - means.mean())[orders] / np.linalg.norm(means - means.mean())
    for push in _PUSHES:
        rhos = np.array([unit_ranks(one + push * better) for one in unaligned]) @ better[orders].T
        p = (rhos >= rhos[:, [0]] - TINY).mean(axis=1)
        if np.mean(p <= ALPHA) >= WANTED:
            return float(rhos[:, 0].mean())
    return nan
