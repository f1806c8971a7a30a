"""One model's losses in several conditions, as one array of conditions by seeds by sentences."""

from dataclasses import dataclass, replace

import numpy as np

from rearing.analysis.estimates.pairing import NO_SHARED_SEED, Seeds, rows_for, shared_seeds
from rearing.analysis.questions.grids import shared_items
from rearing.analysis.questions.loss_outcomes import LossOutcomes
from rearing.analysis.questions.question import Cell, Unanswerable


@dataclass(frozen=True)
class Sentences:
    """A value is a sentence's pull on its run's loss, so their mean is the loss for each token."""

    values: np.ndarray  # (conditions, seeds, sentences)
    seeds: Seeds


def read_sentences(losses: LossOutcomes, cell: Cell) -> Sentences:
    """Those of a cell with one set, averaged over its models.

    Sentences are matched by their number. Where languages are not parallel, that matches unrelated ones,
    which gains nothing and does no harm.
    """
    each = [replace(cell, conditions=[condition]).terms() for condition in cell.conditions]
    grids = [[losses.grid(term) for term, _ in terms] for terms in each]
    every = [grid for own in grids for grid in own]
    seeds, items = shared_seeds(grid.seeds for grid in every), shared_items(every)
    if seeds == ():
        raise Unanswerable(NO_SHARED_SEED)
    if len(items) < 2:
        raise Unanswerable("the runs have under two sentences in common")
    values = [
        np.mean([grid.on(items).values[rows_for(grid.seeds, seeds)] for grid in own], axis=0) for own in grids
    ]
    return Sentences(np.array(values), seeds)
