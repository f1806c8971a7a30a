"""A t interval for a mean that counts seeds and items as random, as Clark's quasi-F does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot, inf, nan, sqrt
from typing import Any

import numpy as np
from scipy import special

from rearing.analysis.design import ALPHA, FEWEST_SEEDS

ITEMS_ALONE = "items alone"
TINY = 1e-12  # a standard error below this is rounding noise


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval and its p-value against zero. `note` says why either is absent."""

    estimate: float = nan
    low: float = nan
    high: float = nan
    se: float = nan
    df: float = nan
    p: float = nan
    note: str = ""

    def noting(self, note: str) -> "Estimate":
        """The same estimate with one more note."""
        return replace(self, note="; ".join(filter(None, [self.note, note])))

    def untested(self, reason: str) -> "Estimate":
        """The same figure and interval with no p-value, and so with no verdict."""
        return replace(self, p=nan).noting(reason)


@dataclass(frozen=True)
class Sample:
    """Outcomes on one set of items."""

    values: np.ndarray  # (seeds, items); one row where there are no seeds
    clusters: np.ndarray  # (items,) labels
    weight: float = 1.0
    most_df: float = inf  # if a few clusters carry the estimate, though they are no larger than the others

    @cached_property
    def grouped(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of each item's cluster, and the clusters' sizes."""
        return np.unique(self.clusters, return_inverse=True, return_counts=True)[1:]


@dataclass(frozen=True)
class Noise:
    """The variances behind an interval, from which a larger or smaller study's can be foreseen."""

    seeds: int  # 0 for a model without seeds
    over_seeds: float  # of one seed's estimate
    over_clusters: float = 0.0  # what the spread of the clusters' means would add to the squared error
    residual: float = 0.0  # the part of that which is only seeds disagreeing on a cluster
    cluster_df: float = 1.0
    least_se: float = 0.0


def t_interval(estimate: float, se: float, df: float, note: str = "") -> Estimate:
    """An estimate's interval and two-sided p-value, from its standard error and degrees of freedom."""
    half = se * float(special.stdtrit(df, 1 - ALPHA / 2))
    p = 2 * float(special.stdtr(df, -abs(estimate) / se))
    return Estimate(estimate, estimate - half, estimate + half, se, df, p, note)


def too_few_seeds(seeds: int) -> str:
    """The note for a figure that has too few seeds for an interval."""
    return f"{seeds} seed{'' if seeds == 1 else 's'}; it takes {FEWEST_SEEDS}"


def over_seeds(values: np.ndarray, seeded: bool = True) -> Estimate:
    """The mean of (seeds,) values, with a t interval. A model that is not `seeded` gets no interval."""
    if not np.isfinite(values).all():
        return Estimate(note="a run's score is not finite")
    mean = float(values.mean())
    if not seeded:
        return Estimate(mean, note="no seeds to vary")
    if len(values) < FEWEST_SEEDS:
        return Estimate(mean, note=too_few_seeds(len(values)))
    se = float(values.std(ddof=1)) / sqrt(len(values))
    if se < TINY:
        return Estimate(mean, note="every seed gave the same value")
    return t_interval(mean, se, len(values) - 1)


def over_seeds_and_items(
    samples: Sequence[Sample], seeded: bool = True, bounded: bool = True, difference: bool = True
) -> Estimate:
    """The weighted sum of the samples' means. The samples share their seeds, row by row, but no items.

    `bounded` says that the outcomes are wins and losses, or their differences, and so between -1 and 1.
    If they are no `difference`, their range is half of that.
    """
    by_seed = np.sum([sample.weight * sample.values.mean(axis=1) for sample in samples], axis=0)
    mean, seeds = float(by_seed.mean()), len(by_seed)
    if seeded and seeds < FEWEST_SEEDS:
        return Estimate(mean, note=too_few_seeds(seeds))
    clusters = [len(sample.grouped[1]) for sample in samples]
    if min(clusters) < 2:
        return Estimate(mean, note="the items form a single cluster")

    seed_part = float(by_seed.var(ddof=1)) / seeds if seeded else 0.0
    parts = [_item_part(sample) for sample in samples]
    item_part = sum(variance for variance, _, _ in parts)
    se = sqrt(seed_part + item_part)
    note = "" if seeded else ITEMS_ALONE

    if se < TINY and not bounded:
        return Estimate(mean, note="nothing varies")
    items = [sample.values.shape[1] for sample in samples]
    if se < TINY:
        is_clustered_share = not difference and clusters != items
        se = _binomial_floor(samples, clusters) if is_clustered_share else _floor(samples, clusters)
        return t_interval(mean, se, min(clusters) - 1, note or "no variation, so a bound")

    spread = sum(spread for _, spread, _ in parts)
    fewest = min(df for _, _, df in parts)
    if seeded:
        seed_part = upper_limit(seed_part, seeds)
        spread += seed_part**2 / (seeds - 1)
        fewest = min(fewest, seeds - 1)
    plain = t_interval(mean, se, max((seed_part + item_part) ** 2 / spread, fewest), note)
    if not bounded:
        return plain
    least = t_interval(mean, _floor(samples, items), sum(items) - len(items), note)
    return replace(max(plain, least, key=lambda one: one.high), p=max(plain.p, least.p))


def upper_limit(seed_variance: Any, seeds: int) -> Any:
    """The upper 75% limit of a variance over seeds, or of an array of them, for Satterthwaite's formula.

    That formula rewards a variance that came out small by luck with more degrees of freedom, and would
    cover only 92% with three seeds.
    """
    return seed_variance * ((seeds - 1) / float(special.chdtri(seeds - 1, 0.75)))


def noise_of(samples: Sequence[Sample], seeded: bool, bounded: bool) -> Noise | None:
    """The variances behind `over_seeds_and_items`. They take two seeds and two clusters."""
    by_seed = np.sum([sample.weight * sample.values.mean(axis=1) for sample in samples], axis=0)
    if (seeded and len(by_seed) < 2) or any(len(sample.grouped[1]) < 2 for sample in samples):
        return None
    between, residual, df = np.array([_mean_squares(sample) for sample in samples]).T
    pooled_df = between.sum() ** 2 / (between**2 / df).sum() if between.sum() > TINY**2 else df.min()
    varies = between.sum() > TINY**2 or np.ptp(by_seed) > TINY
    counts = [sample.values.shape[1] if varies else len(sample.grouped[1]) for sample in samples]
    return Noise(
        seeds=len(by_seed) if seeded else 0,
        over_seeds=float(by_seed.var(ddof=1)) if seeded else 0.0,
        over_clusters=float(between.sum()),
        residual=float(residual.sum()),
        cluster_df=float(pooled_df),
        least_se=_floor(samples, counts) if bounded else 0.0,
    )


def _floor(samples: Sequence[Sample], counts: Sequence[int]) -> float:
    """The least standard error. Outcomes that hardly vary are no proof that they cannot.

    2/n gives about what the sign test gives when all n agree, and the rule of three when none differs.
    """
    return 2 * hypot(*(sample.weight / n for sample, n in zip(samples, counts, strict=True)))


def _binomial_floor(samples: Sequence[Sample], clusters: Sequence[int]) -> float:
    """The standard error whose t interval is Clopper and Pearson's for clusters that are all won.

    With a few clusters 2/n is far wider, and would leave a perfect score below chance.
    """
    halves = [s.weight * (1 - (ALPHA / 2) ** (1 / n)) for s, n in zip(samples, clusters, strict=True)]
    return hypot(*halves) / float(special.stdtrit(min(clusters) - 1, 1 - ALPHA / 2))


def _item_part(sample: Sample) -> tuple[float, float, float]:
    """What the clusters add to the variance, its term in Satterthwaite's denominator, and their df.

    With clusters of one size the variance is (MS clusters - MS residual) / (seeds x clusters).
    """
    between, residual, df = _mean_squares(sample)
    if between <= residual:
        return 0.0, 0.0, df
    return between - residual, (between**2 + residual**2 / max(len(sample.values) - 1, 1)) / df, df


def _mean_squares(sample: Sample) -> tuple[float, float, float]:
    """Those of the clusters and of the residual, each over seeds x clusters, and the clusters' df."""
    seeds, items = sample.values.shape
    cluster, sizes = sample.grouped
    share = sizes / items
    totals = np.stack([np.bincount(cluster, row - row.mean()) for row in sample.values])  # (seeds, clusters)
    totals *= sample.weight / items / np.sqrt(1 - share)  # a large cluster pulls the mean towards itself
    between = float((totals.mean(axis=0) ** 2).sum())
    residual = float(totals.var(axis=0, ddof=1).sum()) / seeds if seeds > 1 else 0.0
    return between, residual, min(effective_df(share), sample.most_df)


def effective_df(shares: np.ndarray) -> float:
    """One less than Kish's effective number of clusters, from each one's share of the estimate."""
    return max(1 / float((shares**2).sum()) - 1, 1.0)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's correction of (tests,) p-values. A NaN stays one, and does not count as a test."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    corrected = np.full(len(p), nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def verdict(estimate: float, p: float, corrected: float) -> str:
    """The verdict on a difference, from its p-value before and after correction."""
    if np.isnan(p):
        return "no verdict"
    if corrected <= ALPHA:
        return "higher" if estimate > 0 else "lower"
    return "unclear after correction" if p <= ALPHA else "unclear"
