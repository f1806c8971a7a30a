"""`remove_random`: drops neutral utterances at random, as the control for another removal."""

from typing import Self

import numpy as np
from pydantic import NonNegativeInt, model_validator

from rearing.corpus.editing.checking import EditContext, EditFacts
from rearing.corpus.editing.draft import Draft
from rearing.errors import InputError
from rearing.inputs.names import Seed
from rearing.inputs.yamlfile import Strict


class Amount(Strict):
    """A number of tokens, or as many as another condition loses."""

    as_much_as: str | None = None
    tokens: NonNegativeInt | None = None
    seed: Seed | None = None  # For a draw of its own.

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if (self.as_much_as is None) == (self.tokens is None):
            raise ValueError("give either `as_much_as: CONDITION` or `tokens: NUMBER`.")
        return self


class RemoveRandom(Strict):
    """Neither a removed utterance nor one that reads the same is copied by the refill."""

    remove_random: Amount

    def check(self, context: EditContext) -> EditFacts:
        return EditFacts(as_much_as=self.remove_random.as_much_as)

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        other, total = self.remove_random.as_much_as, draft.removed_elsewhere
        if other is None:
            return [self._remove(draft, self.remove_random.tokens or 0, "random")]
        if not total:
            fix = "Name a condition that removes some, or give `tokens`."
            raise InputError(f"'{other}' removes no text, so this control would remove none. {fix}")
        removed = draft.editor.tokens_of("removed")
        if removed > total:
            raise InputError(
                f"this condition's other edits remove {removed:,} tokens, and '{other}' loses only "
                f"{total:,}. Name a condition that loses more."
            )
        note = self._remove(draft, total - removed, f"random, as much as {other}")
        return [note, f"That makes {total:,} tokens removed in all, as in {other}."]

    def _remove(self, draft: Draft, tokens: int, reason: str) -> str:
        if self.remove_random.seed is not None:
            draft.editor.rng = np.random.default_rng([draft.seed, 2, self.remove_random.seed])
        draft.editor.remove_random(tokens, reason)
        removed = draft.editor.changes[-1].utterances
        draft.bar_twins(removed)
        return f"Neutral utterances removed at random: {len(removed):,}, with {tokens:,} tokens."

    def describe(self, facts: EditFacts) -> str:
        amount = self.remove_random
        if amount.as_much_as is None:
            return f"{amount.tokens:,} tokens of neutral utterances were removed at random"
        return (
            "neutral utterances were removed at random until as many tokens were gone as in "
            f"'{amount.as_much_as}'"
        )
