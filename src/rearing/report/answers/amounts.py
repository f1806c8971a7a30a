"""An outcome's name, and amounts of it, as an answer says them."""

from dataclasses import dataclass
from math import floor, isfinite, log10

from rearing.analysis.questions.evaluate import SHARE
from rearing.analysis.questions.question import Question
from rearing.report.wording import number

_NOUNS = {
    "accuracy": "accuracy",
    "margin": "the preference for the good variant",
    "score": "the score",
    "formula": "the formula's value",
    "loss": "the loss",
    "excess": "the loss over the floor",
}


def noun(question: Question, outcome: str) -> str:
    """What is measured. `outcome` is the column of that name in `answers`."""
    if outcome == "preference":
        return f"the preference for {question.first_variant}"
    if question.spread:
        return f"the spread of {_NOUNS[outcome]}"
    if question.of_prediction:
        return "the margin by which the prediction holds"
    return _NOUNS[outcome]


def axis_name(question: Question, outcome: str, unit: str) -> str:
    """The same for the axis of a figure, with its unit."""
    short = {"excess": "loss over the floor"}
    name = f"preference for {question.first_variant}" if outcome == "preference" else outcome
    return f"{'spread of ' * question.spread}{short.get(outcome, name)}, {'%' if unit == SHARE else unit}"


@dataclass(frozen=True)
class Amounts:
    """Shows the figures of one answer, all with the same decimals."""

    unit: str  # the column of that name in `answers`
    decimals: int

    @classmethod
    def fitting(cls, unit: str, *sizes: float) -> "Amounts":
        """With two digits for the first of the sizes that is known and is not zero."""
        size = next((abs(size) for size in sizes if isfinite(size) and size), 1.0) * (
            100 if unit == SHARE else 1
        )
        return cls(unit, min(max(1 - floor(log10(size)), 1), 12))

    @property
    def unit_name(self) -> str:
        """That of a difference."""
        return "points" if self.unit == SHARE else self.unit

    def bare(self, value: float, signed: bool = False) -> str:
        """A difference, with no unit."""
        return number(f"{'+' * signed}z,.{self.decimals}f", 100 if self.unit == SHARE else 1)(value)

    def size(self, value: float, signed: bool = False) -> str:
        """A difference, as in "2.5 points"."""
        return f"{self.bare(value, signed)} {self.unit_name}".strip()

    def level(self, value: float) -> str:
        """A cell's own figure, as in "52.5%"."""
        return number(".1f", 100, "%")(value) if self.unit == SHARE else self.bare(value)
