"""`keep`: keeps the half of a construction's instances that has few fillers, or the half with many."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from rearing.corpus.constructions.instance_table import rank_fillers
from rearing.corpus.editing.checking import EditContext, EditFacts
from rearing.corpus.editing.draft import Draft
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.yamlfile import OneOrMore, Strict


class Keep(Strict):
    """It names the half that the model sees. The construction's other utterances are removed."""

    keep: Reference = Field(min_length=1)
    variability: Literal["low", "high"]
    slots: OneOrMore[str] = Field(min_length=1)

    def check(self, context: EditContext) -> EditFacts:
        context.check_slots("slots", context.construction("keep", self.keep), self.slots)
        return EditFacts(named=context.scope.resolved())

    def apply(self, draft: Draft, facts: EditFacts) -> list[str]:
        (name,), slots = facts.names("keep"), " + ".join(self.slots)
        found, rng = draft.present(name), draft.rng()
        rows, ranks = found["row"].to_numpy(), rank_fillers(found, self.slots, rng)
        low, high = halves(rows, ranks, rng)
        if not len(low):
            raise InputError(
                f"the {len(found):,} instances of '{name}' cannot be halved by {slots}: the commonest "
                f"filler has {np.count_nonzero(ranks == 0):,} of them. Use more text, or other slots."
            )
        kept = np.isin(rows, low if self.variability == "low" else high)
        other = np.isin(rows, high if self.variability == "low" else low)
        reason = f"{name} outside the {self.variability}-variability half by {slots}"
        draft.editor.remove_rows(np.unique(rows[~kept]), reason, name)
        return [
            f"The {self.variability}-variability half of {name} was kept: {kept.sum():,} of {len(found):,} "
            f"instances. Distinct fillers of {slots}: {len(np.unique(ranks[kept])):,}, against "
            f"{len(np.unique(ranks[other])):,} in the other half, which is as large."
        ]

    def describe(self, facts: EditFacts) -> str:
        return (
            f"only the half of the instances of {facts.names('keep')[0]} with {self.variability} variability "
            f"in {' + '.join(self.slots)} was kept"
        )


def halves(rows: np.ndarray, ranks: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the low half and of the high half. They hold equally many instances, and share no filler.

    `rows` and `ranks` have a value for each instance. The low half has the commonest fillers that together
    fill at most half of the instances. A row with fillers of both halves is in neither.
    """
    cut = np.searchsorted(np.cumsum(np.bincount(ranks)), len(ranks) / 2, side="right")
    table = pd.Series(ranks).groupby(rows, sort=False).agg(["min", "max", "size"])
    table = table.iloc[rng.permutation(len(table))].sort_values("max", kind="stable")
    low, high = table[table["max"] < cut], table[table["min"] >= cut]
    while low["size"].sum() != high["size"].sum():
        size = min(low["size"].sum(), high["size"].sum())
        low, high = _commonest(low, size), _commonest(high, size)
    return low.index.to_numpy(), high.index.to_numpy()


def _commonest(half: pd.DataFrame, room: int) -> pd.DataFrame:
    kept = np.zeros(len(half), bool)
    for index, size in enumerate(half["size"].tolist()):
        if size <= room:
            kept[index], room = True, room - size
    return half[kept]
