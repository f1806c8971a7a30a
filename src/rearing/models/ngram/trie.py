"""A back-off n-gram model as a trie of flat arrays, and what can be asked of it. Logs are natural.

The boundary token is <s> at the start of an n-gram and </s> at its end. So its unigram holds the probability
of </s> and the back-off weight of <s>, and a longer n-gram that ends with it is the context of nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from rearing.tokens import BOUNDARY, Tokens

MAX_ORDER = 12
MAX_ENTRIES = 2**31 - 1  # Of one length. They are numbered in 32 bits.
_TOKENS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Level:
    """The n-grams of one length, sorted by context and then by last token. Unigram i is token i."""

    tokens: np.ndarray  # The last of each.
    logprobs: np.ndarray  # NaN for a context that an ARPA file uses and does not list.
    firsts: np.ndarray  # Context c, an entry of the level below, has entries firsts[c] to firsts[c + 1].
    backoffs: np.ndarray  # By context, too. The unigrams have one context, the empty one.

    def find(self, contexts: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """The entry for each token after its context, or -1. All the binary searches go in step."""
        found = np.full(len(tokens), -1)
        asked = np.arange(len(tokens))
        low, high = self.firsts[contexts].astype(np.int64), self.firsts[contexts + 1].astype(np.int64)
        while (going := low < high).any():
            asked, low, high = asked[going], low[going], high[going]
            middle = (low + high) >> 1
            here, wanted = self.tokens[middle], tokens[asked]
            found[asked[here == wanted]] = middle[here == wanted]
            low, high = np.where(here <= wanted, middle + 1, low), np.where(here >= wanted, middle, high)
        return found


@dataclass(frozen=True)
class Ngram:
    """A back-off model: a level for the unigrams, one for the bigrams, and so on."""

    levels: list[Level]
    notes: list[str] = field(default_factory=list)  # What a reader of its results should know.

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""
        return len(self.levels)

    @property
    def vocabulary(self) -> int:
        """The number of token types, the boundary included."""
        return len(self.levels[0].tokens)

    @property
    def size(self) -> int:
        """The number of n-grams, of all lengths."""
        return sum(len(level.tokens) for level in self.levels)

    def logprobs(self, sequences: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """For each sequence, the log-probabilities of all its tokens but the first."""
        if not sequences:
            return []
        lengths = np.array([len(sequence) for sequence in sequences])
        ends = np.cumsum(lengths)
        stream = np.fromiter((token for sequence in sequences for token in sequence), np.int64)
        scored = self._score(stream, ends - lengths)
        return [part[1:] for part in np.split(scored, ends[:-1])]

    def loss(self, tokens: Tokens) -> float:
        """Nats a token, the ends of utterances included."""
        total, lead = 0.0, np.array([BOUNDARY])
        for part in stretches(tokens):
            stream = np.concatenate([lead, part])
            total -= self._score(stream, np.array([0]))[len(lead) :].sum()
            lead = stream[-self.order :]
        return float(total / tokens.size)

    def following(self, context: Sequence[int]) -> np.ndarray:
        """The log-probability of every token of the vocabulary after `context`."""
        logprobs = self.levels[0].logprobs.astype(np.float64)
        for length in range(1, min(self.order - 1, len(context)) + 1):
            if (entry := self._entry(context[-length:])) is not None:
                level = self.levels[length]
                span = slice(level.firsts[entry], level.firsts[entry + 1])
                listed = ~np.isnan(level.logprobs[span])
                logprobs += level.backoffs[entry]
                logprobs[level.tokens[span][listed]] = level.logprobs[span][listed]
        return logprobs

    def _entry(self, gram: Sequence[int]) -> int | None:
        entry = gram[0]
        for level, token in zip(self.levels[1:], gram[1:], strict=False):
            first, end = int(level.firsts[entry]), int(level.firsts[entry + 1])
            entry = first + int(level.tokens[first:end].searchsorted(level.tokens.dtype.type(token)))
            if entry == end or level.tokens[entry] != token:
                return None
        return entry

    def _score(self, stream: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The log-probability at each position. No context reaches back past one of `starts`."""
        logprobs = self.levels[0].logprobs[stream].astype(np.float64)
        continues = np.ones(len(stream) + 1, bool)
        continues[starts] = continues[-1] = False
        positions, entries = np.arange(len(stream)), stream
        for level in self.levels[1:]:
            extended = continues[positions + 1]
            positions, contexts = positions[extended] + 1, entries[extended]
            logprobs[positions] += level.backoffs[contexts]
            entries = level.find(contexts, stream[positions])
            positions, entries = positions[entries >= 0], entries[entries >= 0]
            own = level.logprobs[entries]
            logprobs[positions] = np.where(np.isnan(own), logprobs[positions], own)
        return logprobs


def stretches(tokens: Tokens) -> Iterator[np.ndarray]:
    """The corpus's stream of token ids, in parts small enough to hold."""
    for first in range(0, tokens.size, _TOKENS_AT_ONCE):
        yield tokens.at(np.arange(first, min(first + _TOKENS_AT_ONCE, tokens.size)))


def token_type(vocabulary: int) -> np.dtype:
    """The smallest integer type that holds every token id."""
    return np.min_scalar_type(vocabulary - 1)


def first_entries(contexts: np.ndarray, count: int) -> np.ndarray:
    """`Level.firsts`, from each entry's context and the number of contexts."""
    firsts = np.zeros(count + 1, np.int32)
    np.cumsum(np.bincount(contexts, minlength=count), out=firsts[1:])
    return firsts
