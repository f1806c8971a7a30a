"""Choosing the training and the validation utterances, before any edit."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from rearing.errors import InputError

LEFT_OUT, TRAIN, VALIDATION = range(3)
MAX_HELD_OUT_SHARE = 0.2


def choose(words: np.ndarray, train_words: int | None, validation_words: int, seed: int) -> np.ndarray:
    """A part for each utterance, given its number of words: a seeded sample that meets the two budgets."""
    order = np.random.default_rng(seed).permutation(len(words))
    before = np.cumsum(words[order], dtype=np.int64) - words[order]
    held_out = before < validation_words
    parts = np.full(len(words), LEFT_OUT, np.int8)
    limit = np.inf if train_words is None else words[order][held_out].sum() + train_words
    parts[order[before < limit]] = TRAIN
    parts[order[held_out]] = VALIDATION
    return parts


def write_split(
    folder: Path,
    texts: Callable[[], Iterable[str]],
    validation_texts: Callable[[], Iterable[str]] | None,
    train_words: int | None,
    validation_words: int,
    seed: int,
) -> None:
    """Writes train.txt and validation.txt, one utterance a line, in their original order."""
    words = word_counts(texts())
    if validation_texts is None:
        held_out = min(validation_words, max(1, int(words.sum() * MAX_HELD_OUT_SHARE)))
        parts = choose(words, train_words, held_out, seed)
        validation = _part(texts(), parts, VALIDATION)
    else:
        parts = choose(words, train_words, 0, seed)
        sample = choose(word_counts(validation_texts()), 0, validation_words, seed)
        validation = _part(validation_texts(), sample, VALIDATION)
    if not (parts == TRAIN).any():
        raise InputError("no text is left for training once validation text is held out. Give more text.")
    write_lines(folder / "train.txt", _part(texts(), parts, TRAIN))
    write_lines(folder / "validation.txt", validation)


def write_lines(path: Path, lines: Iterable[str], append: bool = False) -> None:
    """Writes an utterance a line, with the same bytes on every system."""
    with path.open("a" if append else "w", encoding="utf-8", newline="\n") as file:
        file.writelines(line + "\n" for line in lines)


def read_lines(path: Path) -> Iterator[str]:
    """What `write_lines` was given."""
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)


def word_counts(texts: Iterable[str]) -> np.ndarray:
    """How many words each text has, if a word is what white space parts."""
    return np.fromiter((len(text.split()) for text in texts), np.int32)


def _part(texts: Iterable[str], parts: np.ndarray, wanted: int) -> Iterator[str]:
    return (text for text, part in zip(texts, parts.tobytes(), strict=True) if part == wanted)
