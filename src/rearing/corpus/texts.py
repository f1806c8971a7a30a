"""A stored corpus's utterances by number, without holding them in memory."""

import mmap
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

_CHUNK = 1 << 24


class Texts:
    """The lines of a file that `write_lines` wrote, then the added ones."""

    def __init__(self, path: Path, added: list[str]):
        self.path = path
        self.added = added
        with path.open("rb") as file:
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @cached_property
    def _starts(self) -> np.ndarray:
        data = np.frombuffer(self._bytes, np.uint8)
        firsts = range(0, len(data), _CHUNK)
        return np.concatenate([[0], *(np.flatnonzero(data[n : n + _CHUNK] == 10) + n + 1 for n in firsts)])

    def __len__(self) -> int:
        return len(self._starts) - 1 + len(self.added)

    def __getitem__(self, number: int) -> str:
        stored = len(self._starts) - 1
        if number >= stored:
            return self.added[number - stored]
        return self._bytes[self._starts[number] : self._starts[number + 1] - 1].decode()

    def take(self, numbers: Iterable[int]) -> Iterator[str]:
        """The utterances with these numbers."""
        return map(self.__getitem__, numbers)

    def among(self, texts: Iterable[str]) -> np.ndarray:
        """For each utterance, whether it is one of these."""
        wanted = {f"{text}\n".encode() for text in texts}
        with self.path.open("rb") as file:
            stored = np.fromiter(map(wanted.__contains__, file), bool)
        return np.append(stored, np.array([f"{text}\n".encode() in wanted for text in self.added], bool))
