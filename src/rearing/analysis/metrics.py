"""The metrics by which the variants of an item are scored."""

from typing import Literal, get_args

import pandas as pd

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
TIE = 1e-6  # Scores closer than this differ by rounding alone.


def metric_values(scores: pd.DataFrame, metric: Metric) -> pd.Series:
    """The summed log-probability or its mean per token; `logratio` and `slor` are these less the unigram's.

    Scores are sums (`logprob`, `unigram_logprob`) or means (`mean`, `unigram_mean`), and `tokens` turns one
    into the other. What they cannot give is NaN.
    """
    if metric in WITHOUT_UNIGRAM:
        plain = WITHOUT_UNIGRAM[metric]
        return _values(scores, plain, "") - _values(scores, plain, "unigram_")
    return _values(scores, metric, "")


def _values(scores: pd.DataFrame, metric: Metric, model: str) -> pd.Series:
    known = scores.reindex(columns=[f"{model}logprob", f"{model}mean", "tokens"]).astype(float)
    total, mean, tokens = (known[column] for column in known)
    return total.fillna(mean * tokens) if metric == "logprob" else mean.fillna(total / tokens.clip(lower=1))
