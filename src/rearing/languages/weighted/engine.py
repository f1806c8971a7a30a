"""The probabilities of lengths and of sentences, and drawing trees, for one list of productions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from rearing.errors import InputError
from rearing.languages.drawn import Sentences
from rearing.languages.weighted import limits
from rearing.languages.weighted.productions import NONE, TOP, Production

_SQUARINGS = 20  # They cover chains of a million rules, whose chance is nil under `limits.GROWTH`.
_MOST_ROUNDS = 100_000


class Engine:
    """The productions as arrays. They are sorted by parent, and a parent's words come last."""

    def __init__(self, productions: Sequence[Production], words: int):
        ordered = sorted(productions, key=lambda one: (one.parent, one.word != NONE))
        rows = [(one.parent, *(*one.children, NONE, NONE)[:2], one.word, one.rule) for one in ordered]
        self.parent, self.left, self.right, self.word, self.rule = (
            np.array(rows, np.int64).reshape(-1, 5).T.copy()
        )
        self.chance = np.array([one.chance for one in ordered], float)
        self.symbols, self.words = int(self.parent.max(initial=TOP)) + 1, words

    def by_length(self, longest: int) -> np.ndarray:
        """[symbols, longest + 1]: the chance that a symbol derives exactly so many words."""
        table = np.zeros((self.symbols, longest + 1))
        table[:, 0] = self._empty
        table[:, 1] = self._chains @ self._by_parent(self.word != NONE, 1.0)
        joins = self.right != NONE
        left, right = self.left[joins], self.right[joins]
        for length in range(2, longest + 1):
            cuts = np.einsum("ij,ij->i", table[left, 1:length], table[right, length - 1 : 0 : -1])
            table[:, length] = self._chains @ self._by_parent(joins, cuts)
        return table

    def derive(
        self, rng: np.random.Generator, table: np.ndarray, shortest: int, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rules of `count` trees, each parent before its children, and how many rules each tree has.

        Trees have their own probabilities, given that they have from `shortest` words to the table's most.
        """
        from rearing.languages.weighted import kernels

        chances = np.where(np.arange(table.shape[1]) >= shortest, table[TOP], 0)
        firsts = self._firsts(self.parent, self.symbols)
        first_words = firsts[1:] - np.bincount(self.parent[self.word != NONE], minlength=self.symbols)
        arrays = (firsts, first_words, self.left, self.right, self.rule, self.chance, self._word_sums)
        rules, sizes = kernels.derive(rng, count, np.cumsum(chances), table, limits.NODES, *arrays)
        if len(sizes) < count:
            fix = "Lower the weights of the rules that add no word."
            raise InputError(f"a tree grew past the limit of {limits.NODES:,} nodes. {fix}")
        return rules, sizes

    def inside(self, sentences: Sentences) -> np.ndarray:
        """Each sentence's natural-log probability, summed over its trees. It is -inf if it has none."""
        from rearing.languages.weighted import kernels

        words, lengths = sentences.words.astype(np.int32), sentences.lengths.astype(np.int64)
        logprobs = kernels.inside(words, lengths, limits.CHART_WORK, *self._lookups)
        if np.isnan(logprobs).any():
            length = lengths[np.isnan(logprobs).argmax()]
            raise InputError(
                f"a sentence of {length} words has too many parses to work out its probability. Keep "
                "sentences shorter with `lengths`, or make the rules less ambiguous."
            )
        return logprobs

    def _by_parent(self, which: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
        return np.bincount(self.parent[which], self.chance[which] * factors, self.symbols).astype(float)

    @cached_property
    def _empty(self) -> np.ndarray:
        """The chance that each symbol derives no word. Applying the rules again and again tends to it."""
        wordless = self.word == NONE
        empty = np.zeros(self.symbols)
        for _ in range(_MOST_ROUNDS):
            padded = np.append(empty, 1.0)  # NONE is the last place, and a missing child derives no word.
            before, empty = (
                empty,
                self._by_parent(wordless, padded[self.left[wordless]] * padded[self.right[wordless]]),
            )
            if np.array_equal(before, empty):
                break
        return empty

    @cached_property
    def _chains(self) -> Any:
        """[parent, child]: the chance of all the chains by which a symbol has just its descendant's words."""
        padded = np.append(self._empty, 1.0)
        step = sparse.csr_array((self.symbols, self.symbols))
        for child, other in ((self.left, self.right), (self.right, self.left)):
            chances = self.chance * padded[other]
            kept = (child != NONE) & (chances > 0)
            step = step + sparse.csr_array((chances[kept], (self.parent[kept], child[kept])), step.shape)
        # 1 + U + U² + ... = (1 + U)(1 + U²)(1 + U⁴)..., which unlike an inverse leaves no stray non-zeros.
        chains = sparse.eye_array(self.symbols, format="csr")
        for _ in range(_SQUARINGS):
            if not step.count_nonzero():
                break
            chains, step = chains + chains @ step, step @ step
        return chains

    @cached_property
    def _word_sums(self) -> np.ndarray:
        """For each production of a word, its chance and those of its parent's earlier words."""
        chances = np.where(self.word != NONE, self.chance, 0)
        each = np.split(chances, self._firsts(self.parent, self.symbols)[1:-1])
        return np.concatenate([np.cumsum(own) for own in each])

    @cached_property
    def _lookups(self) -> tuple[np.ndarray, ...]:
        """For the inside kernel: productions by word, joins by left child, and chains by child."""
        of_words, joins = np.flatnonzero(self.word != NONE), np.flatnonzero(self.right != NONE)
        of_words = of_words[np.argsort(self.word[of_words], kind="stable")]
        joins = joins[np.argsort(self.left[joins], kind="stable")]
        chains, scores = sparse.csc_array(self._chains), np.log(self.chance)
        chains.eliminate_zeros()
        return (
            *(self._firsts(self.word[of_words], self.words), self.parent[of_words], scores[of_words]),
            *(
                self._firsts(self.left[joins], self.symbols),
                self.right[joins],
                self.parent[joins],
                scores[joins],
            ),
            *(chains.indptr.astype(np.int64), chains.indices.astype(np.int64), np.log(chains.data)),
        )

    @staticmethod
    def _firsts(ordered: np.ndarray, count: int) -> np.ndarray:
        """Where each of the values from 0 to `count` starts."""
        return np.searchsorted(ordered, np.arange(count + 1)).astype(np.int64)
