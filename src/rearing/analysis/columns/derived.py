"""The tables that the analysis derives from the raw ones."""

from rearing.analysis.columns.declaration import Declared

_MEAN = "test metric low high seeds items clusters note"
_ACCURACY = {"accuracy": "the mean accuracy, from 0 to 1"}
_GROUP = {"group": "the column that makes the groups", "value": "its value"}
_CONDITIONS = {"conditions": "the number of conditions that are averaged"}
_UNIGRAM = {"unigram": "whether the metric subtracts a unigram model's score"}
_TESTED = "a b estimate low high se df p p_holm family_size verdict seeds note"
_MEASURE = {
    "measure": "`accuracy`, `log perplexity` or `bits per byte`",
    "test": "the test, or the set that the loss is on",
}
_BY_MEASURE = {
    "items": "the number of items, for accuracy",
    "clusters": "the number of their clusters",
    "floor_difference": "for perplexity, the logarithm of a's floor less that of b's",
}
_WHERE = {
    "condition": "the condition within which two models are compared, unless they are pooled",
    "pooled": "whether the models are compared over several conditions",
    **_CONDITIONS,
}
_PERPLEXITY = {
    "perplexity": "the geometric mean over seeds",
    "floor": "the perplexity of the process that made the sentences, if it is known",
    "floor_exact": "whether that floor is exact, and not an upper bound",
    "unigram": "the perplexity of a unigram model of the same training text",
    "trigram": "that of a Kneser-Ney trigram",
    "excess": "log perplexity less the floor's logarithm",
    "ending": "the mean of `ending` in the table `perplexity`",
    "class": "the mean of `class`",
    "word": "the mean of `word`",
    "bits_per_byte": "the mean bits per byte",
    "bits_low": "the lower end of their 95% interval",
    "bits_high": "its upper end",
    "one_tokenizer": "whether the set's runs share their tokens. If not, they are compared in bits per byte",
}

