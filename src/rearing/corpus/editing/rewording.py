"""Putting text that is held out, such as validation text or test items, through an edit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from rearing.corpus.constructions.detect import Match
from rearing.corpus.editing.checking import EditFacts
from rearing.corpus.editing.readers import Readers
from rearing.errors import InputError


@dataclass(frozen=True)
class HeldOut:
    """Lines that are not trained on, with the means to read them.

    `leaders` has for each line the position of its item's first variant, or else its own. An edit treats a
    line as it treats its leader, so that a minimal pair stays minimal.
    """

    lines: Sequence[str]
    readers: Readers
    leaders: Sequence[int]
    rewritten: Collection[int] = ()  # The positions of the lines that earlier edits have changed.

    def instances(self, construction: str) -> dict[int, list[Match]]:
        """The instances in each line that has any, by the line's position."""
        detector = self.readers.detectors[construction]
        before = detector.unannotated
        found = dict(detector.find(self.lines))
        if detector.unannotated > before:
            raise InputError(
                f"{detector.unannotated - before:,} lines that the edit must reach are not in the "
                "treebank, so "
                f"they cannot be searched for '{construction}'. Narrow `reach`, or use a pattern of "
                "words alone."
            )
        return found

    def having(self, constructions: Sequence[str]) -> set[int]:
        """The positions of the lines with an instance of any of these."""
        found: set[int] = set()
        for construction in constructions:
            found.update(self.instances(construction))
        return found


def not_in_treebank(lines: int, result: str) -> InputError:
    """The refusal of an edit that needs the parses of held-out lines, and has none."""
    return InputError(
        f"{lines:,} lines that the edit must reach are not in the treebank, so {result}. Give the corpus a "
        "`pipeline` that parses as the treebank does, or narrow the edit's `reach`."
    )


@runtime_checkable
class Rewording(Protocol):
    """An edit that can reach more than the training text."""

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        """Each line as the edit leaves it, or None if it drops the line."""
        ...
