"""How often each kind of question covers the truth, and how often it finds what `rearing power` says it will.

    python benchmarks/answer_rates.py

A simulated study has noise from seeds, from each seed's corpus in each condition, from clusters and items,
from those in each condition, and from each run on each item. Every study has its own items, in 40 clusters of
unequal size. tests/analysis/questions/test_rates.py runs a short form.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import special, stats

from rearing.analysis.estimates.intervals import Estimate
from rearing.analysis.estimates.power import Forecast
from rearing.analysis.questions.columns import slopes
from rearing.analysis.questions.grids import TOTAL, Grid, Total, add_up, mean_height, per_token
from rearing.analysis.questions.question import Cell, Question
from rearing.analysis.questions.ranks import rank_correlation

CLUSTERS = np.arange(40).repeat(np.random.default_rng(0).integers(2, 14, 40))
ITEMS = pd.Index(np.arange(len(CLUSTERS)))
SEED, CORPUS, CLUSTER, ITEM, OWN_CLUSTER, OWN_ITEM, RUN = 0.15, 0.12, 0.5, 0.5, 0.25, 0.2, 0.7
SPREAD = np.linalg.norm([SEED, CORPUS, CLUSTER, ITEM, OWN_CLUSTER, OWN_ITEM, RUN])
SWITCHES = np.array(list(product([0, 1], repeat=5)), bool)
FREQUENCIES = np.exp(4 - SWITCHES @ [4, 0.3, 1.2, -0.45, 0.1])


def margins(rng, seeds, means):
    """A grid for each condition. A mean may be a number, or one for each item."""

    def of_items(cluster, item):
        return rng.normal(0, cluster, 40)[CLUSTERS] + rng.normal(0, item, len(ITEMS))

    shared = rng.normal(0, SEED, (seeds, 1)) + of_items(CLUSTER, ITEM)
    grids = []
    for mean in means:
        own = rng.normal(0, CORPUS, (seeds, 1)) + of_items(OWN_CLUSTER, OWN_ITEM)
        values = mean + shared + own + rng.normal(0, RUN, shared.shape)
        grids.append(Grid(tuple(range(seeds)), ITEMS, CLUSTERS, values))
    return grids


def accuracies(rng, seeds, shares):
    grids = margins(rng, seeds, special.ndtri(shares) * SPREAD)
    return [replace(grid, values=(grid.values > 0).astype(float)) for grid in grids]


def weighted(grids, weights, bounded=False, less=0.0):
    return add_up(list(zip(grids, weights, strict=True)), bounded, less)


def difference_in_accuracy(rng, seeds, effect):
    return weighted(accuracies(rng, seeds, [0.55 + effect / 2, 0.55 - effect / 2]), [1, -1], bounded=True)


def accuracy_against_chance(rng, seeds, effect):
    return weighted(accuracies(rng, seeds, [min(0.5 + effect, 0.999)]), [1], bounded=True, less=0.5)


def difference_in_margin(rng, seeds, effect):
    return weighted(margins(rng, seeds, [effect, 0]), [1, -1])


def against_the_untrained_network(rng, seeds, effect):
    (trained,) = margins(rng, seeds, [effect])
    untrained = replace(trained, values=np.tile(rng.normal(0, 0.5, len(ITEMS)), (seeds, 1)))
    return weighted([trained, untrained], [1, -1])


def interaction(rng, seeds, effect):
    return weighted(margins(rng, seeds, [1 + effect, 1, 0, 0]), [1, -1, -1, 1])


def slope_over_a_dose(rng, seeds, effect):
    doses = np.arange(4) - 1.5
    return weighted(margins(rng, seeds, effect * doses), doses / (doses @ doses))


def one_test_against_another(rng, seeds, effect):
    first, second = margins(rng, seeds, [effect, 0])
    return weighted([first, replace(second, sample="another")], [1, -1])


def _groups(rng, seeds, effect, first):
    """Each run has a leaning of its own towards one group."""
    (grid,) = margins(rng, seeds, [effect * first])
    grid = replace(grid, values=grid.values + rng.normal(0, CORPUS, (seeds, 1)) * first)
    return weighted([grid.only(first), replace(grid.only(~first), sample="another")], [1, -1])


def groups_within_clusters(rng, seeds, effect):
    return _groups(rng, seeds, effect, rng.random(len(ITEMS)) < 0.3)


def groups_of_clusters(rng, seeds, effect):
    return _groups(rng, seeds, effect, CLUSTERS < 12)


def _regression(rng, seeds, effect, column):
    (grid,) = margins(rng, seeds, [effect * column])
    own_slopes = rng.normal(0, CORPUS / 2, (seeds, 1)) + rng.normal(0, OWN_CLUSTER / 2, 40)[CLUSTERS]
    grid = replace(grid, values=grid.values + own_slopes * column)
    held = column + rng.normal(size=len(column))
    return weighted([slopes(grid, np.column_stack([np.ones(len(column)), column, held]))], [1])


def regression_on_a_column_of_items(rng, seeds, effect):
    return _regression(rng, seeds, effect, rng.normal(size=len(ITEMS)))


def regression_on_a_column_of_clusters(rng, seeds, effect):
    return _regression(rng, seeds, effect, rng.normal(size=40)[CLUSTERS])


def loss_by_sentence(rng, seeds, effect):
    lengths = 1 + rng.geometric(0.08, len(ITEMS))
    grids = []
    for mean in (4 + effect, 4):
        of_runs = rng.normal(0, CORPUS / 6, (seeds, 1)) * lengths
        of_sentences = rng.normal(0, 0.8, len(lengths)) + rng.normal(0, RUN, (seeds, len(lengths)))
        nats = mean * lengths + of_runs + of_sentences * np.sqrt(lengths)
        grids.append(per_token(Grid(tuple(range(seeds)), ITEMS, ITEMS.to_numpy(), nats), lengths))
    return weighted(grids, [1, -1])


def area_under_a_curve(rng, seeds, effect):
    tokens, shared, grids = np.arange(1, 9), rng.normal(0, SEED, seeds), []
    for mean in (4 + effect, 4):
        curves = mean + 2 / tokens[:, None] + shared + rng.normal(0, CORPUS, seeds)
        heights = mean_height(tokens, curves + rng.normal(0, 0.05, curves.shape))
        grids.append(Grid(tuple(range(seeds)), TOTAL, np.zeros(1), heights[:, None]))
    return weighted(grids, [1, -1])


KINDS = [
    difference_in_accuracy,
    accuracy_against_chance,
    difference_in_margin,
    against_the_untrained_network,
    interaction,
    slope_over_a_dose,
    one_test_against_another,
    groups_within_clusters,
    groups_of_clusters,
    regression_on_a_column_of_items,
    regression_on_a_column_of_clusters,
    loss_by_sentence,
    area_under_a_curve,
]


def coverage(kind, seeds, studies, effect=0.1):
    """The share of the studies whose interval holds the truth."""
    rng = np.random.default_rng([seeds, KINDS.index(kind)])
    figures = [kind(rng, seeds, effect).figure for _ in range(studies)]
    return np.mean([figure.low <= effect <= figure.high for figure in figures])


def power_found(kind, pilot_seeds, seeds, pilots, each=5):
    """How often a new study finds the effect that a pilot says it will find four times in five."""
    rng, found = np.random.default_rng([pilot_seeds, seeds, KINDS.index(kind)]), []
    for _ in range(pilots):
        effect = min(Forecast(kind(rng, pilot_seeds, 0.1).noise).smallest_effect(seeds), 0.89)
        for _ in range(each):
            figure = kind(rng, seeds, effect).figure
            found.append(figure.p <= 0.05 and figure.estimate > 0)
    return np.mean(found)


def alignment_coverage(seeds, noise, studies):
    """The truth is the rank correlation of 32 languages' noiseless losses, which their switches set."""
    rng, covered = np.random.default_rng([seeds, round(noise * 10)]), []
    question = Question("", "", "loss", [Cell(0, [], [], [], dose=one) for one in FREQUENCIES], alignment="f")
    for _ in range(studies):
        truth = SWITCHES @ rng.normal(size=5) + rng.normal(0, 0.3, 32)
        losses = truth[:, None] + rng.normal(0, noise, seeds) + rng.normal(0, noise, (32, seeds))
        means = [Total(Estimate(), None, tuple(range(seeds)), row) for row in losses]
        figure = rank_correlation(question, means, SWITCHES).figure
        covered.append(
            figure.low - 1e-9 <= stats.spearmanr(truth, FREQUENCIES).statistic <= figure.high + 1e-9
        )
    return np.mean(covered)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--studies", type=int, default=2000, help="for each figure of coverage")
    studies = parser.parse_args().studies
    print("| question | covers, 3 seeds | 5 | 10 | finds, 3 seeds | 5 | 10 |\n|---|--:|--:|--:|--:|--:|--:|")
    for kind in KINDS:
        rates = [f"{coverage(kind, seeds, studies):.1%}" for seeds in (3, 5, 10)]
        rates += [f"{power_found(kind, 3, seeds, studies // 12):.0%}" for seeds in (3, 5, 10)]
        print(f"| {kind.__name__.replace('_', ' ')} | {' | '.join(rates)} |", flush=True)
    for noise in (0.5, 2):
        rates = [f"{alignment_coverage(seeds, noise, studies // 2):.1%}" for seeds in (3, 5, 10)]
        print(f"| alignment, with runs that vary by {noise:g} | {' | '.join(rates)} | | | |", flush=True)


if __name__ == "__main__":
    main()
