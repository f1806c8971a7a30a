"""The tables of a study's questions."""

from rearing.analysis.columns.declaration import Declared

_QUESTION = {"question": "the question's name"}
_CELL = {**_QUESTION, "cell": "the cell's name, which says how it differs from the question's others"}

ANSWERS = {
    "answers": Declared(
        "question, or for each contrast if the study lists no question",
        "estimate low high p p_holm se df family_size seeds items clusters note",
        {
            **_QUESTION,
            "verdict": "`higher`, `lower`, `aligned`, `no effect that matters`, `unclear after correction`,"
            " `unclear` or `no verdict`",
            "ask": "the question in words",
            "answer": "its answer in words",
            "outcome": "`accuracy`, `margin`, `preference`, `score`, `formula`, `loss` or `excess`",
            "unit": "the outcome's unit. That of an accuracy is `share`, from 0 to 1",
            "against": "what the estimate is set against: `zero`, `chance`, `untrained` or a `number`",
            "negligible": "the size under which an effect does not matter",
            "p_negligible": "the corrected p-value for the effect's being under that size",
            "smallest_effect": "if it is unclear, the effect that such a study finds four times in five",
            "listed": "whether the study lists it under `questions`",
        },
    ),
    "answer_cells": Declared(
        "cell of a question",
        "low high",
        {
            **_CELL,
            "weight": "its weight in the question",
            "dose": "in a slope or an alignment, its condition's covariate",
            "mean": "its outcome, in a regression its slope, and under `spread` its spread",
        },
        {
            "chance": "the accuracy of guessing",
            "accuracy": "its accuracy, whatever the question's outcome",
            "accuracy_low": "the lower end of that accuracy's 95% interval",
            "accuracy_high": "its upper end",
            "ties": "the share of its items that are ties",
            "r": "in a regression, Pearson's correlation of the items' mean outcomes with the column",
            "floor": "for a loss, that of the process that made the sentences, in nats per token",
            "floor_exact": "whether that floor is exact, and not an upper bound",
        },
    ),
    "answer_seeds": Declared(
        "cell of a question, and seed", "seed", {**_CELL, "value": "that seed's `mean`"}
    ),
    "answer_items": Declared(
        "cell of a regression, and item",
        "item",
        {**_CELL, "x": "the column that is regressed on", "y": "the item's outcome, averaged over seeds"},
    ),
    "answer_cautions": Declared(
        "caution that bears on an answer", own={**_QUESTION, "caution": "the caution in words"}
    ),
    "answer_noise": Declared(
        "question that has two seeds or more, with the variances that `rearing power` goes by",
        "seeds",
        {
            **_QUESTION,
            "over_seeds": "the variance of one seed's estimate",
            "over_clusters": "the mean square of the clusters, over seeds × clusters",
            "residual": "the residual mean square, likewise",
            "cluster_df": "the clusters' degrees of freedom",
            "least_se": "the least standard error that an accuracy on so many items is given",
        },
    ),
}
