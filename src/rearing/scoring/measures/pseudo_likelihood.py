"""How a masked model scores a text: by pseudo-log-likelihood, in the form of Kauf and Ivanova (2023).

Each token is hidden in turn, together with the later pieces of its word, and is predicted from all the rest.
"""

from collections.abc import Sequence

import numpy as np

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Blank, Model


def pseudo_logprobs(
    model: Model, items: Sequence[str], texts: Sequence[str], spans: Sequence[range]
) -> list[np.ndarray]:
    """For each text, a value for each token up to its span's end. It is NaN before the span.

    The whole text is in view, also what follows the span. `items` names the texts in messages.
    """
    assert model.masked_logprobs is not None
    encodings = model.tokenizer.encode_batch(list(texts), add_special_tokens=False)
    room = model.max_length and model.max_length - len(model.start)
    blanks = []
    for item, encoding, span in zip(items, encodings, spans, strict=True):
        tokens, words = tuple(encoding.ids), encoding.word_ids
        if room is not None and len(tokens) > room:
            raise InputError(
                f"item '{item}' has {len(tokens)} tokens, and the model reads at most {room}. Shorten it."
            )
        for place in span:
            word_end = place + 1
            while word_end < len(tokens) and words[word_end] == words[place]:
                word_end += 1
            blanks.append(Blank(tokens, place, word_end))
    found = np.split(model.masked_logprobs(blanks), np.cumsum([len(span) for span in spans])[:-1])
    return [
        np.concatenate([np.full(span.start, np.nan), own]) for span, own in zip(spans, found, strict=True)
    ]
