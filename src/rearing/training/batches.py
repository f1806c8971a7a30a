"""Cutting a corpus into sequences, and sequences into batches. Every token is a target once an epoch."""

from collections.abc import Iterator, Sequence
from itertools import count, islice

import numpy as np

from rearing.tokens import NO_TARGET, Tokens
from rearing.training.settings import Training

_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Batches:
    """A sequence is a stretch of the stream: a block of fixed length, or one utterance.

    With `new_edges`, each epoch's blocks start further along the stream, whose end wraps round to its start.
    They are then other sequences, so they are numbered after those of the epochs before.
    """

    def __init__(self, tokens: Tokens, settings: Training):
        self.tokens = tokens
        self.whole_sentences = settings.sequences == "sentences"
        moving = settings.new_edges and settings.sequences == "blocks"
        self._shifts_below = settings.block_length if moving else 0
        if settings.sequences == "blocks":
            self.firsts = np.arange(0, tokens.size, settings.block_length)
            self.counts = np.minimum(settings.block_length, tokens.size - self.firsts)
            # The short last block costs what the others do, so it is shuffled among them.
            self._costs = np.full(len(self.firsts), settings.block_length)
        else:
            self.firsts, self.counts = tokens.starts, tokens.lengths
            self._costs = np.maximum(tokens.lengths - 1, 1)  # The budget counts words, not the boundary.
        self._cuts = _cut(np.sort(self._costs), settings.batch_tokens)

    def __len__(self) -> int:
        return len(self._cuts) + 1

    def in_order(self) -> list[np.ndarray]:
        """Each batch's sequence numbers, from the shortest sequences to the longest, for validation."""
        return np.split(np.argsort(self._costs, kind="stable"), self._cuts)

    def epoch(self, seed: int, number: int) -> list[np.ndarray]:
        """Shuffles the sequences, sorts them stably by length, cuts them into batches and shuffles those."""
        rng = np.random.default_rng([seed, number])
        order = rng.permutation(len(self._costs))
        order = order[np.argsort(self._costs[order], kind="stable")]
        if self._shifts_below:
            order += number * len(self.firsts)
        batches = np.split(order, self._cuts)
        return [batches[index] for index in rng.permutation(len(batches))]

    def stream(self, seed: int, start: int, stop: int) -> Iterator[np.ndarray]:
        """The sequences of updates `start` to `stop`, which depend on nothing but the seed."""
        first, skipped = divmod(start, len(self))
        batches = (batch for number in count(first) for batch in self.epoch(seed, number))
        return islice(batches, skipped, skipped + stop - start)

    def updates_to_reach(self, seed: int, tokens: int) -> int:
        """The first update of `stream` by whose end this many tokens have been targets."""
        epochs, left = divmod(tokens - 1, self.tokens.size)
        sizes = [self.counts[sequences % len(self.firsts)].sum() for sequences in self.epoch(seed, epochs)]
        return epochs * len(self) + int(np.searchsorted(np.cumsum(sizes), left, side="right")) + 1

    def arrays(self, sequences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inputs and targets of these sequences, each [sequences, time] and padded on the right."""
        epochs, places = np.divmod(sequences, len(self.firsts))
        return self.tokens.batch(self.firsts[places] + self._shifts(epochs), self.counts[places])

    def _shifts(self, epochs: np.ndarray) -> np.ndarray:
        """Steps of the golden ratio keep each epoch's edges far from all earlier ones."""
        return (epochs * _GOLDEN_RATIO % 1 * self._shifts_below).astype(np.int64)

    def times_seen(self, seed: int, updates: int, spans: np.ndarray) -> np.ndarray:
        """How often a run trained on each [start, end) of the stream whole, within one sequence."""
        epochs = updates // len(self)  # Each whole one visits every sequence once.
        shifts = self._shifts(np.arange(epochs + 1))
        seen = np.zeros(len(spans), np.int64)
        for shift, times in zip(*np.unique(shifts[:-1], return_counts=True), strict=True):
            seen += times * self._holders(spans, shift)[1]
        visits = np.zeros(len(self.firsts), np.int64)
        for sequences in self.stream(seed, epochs * len(self), updates):
            visits[sequences % len(self.firsts)] += 1
        holders, whole = self._holders(spans, shifts[-1])
        return seen + visits[holders] * whole

    def _holders(self, spans: np.ndarray, shift: int) -> tuple[np.ndarray, np.ndarray]:
        """The sequence in which each span starts, and whether it ends there too."""
        starts = (spans[:, 0] - shift) % self.tokens.size
        holders = np.searchsorted(self.firsts, starts, side="right") - 1
        ends = starts + spans[:, 1] - spans[:, 0]
        return holders, ends <= self.firsts[holders] + self.counts[holders]


def _cut(costs: np.ndarray, budget: int) -> np.ndarray:
    """Where to cut rising costs so that sequences times the dearest is within budget, or one sequence."""
    cuts = [0]
    while cuts[-1] < len(costs):
        start = cuts[-1]
        ahead = costs[start : start + budget // costs[start]]
        padded_sizes = ahead * np.arange(1, len(ahead) + 1)  # Of a batch that ends with each.
        cuts.append(start + max(1, int(np.sum(padded_sizes <= budget))))
    return np.array(cuts[1:-1], int)


def after_separator(inputs: np.ndarray, targets: np.ndarray, separators: Sequence[int]) -> np.ndarray:
    """The targets of whole utterances, less those up to each one's first separator, if it has one."""
    if not separators:
        return targets
    is_past = np.isin(inputs, separators).cumsum(1) > 0
    return np.where(is_past | ~is_past[:, -1:], targets, NO_TARGET)
