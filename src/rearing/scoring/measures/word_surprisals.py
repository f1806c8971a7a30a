"""Each variant's surprisal word by word, kept from scoring for the report's item browser.

What is stored is each text with its tokens' ends and log-probabilities, which scoring has at hand. Tokens are
put together into words only for the few items that are read back, so that scoring takes hardly longer.
"""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, feather

from rearing.scoring.items.spacing import is_unspaced
from rearing.scoring.items.suite import Suite, outcomes
from rearing.scoring.measures.variants import ScoredItems

WORDS = "words"  # Its name among a measure's tables.
END = "<end>"  # The word that stands for the end of an utterance, where that is scored.
_FILE = "words.arrow"  # Not Parquet, since every such file of a step is published as a table of results.
_COLUMNS = {
    "test": str,
    "item": str,
    "variant": str,
    "place": int,
    "word": str,
    "bits": float,
    "scored": bool,
}


def words_table(name: str, suite: Suite, scored: ScoredItems) -> pd.DataFrame:
    """What `write_words` stores of a test: a row for each outcome, item and variant or cell.

    `ends` says where each token of `text` ends. `logprobs` are those of the last tokens, and then of the
    utterance's end if `ended`. The last `scored` of them are the target's.
    """
    tables = []
    for outcome, part in outcomes(name, suite).items():
        rows = np.flatnonzero(suite.items.index.isin(part.items.index)).tolist()
        table = scored.scores.iloc[rows][["item", "variant", "tokens"]].rename(columns={"tokens": "scored"})
        logprobs = [scored.logprobs[row] for row in rows]
        if suite.has_regions:
            table, logprobs = _by_cell(table.assign(row=rows), logprobs)
            rows = table.pop("row").tolist()
        encoded = [scored.encoded[row] for row in rows]
        offsets = np.cumsum([0, *map(len, logprobs)])
        lists = {
            "ends": pa.array([one.ends for one in encoded], pa.large_list(pa.int32())),
            "logprobs": pa.LargeListArray.from_arrays(offsets, np.concatenate(logprobs, dtype=np.float32)),
        }
        table = table.assign(test=outcome, text=[one.text for one in encoded], ended=scored.ended)
        tables.append(table.assign(**{key: pd.arrays.ArrowExtensionArray(one) for key, one in lists.items()}))
    return pd.concat(tables, ignore_index=True)


def _by_cell(regions: pd.DataFrame, logprobs: list[np.ndarray]) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """A cell's sentence is made of its regions' targets, so that its words add up to their scores."""
    cells = regions.assign(variant=[name.rpartition(":")[0] for name in regions["variant"]])
    targets: dict[tuple[str, str], list[np.ndarray]] = {}
    for item, cell, size, own in zip(cells["item"], cells["variant"], cells["scored"], logprobs, strict=True):
        targets.setdefault((item, cell), []).append(own[len(own) - size :])
    joined = [np.concatenate(parts) for parts in targets.values()]
    return cells.drop_duplicates(["item", "variant"]).assign(scored=list(map(len, joined))), joined


def write_words(folder: Path, table: pd.DataFrame) -> None:
    """Stores a table of `words_table` in a step's folder."""
    plain = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata()
    feather.write_feather(plain, folder / _FILE, compression="zstd")


def read_words(folder: Path, items: Collection[str]) -> pd.DataFrame:
    """A row for each word of each variant of these items, prefix included. Empty if the folder has none.

    The columns are `test`, `item`, `variant` (a cell, in a test of regions), `place` (from 1), `word`, `bits`
    and `scored`, which marks the target's words. `bits` is NaN for a first word that follows no start token.
    """
    rows = []
    if (folder / _FILE).is_file():
        stored = feather.read_table(folder / _FILE, memory_map=False)
        wanted = compute.is_in(stored["item"], pa.array(list(items), stored["item"].type))
        for one in stored.filter(wanted).to_pylist():
            for place, word in enumerate(_words(one), 1):
                rows.append((one["test"], one["item"], one["variant"], place, *word))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def _words(stored: dict[str, Any]) -> Iterator[tuple[str, float, bool]]:
    """Each word of one stored row, its bits, and whether it is in the target."""
    text, ends = stored["text"], stored["ends"]
    count = len(ends) + stored["ended"]
    bits = 0.0 - np.array([np.nan, *stored["logprobs"]][-count:]) / np.log(2)
    unscored = count - stored["scored"]
    first = start = 0
    for after in _word_breaks(text, ends, unscored):
        stop = ends[after - 1] if after < len(ends) else len(text)
        yield text[start:stop].strip(), bits[first:after].sum(), first >= unscored
        first, start = after, stop
    if stored["ended"]:
        yield END, bits[-1], True


def _word_breaks(text: str, ends: Sequence[int], unscored: int) -> Iterator[int]:
    """After how many tokens each word ends. One always ends where the target begins, as before `'s`."""
    start = 0
    for count, end in enumerate(ends, 1):
        if count in (unscored, len(ends)):
            is_break = True
        else:  # A letter may have several tokens, and a space may be one.
            is_break = end < ends[count] and bool(text[start:end].strip()) and _parts_words(text, end)
        if is_break:
            yield count
            start = end


def _parts_words(text: str, place: int) -> bool:
    """In a script without spaces, a word is the fewest whole letters, with their marks, that tokens give."""
    before, after = text[place - 1], text[place]
    if before.isspace() or after.isspace():
        return True
    return (is_unspaced(before) or is_unspaced(after)) and not unicodedata.category(after).startswith("M")
