"""`remove`: drops each utterance that has an instance of a construction."""

import numpy as np
from pydantic import Field

from rearing.corpus.editing.checking import EditContext, EditFacts, Reach
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.rewording import HeldOut
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict


class Remove(Strict):
    """An utterance stays if it also has one of the constructions in `sparing`."""

    remove: OneOrMore[Reference] = Field(min_length=1)
    sparing: OneOrMore[Reference] = []
    reach: Reach | None = None

    def check(self, context: EditContext) -> EditFacts:
        removed = [context.construction("remove", reference) for reference in self.remove]
        context.spare(self.sparing, removed)
        named = context.scope.resolved()
        return EditFacts(named=named, reach=self.reach, gone=named.constructions["remove"], certain=True)

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        notes, sparing = [], facts.names("sparing")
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

    def reword(self, text: HeldOut, facts: EditFacts) -> list[str | None]:
        doomed = text.having(facts.gone) - text.having(facts.names("sparing"))
        return [None if position in doomed else line for position, line in enumerate(text.lines)]

    def describe(self, facts: EditFacts) -> str:
        sparing = f" and no {' or '.join(facts.names('sparing'))}" if self.sparing else ""
        return f"utterances with {' or '.join(facts.gone)}{sparing} were removed"
