"""What a study asks of the statistics."""

from dataclasses import dataclass, field

ALPHA = 0.05
FEWEST_SEEDS = 3


@dataclass(frozen=True)
class Design:
    """Plain lists and strings only, so that it survives a trip through JSON."""

    conditions: list[str]
    models: list[str]
    seeds: list[int]
    contrasts: list[list[str]] = field(default_factory=list)  # [a, b] of conditions, read as a - b
    model_contrasts: list[list[str]] = field(default_factory=list)  # [a, b] of models
    switches: list[str] = field(default_factory=list)  # 0/1 columns of the covariates
    alignment: str | None = None  # the covariate to correlate perplexity with
    within: str | None = None  # a covariate within whose values the correlation is given too
    regression: str | None = None  # a formula
    cluster: str = "condition"  # the column by which the regression's errors are clustered
