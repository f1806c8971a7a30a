"""The trials of a search."""

import math
from itertools import product

import numpy as np

from rearing.training.settings import Tuning, Values

FIRST_TRIAL_SEED = 2**31  # Above any seed of a study, so that the final runs are fresh.


def trials(tuning: Tuning) -> list[dict[str, float]]:
    """The settings of each trial. A longer random search starts with the trials of a shorter one."""
    named = {"learning_rate": tuning.learning_rate, "batch_tokens": tuning.batch_tokens}
    space = {name: values for name, values in named.items() if values}
    if tuning.search == "grid":
        listed = [values.values for values in space.values()]
        combinations = product(*listed)
        return [dict(zip(space, combination, strict=True)) for combination in combinations]
    rng = np.random.default_rng(tuning.seed)
    drawn = []
    for _ in range(tuning.trials):
        drawn.append({name: _draw(values, rng) for name, values in space.items()})
    return drawn


def _draw(space: Values, rng: np.random.Generator) -> float:
    """Whole numbers are uniform, and rates log-uniform."""
    if space.between is None:
        return space.values[rng.integers(len(space.values))]
    low, high = sorted(space.between)
    if isinstance(low, int):
        return int(rng.integers(low, high + 1))
    return float(f"{math.exp(rng.uniform(math.log(low), math.log(high))):.3g}")
