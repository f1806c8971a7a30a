"""From a model and items to the log-probability of each variant."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tokenizers import Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.scorers.contract import Ids, Model


@dataclass(frozen=True)
class Encoded:
    prefix: Ids
    target: Ids
    final: bool = True  # False for a region that its sentence goes on after.


def encode_items(tokenizer: Tokenizer, items: pd.DataFrame) -> list[Encoded]:
    """A prefix and its target are joined by one space and tokenized together, then parted by offsets.

    A token that spans both belongs to the target. Regions are parted likewise, from their `sentence`.
    """
    regions = "prediction" in items
    prefixes = [prefix.strip() for prefix in items["prefix"]]
    texts = [f"{p} {target.strip()}".lstrip() for p, target in zip(prefixes, items["target"], strict=True)]
    texts = list(items["sentence"]) if regions else texts
    if isinstance(tokenizer.model, models.WordLevel):
        _require_known_words(tokenizer, items["item"], texts)
    encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
    encoded = []
    for item, prefix, target, text, encoding in zip(
        items["item"], prefixes, items["target"], texts, encodings, strict=True
    ):
        ids, ends = tuple(encoding.ids), [end for _, end in encoding.offsets]
        cut = sum(end <= len(prefix) for end in ends) if prefix else 0
        if regions and (stop := text.index(target, len(prefix)) + len(target)) < len(text):
            encoded.append(Encoded(ids[:cut], ids[cut : sum(end <= stop for end in ends)], final=False))
            continue
        if not target.strip() or cut == len(ids):
            raise InputError(f"item '{item}' has an empty variant. Fill it or drop the item.")
        encoded.append(Encoded(ids[:cut], ids[cut:]))
    return encoded


def score_items(model: Model, items: pd.DataFrame, bos: bool = True, end: bool = False) -> pd.DataFrame:
    """`item`, `variant`, `logprob` (summed over the target, in nats), `tokens` and `unigram_logprob`.

    Without `bos`, a prefix is read with nothing before it. An item with no prefix keeps its start all the
    same, or its first word would go unscored. With `end`, the end of the utterance is scored too.
    """
    if end and model.end is None:
        raise InputError("this model has no token that ends an utterance, so the end cannot be scored.")
    if not bos and model.needs_start:
        raise InputError("this model always begins from its own start state. Leave out --no-bos.")
    ending = (model.end,) if end and model.end is not None else ()
    encoded = encode_items(model.tokenizer, items)
    targets = [one.target + (ending if one.final else ()) for one in encoded]
    contexts = [(model.start if bos or not one.prefix else ()) + one.prefix for one in encoded]
    sequences = [context + target for context, target in zip(contexts, targets, strict=True)]
    for item, sequence in zip(items["item"], sequences, strict=True):
        if model.max_length and len(sequence) - 1 > model.max_length:
            limit = f"the model reads at most {model.max_length}"
            raise InputError(f"item '{item}' has {len(sequence) - 1} tokens, and {limit}. Shorten it.")
    _warn_of_unknown_tokens(model.tokenizer, targets)
    scored = zip(model.logprobs(sequences), targets, strict=True)
    scores = items[["item", "variant"]].assign(
        logprob=[logprobs[len(logprobs) - len(target) :].sum() for logprobs, target in scored],
        tokens=[len(target) for target in targets],
        unigram_logprob=[np.nan if model.unigram is None else model.unigram[list(t)].sum() for t in targets],
    )
    if not np.isfinite(scores["logprob"]).all():
        raise FloatingPointError("the model gave a log-probability that is not finite.")
    return scores


def _require_known_words(tokenizer: Tokenizer, ids: pd.Series, texts: list[str]) -> None:
    known = tokenizer.get_vocab()
    if tokenizer.model.unk_token in known:
        return
    for item, text in zip(ids, texts, strict=True):
        for word in text.split():
            if word not in known:
                raise InputError(
                    f"item '{item}' has the word '{word}', which is not in the lexicon. Replace it. "
                    "For an ARPA file that was exported from a run, score the run itself."
                )


def _warn_of_unknown_tokens(tokenizer: Tokenizer, targets: list[Ids]) -> None:
    unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "")
    count = sum(target.count(unknown) for target in targets)
    if count:
        share = 100 * count / sum(map(len, targets))
        logging.getLogger("rearing").warning("%.2f%% of the scored tokens are unknown to the model.", share)
