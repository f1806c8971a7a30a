"""Runs of letters that are all equally long."""

from collections.abc import Sequence
from math import inf
from typing import ClassVar, Literal

from rearing.inputs.yamlfile import Strict
from rearing.languages.formal.settings import Chance


class _Runs(Strict):
    """A length has one string, so the length is all that is left to chance."""

    letters: ClassVar[str]

    def vocabulary(self) -> dict[str, str]:
        return {letter: letter for letter in self.letters}

    def has_length(self, length: int) -> bool:
        return length % len(self.letters) == 0

    def draw(self, random: Chance, length: int) -> list[int]:
        return self._string(length)

    def logprob(self, words: Sequence[int]) -> float:
        return 0.0 if list(words) == self._string(len(words)) else -inf

    def describe(self) -> str:
        return " ".join(f"{letter}^n" for letter in self.letters)

    def _string(self, length: int) -> list[int]:
        return sorted(list(range(len(self.letters))) * (length // len(self.letters)))


class AnBn(_Runs):
    """It is context-free."""

    formal: Literal["anbn"] = "anbn"
    letters = "ab"


class AnBnCn(_Runs):
    """It is not context-free."""

    formal: Literal["anbncn"] = "anbncn"
    letters = "abc"
