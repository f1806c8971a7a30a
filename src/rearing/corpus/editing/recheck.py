"""Checking what is known of a corpus's lines, by reading some of them afresh."""

import numpy as np
import pandas as pd
from tokenizers import Tokenizer

from rearing.corpus.constructions.detect import Detector
from rearing.corpus.constructions.instance_table import find_instances
from rearing.corpus.texts import Texts
from rearing.errors import InputError
from rearing.tokens import BOUNDARY, Tokens

_SAMPLE = 300


def recheck_instances(detector: Detector, found: pd.DataFrame, texts: Texts, order: np.ndarray) -> None:
    """`found` are the `occurrences`. Searches a sample of the lines that have one, and a sample of all."""
    rows = np.union1d(_sample(np.arange(len(order))), _sample(found["row"].unique()))
    fresh = find_instances(detector, texts.take(order[rows]))
    fresh["row"] = rows[fresh["utterance"]]
    known, again = (
        set(map(tuple, table[["row", "start", "end"]].to_numpy().tolist()))
        for table in (found[found["row"].isin(rows)], fresh)
    )
    if known != again:
        raise InputError(
            f"a second search for '{detector.construction.name}' differs from the first in: "
            f"{texts[order[min(known ^ again)[0]]]}\nA detector must always give one text the same answer."
        )


def recheck_tokens(tokenizer: Tokenizer, tokens: Tokens, texts: Texts, order: np.ndarray) -> None:
    """The lines that were searched must be the ones that are trained on."""
    for row in _sample(np.arange(len(order))):
        stored = tokens.at(tokens.starts[row] + np.arange(tokens.lengths[row])).tolist()
        if stored != [*tokenizer.encode(texts[order[row]]).ids, BOUNDARY]:
            raise RuntimeError(f"the stored tokens are not those of: {texts[order[row]]}")


def _sample(rows: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLE), replace=False)
