"""A stored corpus's utterances by number, without holding them in memory."""

import mmap
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from rearing.corpus.split import read_lines

_CHUNK = 1 << 24


class Lines:
    """The lines that a file from `write_lines` has now."""

    def __init__(self, path: Path):
        self.path = path
        self._bytes: mmap.mmap | bytes = b""
        if path.stat().st_size:
            with path.open("rb") as file:
                self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @cached_property
    def _starts(self) -> np.ndarray:
        data = np.frombuffer(self._bytes, np.uint8)
        firsts = range(0, len(data), _CHUNK)
        return np.concatenate([[0], *(np.flatnonzero(data[n : n + _CHUNK] == 10) + n + 1 for n in firsts)])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return self._bytes[self._starts[number] : self._starts[number + 1] - 1].decode()

    def __iter__(self) -> Iterator[str]:
        return read_lines(self.path)


class Texts:
    """The lines of a source's file, and then those that edits added."""

    def __init__(self, stored: Path, added: Path = Path(os.devnull)):
        self.stored, self.added = Lines(stored), Lines(added)

    def __len__(self) -> int:
        return len(self.stored) + len(self.added)

    def __getitem__(self, number: int) -> str:
        stored = len(self.stored)
        return self.added[number - stored] if number >= stored else self.stored[number]

    def take(self, numbers: Iterable[int]) -> Iterator[str]:
        """The utterances with these numbers."""
        return map(self.__getitem__, numbers)

    def among(self, texts: Iterable[str]) -> np.ndarray:
        """For each utterance, whether it is one of these."""
        wanted = {f"{text}\n".encode() for text in texts}
        with self.stored.path.open("rb") as stored, self.added.path.open("rb") as added:
            return np.fromiter(map(wanted.__contains__, chain(stored, added)), bool)
