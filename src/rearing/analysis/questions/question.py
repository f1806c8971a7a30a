"""A question, once every name in it has been checked and every default filled in."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from rearing.analysis.design import Design

END, AREA, UNTRAINED = "end", "area", "untrained"  # A step is one of these, or a number of updates.
LOSSES = ("loss", "excess")
Group = dict[str, dict[str, Any]]  # By a column of the items: its `among`, `above` and `below`.


@dataclass(frozen=True)
class Term:
    """The runs of one model in one condition, on some items of one test, at one point of their training."""

    condition: str  # empty for a baseline
    model: str
    test: str  # or perplexity set
    where: Group
    step: str
    phase: int | None
    rival: str


@dataclass(frozen=True)
class Cell:
    """One side of a question. It is the mean over its conditions, models and tests."""

    weight: float
    conditions: list[str]
    models: list[str]
    tests: list[str]
    where: Group = field(default_factory=dict)
    step: str = END
    phase: int | None = None  # an earlier phase, after which the tests were taken
    rival: str = ""  # the one bad variant that the good one is set against
    dose: float | None = None  # in a slope or an alignment, the condition's covariate
    side: int = 0  # In a slope, the cells of one side make one line,
    side_weight: float = 1.0  # and this is the weight of that line's slope.
    named: str = ""  # what its conditions have in common, such as "base order is 1"

    def terms(self, weight: float = 1.0) -> list[tuple[Term, float]]:
        """All that it averages, which share `weight` equally."""
        names = list(product(self.conditions, self.models, self.tests))
        return [
            (Term(*one, self.where, self.step, self.phase, self.rival), weight / len(names)) for one in names
        ]


@dataclass(frozen=True)
class Question:
    """It is plain data, so that it survives a trip through JSON."""

    name: str
    ask: str
    outcome: str  # accuracy, margin, score, loss or excess
    cells: list[Cell]
    against: str = "zero"  # zero, chance, untrained or number. An untrained network has cells of its own.
    value: float = 0.0  # what the weighted sum is compared with
    formula: str = ""  # over regions
    formula_chance: float | None = None  # how often it holds by chance, if it is a claim
    of_prediction: bool = False  # whether its margin is that of a test's own formula
    first_variant: str = ""  # the one that a preference is for
    regress: str = ""  # a column of the items, whose slope takes the place of each cell's mean
    two_levels: list[str] = field(default_factory=list)  # if it has words: the reference, and the other
    holding: list[str] = field(default_factory=list)  # the columns that are held constant in that regression
    slope: str = ""  # the covariate that gave the cells their weights
    log_scale: bool = False
    alignment: str = ""  # the covariate whose ranks are correlated with the cells'
    switches: list[str] = field(default_factory=list)  # whose effect or interaction gave the cells
    confounded: str = ""  # a caution, if other switches enter that effect
    spread: bool = False  # whether a cell's figure is the standard deviation over its conditions
    by_sentence: bool = False  # whether a loss counts the sample of sentences too
    negligible: float | None = None
    expect: str = ""  # `higher` or `lower`, if the question is worded so that one of them means yes

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Question":
        """The inverse of `dataclasses.asdict`."""
        question = cls(**plain)
        return replace(question, cells=[Cell(**cell) for cell in plain["cells"]])

    @property
    def terms(self) -> list[tuple[Term, float]]:
        """Those of all its cells, with their weights."""
        return [term for cell in self.cells for term in cell.terms(cell.weight)]

    @property
    def conditions(self) -> list[str]:
        """Those that it names. A baseline has none."""
        return list(dict.fromkeys(name for cell in self.cells for name in cell.conditions if name))

    @property
    def models(self) -> list[str]:
        """Those that it names."""
        return list(dict.fromkeys(name for cell in self.cells for name in cell.models))

    @property
    def tests(self) -> list[str]:
        """The tests or perplexity sets that it names."""
        return list(dict.fromkeys(name for cell in self.cells for name in cell.tests))

    def by_side(self) -> "Question":
        """A slope, with one cell for each of its lines. Any other question is unchanged."""
        if not self.slope:
            return self
        lines: dict[int, Cell] = {}
        for cell in self.cells:
            earlier = lines[cell.side].conditions if cell.side in lines else []
            lines[cell.side] = replace(cell, weight=cell.side_weight, conditions=earlier + cell.conditions)
        return replace(self, cells=list(lines.values()))

    def copied_models(self, design: Design) -> list[str]:
        """Those of its n-grams that are the same for every seed, in all the conditions that it asks about."""
        varying = {term.model for term, _ in self.terms if not design.is_one_run(term.condition, term.model)}
        return [model for model in self.models if model not in varying]

    def sets_conditions_apart(self, models: Collection[str]) -> bool:
        """Whether, for one of these models, it subtracts one condition from another."""
        if self.spread and set(models) & set(self.models):
            return True
        for model in models:
            own = [(term.condition, weight) for term, weight in self.terms if term.model == model]
            added = {condition for condition, weight in own if weight > 0}
            subtracted = {condition for condition, weight in own if weight < 0}
            if added and subtracted and len(added | subtracted) > 1:
                return True
        return False


def on_log_scale(doses: np.ndarray) -> np.ndarray:
    """To base 10. Zero has no logarithm, so it stands one average step below the smallest other dose."""
    steps = np.log10(np.unique(doses[doses > 0]))
    zero = steps[0] - (steps[-1] - steps[0]) / (len(steps) - 1)
    return np.log10(np.where(doses > 0, doses, 10**zero))


class Unanswerable(Exception):
    """Why a question has no estimate."""
