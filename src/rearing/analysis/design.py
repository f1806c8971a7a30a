"""What a study asks of the statistics."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

ALPHA = 0.05
FEWEST_SEEDS = 3


@dataclass(frozen=True)
class Design:
    """A study's names and questions. It is plain data, so that it survives a trip through JSON."""

    conditions: list[str]
    models: list[str]
    seeds: list[int]
    contrasts: list[list[str]] = field(default_factory=list)  # [a, b] of conditions, read as a - b
    model_contrasts: list[list[str]] = field(default_factory=list)  # [a, b] of models
    questions: list[dict[str, Any]] = field(default_factory=list)  # each a `Question` as plain data
    switches: list[str] = field(default_factory=list)  # 0/1 columns of the covariates
    alignment: str | None = None  # the covariate to correlate perplexity with
    within: str | None = None  # a covariate within whose values the correlation is given too
    regression: str | None = None  # a formula
    effects: list[str] = field(default_factory=list)  # the sets whose losses are analysed by switch
    parallel: list[str] = field(default_factory=list)  # the conditions whose own sets are the same trees
    items_of: dict[str, str] = field(default_factory=dict)  # the condition whose own pairs another one shares
    # [a, b, set] for each contrast whose sides have sentences of their own, and whose interval counts them
    by_sentence: list[list[str]] = field(default_factory=list)
    cluster: str = "condition"  # the column by which the regression's errors are clustered
    baselines: list[str] = field(default_factory=list)  # models trained on no condition; not in `models`
    sweeps: list[str] = field(default_factory=list)  # numeric covariates that a sweep made
    lines: dict[str, dict[str, str]] = field(default_factory=dict)  # in a plot, by condition and sweep
    # By name: {test, show: "score" | "accuracy", rows: {label: {series: condition}}, lines: [conditions]}
    figures: dict[str, dict[str, Any]] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)  # by test, the columns to report by
    ratings: dict[str, str] = field(default_factory=dict)  # by test, the column of human ratings
    references: bool = False  # whether a unigram and a trigram were planned; an earlier release had none
    one_tokenizer: bool = True  # whether all conditions share one
    redraw: bool = False  # whether each seed draws its own corpora
    undrawn: list[str] = field(default_factory=list)  # the conditions in which `redraw` has nothing to draw
    ngrams: list[str] = field(default_factory=list)  # the models that a seed changes only through its corpus
    match: str = "refill"  # how conditions were made equal: refill, downsample, sentences or none
    phases: dict[str, int] = field(default_factory=dict)  # by condition, for those with more than one
    # Finished sentences for the methods text, on the sources, the tokenizer, the edits and the phases
    corpus_wording: list[str] = field(default_factory=list)
    model_wording: dict[str, str] = field(default_factory=dict)  # by model, such as "an LSTM with 2 layers"
    # By test, when an item counts as correct, for those that no metric judges
    test_wording: dict[str, str] = field(default_factory=dict)

    def draws_in(self, conditions: Iterable[str]) -> bool:
        """Whether each seed has a corpus of its own in one of these conditions at least."""
        return self.redraw and any(condition not in self.undrawn for condition in conditions)

    def is_one_run(self, condition: str, model: str) -> bool:
        """Whether all the seeds of this cell are copies of one n-gram."""
        return model in self.ngrams and condition in self.undrawn
