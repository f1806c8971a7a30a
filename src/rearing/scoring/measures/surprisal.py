"""The surprisal of each word, from the log-probabilities of its tokens."""

import logging
import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from tokenizers import Encoding

from rearing.errors import InputError
from rearing.scoring.items.settings import Separator
from rearing.scoring.items.spacing import Spacing, is_segmented, on_one_line
from rearing.scoring.measures.variants import spaced_for
from rearing.scoring.measures.word_boundary import boundary_corrections
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.unknown_words import require_known_words, warn_of_unknown_tokens
from rearing.scoring.scorers.window import sliding_logprobs, warn_of_long_texts

COLUMNS = ["sentence", "position", "word", "surprisal_bits", "tokens"]
_WORD = re.compile(r"(\s*)(\S+)")


class _Word(NamedTuple):
    gap: str  # The white space before it.
    text: str


def word_surprisals(
    model: Model, sentences: Sequence[str], boundary_correction: bool = False
) -> pd.DataFrame:
    """A row of COLUMNS for each word, which is what white space parts. Sentences and positions count from 1.

    With `boundary_correction`, the probability that a word ends where it does counts towards that word
    instead of the next (Pimentel and Meister 2024).
    """
    texts = [_words(model, Spacing().tidy(sentence)) for sentence in sentences]
    for number, words in enumerate(texts, 1):
        if not words:
            raise InputError(f"sentence {number} is empty. Fill it or drop it.")
    labels = _labels([[word.text for word in words] for words in texts])
    return labels.join(_score(model, texts, boundary_correction, "sentence"))


def row_surprisals(
    model: Model, texts: list[list[str]], boundary_correction: bool = False, separator: Separator = "auto"
) -> pd.DataFrame:
    """As `word_surprisals`, for texts that are cut into rows already. A row may hold several words.

    A row that has no token of its own, in a script without spaces, has NaN for its surprisal.
    """
    spacing = Spacing(separator, segmented=is_segmented(chain.from_iterable(texts)))
    worded, sizes = [], []
    for rows in texts:
        words: list[_Word] = []
        for gap, row in zip(spacing.gaps(rows), rows, strict=True):
            gap = spaced_for(model.tokenizer, words[-1].text if words else "", gap, row)
            own = _words(model, gap + spacing.tidy(row))
            words += own
            sizes.append(len(own))
        worded.append(words)
    by_word = _score(model, worded, boundary_correction, "text")
    return _labels(texts).join(by_word.groupby(np.repeat(np.arange(len(sizes)), sizes)).sum(min_count=1))


def _words(model: Model, text: str) -> list[_Word]:
    return [_Word(*found) for found in _WORD.findall(text if model.line_breaks else on_one_line(text))]


def _labels(texts: list[list[str]]) -> pd.DataFrame:
    rows = []
    for number, words in enumerate(texts, 1):
        rows += [(number, position, word) for position, word in enumerate(words, 1)]
    return pd.DataFrame(rows, columns=COLUMNS[:3])


def _score(model: Model, texts: list[list[_Word]], corrected: bool, noun: str) -> pd.DataFrame:
    """`surprisal_bits` and `tokens` for each word of each text. Messages call a text by the `noun`."""
    if model.is_masked:
        raise InputError(
            "a masked model sees later words, so it gives no surprisals. Choose a causal model, or give "
            "`rearing score` a table of regions."
        )
    places = [f"{noun} {number}" for number in range(1, len(texts) + 1)]
    joined = ["".join(word.gap + word.text for word in words) for words in texts]
    require_known_words(model.tokenizer, places, joined)
    encodings = model.tokenizer.encode_batch(joined, add_special_tokens=False)
    tokens = [tuple(encoding.ids) for encoding in encodings]
    owners, spanning = zip(*map(_owners, places, texts, encodings), strict=True)
    counts = [np.bincount(own, minlength=len(words)) for own, words in zip(owners, texts, strict=True)]
    warn_of_unknown_tokens(model.tokenizer, tokens)
    warn_of_long_texts(model, tokens)
    if sum(spanning):
        logging.getLogger("rearing").warning(
            "Tokens that span two words: %d. Each counts towards the later word, and a word that is left "
            "with no token has no surprisal.",
            sum(spanning),
        )
    by_text = []
    for own, logprobs, words in zip(owners, sliding_logprobs(model, tokens), texts, strict=True):
        by_text.append(np.bincount(own, logprobs, len(words)))
    nats = np.concatenate(by_text)
    if corrected:
        nats += boundary_corrections(model, places, tokens, counts)
    if not np.isfinite(nats).all():
        raise FloatingPointError("the model gave a log-probability that is not finite.")
    sizes = np.concatenate(counts)
    bits = 0.0 - nats / np.log(2)  # Subtracting from zero never gives -0.0.
    return pd.DataFrame({"surprisal_bits": np.where(sizes > 0, bits, np.nan), "tokens": sizes})


def _owners(place: str, words: list[_Word], encoding: Encoding) -> tuple[np.ndarray, int]:
    """The index of each token's word, and how many tokens span two words. A space goes with the next word."""
    ends = np.cumsum([len(word.gap) + len(word.text) for word in words])
    starts = ends - [len(word.text) for word in words]
    token_starts, token_ends = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
    first = np.minimum(ends.searchsorted(token_starts, "right"), len(words) - 1)
    last = np.maximum(first, starts.searchsorted(token_ends) - 1)
    gaps_so_far = np.cumsum([bool(word.gap) for word in words])
    covered = np.zeros(len(words), bool)
    covered[last] = True
    for one, other in zip(first[first < last], last[first < last], strict=True):
        covered[one:other] = True
    for index in [*first[gaps_so_far[first] != gaps_so_far[last]], *np.flatnonzero(~covered)]:
        raise InputError(
            f"in {place}, the model's tokenizer drops '{words[index].text}' or joins it to the next word, "
            "so it has no surprisal of its own. Reword the sentence, or choose another model."
        )
    return last, int((first < last).sum())
