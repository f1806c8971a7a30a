"""What a model does not know of a text: counted if it has a token for that, and otherwise refused."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from tokenizers import Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids, Model


def unknown_token(tokenizer: Tokenizer) -> int | None:
    """The token that stands for whatever the tokenizer does not know, if it has one."""
    if isinstance(tokenizer.model, models.Unigram):  # Only its saved form tells.
        return json.loads(tokenizer.to_str())["model"]["unk_id"]
    name = getattr(tokenizer.model, "unk_token", None)
    return tokenizer.token_to_id(name) if name else None


def require_known_words(tokenizer: Tokenizer, places: Iterable[str], texts: Iterable[str]) -> None:
    """Refuses what has no token, not even an unknown one. `places` names each text, as in "item '7'"."""
    if unknown_token(tokenizer) is not None or getattr(tokenizer.model, "byte_fallback", False):
        return
    if isinstance(tokenizer.model, models.WordLevel):
        known = tokenizer.get_vocab()
        for place, text in zip(places, texts, strict=True):
            for word in _words(tokenizer, text):
                if word not in known:
                    raise InputError(
                        f"{place} has the word '{word}', which is not in the lexicon. Replace it. "
                        "For an ARPA file that was exported from a run, score the run itself."
                    )
        return
    seen = set(" \t\n")
    for place, text in zip(places, texts, strict=True):
        for character in sorted(set(text) - seen):
            if not all(_has_tokens(tokenizer, word) for word in _words(tokenizer, character)):
                raise InputError(
                    f"{place} has the character '{character}', for which the model has no token, so it "
                    "would go unscored. Replace it, or choose another model."
                )
        seen.update(text)


def _has_tokens(tokenizer: Tokenizer, word: str) -> bool:
    """Without an unknown token, a BPE model drops a character in silence, and a Unigram model fails."""
    if isinstance(tokenizer.model, models.Unigram):
        return all(tokenizer.token_to_id(character) is not None for character in word)
    covered = sum(token.offsets[1] - token.offsets[0] for token in tokenizer.model.tokenize(word))
    return covered == len(word.encode())


def _words(tokenizer: Tokenizer, text: str) -> list[str]:
    """The text's words as the tokenizer looks them up."""
    if tokenizer.normalizer:
        text = tokenizer.normalizer.normalize_str(text)
    if not tokenizer.pre_tokenizer:
        return [text]
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)]


def warn_of_unknown_tokens(tokenizer: Tokenizer, texts: Sequence[Ids], whose: str = "scored") -> None:
    """Logs the share of these tokens that stand for unknown words, unless there are none."""
    unknown = unknown_token(tokenizer)
    if count := sum(tokens.count(unknown) for tokens in texts):
        share = 100 * count / sum(map(len, texts))
        logging.getLogger("rearing").warning(f"{share:.2f}% of the {whose} tokens are unknown to the model.")


def past_last_row(name: str | None, token: int, rows: int) -> InputError:
    """The refusal of a token that was added to a tokenizer, but not to its network."""
    return InputError(
        f"the tokenizer's token '{name}' has the id {token:,}, but the network's last row is {rows - 1:,}. "
        "Use the tokenizer that the network was trained with."
    )


def within_rows(model: Model, rows: int) -> Model:
    """The same model, which refuses a text that holds a token past its network's `rows`."""

    def logprobs(sequences: Sequence[Ids]) -> list[np.ndarray]:
        highest = max((max(sequence, default=0) for sequence in sequences), default=0)
        if highest >= rows:
            raise past_last_row(model.tokenizer.id_to_token(highest), highest, rows)
        return model.logprobs(sequences)

    return replace(model, logprobs=logprobs)
