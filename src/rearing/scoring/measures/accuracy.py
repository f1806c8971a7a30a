"""From the scores of variants to a verdict on each item."""

import numpy as np
import pandas as pd

from rearing.analysis.metrics import METRICS, TIE, WITHOUT_UNIGRAM, Metric, metric_values
from rearing.analysis.regions import parse_formula
from rearing.errors import InputError
from rearing.scoring.items.suite import Suite


def possible_metric(scores: pd.DataFrame, metric: Metric) -> Metric:
    """The metric, less its unigram term if the scores come with no unigram model."""
    has_unigram = scores.filter(like="unigram").notna().any(axis=None)
    return metric if has_unigram else WITHOUT_UNIGRAM.get(metric, metric)


def judge(suite: Suite, scores: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """A row for each item. It is correct if the good variant beats every bad one, so a tie is no win.

    An item of regions has no score of its own, and is correct if its prediction holds. A suite with several
    `outcomes` is judged one at a time. If the suite has no right answer, `correct` is NaN.
    `scores` has the rows of `suite.items`, in their order. The result's columns are `item`, `cluster`,
    `correct`, `tie`, `identical`, `score` and `margin`, and `correct_M` and `score_M` for every metric M.
    """
    _require(scores, metric)
    verdicts = suite.items.drop_duplicates("item").set_index("item")[["cluster"]]
    identical = verdicts.index.isin(_twins(suite.items))
    others: dict[str, pd.Series] = {}
    for name in METRICS:
        score, margin = _compare(suite, metric_values(scores, name).to_numpy())
        correct = ((margin > TIE) & ~identical).astype(float).where(margin.notna() & suite.judged)
        others[f"correct_{name}"], others[f"score_{name}"] = correct, score
        if name == metric:
            verdicts = verdicts.assign(
                correct=correct.astype("int8") if suite.judged else correct,
                tie=(margin.abs() <= TIE).astype("int8"),
                identical=identical.astype("int8"),
                score=score,
                margin=margin,
            )
    return verdicts.assign(**others).reset_index()


def _require(scores: pd.DataFrame, metric: Metric) -> None:
    plain = WITHOUT_UNIGRAM.get(metric, metric)
    if metric_values(scores, plain).isna().any():
        held = "sums" if plain == "mean" else "means"
        fix = f"Give the test `metric: {'logprob' if plain == 'mean' else 'mean'}`."
        raise InputError(
            f"these scores are {held} with no token counts, so they cannot give `{metric}`. {fix}"
        )
    if metric_values(scores, metric).isna().any():
        raise InputError(f"`{metric}` needs a unigram model, and this model has none. Use `{plain}`.")


def _compare(suite: Suite, values: np.ndarray) -> tuple[pd.Series, pd.Series]:
    """Each item's score, and its margin over the best bad variant."""
    if suite.has_regions:
        margin = _predicted(suite, values)
        return margin * np.nan, margin
    rows = suite.items[["item", "good"]].assign(value=values)
    score = rows[rows["good"]].set_index("item")["value"]
    return score, score - rows[~rows["good"]].groupby("item")["value"].max().reindex(score.index)


def _predicted(suite: Suite, values: np.ndarray) -> pd.Series:
    """By how many nats each item's formula holds. Formulas speak of surprisals, in bits."""
    ids, margins = suite.items["item"].unique(), []
    if not suite.predictions or np.isnan(values).any():
        return pd.Series(np.nan, ids)
    for number, rows in suite.items.assign(bits=-values / np.log(2)).groupby("prediction"):
        table = rows.pivot(index="item", columns="variant", values="bits")
        bits = parse_formula(suite.predictions[int(str(number))]).of_table(table)
        margins.append(pd.Series(bits * np.log(2), table.index))
    return pd.concat(margins).reindex(ids)


def _twins(items: pd.DataFrame) -> pd.Series:
    """The items that have a bad variant equal to the good one."""
    good, bad = items[items["good"]], items[~items["good"]]
    return good[["item", "target"]].merge(bad[["item", "target"]])["item"]
