"""New words in a tokenizer: finding a word's token, and adding one for it."""

import json
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator
from tokenizers import AddedToken, Tokenizer, models

from rearing.corpus.tokenizer import BOUNDARY_TEXT
from rearing.corpus.vocabulary import Whole
from rearing.errors import InputError
from rearing.scoring.scorers.unknown_words import unknown_token

Learns = Literal["all", "new_words"]


def _distinct(words: list[str]) -> list[str]:
    if len({word.lower() for word in words}) < len(words):
        raise ValueError("a new word is listed twice, if case is left aside. List each once.")
    return words


NewWords = Annotated[Whole, AfterValidator(_distinct)]


def token_of(tokenizer: Tokenizer, word: str) -> int | None:
    """The token that the word is after a space, if it is just one and not the unknown one."""
    if isinstance(tokenizer.model, models.WordLevel):
        pieces = _pieces(tokenizer, word)
        token = tokenizer.token_to_id(pieces[0]) if len(pieces) == 1 else None
    else:
        once, twice = tokenizer.encode_batch([word, f"{word} {word}"], add_special_tokens=False)
        token = twice.ids[-1] if len(twice) == len(once) + 1 else None
    return None if token == unknown_token(tokenizer) else token


def with_new_words(tokenizer: Tokenizer, words: Sequence[str]) -> Tokenizer:
    """A copy with a further token for each word. Text that has none of them is tokenized as before."""
    for word in words:
        if token_of(tokenizer, word) is not None:
            raise InputError(
                f"the model already has a token for '{word}', so it is no new word. Invent another."
            )
    is_ours = tokenizer.token_to_id(BOUNDARY_TEXT) is not None
    grown = _in_vocabulary(tokenizer, words) if is_ours else _as_added_tokens(tokenizer, words)
    grown.encode_special_tokens = True
    tokens = set()
    for word in words:
        token = token_of(grown, word)
        if token is None or token in tokens or not (is_ours or _changes_no_neighbour(grown, word)):
            raise InputError(
                f"the model's tokenizer cannot take '{word}' as one token of its own. Spell the word with "
                "letters alone, or choose another model."
            )
        tokens.add(token)
    return grown


def _in_vocabulary(tokenizer: Tokenizer, words: Sequence[str]) -> Tokenizer:
    """For a tokenizer that a study trained. After an added token, it would put a space before a full stop."""
    saved = json.loads(tokenizer.to_str())
    known = saved["model"]["vocab"]
    for word in words:
        known.setdefault(_pieces(tokenizer, word)[0], len(known))
    if words and isinstance(tokenizer.model, models.BPE):
        saved["model"]["ignore_merges"] = (
            True  # A piece that is in the vocabulary is not built up from parts.
        )
    return Tokenizer.from_str(json.dumps(saved))


def _as_added_tokens(tokenizer: Tokenizer, words: Sequence[str]) -> Tokenizer:
    grown = Tokenizer.from_str(tokenizer.to_str())
    for word in words:
        if tokenizer.token_to_id(word) is not None:  # An added token would take over this one's id.
            raise InputError(
                f"the model already has '{word}' as a piece of other words. Invent another word."
            )
        grown.add_tokens([AddedToken(word, single_word=True, lstrip=True, normalized=False)])
    return grown


def _changes_no_neighbour(tokenizer: Tokenizer, word: str) -> bool:
    """Whether what stands before and after the word gets the tokens that it gets beside any other."""
    texts = ["we", "we saw", "we saw, too", f"we {word}, too"]
    before, plain, longer, new = (one.ids for one in tokenizer.encode_batch(texts, add_special_tokens=False))
    return new == [*before, token_of(tokenizer, word), *longer[len(plain) :]]


def _pieces(tokenizer: Tokenizer, word: str) -> list[str]:
    """The word as the tokenizer looks it up."""
    plain = tokenizer.normalizer.normalize_str(word) if tokenizer.normalizer else word
    if tokenizer.pre_tokenizer is None:
        return [plain]
    return [piece for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str(plain)]
