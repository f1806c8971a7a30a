"""Texts that are longer than a model can read at once.

The first window holds the model's start and as much of the text as fits. Each later one holds the start, the
second half of the window before it as context, and then new tokens. Each token is scored once.
"""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids, Model

# For a model that sets no limit. Without one, attention's time and memory would grow with a text's square.
LONGEST_WINDOW = 8192


def window_length(model: Model) -> int:
    """The most tokens that are read at once, the model's start included."""
    return model.max_length or LONGEST_WINDOW


def overlap(model: Model) -> int:
    """How many of a text's tokens a later window reads before the first one that it scores."""
    return _room(model) // 2


def _room(model: Model) -> int:
    """How many of a text's tokens fit in a window. The last one is scored, but not read."""
    return window_length(model) - len(model.start) + 1


def warn_of_long_texts(model: Model, texts: Sequence[Ids]) -> None:
    """Logs how the texts that do not fit in one window are read, if there are any."""
    if count := sum(len(text) > _room(model) for text in texts):
        logging.getLogger("rearing").warning(
            f"Texts longer than the model's window of {window_length(model):,} tokens: {count:,}. "
            f"They are read in windows that overlap by {overlap(model):,} tokens."
        )


def sliding_logprobs(model: Model, texts: Sequence[Ids]) -> list[np.ndarray]:
    """For each text, given without the model's start, the log-probability of each of its tokens."""
    return _slide(model, texts, model.logprobs)


def sliding_log_mass(model: Model, texts: Sequence[Ids], mask: np.ndarray) -> list[np.ndarray]:
    """Before each token of each text, and after its last: the log of the masked tokens' summed probability.

    Each value comes from the window in which `sliding_logprobs` scores the token at that place.
    """

    def before_each_token(sequences: Sequence[Ids]) -> list[np.ndarray]:
        assert model.log_mass is not None
        return model.log_mass([sequence[:-1] for sequence in sequences], mask)

    # The added token is never read. It only gives the place after the last one a value.
    return _slide(model, [(*text, 0) for text in texts], before_each_token)


def _slide(
    model: Model, texts: Sequence[Ids], read: Callable[[Sequence[Ids]], list[np.ndarray]]
) -> list[np.ndarray]:
    """`read` gives a value for each token of a sequence but the first."""
    room = _room(model)
    if room < 2:
        raise InputError(f"a window of {window_length(model)} tokens has no room for a text. Widen it.")
    sequences, owners = [], []
    for number, text in enumerate(texts):
        done = 0
        while done < len(text):
            first = max(0, done - overlap(model))
            last = min(len(text), first + room)
            sequences.append(model.start + text[first:last])
            owners.append((number, last - done))
            done = last
    pieces: list[list[np.ndarray]] = [[np.empty(0)] for _ in texts]
    for (number, new), values in zip(owners, read(sequences), strict=True):
        pieces[number].append(values[-new:])
    return [np.concatenate(own) for own in pieces]
