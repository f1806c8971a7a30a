"""A term's outcomes as a grid of seeds by items, and the weighted sum of such grids."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np
import pandas as pd

from rearing.analysis.estimates.intervals import (
    Estimate,
    Noise,
    Sample,
    effective_df,
    noise_of,
    over_seeds,
    over_seeds_and_items,
)
from rearing.analysis.estimates.pairing import NO_SHARED_SEED, Seeds, rows_for, shared_seeds
from rearing.analysis.questions.question import Unanswerable
from rearing.analysis.tables import numbers

TOTAL = pd.Index(["total"])  # The one item of a loss that is known only for a whole set.


@dataclass(frozen=True)
class Grid:
    """The mean of a row of `values` is that seed's figure, and an item's value is its pull on that."""

    seeds: Seeds
    items: pd.Index
    clusters: np.ndarray  # (items,) labels
    values: np.ndarray  # (seeds, items); one row where there are no seeds
    sample: Hashable = ""  # Grids with the same sample have the same items, and are added item by item.
    most_df: float = inf
    origin: Hashable = ""  # If given, grids that share it mean one item by one id, whatever their samples.

    def only(self, wanted: np.ndarray) -> "Grid":
        """The same on fewer items, which `wanted` gives as flags or as places."""
        return replace(
            self, items=self.items[wanted], clusters=self.clusters[wanted], values=self.values[:, wanted]
        )

    def on(self, items: pd.Index) -> "Grid":
        """The same on some of its items, in their order."""
        return self if items.equals(self.items) else self.only(self.items.get_indexer(items))


@dataclass(frozen=True)
class Total:
    """A weighted sum, with all that is known of it."""

    figure: Estimate
    noise: Noise | None
    seeds: Seeds
    by_seed: np.ndarray
    items: int = 0
    clusters: int = 0


def grid_of(rows: pd.DataFrame, values: np.ndarray) -> Grid:
    """From rows with `seed`, `item` and perhaps `cluster`. It keeps the items that every seed has."""
    seeds, run = np.unique(numbers(rows["seed"]), return_inverse=True)
    column, items = pd.factorize(rows["item"])
    places = np.full((len(seeds), len(items)), -1)
    places[run, column] = np.arange(len(rows))
    kept = (places >= 0).all(axis=0)
    labels = rows["cluster" if "cluster" in rows else "item"].iloc[places[0, kept]]
    return Grid(
        None if np.isnan(seeds).all() else tuple(int(seed) for seed in seeds),
        pd.Index(np.asarray(items, str)[kept]),
        np.asarray(labels, str),
        values[places[:, kept]],
    )


def add_up(terms: Sequence[tuple[Grid, float]], bounded: bool, less: float = 0.0) -> Total:
    """The weighted sum of the grids' means, less a number, on the seeds that all of them have.

    `bounded` says that the values are wins and losses.
    """
    seeds = shared_seeds(grid.seeds for grid, _ in terms)
    if seeds == ():
        raise Unanswerable(NO_SHARED_SEED)
    by_sample: dict[Hashable, list[tuple[Grid, float]]] = {}
    for grid, weight in terms:
        if weight:
            by_sample.setdefault(grid.sample, []).append((grid, weight))
    samples = [_item_by_item(alike, seeds) for alike in by_sample.values()]
    if any(sample.values.size == 0 for sample in samples):
        raise Unanswerable("the runs have no item in common")
    if not all(np.isfinite(sample.values).all() for sample in samples):
        raise Unanswerable("a score is missing or not finite")
    samples[0] = replace(samples[0], values=samples[0].values - less / samples[0].weight)
    by_seed = np.sum([sample.weight * sample.values.mean(axis=1) for sample in samples], axis=0)
    if terms[0][0].items is TOTAL:
        noise = Noise(len(by_seed), float(by_seed.var(ddof=1))) if len(by_seed) > 1 else None
        return Total(over_seeds(by_seed, seeds is not None), noise, seeds, by_seed)

    items = _distinct_items([[grid for grid, _ in alike] for alike in by_sample.values()])
    clusters = len(np.unique(np.concatenate([sample.clusters for sample in samples])))
    difference = any(weight < 0 for _, weight in terms)
    if clusters < sum(len(sample.grouped[1]) for sample in samples):
        samples = [_cluster_by_cluster(samples, by_seed, difference)]
    figure = over_seeds_and_items(samples, seeds is not None, bounded, difference)
    if abs(figure.estimate) < 1e-12:
        figure = replace(figure, estimate=0.0)  # weights such as 1/3 do not cancel exactly
    return Total(figure, noise_of(samples, seeds is not None, bounded), seeds, by_seed, items, clusters)


def shared_items(grids: Sequence[Grid]) -> pd.Index:
    """The items that every grid has."""
    items = grids[0].items
    for grid in grids[1:]:
        if not items.equals(grid.items):
            items = items.intersection(grid.items, sort=False)
    return items


def _distinct_items(samples: Sequence[Sequence[Grid]]) -> int:
    """An item that is judged in two ways, or is in two groups, counts once."""
    ids: dict[Hashable, set[str]] = {}
    for grids in samples:
        ids.setdefault(grids[0].origin or grids[0].sample, set()).update(shared_items(grids))
    return sum(len(each) for each in ids.values())


def _item_by_item(terms: Sequence[tuple[Grid, float]], seeds: Seeds) -> Sample:
    items = shared_items([grid for grid, _ in terms])
    scale = max(sum(w for _, w in terms if w > 0), -sum(w for _, w in terms if w < 0))
    values = np.zeros((len(seeds or [None]), len(items)))
    for grid, weight in terms:
        values += weight / scale * grid.on(items).values[rows_for(grid.seeds, seeds)]
    return Sample(values, terms[0][0].on(items).clusters, scale, min(grid.most_df for grid, _ in terms))


def _cluster_by_cluster(samples: Sequence[Sample], by_seed: np.ndarray, difference: bool) -> Sample:
    """One sample from several that share clusters, as two groups of items or two forms of a test may.

    If the labels agree only by accident, nothing is lost: unrelated clusters still add their variances.
    """
    count = sum(sample.values.shape[1] for sample in samples)
    weights = [sample.weight for sample in samples]
    scale = max(weights) if difference else sum(weights)
    pulls, shares = [], []
    for sample in samples:
        share = sample.weight / sample.values.shape[1]
        pulls.append(count * share * (sample.values - sample.values.mean(axis=1, keepdims=True)))
        shares.append(np.full(sample.values.shape[1], share))
    clusters = np.concatenate([sample.clusters for sample in samples])
    by_cluster = np.bincount(pd.factorize(clusters)[0], np.concatenate(shares))
    most_df = min(effective_df(by_cluster / by_cluster.sum()), *(sample.most_df for sample in samples))
    return Sample((by_seed[:, None] + np.hstack(pulls)) / scale, clusters, scale, most_df)


def per_token(nats: Grid, lengths: np.ndarray) -> Grid:
    """From each sentence's total loss to its pull on the loss for each token. A long one pulls harder."""
    loss = nats.values.sum(axis=1, keepdims=True) / lengths.sum()
    return replace(nats, values=loss + (nats.values - loss * lengths) / lengths.mean())


def mean_height(tokens: Sequence[float] | np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The area under a curve, over its length. `heights` has a row for each of the `tokens`."""
    if len(tokens) < 2:
        raise Unanswerable("an area takes two points of training or more")
    steps = np.diff(tokens)
    return (steps @ (heights[1:] + heights[:-1])) / 2 / steps.sum()
