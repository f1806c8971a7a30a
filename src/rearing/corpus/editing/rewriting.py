"""Rewriting any number of a draft's utterances. The new text waits on disk, so a whole corpus can change."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from rearing.corpus.editing.draft import Draft
from rearing.corpus.split import write_lines
from rearing.corpus.texts import Lines

# What becomes of an utterance: its new lines, of which there are none if it is dropped. None leaves it alone.
Answer = Sequence[str] | None


class Rewritten(NamedTuple):
    """How many of the corpus's utterances changed, were dropped, and were gained as further lines."""

    changed: int
    dropped: int
    gained: int


def as_answer(old: str, new: str | None) -> Answer:
    """The answer that turns one line into another, or drops it."""
    if new is None:
        return []
    return None if new == old else [new]


def rewrite_utterances(
    draft: Draft,
    numbers: np.ndarray,
    answers: Iterable[Answer],
    reason: str,
    construction: str | None = None,
    translates: bool = False,
) -> Rewritten:
    """Gives every copy of each utterance its answer. `numbers` are sorted, and each is there once.

    An edit that `translates` makes another language, in which the study's constructions are not sought.
    """
    editor = draft.editor
    with TemporaryDirectory(dir=draft.folder.parent, ignore_cleanup_errors=True) as scratch:
        spool = Path(scratch) / "lines.txt"
        counts, hashes = _spool(answers, spool)
        firsts = np.cumsum(counts.clip(0)) - counts.clip(0)
        rows = np.flatnonzero(np.isin(editor.order, numbers[counts >= 0]))
        answer_of = np.searchsorted(numbers, editor.order[rows])
        # From here on, a row is listed once for each of its new lines.
        repeats = counts[answer_of]
        dropped, rows = rows[repeats == 0], np.repeat(rows, repeats)
        nth = np.arange(len(rows)) - np.repeat(np.cumsum(repeats) - repeats, repeats)
        spooled = np.repeat(firsts[answer_of], repeats) + nth
        # Lines that read the same are stored once, unless each must keep its original's instances.
        distinct, which = _first_of_each(spooled if translates else hashes[spooled])
        texts = map(Lines(spool).__getitem__, spooled[distinct])
        new = draft.add(texts, editor.order[rows[distinct]] if translates else None)[which]
        del texts  # Windows deletes no open file.
    draft.inherit_standing(rows, new)
    editor.replace(rows[nth == 0], new[nth == 0], reason, construction)
    if nth.any():
        editor.continue_rows(rows[nth > 0], new[nth > 0], reason)
        dropped = dropped + np.searchsorted(rows[nth > 0], dropped)
    editor.remove_rows(dropped, reason, construction)
    return Rewritten(int((nth == 0).sum()), len(dropped), int((nth > 0).sum()))


def _spool(answers: Iterable[Answer], path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Writes the new lines. Gives each answer's number of lines, or -1 for None, and each line's hash."""
    counts, hashes = array("q"), bytearray()

    def lines() -> Iterator[str]:
        for answer in answers:
            counts.append(-1 if answer is None else len(answer))
            for line in answer or ():
                hashes.extend(hashlib.blake2b(line.encode(), digest_size=16).digest())
                yield line

    write_lines(path, lines())
    return np.array(counts, np.int64), np.frombuffer(hashes, "S16")


def _first_of_each(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct value first stands, in order, and for every value which of those it equals."""
    _, firsts, kinds = np.unique(values, return_index=True, return_inverse=True)
    in_order = np.sort(firsts)
    return in_order, np.searchsorted(in_order, firsts)[kinds]
