"""The surprisal of each word, from the log-probabilities of its tokens."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from tokenizers import Encoding, Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids, Model

COLUMNS = ["sentence", "position", "word", "surprisal_bits", "tokens"]


def word_surprisals(
    model: Model, sentences: Sequence[str], boundary_correction: bool = False
) -> pd.DataFrame:
    """A row for each word, which is what white space parts. Sentences and positions count from 1.

    With `boundary_correction`, the probability that a word ends where it does counts towards that word
    instead of the next (Pimentel and Meister 2024).
    """
    words = [sentence.split() for sentence in sentences]
    _check_words(model.tokenizer, words)
    encodings = model.tokenizer.encode_batch([" ".join(some) for some in words], add_special_tokens=False)
    edges = [_edges(number, *pair) for number, pair in enumerate(zip(words, encodings, strict=True), 1)]
    sequences = [model.start + tuple(encoding.ids) for encoding in encodings]
    correct = boundary_correction and not _marks_word_ends(model.tokenizer)
    for number, sequence in enumerate(sequences, 1):
        # The correction asks what follows the last token, so that one is read too.
        if model.max_length and (read := len(sequence) - (not correct)) > model.max_length:
            limit = f"the model reads at most {model.max_length}"
            raise InputError(f"sentence {number} needs {read} tokens read, and {limit}. Shorten it.")
    _warn_of_unknown_tokens(model.tokenizer, encodings)
    lead = len(model.start) - 1
    scored = zip(model.logprobs(sequences), edges, strict=True)
    nats = [np.add.reduceat(logprobs[lead:], cuts[:-1]) for logprobs, cuts in scored]
    if correct:
        nats = [
            plain + shift for plain, shift in zip(nats, _corrections(model, sequences, edges), strict=True)
        ]
    rows = [
        (number, position, *cells)
        for number, (some, values, cuts) in enumerate(zip(words, nats, edges, strict=True), 1)
        for position, cells in enumerate(zip(some, 0.0 - values / np.log(2), np.diff(cuts), strict=True), 1)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    if not np.isfinite(table["surprisal_bits"].astype(float)).all():
        raise FloatingPointError("the model gave a log-probability that is not finite.")
    return table


def _edges(number: int, words: list[str], encoding: Encoding) -> np.ndarray:
    """The index of each word's first token, then the number of tokens. A space goes with the next word."""
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    starts, stops = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
    owners = np.minimum(ends.searchsorted(starts, "right"), len(words) - 1)
    counts = np.bincount(owners, minlength=len(words))
    for index in [*owners[stops > ends[owners] + 1], *np.flatnonzero(counts == 0)]:
        raise InputError(
            f"in sentence {number}, the model's tokenizer drops '{words[index]}' or joins it to the next "
            "word, so it has no surprisal of its own. Reword the sentence, or choose another model."
        )
    return np.concatenate([[0], counts.cumsum()])


def _marks_word_ends(tokenizer: Tokenizer) -> bool:
    """Then a word's last token already says that the word is over, and there is nothing to correct."""
    suffix = getattr(tokenizer.model, "end_of_word_suffix", None)
    return isinstance(tokenizer.model, models.WordLevel) or bool(suffix)


def _corrections(model: Model, sequences: list[Ids], edges: list[np.ndarray]) -> list[np.ndarray]:
    """For each word, log P(a word ends after it) - log P(one ended before it)."""
    if model.log_mass is None:
        raise InputError("this model cannot give the word-boundary correction. Leave it out.")
    lead = len(model.start) - 1
    spaced = _starts_with_space(model.tokenizer)
    ending = np.arange(len(spaced)) == model.end
    for number, (sequence, cuts) in enumerate(zip(sequences, edges, strict=True), 1):
        if not np.array_equal(np.flatnonzero(spaced[list(sequence[lead + 2 :])]) + 1, cuts[1:-1]):
            raise InputError(
                f"in sentence {number}, the model's tokens do not show where words begin, so the "
                "word-boundary correction is not defined. Leave it out, or choose another model."
            )
    masses = model.log_mass(sequences, spaced | ending)
    # Where a tokenizer puts no space before a text, the first word begins with one of the other tokens.
    bare = model.log_mass([model.start], ~spaced | ending)[0][-1]
    corrections = []
    for sequence, mass, cuts in zip(sequences, masses, edges, strict=True):
        at_edges = mass[lead + cuts]
        if not spaced[sequence[lead + 1]]:
            at_edges[0] = bare
        corrections.append(np.diff(at_edges))
    return corrections


def _starts_with_space(tokenizer: Tokenizer) -> np.ndarray:
    """A mask of the tokens whose text begins with white space."""
    # Decoders strip the space from a text's first token, so each token is decoded after a letter.
    before = tokenizer.encode("a", add_special_tokens=False).ids
    size = max(tokenizer.get_vocab().values()) + 1
    skip = len(tokenizer.decode(before, skip_special_tokens=False))
    texts = tokenizer.decode_batch([[*before, token] for token in range(size)], skip_special_tokens=False)
    return np.array([text[skip : skip + 1].isspace() for text in texts])


def _check_words(tokenizer: Tokenizer, sentences: list[list[str]]) -> None:
    closed = isinstance(tokenizer.model, models.WordLevel) and _unknown(tokenizer) is None
    for number, words in enumerate(sentences, 1):
        if not words:
            raise InputError(f"sentence {number} is empty. Fill it or drop it.")
        for word in words if closed else ():
            if tokenizer.token_to_id(word) is None:
                raise InputError(
                    f"sentence {number} has the word '{word}', which is not in the lexicon. Replace it."
                )


def _unknown(tokenizer: Tokenizer) -> int | None:
    return tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "")


def _warn_of_unknown_tokens(tokenizer: Tokenizer, encodings: list[Encoding]) -> None:
    unknown = _unknown(tokenizer)
    if count := sum(token == unknown for encoding in encodings for token in encoding.ids):
        share = 100 * count / sum(map(len, encodings))
        logging.getLogger("rearing").warning("%.2f%% of the scored tokens are unknown to the model.", share)
