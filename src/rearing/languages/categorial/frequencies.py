"""How many of the world's languages have each of a grammar's word orders."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol

from rearing.errors import InputError, choices
from rearing.inputs.yamlfile import Document

COUNTS = ("spread", "complete")


class Grammar(Protocol):
    """A grammar of any kind, whose `spec` has `frequencies`."""

    @property
    def spec(self) -> Any: ...
    @property
    def document(self) -> Document: ...
    @property
    def switches(self) -> Collection[str]: ...
    @property
    def codes(self) -> list[str]: ...


def frequencies(grammar: Grammar, wals: Path | None = None, count: str = "spread") -> dict[str, float]:
    """The count for each code: from a WALS table, or else as the grammar file gives them, if it does.

    A language with no value for a switch, or one that stands for neither setting, is shared evenly among the
    codes that it could be (`spread`) or left out (`complete`).
    """
    if count not in COUNTS:
        raise InputError(f"'{count}' is not a way to count languages. {choices(count, COUNTS)}")
    given = grammar.spec.frequencies
    if wals is not None:
        return _count(grammar, wals, count)
    counts = getattr(given, count)
    if not counts and (given.spread or given.complete):
        message = f"there are no `{count}` counts. Add them, give a WALS table, or use the other count."
        raise grammar.document.error(("frequencies",), message)
    return {code: counts[code] for code in grammar.codes} if counts else {}


def _count(grammar: Grammar, wals: Path, count: str) -> dict[str, float]:
    from rearing.inputs.tables.table import read_table

    if not grammar.spec.frequencies.features:
        message = "to count a WALS table, map each switch to a feature under `frequencies: features:`."
        raise grammar.document.error(("frequencies",), message)
    features = [grammar.spec.frequencies.features[switch] for switch in grammar.switches]
    table = read_table(wals, required=list(dict.fromkeys(feature.feature.lower() for feature in features)))
    if "id" in table and (again := table["id"].duplicated() & (table["id"] != "")).any():
        line = int(again.idxmax())
        raise InputError(f"the language '{table['id'][line]}' has a second row. Keep one.", wals, line)

    columns = []
    for feature in features:
        digits = dict.fromkeys(map(_plain, feature.off), "0")
        digits.update(dict.fromkeys(map(_plain, feature.on), "1"))
        columns.append([digits.get(_plain(value)) for value in table[feature.feature.lower()]])
        if not any(columns[-1]):
            raise InputError(
                f"the column {feature.feature} has none of the values that the grammar maps "
                f"({', '.join(feature.off + feature.on)}). Write values by name, not by number.",
                wals,
            )
    needed = [count == "complete" or feature.required for feature in features]
    counts = dict.fromkeys(grammar.codes, 0.0)
    for row in zip(*columns, strict=True):
        if all(digit or not need for digit, need in zip(row, needed, strict=True)):
            codes = [code for code in counts if _could_be(row, code)]
            for code in codes:
                counts[code] += 1 / len(codes)
    return counts


def _could_be(digits: tuple[str | None, ...], code: str) -> bool:
    """Whether a language with these digits, of which some are unknown, could have this code."""
    return all(digit in (None, own) for digit, own in zip(digits, code, strict=True))


def _plain(value: str) -> str:
    return " ".join(value.split()).casefold()
