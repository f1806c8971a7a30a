"""How many seeds and items a question needs."""

from dataclasses import dataclass, fields
from itertools import count, islice

import pandas as pd

from rearing.analysis.design import FEWEST_SEEDS
from rearing.analysis.estimates.intervals import Noise
from rearing.analysis.estimates.power import MORE_ITEMS, Forecast

MANY_SEEDS = 10  # If it takes more, more items are looked at too.
MOST_ADVISED = 30  # seeds, for an effect that is only a pilot's estimate


@dataclass(frozen=True)
class Needs:
    """What it takes to find an effect four times in five."""

    seeds: int | None  # with the items that there are; None if no number will do
    more_items: float | None = None  # or else this many times the items,
    seeds_then: int | None = None  # with this many seeds


def forecasts(answers: pd.DataFrame, noise: pd.DataFrame) -> dict[str, Forecast]:
    """By question, from the tables `answers` and `answer_noise`. Some questions have none."""
    # In a pilot some questions have no p-value yet, but in the finished study they will count.
    families = answers.groupby(answers["listed"] | answers["outcome"].eq("accuracy"))["question"]
    sizes = dict(zip(answers["question"], families.transform("size"), strict=True))
    found = {}
    for row in noise.to_dict("records"):
        variances = Noise(**{field.name: row[field.name] for field in fields(Noise)})
        found[row["question"]] = Forecast(variances, int(sizes[row["question"]]))
    return found


def needs(forecast: Forecast, effect: float) -> Needs:
    """The seeds, and if those are many or no number will do, the fewest items that do with fewer."""
    seeds = forecast.seeds_for(effect)
    if (seeds and seeds <= MANY_SEEDS) or not forecast.noise.over_clusters:
        return Needs(seeds)
    at_best = forecast.seeds_for(effect, MORE_ITEMS[-1])
    if at_best is None:
        return Needs(seeds)
    items = forecast.items_for(effect, max(MANY_SEEDS, 2 * at_best))
    if items is None or (seeds and seeds <= 2 * at_best):
        return Needs(seeds)
    return Needs(seeds, items, forecast.seeds_for(effect, items))


def seed_list(planned: list[int], wanted: int) -> list[int]:
    """The planned seeds, whose runs are kept, and as many more as it takes."""
    fresh = (seed for seed in count(1) if seed not in planned)
    return [*planned, *islice(fresh, max(max(wanted, FEWEST_SEEDS) - len(planned), 0))]
