"""A construction's instances as a table, so that a line is searched once however often it is edited.

A row has `utterance`, `characters` (that utterance's length), `start` and `end`; and for each slot
`start:SLOT`, `end:SLOT` and `filler:SLOT`, which are -1, -1 and "" where the slot is empty.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from rearing.corpus.annotation.annotate import batches
from rearing.corpus.annotation.word_classes import fold
from rearing.corpus.constructions.detect import Detector, Match
from rearing.errors import InputError, choices

_PLACE = ["utterance", "characters", "start", "end"]
_AT_ONCE = 50_000


def find_instances(detector: Detector, texts: Iterable[str], first: int = 0) -> pd.DataFrame:
    """The table of the instances in the texts, which are numbered from `first`."""
    rows = (
        _row(number, text, match)
        for (number, text), matches in detector.search(enumerate(texts, first), itemgetter(1))
        for match in matches
    )
    empty = _row(0, "", Match(0, 0, dict.fromkeys(detector.construction.slots, (0, 0))))
    return join([pd.DataFrame([empty])[:0], *map(pd.DataFrame, batches(rows, lambda row: 1, _AT_ONCE))])


def _row(number: int, text: str, match: Match) -> dict[str, Any]:
    row: dict[str, Any] = dict(zip(_PLACE, (number, len(text), match.start, match.end), strict=True))
    for slot, (start, end) in match.slots.items():
        filler = as_filler(text[start:end])
        row.update({f"start:{slot}": start, f"end:{slot}": end, f"filler:{slot}": filler})
    return row


def as_filler(text: str) -> str:
    """The form in which the table has what fills a slot."""
    return " ".join(fold(text).split())


def join(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table, although a slot may be in only some of these."""
    table = pd.concat(tables, ignore_index=True)
    fillers = [name for name in table if str(name).startswith("filler:")]
    table = table.fillna({name: "" if name in fillers else -1 for name in table})
    return table.astype({name: "int64" for name in table if name not in fillers})


def slots_of(table: pd.DataFrame) -> list[str]:
    """The names of the slots that the table has columns for."""
    return [str(name).removeprefix("filler:") for name in table if str(name).startswith("filler:")]


def as_matches(table: pd.DataFrame) -> list[Match]:
    """The table's rows, each as a `Match`."""
    spans = {slot: table[[f"start:{slot}", f"end:{slot}"]].to_numpy().tolist() for slot in slots_of(table)}
    matches = []
    for row, (start, end) in enumerate(table[["start", "end"]].to_numpy().tolist()):
        filled = {slot: tuple(by_row[row]) for slot, by_row in spans.items() if by_row[row][0] >= 0}
        matches.append(Match(start, end, filled))
    return matches


def matches_in(table: pd.DataFrame, utterances: np.ndarray) -> Iterator[list[Match]]:
    """The instances in each of these utterances, whose numbers are sorted."""
    table = table.sort_values("utterance", kind="stable")
    for first in range(0, len(utterances), _AT_ONCE):
        some = utterances[first : first + _AT_ONCE]
        starts = table["utterance"].searchsorted(some)
        ends = table["utterance"].searchsorted(some, side="right")
        matches = as_matches(table.iloc[starts[0] : ends[-1]])
        for start, end in zip(starts - starts[0], ends - starts[0], strict=True):
            yield matches[start:end]


def inherited(
    table: pd.DataFrame, old: np.ndarray, new: np.ndarray, read: Callable[[np.ndarray], Iterable[str]]
) -> pd.DataFrame:
    """The `old` utterances' instances as those of the `new` ones, each covering all of its new utterance."""
    pairs = pd.DataFrame({"utterance": old.astype(np.int64), "new": new})
    numbers = pairs.merge(table[["utterance"]], on="utterance")["new"].to_numpy()
    sizes = np.fromiter(map(len, read(numbers)), np.int64)
    return pd.DataFrame({"utterance": numbers, "characters": sizes, "start": 0, "end": sizes})


def occurrences(table: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
    """The instances that a corpus holds, once for each copy of their utterance, with its `row` in `order`.

    They are sorted by utterance, so that a seeded choice among them does not depend on where each stands.
    """
    rows = np.flatnonzero(np.isin(order, table["utterance"].to_numpy()))
    present = pd.DataFrame({"row": rows, "utterance": order[rows].astype(np.int64)})
    return present.merge(table, on="utterance").sort_values(["utterance", "row", "start"], ignore_index=True)


def require_slots(table: pd.DataFrame, slots: Sequence[str]) -> None:
    """A detector in Python does not declare its slots, so only its results can show a misspelt one."""
    for slot in slots:
        if slot not in slots_of(table):
            raise InputError(f"no instance has a slot '{slot}'. {choices(slot, slots_of(table))}")


def rank_fillers(table: pd.DataFrame, slots: Sequence[str], rng: np.random.Generator) -> np.ndarray:
    """For each instance, the rank of what fills these slots: 0 for the commonest, and ties by chance."""
    require_slots(table, slots)
    kinds = table.groupby([f"filler:{slot}" for slot in slots]).ngroup().to_numpy()
    counts = np.bincount(kinds)
    return np.argsort(np.lexsort((rng.permutation(len(counts)), -counts)))[kinds]
