"""Precision, recall and misses from a stratified sample, with 95% intervals.

A stratum's count has the exact (hypergeometric) interval. Each of its two limits is a quantile of a
beta-binomial distribution, so sums and ratios of counts take their limits from draws of those distributions.
Unlike a bootstrap or a normal approximation, this stays wide when no miss was seen.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

_TAIL = 0.025


@dataclass(frozen=True)
class Tally:
    """The counts of one stratum."""

    total: int  # Utterances in the stratum.
    labelled: int
    instances: int  # Those labelled as holding one.


@dataclass(frozen=True)
class Estimate:
    """A figure, and the limits of its 95% interval."""

    value: float | None  # None if it rests on a stratum with no labels, or is 0/0.
    low: float
    high: float


@dataclass(frozen=True)
class Estimates:
    """An audit's figures. Precision and recall are shares, and misses are counts of utterances."""

    precision: Estimate
    recall_in_net: Estimate
    missed_in_net: Estimate
    recall: Estimate
    missed: Estimate


@dataclass(frozen=True)
class _Count:
    value: float  # NaN if unknown.
    lows: np.ndarray
    highs: np.ndarray

    def __add__(self, other: "_Count") -> "_Count":
        return _Count(self.value + other.value, self.lows + other.lows, self.highs + other.highs)


def estimate(tallies: Mapping[str, Tally], draws: int = 400_000) -> Estimates:
    """The draws are seeded, so the same tallies give the same limits."""
    generator = np.random.default_rng(0)
    found, net, rest = (_count(tallies[name], generator, draws) for name in ("hits", "net", "rest"))
    hits = tallies["hits"].total
    false_alarms = _Count(hits - found.value, hits - found.highs, hits - found.lows)
    return Estimates(
        precision=_share(found, false_alarms),
        recall_in_net=_share(found, net),
        missed_in_net=_limits(net),
        recall=_share(found, net + rest),
        missed=_limits(net + rest),
    )


def _count(tally: Tally, generator: np.random.Generator, draws: int) -> _Count:
    yes, no, unseen = tally.instances, tally.labelled - tally.instances, tally.total - tally.labelled
    lows = generator.beta(yes, no + 1, draws) if yes else np.zeros(draws)
    highs = generator.beta(yes + 1, no, draws) if no else np.ones(draws)
    value = tally.total * yes / tally.labelled if tally.labelled else np.nan if tally.total else 0
    return _Count(value, yes + generator.binomial(unseen, lows), yes + generator.binomial(unseen, highs))


def _share(part: _Count, other: _Count) -> Estimate:
    """Of `part` in both. It is lowest when `part` is low and `other` is high."""
    least, most = part.lows + other.highs, part.highs + other.lows
    lows = np.divide(part.lows, least, out=np.zeros(len(least)), where=least > 0)
    highs = np.divide(part.highs, most, out=np.ones(len(most)), where=most > 0)
    both = part.value + other.value
    return _limits(_Count(part.value / both if both else np.nan, lows, highs))


def _limits(count: _Count) -> Estimate:
    low = float(np.quantile(count.lows, _TAIL, method="lower"))
    high = float(np.quantile(count.highs, 1 - _TAIL, method="higher"))
    if np.isnan(count.value):
        return Estimate(None, low, high)
    # Limits are whole counts, so one can fall just short of an estimate that is not.
    return Estimate(count.value, min(low, count.value), max(high, count.value))
