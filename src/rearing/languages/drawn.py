"""Sentences that are drawn independently from a known distribution, as weighted and formal languages give."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from math import exp
from typing import TYPE_CHECKING, Annotated, Any, Protocol

import numpy as np
from pydantic import BeforeValidator, PlainSerializer

from rearing.errors import InputError, choices

if TYPE_CHECKING:
    import pandas as pd

TRAIN, VALIDATION = "train", "validation"
DEFAULT_SIZES = {TRAIN: 10_000, VALIDATION: 1_000, "test": 1_000}
LONGEST = 500  # Words in a sentence.
MOST_SENTENCES = 2_000_000  # In all the sets of one language.
MOST_WORDS = 50_000_000  # In one set.
_AT_ONCE = 20_000  # Sentences.
_PATIENCE = 20  # For each sentence that is wanted, how many are drawn in search of one that is not barred.


def _range(value: Any) -> Any:
    if isinstance(value, tuple):
        return value
    found = re.fullmatch(r"([0-9]{1,9})(?: *[-–] *([0-9]{1,9}))?", str(value).strip())
    low, high = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= low <= high:
        raise ValueError(f"expected a length such as 5 or a range such as 3-8, but found '{value}'.")
    if high > LONGEST:
        raise ValueError(f"{high} words is over the limit of {LONGEST} in a sentence.")
    return low, high


def show_lengths(lengths: tuple[int, int]) -> str:
    """As in "3 to 8 words"."""
    low, high = lengths
    return f"{low} words" if low == high else f"{low} to {high} words"


# The fewest and the most words, written as 3-8.
Lengths = Annotated[
    tuple[int, int],
    BeforeValidator(_range, json_schema_input_type=str),
    PlainSerializer(lambda lengths: f"{lengths[0]}-{lengths[1]}", return_type=str),
]


@dataclass(frozen=True)
class Sentences:
    """`words` holds all the sentences end to end, as indices into the vocabulary.

    `logprob` has each one's natural-log probability, if that was asked for. Unless `exact`, some are too low,
    and the floor is an upper bound.
    """

    words: np.ndarray
    lengths: np.ndarray
    logprob: np.ndarray | None = None
    exact: bool = True

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]]) -> "Sentences":
        """From a list of indices for each."""
        words = np.fromiter(chain.from_iterable(sentences), np.int32)
        return cls(words, np.fromiter(map(len, sentences), np.int64))

    @classmethod
    def join(cls, parts: Sequence["Sentences"]) -> "Sentences":
        """The parts one after another, without their probabilities."""
        words = np.concatenate([part.words for part in parts])
        return cls(words, np.concatenate([part.lengths for part in parts]))

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def floor(self) -> float:
        """The perplexity of the true distribution on these sentences, their ends counted as tokens."""
        assert self.logprob is not None, "only a set that was scored has one"
        return exp(-self.logprob.sum() / (self.lengths + 1).sum())

    def take(self, numbers: np.ndarray) -> "Sentences":
        """Those with these numbers, without their probabilities."""
        lengths = self.lengths[numbers]
        shifts = np.cumsum(self.lengths)[numbers] - np.cumsum(lengths)
        return Sentences(self.words[np.arange(lengths.sum()) + np.repeat(shifts, lengths)], lengths)

    def lines(self, vocabulary: Sequence[str]) -> Iterator[str]:
        """Each sentence, with spaces between its words."""
        start = 0
        for first in range(0, len(self), _AT_ONCE):
            lengths = self.lengths[first : first + _AT_ONCE].tolist()
            words = map(vocabulary.__getitem__, self.words[start : start + sum(lengths)].tolist())
            start += sum(lengths)
            for length in lengths:
                yield " ".join(islice(words, length))


@dataclass(frozen=True)
class Sample:
    """All that a language gives for one seed."""

    sets: dict[str, Sentences]
    pairs: dict[str, "pd.DataFrame"] = field(default_factory=dict)  # To score, with item, good and bad.
    tables: dict[str, "pd.DataFrame"] = field(default_factory=dict)  # To read, by the name of a set or pairs.
    unended: set[str] = field(default_factory=set)  # The pairs that are only the starts of lines.
    kept_out: list[str] = field(default_factory=list)  # The whole lines of the pairs' good sides.


class DrawnLanguage(Protocol):
    """What the commands and the sources ask of such a language."""

    @property
    def vocabulary(self) -> list[str]: ...

    @property
    def classes(self) -> list[str]:
        """The name of each word's class."""

    def sample(self, seed: int, scores_training: bool = False) -> Sample:
        """Every set and set of pairs. Training and validation sets are scored only if that is asked for."""

    def training(self, seed: int, barred: set[str]) -> Sentences:
        """Another training set, with none of the `barred` lines."""

    def accepts(self, words: Sequence[str], /) -> bool:
        """Whether this is a sentence. An unknown word is an error."""

    def explain(self, words: Sequence[str], most: int) -> str:
        """Says whether this is a sentence and how likely it is, with up to `most` of its trees."""


def seed_of(*purpose: object) -> int:
    """A seed of its own for each purpose, so that the size of one set changes no other."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:16], "big")


def draw_avoiding(
    draw: Callable[[int], Sentences], count: int, barred: set[str], vocabulary: Sequence[str]
) -> Sentences:
    """So many sentences, none of them barred. Each that is not barred keeps its place."""
    first = draw(count)
    gaps = np.flatnonzero(_are_in(first.lines(vocabulary) if barred else (), barred))
    if not len(gaps):
        return first
    parts, found = [first], 0
    for _ in range(_PATIENCE):
        more = draw(max(count, 1000))
        parts.append(more.take(np.flatnonzero(~_are_in(more.lines(vocabulary), barred))))
        found += len(parts[-1])
        if found >= len(gaps):
            numbers = np.arange(count)
            numbers[gaps] = count + np.arange(len(gaps))
            return Sentences.join(parts).take(numbers)
    raise InputError(
        "nearly every sentence that is drawn for training is one that is held out. Hold out fewer, or give "
        "the language more words or longer sentences."
    )


def _are_in(lines: Iterable[str], barred: set[str]) -> np.ndarray:
    return np.fromiter((line in barred for line in lines), bool)


def word_numbers(words: Sequence[str], numbers: dict[str, int]) -> list[int]:
    """Each word's place in the vocabulary, for a sentence that a user gave."""
    for word in words:
        if word not in numbers:
            raise InputError(f"'{word[:80]}' is not a word of this language. {choices(word, numbers)}")
    return [numbers[word] for word in words]
