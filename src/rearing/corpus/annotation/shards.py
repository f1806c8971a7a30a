"""A cache of one record for each line of text, as a folder of Arrow files.

A shard is written under another name and renamed, and never changed. So any number of processes can share
the folder without locks: at worst two of them annotate the same line. Memory holds 16 bytes for each line.
"""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from rearing.errors import InputError
from rearing.files import checksum, has_checksum

DAMAGE = (OSError, ValueError, KeyError, TypeError, pa.ArrowException)
# A file with any other name is not ours, and so is neither read nor deleted.
_SHARD_NAME = re.compile(r"[0-9a-f]{32}(\.[0-9a-f]{64})?\.arrow")
_ROWS_A_BATCH = 200  # Each batch is compressed by itself, so one line can be read without all the rest.
_KEYS_ALONE = pa.ipc.IpcReadOptions(included_fields=[0], use_threads=False)
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """A 64-bit hash of each text, as an array of shape [texts]."""
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, "<u8")


class Shards:
    """The cache in one folder. A record is any value that JSON can hold."""

    def __init__(self, folder: Path):
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None
        self._files: list[Path] = []
        self._keys = np.empty(0, np.uint64)  # sorted
        self._places = np.empty(0, np.uint64)  # for each key, its file << 40 | its batch << 20 | its row

    def get(self, texts: list[str]) -> dict[str, Any]:
        """The records of those texts that have one."""
        self._index_new_files()
        if not len(self._keys):
            return {}
        keys = text_keys(texts)
        nearest = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        places = self._places[nearest[self._keys[nearest] == keys]]
        found: dict[str, Any] = {}
        for number in np.unique(places >> 40).tolist():
            try:
                found.update(self._read(self._files[number], places[places >> 40 == number]))
            except DAMAGE:
                self._discard(number)
        return found

    def _read(self, file: Path, places: np.ndarray) -> dict[str, Any]:
        # Its name holds its checksum: a changed byte could make another valid record.
        if not all(has_checksum(file, suffix[1:]) for suffix in file.suffixes[:-1]):
            raise ValueError
        batches, rows = (places >> 20) & 0xFFFFF, places & 0xFFFFF
        found: dict[str, Any] = {}
        with pa.memory_map(str(file)) as source:
            reader = pa.ipc.open_file(source, options=pa.ipc.IpcReadOptions(use_threads=False))
            for batch in np.unique(batches).tolist():
                records = reader.get_batch(batch)["record"]
                records.validate()
                # A record holds its text, so two texts with one key cannot be taken for each other.
                found.update(json.loads(records[row].as_py()) for row in rows[batches == batch].tolist())
        return found

    def put(self, records: dict[str, Any]) -> None:
        """Stores the records, which are given by their texts, as one new shard."""
        rows = [json.dumps(pair, ensure_ascii=False, separators=(",", ":")) for pair in records.items()]
        table = pa.table({"key": text_keys(records), "record": rows})
        draft = self.folder / f"{uuid.uuid4().hex}.draft"
        try:
            with draft.open("wb") as file, pa.ipc.new_file(file, table.schema, options=_COMPRESSED) as writer:
                writer.write_table(table, _ROWS_A_BATCH)
            draft.replace(draft.with_suffix(f".{checksum(draft)}.arrow"))
        except OSError as error:
            raise self._unwritable(error) from None
        finally:
            draft.unlink(missing_ok=True)

    def _index_new_files(self) -> None:
        keys, places = [], []
        shards = {file for file in self.folder.glob("*.arrow") if _SHARD_NAME.fullmatch(file.name)}
        for file in sorted(shards.difference(self._files)):
            number = len(self._files)
            self._files.append(file)
            try:
                with pa.memory_map(str(file)) as source:
                    reader = pa.ipc.open_file(source, options=_KEYS_ALONE)
                    batches = [reader.get_batch(batch)["key"] for batch in range(reader.num_record_batches)]
                    own_keys = [np.array(batch, np.uint64) for batch in batches]
            except DAMAGE:
                self._discard(number)
                continue
            keys += own_keys
            for batch, own in enumerate(own_keys):
                places.append(np.arange(len(own), dtype=np.uint64) + (number << 40 | batch << 20))
        if keys:
            self._keys = np.concatenate([self._keys, *keys])
            self._places = np.concatenate([self._places, *places])
            del keys, places
            order = np.argsort(self._keys, kind="stable")
            self._keys = self._keys[order]
            self._places = self._places[order]

    def _discard(self, number: int) -> None:
        """Forget a damaged shard, so that its lines are annotated again."""
        sound = self._places >> 40 != number
        self._keys, self._places = self._keys[sound], self._places[sound]
        with suppress(OSError):
            self._files[number].unlink()

    def _unwritable(self, error: OSError) -> InputError:
        fix = "Choose another folder. A study takes the one that the variable REARING_PARSES names."
        return InputError(f"cannot write the cache ({error.strerror}). {fix}", self.folder)
