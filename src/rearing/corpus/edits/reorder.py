"""`reorder`: puts the slots of a construction's instances in another order."""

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
from rearing.corpus.editing.slot_order import reorder_slots
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict


class Reorder(Strict):
    """Without `count` or `share` it takes all instances, and then a line that still matches is removed."""

    reorder: Reference = Field(min_length=1)
    order: OneOrMore[str] = Field(min_length=1)
    count: int | None = Field(None, ge=0, le=MAX_COUNT)
    share: float | None = Field(None, ge=0, le=1)
    articles: bool = True
    reach: Reach | None = None

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if self.count is not None and self.share is not None:
            raise ValueError("give `count` or `share`, not both.")
        if self.count is not None and self.reach not in (None, ["train"]):
            raise ValueError("`count` is a number in the training text alone. With `reach`, give `share`.")
        return self

    @property
    def takes_all(self) -> bool:
        return self.count is None and self.share in (None, 1)

    def check(self, context: EditContext) -> EditFacts:
        scope, construction = context.scope, context.construction("reorder", self.reorder)
        name = construction.name
        if construction.tree:
            fault = f"'{name}' is a dependency pattern, whose slots have no order of their own."
            raise scope.error(f"{fault} Write a token pattern, or use `rewrite`.", "reorder")
        context.check_slots("order", construction, self.order)
        for slot in construction.slots:
            if slot not in self.order:
                raise scope.error(f"the slot '{slot}' is missing. List every slot.", "order")
        if tuple(self.order) == construction.slots:
            raise scope.error(f"'{name}' has this order already. Give another.", "order")
        if not self.takes_all and "tests" in (self.reach or ()):
            scope.warn(
                f"Only a share of the instances of {name} is reordered in the tests, so one variant of an "
                "item may be reordered and another not. To keep pairs minimal, leave `tests` out of `reach`."
            )
        return EditFacts(
            named=scope.resolved(),
            reach=self.reach,
            gone=[name] if self.takes_all else [],
            rewords_as=f"{name} as {' '.join(self.order)}",
            certain=self.takes_all,
        )

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        (name,), editor = facts.names("reorder"), draft.editor
        found = draft.present(name)
        require_slots(found, self.order)
        count = self._how_many(len(found), name)
        chosen = found.iloc[np.sort(draft.rng().permutation(len(found))[:count])]
        by_row: dict[int, list[Match]] = defaultdict(list)
        for row, match in zip(chosen["row"], as_matches(chosen), strict=True):
            by_row[row].append(match)
        written = {}
        for row, matches in by_row.items():
            written[row] = reorder_slots(draft.texts[editor.order[row]], matches, self.order, self.articles)
        rows, new = draft.add_rewritten(written)

        # A line has failed if it holds more instances than those that were to be left alone.
        held, before = Counter(draft.having([name])), Counter(found["row"])
        failed = np.zeros(len(rows), bool)
        for index, (row, number) in enumerate(zip(rows, new, strict=True)):
            failed[index] = held[number] > before[row] - len(by_row[row])
        dropped = failed & self.takes_all
        editor.replace(rows[~dropped], new[~dropped], facts.rewords_as, name)
        if dropped.any():
            editor.remove_rows(rows[dropped], f"{name}, still there after reordering", name)

        done = count - sum(len(by_row[row]) for row in rows[dropped])
        notes = [f"Instances of {name} reordered as {' '.join(self.order)}: {done:,} of {len(found):,}."]
        if failed.any():
            fate = "were removed" if self.takes_all else "were kept"
            notes.append(f"Utterances that still matched {name} when reordered {fate}: {failed.sum():,}.")
        return notes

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
        for position, matches in text.instances(facts.names("reorder")[0]).items():
            line = text.lines[position]
            draw = random.Random(line)  # So a line gets one wording, wherever it stands.
            chosen = [match for match in matches if draw.random() < share]
            lines[position] = reorder_slots(line, chosen, self.order, self.articles)
        return lines

    def describe(self, facts: EditFacts) -> str:
        if self.takes_all:
            amount = "all"
        elif self.share is not None:
            amount = f"{100 * self.share:.4g}% of the"
        else:
            amount = f"{self.count:,}"
        return f"{amount} instances of {facts.names('reorder')[0]} were reordered as {' '.join(self.order)}"
