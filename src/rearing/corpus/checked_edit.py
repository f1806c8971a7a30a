"""An edit that has been checked, and what a list of them does to training text and to held-out text."""

from collections.abc import Iterator, Sequence

from rearing.corpus.constructions.instance_table import occurrences
from rearing.corpus.editing.checking import EditFacts
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.readers import Readers
from rearing.corpus.editing.rewording import HeldOut, Rewording
from rearing.corpus.edits import EditInFile
from rearing.inputs.yamlfile import Strict

_PARTS = {"train": "the training text", "validation": "the validation text", "tests": "the tests"}


class CheckedEdit(Strict):
    """An edit's settings, with what its `check` found."""

    edit: EditInFile
    facts: EditFacts

    def with_seed(self, seed: int) -> "CheckedEdit":
        """The same edit, but if it takes a `count` of new lines, it chooses them by this seed."""
        lines = self.facts.new_lines
        if lines is None or lines.count is None:
            return self
        facts = self.facts.model_copy(update={"new_lines": lines.model_copy(update={"seed": seed})})
        return self.model_copy(update={"facts": facts})

    def describe(self) -> str:
        """A clause for the methods text, which names the parts that it reached if the study file does."""
        clause = self.edit.describe(self.facts)
        if self.facts.reach is None:
            return clause
        *others, last = (_PARTS[part] for part in self.facts.reach)
        return f"{clause} (in {', '.join(others)} and {last})" if others else f"{clause} (in {last} alone)"


def apply_edits(draft: Draft, edits: Sequence[CheckedEdit], start: int) -> tuple[list[str], list[int]]:
    """Makes the edits, of which the first `start` are those that every condition starts with.

    Gives the notes for the report, and how many utterances had a number once each edit was made. An edit
    that takes out several constructions has a number for each.
    """
    notes, known = [], []
    # The first edits are finished before the others begin, so that each condition gets the same.
    for stage in (edits[:start], edits[start:]):
        new_lines = [one.facts.new_lines for one in stage if one.facts.new_lines]
        for lines in new_lines:
            draft.editor.neutral &= ~draft.texts.among(lines.read())
        for one in stage:
            notes += one.edit.apply(draft, one.facts)
            known += [len(draft.editor.lengths)] * max(1, len(one.facts.gone))
        draft.editor.refill()
    first_after = {construction: first for construction, _, first in removals(edits, known)}
    for construction, first in first_after.items():
        table = draft.instances[construction]
        is_new = draft.originals[table["utterance"].to_numpy()] >= first
        back = len(occurrences(table[is_new], draft.editor.order))
        if back:
            notes.append(
                f"Instances of {construction} in lines injected or rewritten after its removal: {back:,}."
            )
    return notes, known


def removals(edits: Sequence[CheckedEdit], known: list[int]) -> Iterator[tuple[str, list[str], int]]:
    """Each construction that must be gone, what spares it, and the first utterance made after that edit."""
    position = 0
    for one in edits:
        for construction in one.facts.gone:
            yield construction, one.facts.names("sparing"), known[position]
        position += max(1, len(one.facts.gone))


def reword(
    edits: Sequence[CheckedEdit], readers: Readers, lines: Sequence[str], leaders: Sequence[int] | None = None
) -> list[str | None]:
    """Each line after all these edits, or None if one of them drops it. `HeldOut` says what `leaders` are."""
    worded: list[str | None] = list(lines)
    for one in edits:
        assert isinstance(one.edit, Rewording), "only such an edit has `reach`"
        left = {position: line for position, line in enumerate(worded) if line is not None}
        places = {position: place for place, position in enumerate(left)}
        led_by = [places.get(leaders[at] if leaders else at, place) for at, place in places.items()]
        changed = {place for at, place in places.items() if left[at] != lines[at]}
        answers = one.edit.reword(HeldOut(list(left.values()), readers, led_by, changed), one.facts)
        for position, answer in zip(left, answers, strict=True):
            worded[position] = answer
    return worded
