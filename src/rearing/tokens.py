"""A tokenized corpus: one stream in which every utterance ends with the boundary token."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

BOUNDARY = 0  # The token that ends one utterance and so starts the next, in every vocabulary.
NO_TARGET = -1  # Marks padding among the targets. Inputs are padded, on the right, with BOUNDARY.


@dataclass(frozen=True)
class Tokens:
    """Utterances drawn from two arrays, so that an edited corpus is a view of the original and no copy."""

    stored: np.ndarray
    added: np.ndarray
    sources: np.ndarray  # Where each utterance starts in `stored` followed by `added`.
    lengths: np.ndarray  # The boundary included.

    @classmethod
    def of(cls, stream: np.ndarray, lengths: np.ndarray) -> "Tokens":
        return cls(stream, stream[:0], np.cumsum(lengths, dtype=np.int64) - lengths, lengths)

    @classmethod
    def from_lists(cls, utterances: Sequence[Sequence[int]]) -> "Tokens":
        stream = np.fromiter(chain.from_iterable((*ids, BOUNDARY) for ids in utterances), np.int32)
        return cls.of(stream, np.array([len(ids) + 1 for ids in utterances], np.int32))

    def edited(self, added: "Tokens", order: np.ndarray) -> "Tokens":
        """The utterances that `order` names, where those of `added` are numbered after this corpus's."""
        sources = np.concatenate([self.sources, added.sources + len(self.stored)])
        lengths = np.concatenate([self.lengths, added.lengths])
        return Tokens(self.stored, added.stored, sources[order], lengths[order])

    @cached_property
    def starts(self) -> np.ndarray:
        """Each utterance's position in the stream."""
        return np.cumsum(self.lengths, dtype=np.int64) - self.lengths

    @cached_property
    def size(self) -> int:
        return int(self.lengths.sum(dtype=np.int64))

    def at(self, positions: np.ndarray) -> np.ndarray:
        utterances = np.searchsorted(self.starts, positions, side="right") - 1
        sources = self.sources[utterances] + positions - self.starts[utterances]
        found = self.stored[np.minimum(sources, len(self.stored) - 1)].astype(np.int64)
        beyond = sources >= len(self.stored)
        found[beyond] = self.added[sources[beyond] - len(self.stored)]
        return found

    def batch(self, firsts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and targets, [sequences, time], for stretches of `counts` targets from `firsts` on."""
        columns = np.arange(-1, counts.max())
        # Position -1 wraps round to the last token, a boundary, which is what precedes the first utterance.
        window = self.at((firsts[:, None] + columns) % self.size)
        real = columns[1:] < counts[:, None]
        return np.where(real, window[:, :-1], BOUNDARY), np.where(real, window[:, 1:], NO_TARGET)

    def counts(self, vocabulary: int) -> np.ndarray:
        """How often each token occurs."""
        total = np.zeros(vocabulary, np.int64)
        for first in range(0, self.size, 1 << 20):
            positions = np.arange(first, min(first + (1 << 20), self.size))
            total += np.bincount(self.at(positions), minlength=vocabulary)
        return total


def write_tokens(stem: Path, parts: Iterable[Tokens], append: bool = False) -> None:
    """Streams unedited parts into STEM.tokens and STEM.lengths, both little-endian 32-bit integers."""
    mode = "ab" if append else "wb"
    with Path(f"{stem}.tokens").open(mode) as stream, Path(f"{stem}.lengths").open(mode) as lengths:
        for part in parts:
            stream.write(part.stored.astype("<i4").tobytes())
            lengths.write(part.lengths.astype("<i4").tobytes())


def read_tokens(stem: Path) -> Tokens:
    lengths = np.fromfile(f"{stem}.lengths", "<i4")
    if not len(lengths):
        return Tokens.from_lists([])
    return Tokens.of(np.asarray(np.memmap(f"{stem}.tokens", "<i4", mode="r")), lengths)
