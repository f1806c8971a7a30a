"""The sentences of a file to inject."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from rearing.corpus.formats.utterances import read_utterances
from rearing.corpus.templates.sentences import could_make, make_for_each, make_sentences
from rearing.errors import InputError
from rearing.inputs.tables.table import file_kind, is_table, read_table

MAX_COUNT = 1_000_000  # The most sentences, repeats or instances that an edit may ask for.


def read_sentences(
    path: Path, column: str | None, count: int | None = None, seed: int = 0, per: str | None = None
) -> list[str]:
    """All of a file's sentences, or `count` distinct ones, which are among those of any larger count."""
    if file_kind(path) in (".yaml", ".yml"):
        if count is None:
            raise InputError("these are templates. Say how many sentences to make, as in `count: 100`.", path)
        return make_for_each(path, per, count, seed, MAX_COUNT) if per else make_sentences(path, count, seed)
    if per:
        raise InputError("`per` names a word list, and only templates have those. Use `times`.", path)
    sentences = _listed(path, column)
    if count is None:
        return sentences
    distinct = list(dict.fromkeys(sentences))
    if count > len(distinct):
        fault = f"`count` is {count:,}, but there are {len(distinct):,} distinct sentences."
        raise InputError(f"{fault} Lower it, or repeat them with `times`.", path)
    return [distinct[index] for index in np.random.default_rng(seed).permutation(len(distinct))[:count]]


def possible_sentences(path: Path, column: str | None, candidates: Iterable[str]) -> list[str]:
    """All of a file's sentences. Templates may have too many, so they give the `candidates` that fit them."""
    return could_make(path, candidates) if file_kind(path) in (".yaml", ".yml") else _listed(path, column)


def _listed(path: Path, column: str | None) -> list[str]:
    if not is_table(path):
        sentences = [utterance.text for utterance in read_utterances([path], column=column or "text")]
    elif column is None:
        raise InputError("this is a table. Name the `column` that holds the sentences.", path)
    else:
        cells = read_table(path, [column])[column.lower()]
        for line in cells.index[cells == "NA"]:
            raise InputError("NA is R's mark of a missing value. Delete the row.", path, line)
        sentences = [" ".join(cell.splitlines()) for cell in cells if cell]
    if not sentences:
        raise InputError("there is no sentence to inject. Give one on each line.", path)
    return sentences
