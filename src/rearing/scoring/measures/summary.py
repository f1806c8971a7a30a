"""What `rearing score` says of its scores: the accuracy, in all and by group, and how they follow ratings."""

import pandas as pd

from rearing.scoring.measures.facts import TestFacts

_JUDGED_BY = {
    "logprob": "summed log-probability",
    "mean": "mean log-probability",
    "logratio": "log-probability less the unigram model's",
    "slor": "SLOR",
}


def summary(
    facts: dict[str, TestFacts], verdicts: pd.DataFrame, stimuli: pd.DataFrame, masked: bool = False
) -> list[str]:
    """Lines for the user. `facts` and `verdicts` are those of a test whose name is empty."""
    lines = []
    for outcome, test in facts.items():
        own = verdicts[verdicts["test"] == outcome].set_index("item")
        carried = stimuli.set_index("item").loc[own.index]
        judged_by = _JUDGED_BY[own["metric"].iloc[0]]
        if masked:
            judged_by = judged_by.replace("log-probability", "pseudo-log-likelihood")
        if test.judged:
            lead = f"Prediction {outcome.removeprefix(':')}. " if outcome else ""
            lines.append(
                f"{lead}Accuracy by {judged_by}: {_share(own['correct'])} (chance {test.chance:.1%}). "
                f"Ties, which are no wins: {own['tie'].sum()}. "
                f"Items with a bad variant identical to the good one: {own['identical'].sum()}."
            )
        elif test.has_regions:
            lines.append("No item is judged, since the test has no `predictions`.")
            lines += ["`groups` has no effect without them."] if test.groups else []
            continue
        elif test.alternatives > 1:
            lines.append(f"By {judged_by}, '{test.variants[0]}' has {_result(test, own)}.")
        for column in test.groups:
            for value, rows in own.groupby(carried[column], sort=False):
                lines.append(f"  Where {column} is {value}: {_result(test, rows)}.")
        if test.ratings:
            correlation = own["score"].rank().corr(carried[test.ratings].astype(float).rank())
            lines.append(f"Spearman's correlation of {judged_by} with {test.ratings}: {correlation:.3f}.")
    return lines


def _result(test: TestFacts, rows: pd.DataFrame) -> str:
    if test.judged:
        return _share(rows["correct"])
    if test.alternatives == 1:
        return f"a mean score of {rows['score'].mean():.3f}"
    ahead = (rows["margin"] > 0) & (rows["tie"] == 0)
    return f"a mean preference of {rows['margin'].mean():+.3f} nats, and the top score in {_share(ahead)}"


def _share(correct: pd.Series) -> str:
    return f"{correct.mean():.1%} of {len(correct):,} item{'' if len(correct) == 1 else 's'}"
