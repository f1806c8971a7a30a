"""From a model and items to the log-probability of each variant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tokenizers import Encoding, Tokenizer, models

from rearing.errors import InputError
from rearing.scoring.items.spacing import is_unspaced, on_one_line
from rearing.scoring.items.suite import gaps
from rearing.scoring.measures.pseudo_likelihood import pseudo_logprobs
from rearing.scoring.scorers.contract import Ids, Model
from rearing.scoring.scorers.unknown_words import require_known_words, warn_of_unknown_tokens


@dataclass(frozen=True)
class Encoded:
    """One variant's tokens: those that are only read, and those that are scored."""

    prefix: Ids
    target: Ids
    text: str  # All that was tokenized: the prefix and the target, or a region's whole sentence.
    ends: Sequence[int]  # Where in it each of its tokens ends.
    final: bool = True  # False for a region that its sentence goes on after.


@dataclass(frozen=True)
class ScoredItems:
    """The table of `score_items`, and for each of its rows what it was summed from."""

    scores: pd.DataFrame
    encoded: list[Encoded]
    logprobs: list[np.ndarray]  # Of every token that was read but the first, so the target's come last.
    # A masked model is asked only for the target's tokens, so its values for the prefix are NaN.
    ended: bool  # Whether the end of the utterance was scored too.


def encode_items(tokenizer: Tokenizer, items: pd.DataFrame, line_breaks: bool = False) -> list[Encoded]:
    """The tokens of each row of `Suite.items`. Without `line_breaks`, each is read as a space.

    A prefix and its target are tokenized together, and then parted by offsets. A token that spans both
    belongs to the target. Regions are parted likewise, from their `sentence`.
    """

    def read(texts: list[str]) -> list[str]:
        return texts if line_breaks else [on_one_line(text) for text in texts]

    ids = items["item"].tolist()
    prefixes = read([prefix.strip() for prefix in items["prefix"].tolist()])
    targets = read([target.strip() for target in items["target"].tolist()])
    between = read(gaps(items))
    if "sentence" in items:
        texts = read(items["sentence"].tolist())
    else:
        rows = zip(prefixes, between, targets, strict=True)
        texts = [prefix + spaced_for(tokenizer, prefix, gap, target) + target for prefix, gap, target in rows]
    require_known_words(tokenizer, (f"item '{item}'" for item in ids), texts)
    encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
    encoded = list(map(_parted, prefixes, targets, texts, encodings))
    for item, one in zip(ids, encoded, strict=True):
        if not one.target and "sentence" not in items:
            raise InputError(f"item '{item}' has an empty variant. Fill it or drop the item.")
    return _from_shared_tokens(ids, between, encoded) if "gap" in items else encoded


def spaced_for(tokenizer: Tokenizer, before: str, gap: str, after: str) -> str:
    """The gap, or a space for a model of whole words, whose text has spaces in whatever script it is."""
    if gap or not before or not isinstance(tokenizer.model, models.WordLevel):
        return gap
    return " " if is_unspaced(before[-1]) or is_unspaced(after[:1]) else ""


def _parted(prefix: str, target: str, text: str, encoding: Encoding) -> Encoded:
    tokens, ends = tuple(encoding.ids), tuple([end for _, end in encoding.offsets])
    cut = sum(end <= len(prefix) for end in ends) if prefix else 0
    stop = text.index(target, len(prefix)) + len(target)
    if target and stop < len(text):
        return Encoded(tokens[:cut], tokens[cut : sum(end <= stop for end in ends)], text, ends, final=False)
    return Encoded(tokens[:cut], tokens[cut:] if target else (), text, ends)


def _from_shared_tokens(ids: list[str], between: list[str], encoded: list[Encoded]) -> list[Encoded]:
    """Where no space follows a prefix, its last letters may share a token with one variant and not another.

    All the item's variants are then scored from the first token in which they may differ. Otherwise one
    would pay for letters of the prefix that the other gets for nothing.
    """
    joined = {item for item, gap in zip(ids, between, strict=True) if gap != " "}
    shared: dict[str, Ids] = {}
    for item, one in zip(ids, encoded, strict=True):
        if item in joined:
            common = shared.get(item, one.prefix)
            while one.prefix[: len(common)] != common:
                common = common[:-1]
            shared[item] = common
    recut = []
    for item, one in zip(ids, encoded, strict=True):
        cut = len(shared.get(item, one.prefix))
        recut.append(Encoded(one.prefix[:cut], one.prefix[cut:] + one.target, one.text, one.ends))
    return recut


def score_items(model: Model, items: pd.DataFrame, bos: bool = True, end: bool = False) -> pd.DataFrame:
    """`item`, `variant`, `logprob` (summed over the target, in nats), `tokens` and `unigram_logprob`.

    Without `bos`, a prefix is read with nothing before it. An item with no prefix keeps its start all the
    same, or its first word would go unscored. With `end`, the end of the utterance is scored too.
    A masked model's `logprob` is a pseudo-log-likelihood. It has the end in view, and never scores it.
    """
    return score_tokens(model, items, bos, end).scores


def score_tokens(model: Model, items: pd.DataFrame, bos: bool, end: bool) -> ScoredItems:
    """As `score_items`, but it keeps each token's log-probability too."""
    end = end and not model.is_masked
    if end and model.end is None:
        raise InputError("this model has no token that ends an utterance, so the end cannot be scored.")
    if not bos and model.needs_start:
        raise InputError("this model always begins from its own start state. Leave out --no-bos.")
    ending = (model.end,) if end and model.end is not None else ()
    encoded = encode_items(model.tokenizer, items, model.line_breaks)
    targets = [one.target + (ending if one.final else ()) for one in encoded]
    warn_of_unknown_tokens(model.tokenizer, targets)
    if "sentence" not in items:  # What precedes a region is scored as another region.
        warn_of_unknown_tokens(model.tokenizer, [one.prefix for one in encoded], "prefixes'")
    if model.is_masked:
        spans = [range(len(one.prefix), len(one.prefix) + len(one.target)) for one in encoded]
        by_token = pseudo_logprobs(model, list(items["item"]), [one.text for one in encoded], spans)
    else:
        contexts = [(model.start if bos or not one.prefix else ()) + one.prefix for one in encoded]
        sequences = [context + target for context, target in zip(contexts, targets, strict=True)]
        _check_lengths(model, list(items["item"]), sequences)
        by_token = model.logprobs(sequences)
    scored = zip(by_token, targets, strict=True)
    scores = items[["item", "variant"]].assign(
        logprob=[logprobs[len(logprobs) - len(target) :].sum() for logprobs, target in scored],
        tokens=[len(target) for target in targets],
        unigram_logprob=[np.nan if model.unigram is None else model.unigram[list(t)].sum() for t in targets],
    )
    if not np.isfinite(scores["logprob"]).all():
        raise FloatingPointError("the model gave a log-probability that is not finite.")
    return ScoredItems(scores, encoded, by_token, end)


def _check_lengths(model: Model, items: list[str], sequences: list[Ids]) -> None:
    for item, sequence in zip(items, sequences, strict=True):
        if model.max_length and len(sequence) - 1 > model.max_length:
            limit = f"the model reads at most {model.max_length}"
            raise InputError(f"item '{item}' has {len(sequence) - 1} tokens, and {limit}. Shorten it.")
