"""Words that a model's tokenizer does not know: counted if it has a token for them, and else refused."""

import json
import logging
from collections.abc import Iterable, Sequence

from tokenizers import Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids


def unknown_token(tokenizer: Tokenizer) -> int | None:
    """The token that stands for whatever the tokenizer does not know, if it has one."""
    if isinstance(tokenizer.model, models.Unigram):  # Only its saved form tells.
        return json.loads(tokenizer.to_str())["model"]["unk_id"]
    name = getattr(tokenizer.model, "unk_token", None)
    return tokenizer.token_to_id(name) if name else None


def require_known_words(tokenizer: Tokenizer, places: Iterable[str], texts: Iterable[str]) -> None:
    """Refuses a word outside a closed lexicon. `places` names each text, as in "item '7'"."""
    if not isinstance(tokenizer.model, models.WordLevel) or unknown_token(tokenizer) is not None:
        return
    known = tokenizer.get_vocab()
    for place, text in zip(places, texts, strict=True):
        for word in _words(tokenizer, text):
            if word not in known:
                raise InputError(
                    f"{place} has the word '{word}', which is not in the lexicon. Replace it. "
                    "For an ARPA file that was exported from a run, score the run itself."
                )


def _words(tokenizer: Tokenizer, text: str) -> list[str]:
    """The text's words as the tokenizer looks them up."""
    if tokenizer.normalizer:
        text = tokenizer.normalizer.normalize_str(text)
    if not tokenizer.pre_tokenizer:
        return [text]
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)]


def warn_of_unknown_tokens(tokenizer: Tokenizer, scored: Sequence[Ids]) -> None:
    """Logs the share of these tokens that stand for unknown words, unless there are none."""
    unknown = unknown_token(tokenizer)
    if count := sum(tokens.count(unknown) for tokens in scored):
        share = 100 * count / sum(map(len, scored))
        logging.getLogger("rearing").warning("%.2f%% of the scored tokens are unknown to the model.", share)
