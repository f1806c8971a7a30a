"""A formal language with its sets, as a study or a file asks for it. See `DrawnLanguage`."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import inf, log
from random import Random
from typing import Annotated, Any, Self, get_args

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from rearing.errors import choices
from rearing.inputs.names import Seed
from rearing.inputs.yamlfile import Strict
from rearing.languages.drawn import (
    DEFAULT_SIZES,
    MOST_SENTENCES,
    MOST_WORDS,
    TRAIN,
    VALIDATION,
    Lengths,
    Sample,
    Sentences,
    draw_avoiding,
    seed_of,
    show_lengths,
    word_numbers,
)
from rearing.languages.formal import Formal
from rearing.languages.formal.settings import Depth, Exponent, Types

LANGUAGES = {member.model_fields["formal"].default: member for member in get_args(Formal)}
LONGER = "longer"
_OWN_KEYS = ("types", "depth", "marked", "exponent")


def _by_set(written: Any) -> Any:
    return written if isinstance(written, dict) else {TRAIN: written}


class FormalSettings(Strict):
    """A key that is left out has its language's default. A bare number of `sentences` is for training."""

    formal: str = Field(json_schema_extra={"examples": list(LANGUAGES)})
    types: Types | None = None
    depth: Depth | None = None
    marked: bool | None = None
    exponent: Exponent | None = None
    lengths: Lengths = (2, 64)
    longer: Lengths | None = None  # Of one more test set.
    sentences: Annotated[dict[str, NonNegativeInt], BeforeValidator(_by_set)] = {}
    seed: Seed = 0

    @property
    def language(self) -> Formal:
        """With its own settings."""
        return LANGUAGES[self.formal](**self.model_dump(include=set(_OWN_KEYS), exclude_none=True))

    @property
    def sizes(self) -> dict[str, int]:
        """Of the sets that are not left out."""
        return {name: size for name, size in {**self._default_sizes, **self.sentences}.items() if size}

    def lengths_of(self, name: str) -> list[int]:
        """Those that the strings of a set have, each as often."""
        low, high = self.longer if name == LONGER and self.longer else self.lengths
        return list(filter(self.language.has_length, range(low, high + 1)))

    @property
    def _default_sizes(self) -> dict[str, int]:
        return {**DEFAULT_SIZES, LONGER: DEFAULT_SIZES["test"]} if self.longer else DEFAULT_SIZES

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if self.formal not in LANGUAGES:
            raise ValueError(
                f"there is no formal language '{self.formal}'. {choices(self.formal, LANGUAGES)}"
            )
        for key in _OWN_KEYS:
            if getattr(self, key) is not None and key not in LANGUAGES[self.formal].model_fields:
                owners = ", ".join(name for name, member in LANGUAGES.items() if key in member.model_fields)
                raise ValueError(f"`{key}` goes with {owners}, not with {self.formal}. Remove it.")
        for name in self.sentences:
            if name not in self._default_sizes:
                raise ValueError(f"'{name}' is not a set. {choices(name, self._default_sizes)}")
        if self.longer and self.longer[0] <= self.lengths[1]:
            raise ValueError(f"`longer` must start above {self.lengths[1]} words, where `lengths` ends.")
        if (total := sum(self.sizes.values())) > MOST_SENTENCES:
            raise ValueError(f"{total:,} sentences is over the limit of {MOST_SENTENCES:,}.")
        for name, size in self.sizes.items():
            key, lengths = LONGER if name == LONGER else "lengths", self.lengths_of(name)
            if not lengths:
                raise ValueError(
                    f"{self.formal} has no string of {show_lengths(getattr(self, key))}. Widen `{key}`."
                )
            if size * sum(lengths) / len(lengths) > MOST_WORDS:
                raise ValueError(
                    f"'{name}' would have over {MOST_WORDS:,} words, the limit. Draw fewer sentences."
                )
        return self


class Sampler:
    """Each string is drawn by itself: first its length, and then its words."""

    def __init__(self, settings: FormalSettings):
        self.settings, self.language = settings, settings.language

    @cached_property
    def vocabulary(self) -> list[str]:
        return list(self.language.vocabulary())

    @property
    def classes(self) -> list[str]:
        return list(self.language.vocabulary().values())

    def sample(self, seed: int, scores_training: bool = False) -> Sample:
        sets = {}
        for name, size in self.settings.sizes.items():
            drawn = sets[name] = self._stream(name, seed)(size)
            if scores_training or name not in (TRAIN, VALIDATION):
                each = np.split(drawn.words, np.cumsum(drawn.lengths)[:-1])
                given_length = np.array([self.language.logprob(words.tolist()) for words in each])
                logprobs = given_length - log(len(self.settings.lengths_of(name)))
                sets[name] = Sentences(drawn.words, drawn.lengths, logprobs)
        return Sample(sets)

    def training(self, seed: int, barred: set[str]) -> Sentences:
        return draw_avoiding(self._stream(TRAIN, seed), self.settings.sizes[TRAIN], barred, self.vocabulary)

    def accepts(self, words: Sequence[str], /) -> bool:
        return self._logprob(words) > -inf

    def explain(self, words: Sequence[str], most: int) -> str:
        logprob, lengths = self._logprob(words), self.settings.lengths_of(TRAIN)
        if logprob == -inf:
            return f"Not a string of {self.language.describe()}."
        if len(words) not in lengths:
            return f"A string of {self.language.describe()}, of a length that training does not have."
        logprob -= log(len(lengths))
        return f"A string of {self.language.describe()}. Its log-probability is {logprob:.6f}."

    def _logprob(self, words: Sequence[str]) -> float:
        return self.language.logprob(word_numbers(words, self._numbers))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}

    def _stream(self, name: str, seed: int) -> Callable[[int], Sentences]:
        random = Random(seed_of(seed, name)).random  # The one method whose stream Python promises to keep.
        lengths, draw = self.settings.lengths_of(name), self.language.draw

        def next_strings(count: int) -> Sentences:
            return Sentences.of([draw(random, lengths[int(random() * len(lengths))]) for _ in range(count)])

        return next_strings
