"""Which runs a comparison sets against which."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

import pandas as pd

from rearing.analysis.design import Design

Cell = tuple[str, str]  # condition, model
Seeds = tuple[int, ...] | None  # None for a model without seeds

NOT_FINISHED = "runs have not finished"
NO_SHARED_SEED = "no seed has finished on both sides"
NOTHING_DRAWN = (
    "`redraw` has nothing to draw here, so every seed has the same n-gram. "
    "Set `train_words` below the text's size"
)
NEEDS_REDRAW = "a verdict on a model without seeds takes `redraw: true` under `corpus`"
NONE_COMPLETE = "no condition has all its runs finished"


@dataclass(frozen=True)
class Comparison:
    """The mean of a - b over pairs of cells, with the columns that name it in its table."""

    labels: dict[str, object]
    pairs: list[tuple[Cell, Cell]]

    @property
    def cells(self) -> list[Cell]:
        """The a and then the b of each pair."""
        return list(chain.from_iterable(self.pairs))

    def among(self, conditions: Collection[str]) -> "Comparison":
        """A pooled comparison over only the conditions that have some test or set. Any other is unchanged."""
        pairs = [(a, b) for a, b in self.pairs if a[0] in conditions]
        if not self.labels.get("pooled") or not pairs:
            return self
        return Comparison({**self.labels, "conditions": len(pairs)}, pairs)


def cells_of(design: Design) -> list[Cell]:
    """Each model in each condition, then the baselines."""
    reared = [(condition, model) for model, condition in product(design.models, design.conditions)]
    return [*reared, *(("", name) for name in design.baselines)]


def between_conditions(design: Design) -> Iterator[Comparison]:
    """Each of the study's contrasts between conditions, for each model."""
    for a, b in design.contrasts:
        for model in design.models:
            yield Comparison({"a": a, "b": b, "model": model}, [((a, model), (b, model))])


def between_models(design: Design, complete: Sequence[str]) -> Iterator[Comparison]:
    """Each contrast between models: pooled over the complete conditions, and within each condition.

    A baseline stands against the other model in each condition, and that is not pooled.
    """
    for a, b in design.model_contrasts:
        reared = [name for name in (a, b) if name not in design.baselines]
        if len(design.conditions) > 1 and len(reared) == 2:
            labels = {"a": a, "b": b, "condition": "", "pooled": True, "conditions": len(complete)}
            yield Comparison(labels, [((condition, a), (condition, b)) for condition in complete])
        for condition in design.conditions if reared else [""]:
            labels = {"a": a, "b": b, "condition": condition, "pooled": False, "conditions": 1}
            first, second = ((condition if name in reared else "", name) for name in (a, b))
            yield Comparison(labels, [(first, second)])


def seeds_of(column: Iterable[object]) -> Seeds:
    """The distinct seeds in a column, in order. None if it has only blanks."""
    seeds = pd.unique(pd.Series(column).dropna())
    return tuple(sorted(int(seed) for seed in seeds)) or None


def shared_seeds(each: Iterable[Seeds]) -> Seeds:
    """The seeds that every seeded cell finished. A cell without seeds stands against each of them."""
    seeded = [set(seeds) for seeds in each if seeds is not None]
    return tuple(sorted(set.intersection(*seeded))) if seeded else None


def rows_for(own: Seeds, wanted: Seeds) -> list[int]:
    """Where the wanted seeds are among a cell's own."""
    if own is None or wanted is None:
        return [0] * (1 if wanted is None else len(wanted))
    return [own.index(seed) for seed in wanted]
