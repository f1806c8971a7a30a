"""How a table of results is declared, and the columns that mean the same in every table."""

from dataclasses import dataclass, field

SHARED = {
    "condition": "the condition's name. It is empty for a baseline",
    "model": "the model's name",
    "seed": "the run's seed. It is empty for a model without seeds",
    "test": "the test's name",
    "item": "the item's id within its test",
    "cluster": "the group of items that this one goes with; its own id if the test names no `cluster`",
    "set": "the text that the loss is on: `validation`, a grammar's test set, or a perplexity set",
    "phase": "the phase of training, from 1",
    "metric": "how variants were scored: `logprob`, `logratio`, `mean` or `slor`",
    "a": "the first side of a contrast",
    "b": "the second side, which is subtracted from the first",
    "estimate": "the difference a − b, or the coefficient",
    "low": "the lower end of the 95% interval",
    "high": "its upper end",
    "se": "the standard error",
    "df": "the degrees of freedom",
    "p": "the two-sided p-value against zero",
    "p_holm": "that p-value after Holm's correction",
    "family_size": "the number of p-values that were corrected together",
    "verdict": "`higher`, `lower`, `unclear after correction`, `unclear` or `no verdict`",
    "seeds": "the number of seeds that the figure rests on; 0 for a model without seeds",
    "items": "the number of items that it rests on",
    "clusters": "the number of clusters that those items form",
    "chance": "the accuracy of guessing, from 0 to 1",
    "note": "why a figure is missing, or what limits it",
}


@dataclass(frozen=True)
class Declared:
    """One table of results. Its writer, the analysis and docs/results.md all go by this."""

    row: str  # finishes "It has a row for each"
    shared: str = ""  # the names of the columns of SHARED that it always has, between spaces
    own: dict[str, str] = field(default_factory=dict)  # the meaning of each other column that it always has
    optional: dict[str, str] = field(default_factory=dict)  # and of each that only some studies have
    users: str = ""  # which further columns it has that the user names, if any

    @property
    def required(self) -> list[str]:
        """The columns that the table has in every study."""
        return [*self.shared.split(), *self.own]

    @property
    def names(self) -> list[str]:
        """Every declared column."""
        return [*self.required, *self.optional]
