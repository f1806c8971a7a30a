"""The metrics by which the variants of an item are scored."""

from typing import Literal, get_args

Metric = Literal["logprob", "logratio", "mean", "slor"]
METRICS: tuple[Metric, ...] = get_args(Metric)
# Each metric that subtracts a unigram model's score, and what is left of it with no such model.
WITHOUT_UNIGRAM: dict[Metric, Metric] = {"slor": "mean", "logratio": "logprob"}
METRIC_WORDING: dict[str, str] = {
    "logprob": "summed log-probability",
    "logratio": "summed log-probability less a unigram model's",
    "mean": "mean log-probability per token",
    "slor": "SLOR",
}
