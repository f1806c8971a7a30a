"""Drawn trees in one language's order, and finding and moving their constituents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rearing.languages.drawn import Sentences
from rearing.languages.weighted.paths import Path
from rearing.languages.weighted.rules import Rule


@dataclass(frozen=True)
class Tree:
    """A parent comes before its children, and nodes have the same numbers in every order."""

    words: list[int]
    rules: list[Rule]  # By node, as are the next three.
    parents: list[int]  # Negative for the root.
    starts: list[int]
    ends: list[int]

    def find(self, path: Path) -> list[int]:
        """The nodes at which the path ends."""
        found: list[int] = []
        awaited: list[set[int]] = []  # By node, the steps that a child of it could be.
        for node, rule in enumerate(self.rules):
            awaited.append(set())
            for place in awaited[self.parents[node]] if node else {0}:
                step = path.steps[place]
                if not step.is_child:
                    awaited[node].add(place)
                if rule in step.rules and place + 1 < len(path.steps):
                    awaited[node].add(place + 1)
                elif rule in step.rules:
                    found.append(node)
        return found

    def with_reversed(self, node: int) -> list[int]:
        """The words, with this node's children in the opposite order."""
        start, end = self.starts[node], self.ends[node]
        edges = set(range(start, end + 1))
        for child, parent in enumerate(self.parents):
            if parent == node:
                edges -= set(range(self.starts[child] + 1, self.ends[child]))
        middle = []
        for low, high in reversed(list(pairwise(sorted(edges)))):
            middle += self.words[low:high]
        return self.words[:start] + middle + self.words[end:]


@dataclass(frozen=True)
class Trees:
    """Many trees, end to end. `rules` are numbers in `known`, and `starts` count the words of all."""

    known: Sequence[Rule]
    sentences: Sentences
    sizes: np.ndarray  # By tree, its nodes.
    rules: np.ndarray  # By node, as are the next three.
    parents: np.ndarray
    starts: np.ndarray
    widths: np.ndarray

    @property
    def logprobs(self) -> np.ndarray:
        """Each tree's own."""
        scores = np.log([rule.weight for rule in self.known])
        return np.add.reduceat(scores[self.rules], np.cumsum(self.sizes) - self.sizes)

    def __iter__(self) -> Iterator[Tree]:
        for root, end in pairwise([0, *np.cumsum(self.sizes).tolist()]):
            first = self.starts[root]
            starts = self.starts[root:end] - first
            yield Tree(
                words=self.sentences.words[first : first + self.widths[root]].tolist(),
                rules=[self.known[number] for number in self.rules[root:end].tolist()],
                parents=(self.parents[root:end] - root).tolist(),
                starts=starts.tolist(),
                ends=(starts + self.widths[root:end]).tolist(),
            )


@dataclass(frozen=True)
class Movement:
    """Takes the first or last constituent in the string that a path finds, to the string's start or end."""

    path: Path | None = None  # With none, the words stay as they are.
    copies: bool = False
    picks_last: bool = False
    to_end: bool = False

    def apply(self, tree: Tree) -> list[int]:
        """The new words. Of two constituents at one edge the larger goes. With none, nothing changes."""
        spans = [(tree.starts[node], tree.ends[node]) for node in tree.find(self.path)] if self.path else []
        spans = [(start, end) for start, end in spans if start < end]
        if not spans:
            return tree.words
        if self.picks_last:
            start, end = max(spans, key=lambda span: (span[1], -span[0]))
        else:
            start, end = min(spans, key=lambda span: (span[0], -span[1]))
        taken = tree.words[start:end]
        rest = tree.words if self.copies else tree.words[:start] + tree.words[end:]
        return rest + taken if self.to_end else taken + rest
