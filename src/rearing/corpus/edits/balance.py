"""`balance`: thins one construction until its fillers are as frequent as another's, rank by rank."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from rearing.corpus.choosing.thinning import surplus_rows
from rearing.corpus.constructions.instance_table import rank_fillers
from rearing.corpus.editing.checking import EditContext, EditFacts
from rearing.corpus.editing.draft import Draft
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict


class Balance(Strict):
    """An utterance that also has `against` stays, so that the frequencies aimed at do not move."""

    balance: Reference = Field(min_length=1)
    against: Reference = Field(min_length=1)
    slots: OneOrMore[str]
    sparing: OneOrMore[Reference] = []

    @model_validator(mode="after")
    def _two_slots(self) -> Self:
        if len(self.slots) != 2:
            raise ValueError("`slots` names two: one of the construction to thin, and one of the other.")
        return self

    def check(self, context: EditContext) -> EditFacts:
        own = context.construction("balance", self.balance)
        other = context.construction("against", self.against)
        context.spare(self.sparing, [own])
        if other.name == own.name:
            fault = "a construction cannot be balanced against itself. Name another."
            raise context.scope.error(fault, "against")
        context.check_slots("slots", own, self.slots[:1])
        context.check_slots("slots", other, self.slots[1:])
        return EditFacts(named=context.scope.resolved())

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        (name,), (against,) = facts.names("balance"), facts.names("against")
        sparing = [against, *facts.names("sparing")]
        found, other, rng = draft.present(name), draft.present(against), draft.rng()
        rows, ranks = found["row"].to_numpy(), rank_fillers(found, self.slots[:1], rng)
        targets = np.bincount(rank_fillers(other, self.slots[1:], rng))
        spared = np.isin(found["utterance"], draft.having(sparing))
        surplus = surplus_rows(rows, ranks, targets, spared, rng)
        draft.editor.remove_rows(surplus, f"balancing {name} against {against}", name)
        left = ranks[~np.isin(rows, surplus)]
        return [
            f"Balancing took {name} from {len(found):,} instances to {len(left):,}, and its distinct fillers "
            f"of {self.slots[0]} from {ranks.max() + 1:,} to {len(np.unique(left)):,}. {against} has "
            f"{len(other):,} instances, and {len(targets):,} fillers of {self.slots[1]}.",
            f"Instances of {name} spared for being in an utterance with {' or '.join(sparing)}: "
            f"{spared.sum():,}.",
        ]

    def describe(self, facts: EditFacts) -> str:
        return (
            f"{facts.names('balance')[0]} was thinned until its fillers of {self.slots[0]} were, rank "
            "by rank, "
            f"no more frequent than the fillers of {self.slots[1]} in {facts.names('against')[0]}"
        )
