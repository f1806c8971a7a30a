"""Greedy decoding: after a prompt, the likeliest token each time, until the utterance ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
from tokenizers import Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids, Model

_PROMPTS_AT_ONCE = 64
_TOKENS_AT_ONCE = 2048  # Of the prompts.
_CLOSING_MARKS = ".,;:!?"


@dataclass(frozen=True)
class Output:
    """What a model made of one prompt."""

    tokens: Ids  # Without the end.
    ended: bool  # False if it was cut off.


def decode(model: Model, prompts: Sequence[Ids], limits: Sequence[int]) -> list[Output]:
    """Each prompt holds the model's start, and gets at most its limit of new tokens, the end included.

    Prompts are read among others of their length, so there is no padding, and none affects another.
    """
    if model.greedy is None:
        raise InputError("this model cannot go on from a prompt. Choose a causal model.")
    outputs: dict[int, Output] = {}
    by_length = sorted(range(len(prompts)), key=lambda number: (len(prompts[number]), limits[number]))
    for length, alike in groupby(by_length, lambda number: len(prompts[number])):
        room = model.max_length - length + 1 if model.max_length else max(limits)
        while batch := list(islice(alike, max(1, min(_PROMPTS_AT_ONCE, _TOKENS_AT_ONCE // length)))):
            most = np.array([min(limits[number], room) for number in batch])
            step, new = model.greedy(), np.array([prompts[number] for number in batch])
            columns, going = [], np.ones(len(batch), bool)
            while going.any():
                columns.append(step(new))
                new = columns[-1][:, None]
                going &= (columns[-1] != model.end) & (len(columns) < most)
            for number, row, limit in zip(batch, np.stack(columns, 1).tolist(), most, strict=True):
                made = row[:limit]
                ended = model.end in made
                outputs[number] = Output(tuple(made[: made.index(model.end)] if ended else made), ended)
    return [outputs[number] for number in range(len(prompts))]


def text_after(tokenizer: Tokenizer, prompt: Ids, whole: Ids) -> str:
    """What `whole` spells after its `prompt`. It starts with a space if it starts a new word."""
    return _spelled(tokenizer, whole)[len(_spelled(tokenizer, prompt)) :].rstrip()


def _spelled(tokenizer: Tokenizer, tokens: Ids) -> str:
    if isinstance(tokenizer.model, models.WordLevel):
        return " ".join(str(tokenizer.id_to_token(token)) for token in tokens)
    # A word that was added to a pretrained tokenizer takes in the space before it, which decoding drops.
    added = tokenizer.get_added_tokens_decoder()
    parts = []
    for is_added, run in groupby(tokens, lambda token: token in added and added[token].lstrip):
        if is_added:
            parts += [f" {added[token].content}" for token in run]
        else:
            parts.append(tokenizer.decode(list(run), skip_special_tokens=False))
    return "".join(parts)


def first_word(text: str) -> str:
    """Up to the first white space after a word, less any full stop or the like at that word's end."""
    words = text.split()
    word = (words[0].rstrip(_CLOSING_MARKS) or words[0]) if words else ""
    return " " + word if text[:1].isspace() else word


def begins_with(text: str, start: str) -> bool:
    """Whether the text begins so, and that is not only a part of a longer word."""
    rest = text[len(start) :]
    return text.startswith(start) and (not rest or rest[0].isspace() or rest[0] in _CLOSING_MARKS)
