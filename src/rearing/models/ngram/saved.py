"""An n-gram model in a run's folder: `ngram.json`, and the arrays of the trie as NumPy files."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.models.ngram.trie import Level, Ngram

_ARRAYS = [field.name for field in fields(Level)]


def save_ngram(folder: Path, ngram: Ngram) -> None:
    """Writes the model into a folder that exists."""
    for length, level in enumerate(ngram.levels, 1):
        for name in _ARRAYS:
            np.save(_file(folder, length, name), getattr(level, name))
    # Last, so that a folder that has it has everything.
    facts = {"order": ngram.order, "vocabulary": ngram.vocabulary, "size": ngram.size, "notes": ngram.notes}
    write_json(folder / "ngram.json", facts)


def load_ngram(folder: Path) -> Ngram:
    """The arrays are memory-mapped, so only what a query touches is read."""
    facts = read_json(folder / "ngram.json")
    lengths = range(1, facts["order"] + 1)
    levels = [Level(*(_map(_file(folder, length, name)) for name in _ARRAYS)) for length in lengths]
    return Ngram(levels, facts["notes"])


def _file(folder: Path, length: int, name: str) -> Path:
    return folder / f"{length}-grams.{name}.npy"


def _map(path: Path) -> np.ndarray:
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (OSError, ValueError, EOFError):
        raise InputError("this part of the model is missing or damaged. Copy the run again.", path) from None
