"""The tables on what the switches of word order do."""

from rearing.analysis.columns.declaration import Declared

_JUDGED = "set model low high p_holm family_size seeds note"
_BASIS = {
    "measure": "`log perplexity` or `excess over the floor`, in nats per token, or `bits per byte`",
    "conditions": "the number of conditions that it rests on",
    "items": "the number of sentences in each",
}

SWITCHES = {
    "switch_effects": Declared(
        "set under `analysis.effects`, model, and switch or pair of switches",
        f"{_JUDGED} se df p verdict",
        {
            "term": "the switch, or the two that interact",
            "estimate": "the loss where the switch is 1 less that where it is 0. For two, the first's effect"
            " where the second is 1 less its effect where the second is 0",
            **_BASIS,
            "confounded": "the terms of up to three switches that these conditions cannot tell from this one",
            "partly_confounded": "those that enter its estimate in part, since the conditions are unbalanced",
        },
    ),
    "switch_spreads": Declared(
        "set under `analysis.effects`, and model",
        _JUDGED,
        {
            "estimate": "the standard deviation of the conditions' losses, less what noise adds to it",
            "p": "the p-value against all the conditions' being equally easy",
            "verdict": "`higher` if they differ, `unclear after correction`, `unclear` or `no verdict`",
            **_BASIS,
            "easiest": "the condition with the lowest mean",
            "hardest": "that with the highest",
        },
    ),
}
