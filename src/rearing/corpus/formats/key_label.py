"""How a file is read, as a label for cache keys.

A stored result stays valid only while its files give the same utterances. So a file that release 1 read
otherwise, since its text was not normalised or its sentences had no spaces, has a label of its own.
"""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from rearing.corpus.formats.listing import format_of
from rearing.inputs.scripts import UNSPACED_SENTENCE_END
from rearing.inputs.text import ARCHIVE_ERRORS, normalised, open_file

_CHUNK = 1 << 20  # characters


def text_format(file: Path, column: str | None = None, split_sentences: bool = False) -> str:
    """The file's format, followed by a mark for each correction that changes what is read from it.

    The whole file is searched, once in a process. With no `column`, every column is.
    """
    kind = format_of(file)
    if kind in ("table", "chat") or not file.is_file():
        return kind
    found = file.stat()
    split = split_sentences and kind != "conllu"
    return kind + _marks(file, column, split, found.st_ino, found.st_size, found.st_ctime_ns)


@lru_cache(maxsize=100_000)
def _marks(file: Path, column: str | None, split: bool, *state: int) -> str:
    marks = set()
    try:
        for text in _texts(file, column):
            if text.isascii():
                continue
            if normalised(text) != text:
                marks.add("+normalised")
            if split and UNSPACED_SENTENCE_END.search(text):
                marks.add("+unspaced")
    except (OSError, ValueError, RecursionError, *ARCHIVE_ERRORS):
        pass  # Reading the file will say what is wrong, and where.
    return "".join(sorted(marks))


def _texts(file: Path, column: str | None) -> Iterator[str]:
    if format_of(file) == "parquet":
        yield from _parquet_texts(file, column)
        return
    with open_file(file, "rt", encoding="utf-8-sig") as stream:
        if format_of(file) != "json":
            while chunk := stream.read(_CHUNK):
                yield chunk + stream.readline(_CHUNK)
            return
        for line in stream:
            if "\\u" in line or not line.isascii():
                values = json.loads(line) if line.strip() else None
                for name, value in values.items() if isinstance(values, dict) else ():
                    if isinstance(value, str) and column in (None, normalised(name)):
                        yield value


def _parquet_texts(file: Path, column: str | None) -> Iterator[str]:
    import pyarrow.parquet as pq

    with file.open("rb") as stream, pq.ParquetFile(stream, buffer_size=1 << 20) as table:
        names = [name for name in table.schema_arrow.names if column in (None, normalised(name))]
        for batch in table.iter_batches(256, columns=names, use_threads=False):
            for cells in batch.columns:
                yield "\n".join(cell for cell in cells.to_pylist() if isinstance(cell, str))
