"""From the scores of variants to a verdict on each item."""

import pandas as pd

from rearing.scoring.settings import Metric

TIE = 1e-6  # Scores closer than this differ by rounding alone.


def metric_values(scores: pd.DataFrame, metric: Metric) -> pd.Series:
    """The summed log-probability, its mean per token, or SLOR: that mean less the unigram model's."""
    if metric == "logprob":
        return scores["logprob"]
    baseline = scores["unigram_logprob"] if metric == "slor" else 0.0
    return (scores["logprob"] - baseline) / scores["tokens"]


def judge(items: pd.DataFrame, scores: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """A row for each item. It is correct if the good variant beats every bad one, so a tie is no win.

    `scores` has the rows of `items`, in their order.
    """
    rows = items.assign(value=metric_values(scores, metric).to_numpy())
    good, bad = rows[rows["good"]].set_index("item"), rows[~rows["good"]]
    margin = good["value"] - bad.groupby("item")["value"].max().reindex(good.index)
    twins = bad["item"][bad["target"].to_numpy() == good["target"].reindex(bad["item"]).to_numpy()]
    identical = good.index.isin(twins)
    verdicts = {"correct": (margin > TIE) & ~identical, "tie": margin.abs() <= TIE, "identical": identical}
    judged = pd.DataFrame(verdicts).astype("int8").assign(score=good["value"], margin=margin)
    return good[["cluster"]].join(judged).reset_index()


def alternatives(items: pd.DataFrame) -> int:
    """How many variants an item has, the good one included. Chance is one in that many."""
    return int(items["variant"].nunique())
