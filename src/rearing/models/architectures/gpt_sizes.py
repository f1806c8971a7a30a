"""What each size of gpt stands for, and the training that a gpt brings. benchmarks/tune_gpt.py tunes them.

All of it is written into a step's settings, so a change here retrains the runs that it touches.
"""

from typing import Any

SIZES: dict[str, dict[str, Any]] = {
    "tiny": {"layers": 2, "width": 96, "heads": 2},
    "small": {"layers": 4, "width": 128, "heads": 2},
    "medium": {"layers": 6, "width": 256, "heads": 4, "dropout": 0.1},
    "base": {"layers": 12, "width": 768, "heads": 12},
}


def recipe(width: int, passes: int | None) -> dict[str, Any]:
    """Keys of `training`. `passes` is None for a run that goes on until it no longer improves."""
    settings: dict[str, Any] = {
        "optimizer": "muon",
        "products": "fastest",
        "betas": (0.8, 0.99),
        "momentum": 0.85,
        "learning_rate": 0.01,
        "warmup": 50,
    }
    if passes is None:
        settings["learning_rate"] /= 4  # Nothing cools such a run down but the halving of its rate.
        return settings
    settings.update(cooldown=0.7, updates_wanted=2000)
    if width <= 96:
        settings.update(block_length=64, batch_tokens=4096, output_sample=0.125)
    elif width <= 192:
        settings.update(block_length=128, batch_tokens=4096, output_sample=0.25)
    elif width <= 384:
        settings.update(block_length=128, batch_tokens=8192)
    else:
        settings.update(block_length=256, batch_tokens=32768, accumulate=2)
    if passes > 1:
        settings.update(new_edges=True, weight_decay=0.1)
    return settings
