"""The table of the lines that went or came. It is stored and read in parts, since it may list every line."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.corpus.editing.editor import Change
from rearing.corpus.texts import Texts

MAX_TEXTS = 10_000  # kept of each change
_ROWS_AT_ONCE = 500_000
_COLUMNS = {"action": "string", "reason": "string", "utterance": "int64", "tokens": "int32"}
_COLUMNS |= {"text": "string", "start": "Int64", "end": "Int64", "before": "string"}


def change_rows(
    change: Change,
    lengths: np.ndarray,
    texts: Texts,
    rng: np.random.Generator,
    instances: pd.DataFrame | None = None,
) -> Iterator[pd.DataFrame]:
    """A row for each utterance of a change: `action`, `reason`, its number as `utterance`, and `tokens`.

    A sample has its `text`, and `before` if it was rewritten. `start` and `end` mark its first instance.
    """
    count = len(change.utterances)
    sample = np.sort(rng.choice(count, min(count, MAX_TEXTS), replace=False))
    if instances is not None:
        instances = instances[["utterance", "start", "end"]].drop_duplicates("utterance")
    for first in range(0, count, _ROWS_AT_ONCE):
        numbers = change.utterances[first : first + _ROWS_AT_ONCE]
        lines = pd.DataFrame({"utterance": numbers, "tokens": lengths[numbers]})
        lines = lines.assign(action=change.action, reason=change.reason)
        shown = sample[(sample >= first) & (sample < first + _ROWS_AT_ONCE)]
        for column, source in (("text", change.utterances), ("before", change.before)):
            if source is not None:
                lines[column] = pd.Series(list(texts.take(source[shown])), shown - first, dtype="string")
        if instances is not None:
            lines = lines.merge(instances, "left", "utterance")
        yield lines.reindex(columns=list(_COLUMNS)).astype(_COLUMNS)


def write_changes(path: Path, parts: Iterable[pd.DataFrame]) -> None:
    """Stores rows from `change_rows` or `read_changes` as one table."""
    empty = pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    schema = pa.Schema.from_pandas(empty, preserve_index=False)
    with pq.ParquetWriter(path, schema) as writer:
        for part in parts:
            writer.write_table(pa.Table.from_pandas(part, schema, preserve_index=False))


def read_changes(path: Path) -> Iterator[pd.DataFrame]:
    """The stored rows, a part at a time."""
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(_ROWS_AT_ONCE):
            yield batch.to_pandas()


def change_totals(path: Path) -> pd.DataFrame:
    """A row for each `action` and `reason`, with its number of `utterances` and their `tokens`."""
    totals = [pd.DataFrame({"action": [], "reason": [], "utterances": 0, "tokens": 0})]
    for part in read_changes(path):
        groups = part.astype({"tokens": "int64"}).groupby(["action", "reason"], as_index=False)
        totals.append(groups.agg(utterances=("tokens", "size"), tokens=("tokens", "sum")))
    return pd.concat(totals[1:] or totals, ignore_index=True)
