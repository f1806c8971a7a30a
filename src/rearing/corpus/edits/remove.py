"""`remove`: drops each utterance that has an instance of a construction, or thins the instances."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator

from rearing.corpus.choosing.thinning import surplus_rows
from rearing.corpus.constructions.instance_table import as_filler, require_slots
from rearing.corpus.editing.checking import EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.rewording import HeldOut
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict


class Remove(Strict):
    """An utterance stays if it also has one of the constructions in `sparing`.

    `count`, `share` and `leave` are of instances. With `per`, they hold for each filler of that slot.
    """

    remove: OneOrMore[Reference] = Field(min_length=1)
    sparing: OneOrMore[Reference] = []
    count: NonNegativeInt | None = None
    share: float | None = Field(None, ge=0, le=1)
    leave: NonNegativeInt | None = None
    per: str | None = Field(None, min_length=1)
    fillers: OneOrMore[str] = Field([], max_length=100_000)
    reach: Reach | None = None

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if sum(amount is not None for amount in (self.count, self.share, self.leave)) > 1:
            raise ValueError("give only one of `count`, `share` and `leave`.")
        if self.fillers and not self.per:
            raise ValueError("say which slot these `fillers` are of, as in `per: verb`.")
        if self.per and not self.fillers and not self._thins:
            raise ValueError("`per` needs `fillers`, or one of `count`, `share` and `leave`.")
        if (self._thins or self.per) and len(self.remove) > 1:
            raise ValueError("only one construction can be thinned at a time. Give each an edit of its own.")
        if self._thins and self.reach not in (None, ["train"]):
            raise ValueError("an amount is of the training text alone. Remove `reach`, or the amount.")
        return self

    @property
    def _thins(self) -> bool:
        return (self.count, self.share, self.leave) != (None, None, None)

    def check(self, context: EditContext) -> EditFacts:
        removed = [context.construction("remove", reference) for reference in self.remove]
        context.spare(self.sparing, removed)
        if self.per:
            context.check_slots("per", removed[0], [self.per])
        named = context.scope.resolved()
        gone = [] if self._thins or self.per else named.constructions["remove"]
        return EditFacts(
            named=named, reach=self.reach, gone=gone, certain=not self._thins, leaves_dose=bool(self.leave)
        )

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        notes, sparing = [], facts.names("sparing")
        if not facts.gone:
            return self._thin(draft, facts.names("remove")[0], sparing)
        for construction in facts.gone:
            draft.require(construction)
            found = draft.having([construction])
            doomed = found[~np.isin(found, draft.having(sparing))]
            draft.editor.remove(doomed, construction, construction)
            if sparing:
                removed = len(draft.editor.changes[-1].utterances)
                left = np.isin(draft.editor.order, found).sum()
                notes.append(
                    f"Utterances with {construction}: {removed:,} removed, and {left:,} spared for "
                    f"{' or '.join(sparing)}."
                )
        return notes

    def _thin(self, draft: Draft, name: str, sparing: list[str]) -> list[str]:
        found = draft.present(name)
        kinds, names = self._kinds(found)
        found, kinds = found[kinds >= 0], kinds[kinds >= 0]
        if not len(found):
            fix = 'A filler is a form, such as "taken", and not a lemma. `rearing find` shows the forms.'
            raise InputError(f"no instance of '{name}' has any of these `fillers`. {fix}")
        present = np.bincount(kinds, minlength=len(names))
        targets = self._targets(name, present, names)
        rows, spared = found["row"].to_numpy(), np.isin(found["utterance"], draft.having(sparing))
        surplus = surplus_rows(rows, kinds, targets, spared, draft.rng())
        draft.editor.remove_rows(surplus, f"thinning {name}", name)
        left = np.bincount(kinds[~np.isin(rows, surplus)], minlength=len(names))
        which = f" with one of {len(names):,} fillers of {self.per}" if self.per else ""
        notes = [f"Instances of {name}{which}: {left.sum():,} left of {present.sum():,}."]
        if too_few := (targets - left).clip(0).sum():
            notes.append(f"That is {too_few:,} too few, since an utterance goes with all its instances.")
        if too_many := (left - targets).clip(0).sum():
            notes.append(f"That is {too_many:,} too many, which were spared for {' or '.join(sparing)}.")
        if absent := [filler for filler, count in zip(names, present, strict=True) if not count]:
            notes.append(
                f"Fillers that the text never had: {', '.join(absent[:50])}{', ...' * (len(absent) > 50)}."
            )
        return notes

    def _kinds(self, found: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        """For each instance the number of its filler, or -1 if it is to be left alone; and the fillers."""
        if not self.per:
            return np.zeros(len(found), np.int64), [""]
        require_slots(found, [self.per])
        own = found[f"filler:{self.per}"]
        names = sorted(set(map(as_filler, self.fillers)) or set(own) - {""})
        return pd.Index(names).get_indexer(pd.Index(own)), names

    def _targets(self, name: str, present: np.ndarray, fillers: list[str]) -> np.ndarray:
        """How many instances of each kind are to be left."""
        asked = self.count if self.leave is None else self.leave
        if asked is None:
            return present - np.round((1 if self.share is None else self.share) * present).astype(np.int64)
        # A dose that the text cannot give would be reported as if it had been given.
        if (self.fillers or not self.per) and asked > present.min():
            key, rarest = "count" if self.leave is None else "leave", fillers[present.argmin()]
            which = f" with '{rarest}'" if self.per else ""
            raise InputError(
                f"`{key}` is {asked:,}, but '{name}' has {present.min():,} instances{which}. "
                "Lower it, or use more text."
            )
        return (present - asked).clip(0) if self.leave is None else present.clip(max=asked)

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        doomed, fillers = text.having(facts.gone), set(map(as_filler, self.fillers))
        for position, matches in text.instances(facts.names("remove")[0]).items() if self.per else ():
            spans = [match.slots[str(self.per)] for match in matches if self.per in match.slots]
            if any(as_filler(text.lines[position][start:end]) in fillers for start, end in spans):
                doomed.add(position)
        doomed -= text.having(facts.names("sparing"))
        return [None if position in doomed else line for position, line in enumerate(text.lines)]

    def describe(self, facts: EditFacts) -> str:
        sparing = f" and no {' or '.join(facts.names('sparing'))}" if self.sparing else ""
        fillers = (
            " or ".join(self.fillers) if len(self.fillers) <= 20 else f"one of {len(self.fillers):,} words"
        )
        which = f" whose {self.per} was {fillers}" if self.fillers else ""
        removed = f"utterances with {' or '.join(facts.names('remove'))}{which}{sparing} were removed"
        each = f" for each {self.per}" if self.per else ""
        if self.leave is not None:
            return f"{removed} at random until at most {self.leave:,} instances were left{each}"
        if self.count is not None:
            return f"{removed} at random until {self.count:,} instances were gone{each}"
        if self.share is not None:
            return f"{removed} at random until {100 * self.share:.4g}% of the instances were gone{each}"
        return removed
