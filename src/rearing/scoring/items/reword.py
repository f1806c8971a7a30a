"""A test as each condition words it, for edits that reach the tests."""

from dataclasses import replace
from typing import Protocol

import pandas as pd

from rearing.errors import InputError
from rearing.scoring.items.suite import Suite, gaps, whole_texts, with_gaps


class Wording(Protocol):
    """From whole sentences to each one's new form, or None to drop it.

    `leaders` has for each sentence the position of its item's first variant, which it is edited like.
    """

    def __call__(self, lines: list[str], /, leaders: list[int] | None = None) -> list[str | None]: ...


def reword_suite(suite: Suite, wordings: list[Wording]) -> tuple[list[Suite], list[str]]:
    """A suite for each wording, and the ids of the items that some wording dropped, which all leave out.

    An item keeps its prefix only if all its variants still share it in every wording. Otherwise it is scored
    as a whole sentence in every wording, so that its scores cover the same words everywhere.
    """
    items = suite.items.reset_index(drop=True)
    firsts: dict[str, int] = {}
    leaders = [firsts.setdefault(item, row) for row, item in enumerate(items["item"])]
    sentences = [_worded(wording, whole_texts(items), leaders) for wording in wordings]
    dropped: set[str] = set()
    for texts in sentences:
        dropped.update(item for item, text in zip(items["item"], texts, strict=True) if not text)
    kept = ~items["item"].isin(dropped)
    if not kept.any():
        raise InputError("the edits drop every item of the test. Let them keep some, or write other items.")

    prefixes = [_shared_prefixes(items, *pair) for pair in zip(wordings, sentences, strict=True)]
    parted = {item for item in items["item"] if all(item in shared for shared in prefixes)}
    stimuli = suite.stimuli[~suite.stimuli["item"].isin(dropped)].reset_index(drop=True)
    suites = []
    for texts, shared in zip(sentences, prefixes, strict=True):
        starts = [shared[item] if item in parted else "" for item in items["item"][kept]]
        rows = _parted(items[kept], starts, [texts[row] for row in items.index[kept]])
        suites.append(replace(suite, items=rows, stimuli=stimuli))
    return suites, [item for item in items["item"].unique() if item in dropped]


def _worded(wording: Wording, texts: list[str], leaders: list[int] | None = None) -> list[str]:
    """Each text's new form, which is empty if it is dropped."""
    worded = wording(texts, leaders) if texts else []
    return [(new or "").strip() for _, new in zip(texts, worded, strict=True)]


def _shared_prefixes(items: pd.DataFrame, wording: Wording, sentences: list[str]) -> dict[str, str]:
    """By item, the prefix, reworded or as it was, that all its new sentences go on from, if any."""
    prefixes = dict(zip(items["item"], items["prefix"], strict=True))
    distinct = list(dict.fromkeys(filter(None, prefixes.values())))
    reworded = dict(zip(distinct, _worded(wording, distinct), strict=True))
    variants: dict[str, list[tuple[str, str]]] = {}
    for item, sentence, gap in zip(items["item"], sentences, gaps(items), strict=True):
        variants.setdefault(item, []).append((sentence, gap))
    shared = {}
    for item, prefix in prefixes.items():
        for candidate in (reworded.get(prefix), prefix):
            if candidate and all(_goes_on(sentence, candidate, gap) for sentence, gap in variants[item]):
                shared[item] = candidate
                break
    return shared


def _goes_on(sentence: str, prefix: str, gap: str) -> bool:
    """Whether more follows the prefix in the sentence. If a gap followed it before, one still must."""
    rest = sentence[len(prefix) :]
    return sentence.startswith(prefix) and bool(rest) and (not gap or rest[0].isspace())


def _parted(items: pd.DataFrame, prefixes: list[str], sentences: list[str]) -> pd.DataFrame:
    """The rows with new sentences, each cut after its prefix."""
    between, targets = [], []
    for prefix, sentence in zip(prefixes, sentences, strict=True):
        rest = sentence[len(prefix) :]
        targets.append(rest.lstrip())
        between.append(rest.removesuffix(targets[-1]))
    return with_gaps(items.assign(prefix=prefixes, target=targets).reset_index(drop=True), between)
