"""The sentences of the methods text on how a network was trained."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rearing.analysis.tables import flags, stack
from rearing.report.wording import MOST_IN_METHODS, count, listing, short, span, whole

_TUNED = {"learning_rate": "learning rate", "batch_tokens": "batch size"}


def fitting(
    training: dict[str, Any],
    runs: pd.DataFrame,
    curves: pd.DataFrame,
    trials: pd.DataFrame,
    continued: bool = False,
) -> Iterator[str]:
    """From one model's settings of training, and its rows of `runs` (finished only), `curves` and `trials`.

    A setting such as `stop_after` only allows something, so it is mentioned if some run did it.
    """
    # A stored plan of format 1 has none of the keys that are read with `get`.
    optimizer = "Muon for its inner matrices and AdamW for the rest" if _has_muon(training) else "AdamW"
    yield (
        f"It was trained {'further' if continued else 'from scratch'} with {optimizer}, from "
        f"{count(runs['seed'].nunique(), 'seed')}, for {_updates(training, runs)}."
    )
    if _has_muon(training) and training["muon_ratio"] != 1:
        yield f"Muon's rate was {short(training['muon_ratio'])} times that."
    if words := training.get("loss_after"):
        first = listing([f"'{word}'" for word in words], MOST_IN_METHODS)
        yield f"In training and validation, the loss was only on what followed a line's separator ({first})."
    if share := training.get("output_sample"):
        yield (
            f"In training only, the softmax was over the targets in hand and a sample of {100 * share:g}% of "
            "the vocabulary (at least 512 tokens), unless that was over half of it."
        )
    yield from _tuning(trials)
    if halved := _halved_runs(curves, training["halve_after"]):
        patience = count(training["halve_after"], "validation")
        yield f"In {_some(halved, runs)}, the rate was halved after {patience} without improvement."
    if (stopped := int(runs["stopped"].eq("early").sum())) and training["stop_after"]:
        patience = count(training["stop_after"], "validation")
        yield f"In {_some(stopped, runs)}, training stopped after {patience} without improvement."
    kept = "with the lowest validation loss" if training["keep"] == "best" else "of the last update"
    if training.get("average") and training["keep"] == "last":
        kept = f"averaged over the last {100 * training['average']:g}% of the updates"
    yield f"The weights {kept} were tested."


def apart_from_teaching(
    teaching: list[dict[str, Any]], runs: pd.DataFrame, phases: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """One model's `runs` without the phases in which only new words learned, and sentences on those.

    `teaching` has each such `training` with its `phases`. A run that has no other phase is left out.
    """
    run, sizes = ["condition", "seed"], {"updates": "sum", "batch_tokens": "last", "learning_rate": "last"}
    of_one_phase = runs[~runs["condition"].isin(phases["condition"])].assign(phase=1)
    fits = stack([phases, of_one_phase]).sort_values("phase")
    sentences = []
    for alike in teaching:
        own = [tuple(phase) for phase in alike["phases"]]
        taught = pd.MultiIndex.from_frame(fits[["condition", "phase"]]).isin(own)
        if taught.any():
            how = _updates(alike["training"], fits[taught])
            sentences.append(f"Where only new words learned, it was trained with AdamW for {how}.")
        fits = fits[~taught]
    return runs.drop(columns=list(sizes)).merge(fits.groupby(run, as_index=False).agg(sizes)), sentences


def _updates(training: dict[str, Any], runs: pd.DataFrame) -> str:
    cut = f"blocks of {training['block_length']}" if training["sequences"] == "blocks" else "whole sentences"
    return (
        f"{span(runs['updates'], whole)} updates on {cut}, with batches of "
        f"{span(runs['batch_tokens'], whole)} tokens and {_rate(training, runs)}"
    )


def _has_muon(training: dict[str, Any]) -> bool:
    return training.get("optimizer") == "muon"


def _some(number: int, runs: pd.DataFrame) -> str:
    return "every run" if number == len(runs) else f"{number:,} of {count(len(runs), 'run')}"


def _rate(training: dict[str, Any], runs: pd.DataFrame) -> str:
    rate, warmup = span(runs["learning_rate"], short), training["warmup"]
    unfinished = int(runs["updates"].lt(warmup).sum())
    if unfinished == len(runs):
        return f"a learning rate that was still rising towards {rate} at the end"
    said = f"a learning rate of {rate}"
    if warmup:
        said += f" after {count(warmup, 'update')} of warm-up"
    if unfinished:
        said += f" (which {_some(unfinished, runs)} did not finish)"
    if training["decay"] == "linear" and runs["updates"].gt(warmup + 1).any():
        said += ", falling linearly"
        if training.get("cooldown"):
            said += f" over the last {100 * training['cooldown']:g}% of the updates"
    return said


def _tuning(trials: pd.DataFrame) -> Iterator[str]:
    """A setting that all the trials shared was not chosen by them."""
    tried = trials[trials["status"].isin(["done", "diverged"])]
    conditions = tried["condition"][flags(tried["chosen"])].unique()
    tried = tried[tried["condition"].isin(conditions)]
    searched = [words for column, words in _TUNED.items() if tried[column].nunique() > 1]
    if not searched:
        return
    where = f"the condition '{conditions[0]}'"
    if len(conditions) > 1:
        quoted = [f"'{name}'" for name in conditions]  # A phase's name has a comma in it.
        where = f"each of {listing(quoted, MOST_IN_METHODS)}"
    yield (
        f"The {' and the '.join(searched)} {'were' if len(searched) > 1 else 'was'} chosen by validation"
        f" loss, from {span(tried.groupby('condition').size(), whole)} trials on {where}."
    )


def _halved_runs(curves: pd.DataFrame, patience: int | None) -> int:
    """How many runs went on training after that many validations in a row without improvement."""
    halved = set()
    for (condition, seed, _), log in curves.groupby(["condition", "seed", "phase"], dropna=False):
        losses = log.sort_values("update")["validation_loss"].astype(float)
        improved = ~(losses >= losses.cummin().shift())
        since_best = (~improved).groupby(improved.cumsum()).cumsum()
        if patience and since_best.iloc[:-1].ge(patience).any():
            halved.add((condition, seed))
    return len(halved)
