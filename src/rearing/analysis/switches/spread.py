"""How much a model's loss differs between conditions, once the noise of seeds and sentences is taken out.

The test is the quasi-F of a mixed model with random seeds and sentences, each crossed with the conditions.
Noise may fall on a few contrasts, as when seeds disagree about one switch, so its degrees of freedom are cut.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from scipy import special

from rearing.analysis.design import ALPHA, FEWEST_SEEDS
from rearing.analysis.estimates.intervals import ITEMS_ALONE, TINY, Estimate, too_few_seeds

_DRAWS = 20_000


@dataclass(frozen=True)
class Spread:
    """A standard deviation over conditions, or a weighted sum of several."""

    figure: Estimate
    draws: np.ndarray = field(default_factory=lambda: np.empty(0))  # Of the true values that fit the data.

    def p_under(self, bound: float) -> float:
        """The larger p-value of two one-sided tests: that it is under `bound`, and over `-bound`."""
        return max(_share(self.draws >= bound), _share(self.draws <= -bound))


def spread_of(values: np.ndarray, seeded: bool = True, stream: int = 0) -> Spread:
    """From (conditions, seeds, sentences) values. Spreads that will be added need a `stream` each."""
    conditions, seeds, sentences = values.shape
    if not np.isfinite(values).all():
        return Spread(Estimate(note="a score is missing or not finite"))
    values = values - values.mean(axis=0)
    means = values.mean(axis=(1, 2))
    squares = float(means @ means)
    of_seeds, of_sentences = _noise(values)
    noise = float(np.trace(of_seeds + of_sentences))
    estimate = sqrt(max(squares - noise, 0) / conditions)
    if seeded and seeds < FEWEST_SEEDS:
        return Spread(Estimate(estimate, note=too_few_seeds(seeds)))
    if noise < TINY**2:
        return Spread(Estimate(estimate, note="nothing varies"))
    between, within = _degrees_of_freedom(of_seeds, of_sentences, seeds, sentences)

    # The squares are noise / between × ((truth + z)² + a chi-square), which is solved for the truth.
    rng = np.random.default_rng(stream)
    doubt = within / rng.chisquare(within, _DRAWS)  # The noise may be larger or smaller than it looks.
    others = doubt * noise / between * 2 * rng.standard_gamma((between - 1) / 2, _DRAWS)
    # Noise tends to be greatest in the very contrast in which the conditions differ.
    along = max(noise / between, float(means @ (of_seeds + of_sentences) @ means) / max(squares, TINY**2))
    length = np.sqrt(np.maximum(squares - others, 0)) - np.sqrt(doubt * along) * rng.standard_normal(_DRAWS)
    draws = np.maximum(length, 0) / sqrt(conditions)
    p = float(special.fdtrc(between, within, squares / noise))
    return Spread(_with_interval(estimate, draws, p, "" if seeded else ITEMS_ALONE), draws)


def weighted_sum(spreads: Sequence[Spread], weights: Sequence[float]) -> Spread:
    """Their errors are taken as independent. Sentences that the models share only make that cautious."""
    if list(weights) == [1]:
        return spreads[0]
    estimate = float(np.dot(weights, [one.figure.estimate for one in spreads]))
    note = "; ".join(dict.fromkeys(filter(None, (one.figure.note for one in spreads))))
    if not all(len(one.draws) for one in spreads):
        return Spread(Estimate(estimate, note=note))
    draws = np.dot(weights, [one.draws for one in spreads])
    p = min(2 * min(_share(draws <= 0), _share(draws >= 0)), 1.0)
    return Spread(_with_interval(estimate, draws, p, note), draws)


def _noise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What seeds, and what sentences, add to the covariance of the conditions' means."""
    _, seeds, sentences = values.shape
    by_seed, by_sentence = values.mean(axis=2), values.mean(axis=1)
    of_sentences = _covariance(by_sentence) / sentences
    if seeds > 1 and sentences > 1:  # Both hold the residual, which must count once.
        residual = (
            values - by_seed[:, :, None] - by_sentence[:, None, :] + by_seed.mean(axis=1)[:, None, None]
        )
        flat = residual.reshape(len(values), -1)
        of_sentences -= flat @ flat.T / ((seeds - 1) * (sentences - 1) * seeds * sentences)
    sizes, directions = np.linalg.eigh(of_sentences)
    return _covariance(by_seed) / seeds, (directions * np.maximum(sizes, 0)) @ directions.T


def _covariance(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred @ centred.T / max(rows.shape[1] - 1, 1)


def _degrees_of_freedom(
    of_seeds: np.ndarray, of_sentences: np.ndarray, seeds: int, sentences: int
) -> tuple[float, float]:
    """How many contrasts the noise is spread over, and how well its size is known.

    These are Greenhouse and Geisser's, which are too low with few seeds. Huynh and Feldt's remedy for that
    gave twice the false alarms that it should, when three seeds disagreed about one switch.
    """
    noise = of_seeds + of_sentences
    total = float(np.trace(noise)) ** 2
    unsure = (of_seeds**2).sum() / max(seeds - 1, 1) + (of_sentences**2).sum() / (sentences - 1)
    return max(total / float((noise**2).sum()), 1.0), total / float(unsure)


def _with_interval(estimate: float, draws: np.ndarray, p: float, note: str) -> Estimate:
    low, high = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2])
    return Estimate(estimate, min(float(low), estimate), max(float(high), estimate), p=p, note=note)


def _share(holds: np.ndarray) -> float:
    """Never zero, since the draws are only so many."""
    return float((holds.sum() + 1) / (len(holds) + 1))