DERIVED = {
    "accuracy_runs": Declared(
        "run and test",
        "condition model seed test items",
        {
            "accuracy": "the share of the items that are correct",
            "ties": "the number of ties",
            "identical": "the number of items with a bad variant that reads the same as the good one",
        },
    ),
    "accuracy": Declared("condition, model and test", f"condition model {_MEAN} chance", _ACCURACY),
    "accuracy_models": Declared("model and test", f"model {_MEAN} chance", {**_ACCURACY, **_CONDITIONS}),
    "accuracy_metrics": Declared(
        "condition, model, test and metric", f"condition model {_MEAN} chance", {**_ACCURACY, **_UNIGRAM}
    ),
    "accuracy_groups": Declared(
        "condition, model, test and group of items",
        f"condition model {_MEAN} chance",
        {**_ACCURACY, **_GROUP},
    ),
    "accuracy_sweeps": Declared(
        "condition of a sweep, model and test",
        f"condition model {_MEAN} chance",
        {**_ACCURACY, "sweep": "the name of what is swept", "value": "its value in this condition"},
    ),
    "least_doses": Declared(
        "sweep, model and test",
        "model test",
        {
            "sweep": "the name of what is swept",
            "line": "the conditions' name, with the values of any other sweep filled in",
            "least": "the lowest value at which, and at all above which, the interval is above chance",
            "highest": "the highest value that was tried",
        },
    ),
    "accuracy_steps": Declared(
        "condition, model, test and update whose weights were kept",
        f"condition model {_MEAN} chance",
        {**_ACCURACY, "update": "the updates so far", "tokens": "the mean of the tokens trained on so far"},
    ),
    "accuracy_phases": Declared(
        "condition with phases, model, test and phase after which the tests were taken",
        f"condition model phase {_MEAN} chance",
        _ACCURACY,
    ),
    "mean_scores": Declared(
        "condition, model and test",
        f"condition model {_MEAN}",
        {"score": "the mean score of the good variants, or of the first where none is right, in nats"},
    ),
    "preferences": Declared(
        "condition, model, test with no right answer, and group of items",
        f"condition model {_MEAN}",
        {
            "preference": "the mean of the first variant's score less the other's, in nats",
            "group": "the column that makes the groups. It is empty for all items together",
            "value": "its value",
        },
    ),
    "ratings": Declared(
        "group of rated items, for the humans and for each condition and model",
        f"condition model {_MEAN}",
        {
            **_GROUP,
            "group_2": "a second column, which is crossed with the first",
            "value_2": "its value",
            "human": "whether the row is of the ratings, and not of a model",
            "z": "the mean z-score",
        },
    ),
    "rating_correlations": Declared(
        "rated test, condition and model",
        "condition model test metric low high seeds items note",
        {"r": "Pearson's correlation of scores with ratings", "rho": "Spearman's, which has no interval"},
    ),
    "perplexity_summary": Declared(
        "condition, model and set", "condition model set low high seeds note", _PERPLEXITY
    ),
    "perplexity_models": Declared(
        "model and set", "model set low high seeds note", {**_PERPLEXITY, **_CONDITIONS}
    ),
    "loss_by_length": Declared(
        "set, model and length of sentence",
        "set model",
        {
            "length": "the length, in words",
            "loss": "the nats per token, over all conditions and seeds",
            "floor": "the same for the process that made the sentences",
        },
    ),
    "tokens_saved": Declared(
        "contrast of a condition that has phases with another on the same validation text, and model",
        "model seeds note",
        {
            "condition": "the condition with phases",
            "baseline": "the other condition",
            "target_loss": "the baseline's final validation loss, averaged over seeds",
            "reached": "the number of seeds in which the condition reached the baseline's final loss",
            "baseline_tokens": "the tokens of its last phase that the baseline took to reach that loss",
            "tokens_needed": "the tokens of its last phase that the condition took",
            "earlier_tokens": "the tokens of the condition's earlier phases, less any of the baseline's",
            "saved": "`baseline_tokens` less `tokens_needed`",
            "low": "the lower end of that saving's 95% interval",
            "high": "its upper end",
            "net_saved": "`saved` less `earlier_tokens`",
            "net_low": "the lower end of that saving's 95% interval",
            "net_high": "its upper end",
        },
    ),
    "contrasts": Declared(
        "contrast between conditions, model, and test or set", f"{_TESTED} model", _MEASURE, _BY_MEASURE
    ),
    "model_contrasts": Declared(
        "contrast between models, condition or pool of conditions, and test or set",
        _TESTED,
        {**_MEASURE, **_WHERE},
        _BY_MEASURE,
    ),
    "group_contrasts": Declared(
        "contrast between conditions, model, test and group of items",
        f"{_TESTED} model test items clusters",
        {**_GROUP, "measure": "always `accuracy`"},
    ),
    "score_contrasts": Declared(
        "contrast between conditions in mean score, model and test",
        f"{_TESTED} model test metric items clusters",
        {"judged": "whether the test has an accuracy too", "relative": "the estimate as a share of a's mean"},
    ),
    "metric_contrasts": Declared(
        "contrast in accuracy, and metric that both its sides have",
        "a b test metric estimate low high se df seeds items clusters note",
        _UNIGRAM,
        {"model": "the model, in a contrast between conditions", **_WHERE},
    ),
    "alignment": Declared(
        "model, set, measure and stratum",
        "model set low high seeds note",
        {
            "measure": "`log perplexity`, `bits per byte` or `excess over the floor`",
            "within": "the stratum. It is empty for all conditions together",
            "conditions": "the number of conditions",
            "rho": "Spearman's correlation of the loss with the covariate",
            "p_descriptive": "the usual two-sided p-value, which takes the conditions as independent",
            "p_flip": "the one-sided p-value from flipping switches",
            "p_corrected": "that p-value, corrected for all models and sets",
            "smallest_p": "the smallest p-value that the flips allow",
            "verdict": "`aligned`, `unclear after correction`, `unclear` or `no verdict`",
        },
    ),
    "coefficients": Declared(
        "set and term of the regression",
        "set estimate low high se df p p_holm verdict note",
        {
            "term": "the term",
            "runs": "the number of runs that were fitted",
            "left_out": "the number that were left out because they lack a value",
            "clusters": "the number of clusters of runs",
        },
    ),
    "absent": Declared(
        "result that was asked for and could not be computed",
        own={"what": "the result", "reason": "why there is none"},
    ),
}
