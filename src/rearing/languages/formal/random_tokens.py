"""Controls with no structure: each word is drawn by itself."""

from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import log
from typing import Literal

from rearing.inputs.yamlfile import Strict
from rearing.languages.formal.settings import Chance, Exponent, Types, plain_words


class _Independent(Strict):
    """Every string of its words belongs to it."""

    types: Types = 16

    def vocabulary(self) -> dict[str, str]:
        return plain_words(self.types)

    def has_length(self, length: int) -> bool:
        return True


class Uniform(_Independent):
    """All words are equally likely."""

    formal: Literal["uniform"] = "uniform"

    def draw(self, random: Chance, length: int) -> list[int]:
        return [int(random() * self.types) for _ in range(length)]

    def logprob(self, words: Sequence[int]) -> float:
        return -len(words) * log(self.types)

    def describe(self) -> str:
        return f"uniformly random words of {self.types} types"


class Zipf(_Independent):
    """The chance of the word of rank r is in proportion to 1 / r ** `exponent`."""

    formal: Literal["zipf"] = "zipf"
    exponent: Exponent = 1.0

    def draw(self, random: Chance, length: int) -> list[int]:
        sums = _running_weights(self.types, self.exponent)
        return [bisect(sums, random() * sums[-1], hi=self.types - 1) for _ in range(length)]

    def logprob(self, words: Sequence[int]) -> float:
        total = _running_weights(self.types, self.exponent)[-1]
        return -self.exponent * sum(log(word + 1) for word in words) - len(words) * log(total)

    def describe(self) -> str:
        return f"random words of {self.types} types, with Zipfian frequencies of exponent {self.exponent:g}"


@cache
def _running_weights(types: int, exponent: float) -> list[float]:
    return list(accumulate(rank**-exponent for rank in range(1, types + 1)))
