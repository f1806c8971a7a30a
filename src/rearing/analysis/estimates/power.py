"""What a study of another size would find, from the variances of this one.

It is worked out by drawing many such studies. A pilot's variances are themselves uncertain, above all that
over a few seeds, so each draw has true variances of its own, from those that the pilot leaves possible.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from rearing.analysis.design import ALPHA, FEWEST_SEEDS
from rearing.analysis.estimates.intervals import Noise, upper_limit

WANTED = 0.8  # of the studies should find the effect
MOST_SEEDS = 1000
MORE_ITEMS = (1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)  # as multiples of the pilot's
_DRAWS = 20_000
_LEAST_VARIANCE = 1e-30
_DFS = np.geomspace(1, 10_000, 60)


@dataclass(frozen=True)
class Forecast:
    """For one question, at the strictest step of Holm's correction. So it can only do better."""

    noise: Noise
    family_size: int = 1

    def smallest_effect(self, seeds: int, items: float = 1) -> float:
        """The effect that four studies in five would find, with `items` times the items and clusters."""
        return float(np.quantile(self._effects_needed(seeds, items), WANTED))

    def power(self, effect: float, seeds: int, items: float = 1) -> float:
        """The share of such studies that would find an effect of this size."""
        return float(np.mean(self._effects_needed(seeds, items) <= abs(effect)))

    def seeds_for(self, effect: float, items: float = 1) -> int | None:
        """The fewest seeds that find the effect. None if no number up to MOST_SEEDS does."""
        too_few, enough = FEWEST_SEEDS - 1, MOST_SEEDS
        if self.power(effect, enough, items) < WANTED:
            return None
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            if self.power(effect, middle, items) >= WANTED:
                enough = middle
            else:
                too_few = middle
        return enough

    def items_for(self, effect: float, seeds: int) -> float | None:
        """How many times the items it takes to find the effect. None if more items will not do it."""
        for items in MORE_ITEMS:
            if self.power(effect, seeds, items) >= WANTED:
                return items
        return None

    def _effects_needed(self, seeds: int, items: float) -> np.ndarray:
        """For each drawn study, the least true effect with which it would get a verdict."""
        rng, pilot = np.random.default_rng(0), self.noise

        def luck(df: float) -> np.ndarray:
            return rng.chisquare(df, _DRAWS) / df

        # The truth: the variances that seeds, clusters and their crossing add to one seed's estimate.
        errors, pilot_df = rng.standard_normal(_DRAWS), max(pilot.seeds - 1, 1)
        residual = pilot.residual / luck(pilot_df * pilot.cluster_df)
        of_items = np.maximum(pilot.over_clusters / luck(pilot.cluster_df) - residual, 0) / items
        # With just the pilot's df, three seeds leave room for so vast a variance that 90% find the effect.
        of_seeds = np.maximum(pilot.over_seeds / luck(pilot_df + 1) - residual * pilot.seeds, 0)
        of_crossing = residual * pilot.seeds / items
        errors *= np.sqrt((of_seeds + of_crossing) / seeds + of_items)

        # What the new study would make of it, as `over_seeds_and_items` does.
        cluster_df = (pilot.cluster_df + 1) * items - 1
        seed_part = (of_seeds + of_crossing) / seeds * luck(seeds - 1)
        between = (of_items + of_crossing / seeds) * luck(cluster_df)
        within = of_crossing / seeds * luck(cluster_df * (seeds - 1))
        item_part = np.maximum(between - within, 0)
        spread = np.where(item_part > 0, (between**2 + within**2 / (seeds - 1)) / cluster_df, 0)
        cautious = upper_limit(seed_part, seeds)
        df = (cautious + item_part) ** 2 / (spread + cautious**2 / (seeds - 1) + _LEAST_VARIANCE**2)
        df = np.maximum(df, min(seeds - 1, cluster_df) if pilot.over_clusters else seeds - 1)
        half_width = self._critical(df) * np.sqrt(seed_part + item_part)
        least = self._critical(np.array(cluster_df)) * pilot.least_se / items
        return np.maximum(half_width, least) - errors

    def _critical(self, df: np.ndarray) -> np.ndarray:
        """The t that must be passed. The exact quantile is slow, so it is read off a table."""
        table = special.stdtrit(_DFS, 1 - ALPHA / self.family_size / 2)
        return np.exp(np.interp(np.log(df), np.log(_DFS), np.log(table)))
