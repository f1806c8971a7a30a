"""`reorder`: puts the slots of a construction's instances in another order, or into a template."""

import random
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from rearing.corpus.constructions.construction import Construction
from rearing.corpus.constructions.detect import Match
from rearing.corpus.constructions.instance_table import matches_in, require_slots
from rearing.corpus.editing.checking import EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.injected import MAX_COUNT
from rearing.corpus.editing.rewording import HeldOut
from rearing.corpus.editing.slot_order import GAP, rebuild, reorder_slots
from rearing.corpus.translation.variants import only_replaces_words
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict

_WORD = re.compile(r"\w+")

Outcome = tuple[np.ndarray, list[str]]  # The rows whose instances do not count as reordered, and notes.


class Reorder(Strict):
    """Without `count` or `share` it takes all instances, and then a line in which that fails is removed."""

    reorder: Reference = Field(min_length=1)
    order: OneOrMore[str] = []
    template: str | None = Field(None, min_length=1, max_length=1_000)
    count: int | None = Field(None, ge=0, le=MAX_COUNT)
    share: float | None = Field(None, ge=0, le=1)
    articles: bool = True
    skip_rewritten: bool = False
    reach: Reach | None = None

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if bool(self.order) == bool(self.template):
            raise ValueError("give either the `order` of the slots, or a `template` in quotes.")
        if any(mark in text for text in GAP.split(self.template or "")[::2] for mark in "{}\r\n"):
            raise ValueError(
                "the template has a line break, or a brace without its mate. Write a slot as {verb}."
            )
        if self.count is not None and self.share is not None:
            raise ValueError("give `count` or `share`, not both.")
        if self.count is not None and self.reach not in (None, ["train"]):
            raise ValueError("`count` is a number in the training text alone. With `reach`, give `share`.")
        return self

    @property
    def takes_all(self) -> bool:
        return self.count is None and self.share in (None, 1)

    @property
    def _form(self) -> str:
        return self.template or " ".join(self.order)

    def _undoes(self, construction: Construction) -> bool:
        """Only the order of a token pattern is a part of it. An instance of a tree is one in any order."""
        return bool(self.order) and not construction.tree

    def check(self, context: EditContext) -> EditFacts:
        scope, construction = context.scope, context.construction("reorder", self.reorder)
        name = construction.name
        context.check_slots("template", construction, list(dict.fromkeys(GAP.findall(self.template or ""))))
        context.check_slots("order", construction, self.order)
        is_undone = self._undoes(construction)
        for slot in construction.slots if is_undone else ():
            if slot not in self.order:
                raise scope.error(f"the slot '{slot}' is missing. List every slot.", "order")
        if is_undone and tuple(self.order) == construction.slots:
            raise scope.error(f"'{name}' has this order already. Give another.", "order")
        if construction.tree and len(self.order) == 1:
            raise scope.error("one slot has no order. List two or more.", "order")
        if not self.takes_all and "tests" in (self.reach or ()):
            scope.warn(
                f"Only a share of the instances of {name} is reordered in the tests, so one variant of an "
                "item may be reordered and another not. To keep pairs minimal, leave `tests` out of `reach`."
            )
        return EditFacts(
            named=scope.resolved(),
            reach=self.reach,
            gone=[name] if self.takes_all and is_undone and not self.skip_rewritten else [],
            rewords_as=f"{name} as {self._form}",
            certain=self.takes_all,
        )

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        (name,) = facts.names("reorder")
        found = draft.present(name)
        require_slots(found, self.order or GAP.findall(self.template or ""))
        if self.skip_rewritten:
            found = found[~np.isin(found["utterance"], draft.editor.utterances_of("rewritten"))]
            if not len(found):
                raise InputError(f"earlier edits rewrote every utterance with '{name}', so all are skipped.")
        chosen = found.iloc[np.sort(draft.rng().permutation(len(found))[: self._how_many(len(found), name)])]
        is_undone = self._undoes(draft.readers.detectors[name].construction)
        lost, notes = (self._undo if is_undone else self._recast)(draft, facts, found, chosen)
        done = (~np.isin(chosen["row"], lost)).sum()
        return [f"Instances of {name} reordered as {self._form}: {done:,} of {len(found):,}.", *notes]

    def _undo(self, draft: Draft, facts: EditFacts, found: pd.DataFrame, chosen: pd.DataFrame) -> Outcome:
        """Reorders a token pattern. That has failed in a line in which the pattern is still found."""
        (name,), editor = facts.names("reorder"), draft.editor
        written = dict.fromkeys(chosen["row"], "")  # New lines are numbered in this order.
        for row, text, matches in _by_row(draft, chosen):
            written[row] = reorder_slots(text, matches, self.order, self.articles)
        rows, new = draft.add_rewritten(written)
        failed = _still_found(draft, name, found.drop(chosen.index), rows, new)
        dropped = failed & self.takes_all
        editor.replace(rows[~dropped], new[~dropped], facts.rewords_as, name)
        if dropped.any():
            editor.remove_rows(rows[dropped], f"{name}, still there after reordering", name)
        return rows[dropped], self._note_of_failed(f"still matched {name} when reordered", failed.sum())

    def _recast(self, draft: Draft, facts: EditFacts, found: pd.DataFrame, chosen: pd.DataFrame) -> Outcome:
        """Reorders a tree, or fills a template. That has failed in a line where an instance does not fit."""
        (name,), editor = facts.names("reorder"), draft.editor
        changed: list[int] = []
        failed: list[int] = []

        def new_lines() -> Iterator[str]:  # They go straight to the disk, since a tree may be in every line.
            for row, text, matches in _by_row(draft, chosen):
                line = self._recast_line(text, matches)
                if line is None:
                    failed.append(row)
                elif line != text:
                    changed.append(row)
                    yield line

        new = draft.add(new_lines())
        if len(chosen) and not changed:
            raise InputError(f"'{self._form}' changes no instance of '{name}'. Give another form.")
        rows, lost = np.array(changed, np.int64), np.array(failed, np.int64)
        still = _still_found(draft, name, found.drop(chosen.index), rows, new).sum()
        editor.replace(rows, new, facts.rewords_as, name)
        if failed and self.takes_all:
            editor.remove_rows(lost, f"{name}, still there after reordering", name)
        notes = self._note_of_failed(
            f"had words between the slots of {name}, or two that overlap,", len(lost)
        )
        if still:
            notes.append(f"Reordered utterances in which {name} is still found: {still:,}.")
        return lost, notes

    def _note_of_failed(self, fault: str, count: int) -> list[str]:
        fate = "removed" if self.takes_all else "kept"
        return [f"Utterances that {fault} were {fate}: {count:,}."] if count else []

    def _recast_line(self, text: str, matches: list[Match]) -> str | None:
        """The text with these instances in the new form, or None if one of them does not fit."""
        if self.template:
            new, done = rebuild(text, matches, self.template, self.articles)
            return new if done == len(matches) else None
        listed = sorted(map(self._listed_slots, matches), key=lambda match: match.start)
        if any(match.end > following.start for match, following in pairwise(listed)):
            return None
        return reorder_slots(text, listed, self.order, self.articles)

    def _listed_slots(self, match: Match) -> Match:
        """A tree's other slots stay where they are."""
        slots = {slot: span for slot, span in match.slots.items() if slot in self.order}
        starts, ends = zip(*slots.values(), strict=True) if slots else ([match.start], [match.start])
        return Match(min(starts), max(ends), slots)

    def _how_many(self, instances: int, name: str) -> int:
        if self.count is None:
            return instances if self.share is None else round(self.share * instances)
        if self.count > instances:
            raise InputError(
                f"`count` is {self.count:,}, but '{name}' has {instances:,} instances. Lower it."
            )
        return self.count

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        lines: list[str | None] = list(text.lines)
        share = 1 if self.share is None else self.share
        (name,) = facts.names("reorder")
        construction, found = text.readers.detectors[name].construction, text.instances(name)
        for position, matches in found.items():
            if self.skip_rewritten and position in text.rewritten:
                continue
            line = text.lines[position]
            draw = random.Random(line)  # So a line gets one wording, wherever it stands.
            chosen = [match for match in matches if draw.random() < share]
            if self._undoes(construction):
                lines[position] = reorder_slots(line, chosen, self.order, self.articles)
            else:
                lines[position] = self._recast_line(line, chosen) or (None if self.takes_all else line)
        for position in _unlike_their_leaders(text, found) if construction.tree else ():
            lines[position] = None
        return lines

    def describe(self, facts: EditFacts) -> str:
        if self.takes_all:
            amount = "all"
        elif self.share is not None:
            amount = f"{100 * self.share:.4g}% of the"
        else:
            amount = f"{self.count:,}"
        clause = f"{amount} instances of {facts.names('reorder')[0]} were reordered as {self._form}"
        if self.skip_rewritten:
            clause += ", apart from utterances that an earlier edit had rewritten"
        if self.template and self.takes_all:
            clause += ", and utterances with an instance that did not fit that form were removed"
        return clause


def _by_row(draft: Draft, instances: pd.DataFrame) -> Iterator[tuple[int, str, list[Match]]]:
    """Each row of the corpus that has some of these instances, in order, with its text and with them."""
    rows = np.unique(instances["row"])
    matches = matches_in(instances.assign(utterance=instances["row"]), rows)
    return zip(map(int, rows), draft.read(draft.editor.order[rows]), matches, strict=True)


def _still_found(
    draft: Draft, name: str, left_alone: pd.DataFrame, rows: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """For each row, whether its `new` utterance has more instances than were to be left alone there."""
    held = np.bincount(draft.having([name]), minlength=len(draft.editor.lengths))
    return held[new] > np.bincount(left_alone["row"], minlength=len(draft.editor.order))[rows]


def _unlike_their_leaders(text: HeldOut, found: dict[int, list[Match]]) -> Iterator[int]:
    """If a parser misses a tree in just one variant, the order alone would tell the variants apart."""
    for position, leader in enumerate(text.leaders):
        if len(found.get(position, ())) != len(found.get(leader, ())) and only_replaces_words(
            _WORD.findall(text.lines[position]), _WORD.findall(text.lines[leader])
        ):
            yield position
