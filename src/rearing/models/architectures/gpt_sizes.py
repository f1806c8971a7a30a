"""What each size of gpt stands for, and the training that a gpt brings. benchmarks/tune_gpt.py tunes them.

All of it is written into a step's settings, so a change here retrains the runs that it touches.
"""

from typing import Any

from rearing.models.architectures.sizes import MAX_WIDTH

SIZES: dict[str, dict[str, Any]] = {
    "tiny": {"layers": 2, "width": 112, "heads": 2, "feed_forward": 192},
    "small": {"layers": 4, "width": 192, "heads": 3, "feed_forward": 512},
    "medium": {"layers": 6, "width": 256, "heads": 4, "feed_forward": 768, "dropout": 0.1},
    "base": {"layers": 12, "width": 768, "heads": 12, "feed_forward": 3072},
}

_ANY_WIDTH = {"optimizer": "muon", "products": "fastest", "betas": (0.8, 0.99), "warmup": 50}
# A network takes the first row that it is no wider than. The rows are those of the four sizes.
_KEYS = [
    "learning_rate",
    "muon_ratio",
    "muon_steps",
    "momentum",
    "block_length",
    "batch_tokens",
    "output_sample",
]
_BY_WIDTH = {
    112: (0.01, 2.0, 2, 0.85, 64, 4096, 0.125),
    192: (0.008, 1.5, 3, 0.9, 128, 4096, 0.25),
    384: (0.004, 2.0, 4, 0.95, 128, 8192, None),
    MAX_WIDTH: (0.002, 4.0, 5, 0.95, 256, 32768, None),
}


def recipe(width: int, passes: int | None) -> dict[str, Any]:
    """Keys of `training`. `passes` is None for a run that goes on until it no longer improves."""
    row = next(row for widest, row in _BY_WIDTH.items() if width <= widest)
    settings: dict[str, Any] = {**_ANY_WIDTH, **dict(zip(_KEYS, row, strict=True))}
    if passes is None:
        del settings["batch_tokens"]
        settings["learning_rate"] /= 4  # Nothing cools such a run down but the halving of its rate.
        return settings
    settings.update(cooldown=0.7, updates_wanted=2000)
    if passes > 1:
        settings.update(new_edges=True, weight_decay=min(0.1, round(0.015 * (passes - 1), 3)))
    return settings
