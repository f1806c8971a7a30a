"""How often the analysis of switches misleads, on simulated parallel languages. Prints Markdown tables."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from rearing.analysis.design import ALPHA
from rearing.analysis.switches.effects import effect_of
from rearing.analysis.switches.spread import spread_of, weighted_sum
from rearing.analysis.switches.terms import weights

SENTENCES = 100
# 16 of the 64 settings of six switches, in which no switch is confounded with another or with a pair.
_FOUR = np.array(list(product([0, 1], repeat=4)))
SETTINGS = pd.DataFrame(
    np.column_stack([_FOUR, _FOUR[:, :3].sum(axis=1) % 2, _FOUR[:, 1:].sum(axis=1) % 2]),
    columns=list("abcdef"),
)
SIGNS = 2.0 * SETTINGS.to_numpy() - 1
# The standard deviations of a run's own luck, of each switch's slope by seed, and of that by sentence.
NOISES = {
    "each run": (0.3, [0] * 6, [0] * 6),
    "seeds, on one switch": (0, [0.3, 0, 0, 0, 0, 0], [0] * 6),
    "seeds, on three switches": (0.03, [0.2, 0.15, 0.1, 0, 0, 0], [0] * 6),
    "sentences": (0, [0] * 6, [1.0, 0.5, 0.3, 0.2, 0.1, 0.1]),
    "all three": (0.1, [0.1, 0.05, 0.05, 0, 0, 0], [1.0, 0.5, 0.3, 0.2, 0.1, 0.1]),
}


def simulated(rng: np.random.Generator, noise: str, seeds: int, effect: float = 0.0) -> np.ndarray:
    """(languages, seeds, sentences) losses. The first switch moves them by `effect` either way."""
    of_runs, by_seed, by_sentence = NOISES[noise]
    values = rng.standard_normal((len(SIGNS), seeds, SENTENCES)) * 0.5
    values += 3 * rng.standard_normal(SENTENCES) + rng.standard_normal((seeds, 1))
    values += of_runs * rng.standard_normal((len(SIGNS), seeds, 1))
    values += ((SIGNS * by_seed) @ rng.standard_normal((6, seeds)))[:, :, None]
    values += ((SIGNS * by_sentence) @ rng.standard_normal((6, SENTENCES)))[:, None, :]
    return values + effect * SIGNS[:, :1, None]


def p_with_random_sentences_alone(values: np.ndarray, by_language: np.ndarray) -> float:
    """That of `loss ~ switches + (1 | sentence)`, which takes every score as a fresh observation."""
    residual = values - values.mean(axis=(1, 2), keepdims=True) - values.mean(axis=(0, 1)) + values.mean()
    df = values.size - len(values) - SENTENCES + 1
    se = np.sqrt((residual**2).sum() / df * (by_language**2).sum() / values[0].size)
    return float(2 * special.stdtr(df, -abs(by_language @ values.mean(axis=(1, 2))) / se))


def false_alarms(noise: str, seeds: int, studies: int) -> np.ndarray:
    """With no true effect: of the first switch, of the same by sentences alone, and of a spread."""
    rng, first, p = np.random.default_rng(seeds), weights(SETTINGS, ["a"]), []
    for _ in range(studies):
        values = simulated(rng, noise, seeds)
        alone = p_with_random_sentences_alone(values, first)
        p.append([effect_of(values, first).p, alone, spread_of(values).figure.p])
    return np.mean(np.array(p) <= ALPHA, axis=0)


def spreads(noise: str, seeds: int, studies: int, truth: float) -> np.ndarray:
    """How often two equal spreads are told apart, and how often the interval of one covers it."""
    rng, found = np.random.default_rng(seeds), []
    for _ in range(studies):
        two = [spread_of(simulated(rng, noise, seeds, truth), stream=stream) for stream in (0, 1)]
        figure = two[0].figure
        found.append([weighted_sum(two, [1, -1]).figure.p <= ALPHA, figure.low <= truth <= figure.high])
    return np.mean(found, axis=0)


def main() -> None:
    print("| noise from | seeds | a switch | by `(1 \\| sentence)` | a spread | two spreads | coverage |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for noise, seeds in product(NOISES, (3, 5)):
        rates = [*false_alarms(noise, seeds, 1000), *spreads(noise, seeds, 500, truth=0.3)]
        print(f"| {noise} | {seeds} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main()
