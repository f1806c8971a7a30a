"""A random string, and then the same again, forwards or backwards."""

from collections.abc import Sequence
from math import inf, log
from typing import Literal

from rearing.inputs.yamlfile import Strict
from rearing.languages.formal.settings import Chance, Types, plain_words

_MARK = "#"


class _Twice(Strict):
    """With `marked`, a word of its own stands between the halves."""

    types: Types = 16
    marked: bool = False

    def vocabulary(self) -> dict[str, str]:
        return {**plain_words(self.types), _MARK: "mark"} if self.marked else plain_words(self.types)

    def has_length(self, length: int) -> bool:
        return length > 1 and length % 2 == self.marked

    def draw(self, random: Chance, length: int) -> list[int]:
        return self._whole([int(random() * self.types) for _ in range(length // 2)])

    def logprob(self, words: Sequence[int]) -> float:
        half = list(words[: len(words) // 2])
        is_string = half and max(half) < self.types and list(words) == self._whole(half)
        return -len(half) * log(self.types) if is_string else -inf

    def _whole(self, half: list[int]) -> list[int]:
        return half + [self.types] * self.marked + self._second(half)

    def _second(self, half: list[int]) -> list[int]:
        raise NotImplementedError

    def _described(self, second: str) -> str:
        return f"random words of {self.types} types, followed by {'a mark and ' * self.marked}their {second}"


class Copy(_Twice):
    """Its dependencies all cross."""

    formal: Literal["copy"] = "copy"

    def describe(self) -> str:
        return self._described("copy")

    def _second(self, half: list[int]) -> list[int]:
        return half


class Reversal(_Twice):
    """Its dependencies all nest."""

    formal: Literal["reversal"] = "reversal"

    def describe(self) -> str:
        return self._described("reversal")

    def _second(self, half: list[int]) -> list[int]:
        return half[::-1]
