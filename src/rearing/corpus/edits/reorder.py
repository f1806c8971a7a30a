"""`reorder`: puts the slots of a construction's instances in another order, or into a template."""

import random
from collections import Counter, defaultdict
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from rearing.corpus.constructions.detect import Match
from rearing.corpus.constructions.instance_table import as_matches, require_slots
from rearing.corpus.editing.checking import EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.injected import MAX_COUNT
from rearing.corpus.editing.rewording import HeldOut
from rearing.corpus.editing.slot_order import GAP, rebuild, reorder_slots
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict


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

    def check(self, context: EditContext) -> EditFacts:
        scope, construction = context.scope, context.construction("reorder", self.reorder)
        name = construction.name
        context.check_slots("template", construction, list(dict.fromkeys(GAP.findall(self.template or ""))))
        context.check_slots("order", construction, self.order)
        # Only the order of a token pattern is a part of it. An instance of a tree is one in any order.
        is_undone = bool(self.order) and not construction.tree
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
        (name,), editor = facts.names("reorder"), draft.editor
        found = draft.present(name)
        require_slots(found, self.order or GAP.findall(self.template or ""))
        if self.skip_rewritten:
            found = found[~np.isin(found["utterance"], editor.utterances_of("rewritten"))]
        count = self._how_many(len(found), name)
        chosen = found.iloc[np.sort(draft.rng().permutation(len(found))[:count])]
        by_row: dict[int, list[Match]] = defaultdict(list)
        for row, match in zip(chosen["row"], as_matches(chosen), strict=True):
            by_row[row].append(match)
        is_tree = draft.readers.detectors[name].construction.tree
        written, unfinished = {}, set()
        for row, matches in by_row.items():
            written[row], done = self._written(draft.texts[editor.order[row]], matches, is_tree)
            if done < len(matches):
                unfinished.add(row)
        are_same = (text == draft.texts[editor.order[row]] for row, text in written.items())
        if (is_tree or self.template) and written and all(are_same):
            raise InputError(f"'{self._form}' changes no instance of '{name}'. Give another form.")
        rows, new = draft.add_rewritten(written)

        # A line still matches if it holds more instances than those that were to be left alone.
        held, before = Counter(draft.having([name])), Counter(found["row"])
        still = np.zeros(len(rows), bool)
        for index, (row, number) in enumerate(zip(rows, new, strict=True)):
            still[index] = held[number] > before[row] - len(by_row[row])
        if is_tree or self.template:
            failed, fault = (
                np.isin(rows, list(unfinished)),
                f"had words between the slots of {name}, or two that overlap,",
            )
        else:
            failed, fault = still, f"still matched {name} when reordered"
        dropped = failed & self.takes_all
        editor.replace(rows[~dropped], new[~dropped], facts.rewords_as, name)
        if dropped.any():
            editor.remove_rows(rows[dropped], f"{name}, still there after reordering", name)

        lost = rows[failed] if is_tree or self.template else rows[dropped]
        done = count - sum(len(by_row[row]) for row in lost)
        notes = [f"Instances of {name} reordered as {self._form}: {done:,} of {len(found):,}."]
        if failed.any():
            fate = "removed" if self.takes_all else "kept"
            notes.append(f"Utterances that {fault} were {fate}: {failed.sum():,}.")
        if (still & ~failed).any():
            notes.append(f"Reordered utterances in which {name} is still found: {(still & ~failed).sum():,}.")
        return notes

    def _written(self, text: str, matches: list[Match], is_tree: bool) -> tuple[str, int]:
        """The new text, and how many of the instances it has in the new form."""
        if self.template:
            return rebuild(text, matches, self.template, self.articles)
        if not is_tree:
            return reorder_slots(text, matches, self.order, self.articles), len(matches)
        done, limit = 0, len(text)
        for match in sorted(map(self._listed_slots, matches), key=lambda match: -match.start):
            if match.end <= limit:
                text, limit, done = (
                    reorder_slots(text, [match], self.order, self.articles),
                    match.start,
                    done + 1,
                )
        return text, done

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
        is_tree = text.readers.detectors[name].construction.tree
        for position, matches in text.instances(name).items():
            if self.skip_rewritten and position in text.rewritten:
                continue
            line = text.lines[position]
            draw = random.Random(line)  # So a line gets one wording, wherever it stands.
            chosen = [match for match in matches if draw.random() < share]
            new, done = self._written(line, chosen, is_tree)
            lines[position] = None if done < len(chosen) and self.takes_all else new
        return lines

    def describe(self, facts: EditFacts) -> str:
        if self.takes_all:
            amount = "all"
        elif self.share is not None:
            amount = f"{100 * self.share:.4g}% of the"
        else:
            amount = f"{self.count:,}"
        return f"{amount} instances of {facts.names('reorder')[0]} were reordered as {self._form}"
