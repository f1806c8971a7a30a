"""What a run's new words met, and how a model that was taught or continued is worded."""

from typing import Any

import numpy as np

from rearing.report.wording import MOST_IN_METHODS, listing
from rearing.study.engine.keys import digest
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.recipes import Corpora
from rearing.tokens import Tokens
from rearing.training.batches import Batches

_TOKENS_AT_ONCE = 1 << 20
_WORDED = {"sequences", "block_length", "warmup", "decay", "cooldown"}


def exposures(words: dict[str, int], batches: Batches, seed: int, updates: int) -> dict[str, list[int]]:
    """For each word, given with its token: how often the corpus has it, and how often a run read it."""
    places = _places(batches.tokens, list(words.values()))
    seen = batches.times_seen(seed, updates, np.stack([places, places + 1], 1))
    tokens = batches.tokens.at(places)
    return {word: [int((tokens == one).sum()), int(seen[tokens == one].sum())] for word, one in words.items()}


def _places(text: Tokens, tokens: list[int]) -> np.ndarray:
    found = []
    for first in range(0, text.size, _TOKENS_AT_ONCE):
        places = np.arange(first, min(first + _TOKENS_AT_ONCE, text.size))
        found.append(places[np.isin(text.at(places), tokens)])
    return np.concatenate(found)


def new_words_clause(words: list[str]) -> str:
    """For the methods text."""
    quoted = listing([f"'{word}'" for word in words], MOST_IN_METHODS)
    which = (
        f"words {quoted}, whose embeddings were" if len(words) > 1 else f"word {quoted}, whose embedding was"
    )
    return f"with the new {which} drawn from a normal distribution with the mean and covariance of the others"


def teaching_phases(network: CheckedNetwork, corpora: Corpora) -> list[dict[str, Any]]:
    """For the methods text: each `training` that phases have since only new words learn in them.

    Each comes with its `phases`, by condition and number. Their sizes and rates are in the results.
    """
    found: dict[str, dict[str, Any]] = {}
    for condition, phases in corpora.conditions.items():
        for number, phase in enumerate(phases, 1):
            if network.learns_in(phase.settings) != network.learns:
                training = network.training_in(phase.settings).model_dump(mode="json", include=_WORDED)
                alike = found.setdefault(digest(training), {"training": training, "phases": []})
                alike["phases"].append([condition, number])
    return list(found.values())


def describe(network: CheckedNetwork) -> str:
    """A network for the methods text, with where it came from if it was continued."""
    clauses = [network.architecture.describe()]
    if network.earlier:
        clauses.append(f"continued from {network.earlier.wording} with that model's tokenizer")
    if network.new_words:
        clauses.append(new_words_clause(network.new_words))
    if network.learns == "new_words":
        clauses.append("and with all frozen but the new words' embeddings")
    return ", ".join(clauses)
