"""Matching a dependency pattern against a parsed line.

spaCy's DependencyMatcher has no optional or absent nodes, and lists every way of binding the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from rearing.corpus.annotation.word_classes import Word, WordClass, in_class
from rearing.corpus.constructions.expression import Chain, Either, Expression, One

MAX_NODES = 20  # in one tree
MAX_TRIES = 100_000  # words tried for the nodes of one tree, at one anchor

Presence = Literal["required", "optional", "absent"]
Binding = dict[str, int]  # a node's name, and the position of its word


@dataclass(frozen=True)
class Node:
    """One word of a tree: its class, and how it stands to the nodes above it."""

    name: str
    tests: WordClass
    relation: str = ""  # child_of, head_of or descendant_of; empty for the anchor
    relative: str = ""  # the earlier node to which it has that relation
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    presence: Presence = "required"


# The anchor comes first.
Tree = tuple[Node, ...]


@dataclass(frozen=True)
class Trees:
    """Alternatives, in order of preference."""

    trees: tuple[Tree, ...]
    # The slots that take a word with all that hangs on it. It is hashed apart, so older fingerprints hold.
    subtrees: tuple[str, ...] = field(default=(), repr=False)

    @property
    def classes(self) -> list[WordClass]:
        """The distinct classes of all the nodes."""
        return list(dict.fromkeys(node.tests for tree in self.trees for node in tree))

    @property
    def required(self) -> Expression:
        """The words that a match cannot do without, though not in their order."""
        chains = [Chain(tuple(One(node.tests) for node in with_required(t, t[0]))) for t in self.trees]
        return Either(tuple(chains)) if len(chains) > 1 else chains[0]


class TooManyTries(Exception):
    """The search at one anchor has gone past MAX_TRIES."""


def with_required(tree: Sequence[Node], first: Node) -> list[Node]:
    """A node, and the required nodes that hang on it. They are all bound, or none is."""
    group = {first.name: first}
    for node in tree:
        if node.presence == "required" and node.relative in group:
            group[node.name] = node
    return list(group.values())


class TreePattern:
    """Words are given as masks, from `mask`: a bit for each of the pattern's classes that a word is in."""

    def __init__(self, pattern: Trees):
        self._bits = {tests: 1 << n for n, tests in enumerate(pattern.classes)}
        self._trees = [(tree, {node.name: self._bits[node.tests] for node in tree}) for tree in pattern.trees]
        self.subtrees = pattern.subtrees
        self.mask = lru_cache(100_000)(self._mask)

    def _mask(self, *attributes: str) -> int:
        word = Word(*attributes)
        return sum(bit for tests, bit in self._bits.items() if in_class(word, tests))

    def bindings(self, masks: Sequence[int], heads: Sequence[int]) -> list[Binding]:
        """At most one for each anchor word: that of the first tree that fits there."""
        children: list[list[int]] = [[] for _ in heads]
        for word, head in enumerate(heads):
            if head != word:
                children[head].append(word)
        found: dict[int, Binding] = {}
        for tree, bits in self._trees:
            search = _Search(tree, bits, masks, heads, children)
            for word, mask in enumerate(masks):
                if mask & bits[tree[0].name] and word not in found and (binding := search.at(word)):
                    found[word] = binding
        return [found[word] for word in sorted(found)]


class _Search:
    def __init__(
        self,
        tree: Tree,
        bits: dict[str, int],
        masks: Sequence[int],
        heads: Sequence[int],
        children: list[list[int]],
    ):
        self.tree, self.bits, self.masks, self.heads, self.children = tree, bits, masks, heads, children
        self.known: dict[tuple[str, int], list[int]] = {}
        self.tries = 0

    def at(self, anchor: int) -> Binding | None:
        self.tries = 0
        return self._bind(self.tree[0], {}, anchor) if self._fits(self.tree[0], anchor) else None

    def _bind(self, first: Node, bound: Binding, anchor: int) -> Binding | None:
        """`bound` with this node and those that hang on it: required ones, then absent, then optional."""
        group = with_required(self.tree, first)
        names = {node.name for node in group}
        others = [node for node in self.tree if node.relative in names and node.name not in names]
        for binding in self._ways(group, bound, anchor):
            if not any(self._bind(node, binding, anchor) for node in others if node.presence == "absent"):
                for node in others:
                    if node.presence == "optional":
                        binding = self._bind(node, binding, anchor) or binding
                return binding
        return None

    def _ways(self, nodes: list[Node], bound: Binding, anchor: int) -> Iterator[Binding]:
        if not nodes:
            yield bound
            return
        node = nodes[0]
        for word in self._candidates(node, bound[node.relative]) if node.relative else [anchor]:
            self.tries += 1
            if self.tries > MAX_TRIES:
                raise TooManyTries
            if (
                word not in bound.values()
                and all(word < bound[name] for name in node.before)
                and all(word > bound[name] for name in node.after)
            ):
                yield from self._ways(nodes[1:], {**bound, node.name: word}, anchor)

    def _candidates(self, node: Node, relative: int) -> list[int]:
        """Nearest first. Since each fits, only order and the need for distinct words cause a step back."""
        if (node.name, relative) not in self.known:
            words = [word for word in self._related(node.relation, relative) if self._fits(node, word)]
            self.known[node.name, relative] = sorted(words, key=lambda word: (abs(word - relative), word))
        return self.known[node.name, relative]

    def _fits(self, node: Node, word: int) -> bool:
        return bool(self.masks[word] & self.bits[node.name]) and all(
            self._candidates(other, word)
            for other in self.tree
            if other.relative == node.name and other.presence == "required"
        )

    def _related(self, relation: str, word: int) -> list[int]:
        if relation == "head_of":
            return [] if self.heads[word] == word else [self.heads[word]]
        words = list(self.children[word])
        if relation == "descendant_of":
            for below in words:
                words.extend(self.children[below])
        return words
