"""What the plan, the analysis and the report need to know of a test."""

from dataclasses import dataclass

from rearing.analysis.metrics import Metric


@dataclass(frozen=True)
class TestFacts:
    """One outcome of a test: the rows that share a name in the `test` column of the results."""

    __test__ = False  # Its name makes pytest take it for a class of tests.

    metric: Metric
    items: int
    alternatives: int  # How many variants an item has, the good one included.
    chance: float | None  # None if there is nothing to be right about.
    judged: bool
    cluster: str = ""  # The column whose items are not independent, if any.
    paired_items: bool = True  # Whether an id means the same item in every condition.
    groups: tuple[str, ...] = ()  # The columns to report by.
    ratings: str | None = None  # The column of people's ratings.
    # The names that the `variant` column of `scores` can hold, the good or first one first. With regions they
    # are CELL:REGION, cell by cell and in the sentence's order; an empty region has a name but no row.
    variants: tuple[str, ...] = ()
    has_regions: bool = False
    columns: tuple[str, ...] = ()  # Those of `stimuli` but the id, which a question may group or regress by.
    wording: str = ""  # For the methods text: when an item counts as correct, if no metric decides that.
