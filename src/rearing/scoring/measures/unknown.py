"""How much of a test a model has no token for."""

from collections import Counter

import pandas as pd
from tokenizers import Tokenizer

from rearing.scoring.items.suite import Suite, outcomes
from rearing.scoring.scorers.unknown_words import unknown_token

_EXAMPLES = 5
_TEXTS_AT_ONCE = 10_000


def unknown_in_test(name: str, tokenizer: Tokenizer, suite: Suite) -> dict[str, pd.DataFrame]:
    """The table `unknown`, with `test`, `tokens`, `unknown` and `examples`; or none, if all is known."""
    unknown = unknown_token(tokenizer)
    if unknown is None:
        return {}
    rows = []
    for outcome, part in outcomes(name, suite).items():
        texts = list(part.items["target"])
        if not part.has_regions:  # What precedes a region is another region.
            texts += list(part.items.drop_duplicates("item")["prefix"])
        tokens, words = _count(tokenizer, unknown, texts)
        if words:
            examples = " ".join(word for word, _ in words.most_common(_EXAMPLES))
            rows.append({"test": outcome, "tokens": tokens, "unknown": words.total(), "examples": examples})
    return {"unknown": pd.DataFrame(rows)} if rows else {}


def _count(tokenizer: Tokenizer, unknown: int, texts: list[str]) -> tuple[int, Counter[str]]:
    tokens = 0
    words: Counter[str] = Counter()
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = texts[first : first + _TEXTS_AT_ONCE]
        for text, encoding in zip(
            batch, tokenizer.encode_batch(batch, add_special_tokens=False), strict=True
        ):
            tokens += len(encoding)
            for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
                if token == unknown:
                    words[text[start:end].strip()] += 1
    return tokens, words
