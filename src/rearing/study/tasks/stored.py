"""Reading a condition's corpus back. An edited one is stored as the order of its utterances."""

import mmap
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from rearing.corpus.split import read_lines
from rearing.tokens import Tokens, read_tokens


def condition_tokens(tokens: Path, edit: Path | None) -> Tokens:
    original = read_tokens(tokens / "train")
    return original.edited(read_tokens(edit / "added"), np.load(edit / "order.npy")) if edit else original


class Texts:
    """Utterances by number: the lines of a file, then the added ones."""

    def __init__(self, path: Path, added: list[str]):
        with path.open("rb") as file:
            self._starts = np.concatenate([[0], np.cumsum(np.fromiter(map(len, file), np.int64))])
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._added = added
        self._stored = len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        if number >= self._stored:
            return self._added[number - self._stored]
        return self._bytes[self._starts[number] : self._starts[number + 1] - 1].decode()

    def take(self, numbers: Iterable[int]) -> Iterator[str]:
        return map(self.__getitem__, numbers)


def condition_texts(text: Path, edit: Path) -> tuple[Texts, np.ndarray]:
    """The utterances, and the order in which this condition has them."""
    return Texts(text / "train.txt", list(read_lines(edit / "added.txt"))), np.load(edit / "order.npy")
