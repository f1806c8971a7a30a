"""The word-boundary correction of surprisals, after Pimentel and Meister (2024)."""

import logging

import numpy as np
from tokenizers import Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids, Model
from rearing.scoring.scorers.window import sliding_log_mass


def boundary_corrections(
    model: Model, places: list[str], texts: list[Ids], counts: list[np.ndarray]
) -> np.ndarray:
    """For each word of each text, log P(a word ends after it) - log P(one ended before it).

    `counts` gives each text's tokens per word, and `places` names the texts for messages.
    """
    if _marks_word_ends(model.tokenizer):
        logging.getLogger("rearing").warning(
            "The word-boundary correction changes nothing, since this model's tokens show where words end."
        )
        return np.zeros(sum(map(len, counts)))
    if model.log_mass is None:
        raise InputError("this model cannot give the word-boundary correction. Leave it out.")
    spaced = _starts_with_space(model.tokenizer)
    ending = np.arange(len(spaced)) == model.end
    # The index of each word's first token, and then the number of tokens.
    edges = [np.concatenate([[0], own.cumsum()]) for own in counts]
    for place, tokens, cuts in zip(places, texts, edges, strict=True):
        begins = np.flatnonzero(spaced[list(tokens[1:])]) + 1
        if not np.array_equal(begins, cuts[1:-1]):
            raise InputError(
                f"in {place}, the model's tokens do not show where words begin, so the "
                "word-boundary correction is not defined. Leave it out, or choose another model."
            )
    masses = sliding_log_mass(model, texts, spaced | ending)
    # Where a tokenizer puts no space before a text, the first word begins with one of the other tokens.
    bare = model.log_mass([model.start], ~spaced | ending)[0][-1]
    corrections = []
    for tokens, mass, cuts in zip(texts, masses, edges, strict=True):
        at_edges = mass[cuts]
        if not spaced[tokens[0]]:
            at_edges[0] = bare
        corrections.append(np.diff(at_edges))
    return np.concatenate(corrections)


def _marks_word_ends(tokenizer: Tokenizer) -> bool:
    """Then a word's last token already says that the word is over, and there is nothing to correct."""
    suffix = getattr(tokenizer.model, "end_of_word_suffix", None)
    return isinstance(tokenizer.model, models.WordLevel) or bool(suffix)


def _starts_with_space(tokenizer: Tokenizer) -> np.ndarray:
    """A mask of the tokens whose text begins with white space."""
    # Decoders strip the space from a text's first token, so each token is decoded after a letter.
    before = tokenizer.encode("a", add_special_tokens=False).ids
    size = max(tokenizer.get_vocab().values()) + 1
    skip = len(tokenizer.decode(before, skip_special_tokens=False))
    texts = tokenizer.decode_batch([[*before, token] for token in range(size)], skip_special_tokens=False)
    return np.array([text[skip : skip + 1].isspace() for text in texts])
