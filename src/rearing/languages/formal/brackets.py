"""Brackets that nest, and brackets that may cross."""

from collections.abc import Sequence
from math import inf, log
from typing import Literal

from rearing.inputs.yamlfile import Strict
from rearing.languages.formal.settings import Chance, Depth, Types


class _Brackets(Strict):
    """Where a bracket could either open or close, each is as likely. All types open equally often.

    Word t opens a bracket of type t, and word `types` + t closes one.
    """

    types: Types = 8
    depth: Depth = 8  # The most that are open at once.

    def vocabulary(self) -> dict[str, str]:
        numbers = range(1, self.types + 1)
        return {
            **{f"({number}": "open" for number in numbers},
            **{f"){number}": "close" for number in numbers},
        }

    def has_length(self, length: int) -> bool:
        return length % 2 == 0

    def draw(self, random: Chance, length: int) -> list[int]:
        words: list[int] = []
        opened: list[int] = []
        for left in range(length, 0, -1):
            if random() < self._chance_to_open(len(opened), left):
                opened.append(int(random() * self.types))
                words.append(opened[-1])
            else:
                closable = self._closable(opened)
                kind = closable[int(random() * len(closable))]
                _close(opened, kind)
                words.append(self.types + kind)
        return words

    def logprob(self, words: Sequence[int]) -> float:
        if not self.has_length(len(words)):
            return -inf
        opened: list[int] = []
        total = 0.0
        for place, word in enumerate(words):
            opens, closable = self._chance_to_open(len(opened), len(words) - place), self._closable(opened)
            if word < self.types and opens:
                total += log(opens / self.types)
                opened.append(word)
            elif word - self.types in closable and opens < 1:
                total += log((1 - opens) / len(closable))
                _close(opened, word - self.types)
            else:
                return -inf
        return total

    def _chance_to_open(self, depth: int, words_left: int) -> float:
        if depth == self.depth or depth == words_left:
            return 0.0
        return 0.5 if depth else 1.0

    def _closable(self, opened: list[int]) -> list[int]:
        raise NotImplementedError


def _close(opened: list[int], kind: int) -> None:
    del opened[-1 - opened[::-1].index(kind)]


class Dyck(_Brackets):
    """Only the bracket that was opened last can close."""

    formal: Literal["dyck"] = "dyck"

    def describe(self) -> str:
        return f"nested brackets (Dyck) of {self.types} types, to a depth of {self.depth}"

    def _closable(self, opened: list[int]) -> list[int]:
        return opened[-1:]


class ShuffledDyck(_Brackets):
    """Any type that is open can close, and each is as likely."""

    formal: Literal["shuffled-dyck"] = "shuffled-dyck"

    def describe(self) -> str:
        return f"brackets that may cross (shuffled Dyck) of {self.types} types, to a depth of {self.depth}"

    def _closable(self, opened: list[int]) -> list[int]:
        return list(dict.fromkeys(opened))
