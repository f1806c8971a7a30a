"""Tables that may be too large for memory: they wait on disk, and are read back a batch at a time."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype, union_categoricals

BATCH_ROWS = 50_000


class Spool:
    """One table, which is given part by part. A small one never reaches the disk."""

    def __init__(self, folder: Path, tidy: Callable[[pd.DataFrame], pd.DataFrame] = lambda batch: batch):
        """`folder` is for this table alone, and its owner deletes it. Each batch is read through `tidy`."""
        self._folder = folder
        self._tidy = tidy
        self._files: list[Path] = []
        self._first_rows: list[pd.DataFrame] = []  # One of each file.
        self._waiting: list[pd.DataFrame] = []
        self._waiting_rows = 0
        self.rows = 0

    def add(self, part: pd.DataFrame) -> None:
        """Appends rows. Parts may differ in their columns and in those columns' types."""
        if part.empty:
            return
        self._waiting.append(part)
        self._waiting_rows += len(part)
        self.rows += len(part)
        if self._waiting_rows >= BATCH_ROWS:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._files.append(self._folder / f"{len(self._files)}.parquet")
            batch = pd.concat(self._waiting, ignore_index=True)
            batch.to_parquet(self._files[-1])
            self._first_rows.append(batch.take([0]))  # `head` would keep all of the batch's text alive.
            self._waiting, self._waiting_rows = [], 0

    def batches(self) -> Iterator[pd.DataFrame]:
        """All the rows in order. Each batch has the columns and types that the whole table would have."""
        if len(self._waiting) > 1:
            self._waiting = [pd.concat(self._waiting, ignore_index=True)]
        first_rows = [*self._first_rows, *(part.head(1) for part in self._waiting)]
        if not first_rows:
            return
        types = pd.concat(first_rows).dtypes
        for batch in chain(map(pd.read_parquet, self._files), self._waiting):
            yield self._tidy(batch.reindex(columns=types.index).astype(types))

    def whole(self) -> pd.DataFrame:
        """The table in one piece."""
        return pd.concat(self.batches(), ignore_index=True)

    def compact(self, columns: list[str], tests: Collection[str] | None = None) -> pd.DataFrame:
        """Those of the columns that the table has, with each distinct text stored once, as a category.

        With `tests`, only their rows are kept.
        """
        pieces: dict[str, list[pd.Series]] = {}
        for batch in self.batches():
            wanted = batch if tests is None else batch[batch["test"].isin(tests)]
            for name, values in wanted.filter(columns).items():
                # A copy, since a view would keep all of the batch's numbers alive.
                piece = (
                    values.copy() if is_numeric_dtype(values) else values.astype("string").astype("category")
                )
                pieces.setdefault(str(name), []).append(piece)
        joined = {}
        for name in list(pieces):
            own = pieces.pop(name)
            joined[name] = (
                pd.concat(own, ignore_index=True) if is_numeric_dtype(own[0]) else union_categoricals(own)
            )
        return pd.DataFrame(joined, copy=False)

    def write_csv(self, path: Path) -> None:
        """Writes what `whole().to_csv(path, index=False)` would."""
        for number, batch in enumerate(self.batches()):
            batch.to_csv(path, index=False, header=number == 0, mode="a" if number else "w")
