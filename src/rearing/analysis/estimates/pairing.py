"""Which runs a comparison sets against which."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from rearing.analysis.design import Design

Cell = tuple[str, str]  # condition, model
Seeds = tuple[int, ...] | None  # None for a model without seeds

NOT_FINISHED = "runs have not finished"
NONE_COMPLETE = "no condition has all its runs finished"


@dataclass(frozen=True)
class Comparison:
    """The mean of a - b over pairs of cells, with the columns that name it in its table."""

    labels: dict[str, object]
    pairs: list[tuple[Cell, Cell]]


def cells_of(design: Design) -> list[Cell]:
    """Each model in each condition, then the baselines."""
    reared = [(c, model) for model in design.models for c in design.conditions]
    return [*reared, *(("", name) for name in design.baselines)]


def between_conditions(design: Design) -> Iterator[Comparison]:
    for a, b in design.contrasts:
        for model in design.models:
            yield Comparison({"a": a, "b": b, "model": model}, [((a, model), (b, model))])


def between_models(design: Design, complete: Sequence[str]) -> Iterator[Comparison]:
    """A baseline stands against the other model in each condition, and that is not pooled."""
    for a, b in design.model_contrasts:
        reared = [name for name in (a, b) if name not in design.baselines]
        if len(design.conditions) > 1 and len(reared) == 2:
            labels = {"a": a, "b": b, "condition": "", "pooled": True, "conditions": len(complete)}
            yield Comparison(labels, [((c, a), (c, b)) for c in complete])
        for c in design.conditions if reared else [""]:
            labels = {"a": a, "b": b, "condition": c, "pooled": False, "conditions": 1}
            yield Comparison(labels, [((c if a in reared else "", a), (c if b in reared else "", b))])


def seeds_of(column: Iterable[object]) -> Seeds:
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
