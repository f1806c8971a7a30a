"""A treebank's annotations, stored so that they can be looked up by a sentence's text."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from rearing.corpus.annotation.annotate import Annotated, batches
from rearing.corpus.annotation.shards import DAMAGE, text_keys
from rearing.corpus.annotation.word_classes import ANNOTATIONS
from rearing.corpus.formats.conllu import Analysis, read_conllu
from rearing.errors import InputError
from rearing.files import read_json, write_json

_SCHEMA = pa.schema({"key": pa.uint64(), "digest": pa.uint64(), "record": pa.string()})
_BATCH_CHARACTERS = 100_000
HELD_OUT = "held-out"  # A folder within a treebank's, for the trees of its validation files.


def write_treebank(files: Sequence[Path], folder: Path) -> None:
    """The same files give the same bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    labels: dict[str, set[str]] = {name: set() for name in ANNOTATIONS}
    sentences = (sentence for file in files for sentence in read_conllu(file))
    with (folder / "sentences.arrow").open("wb") as stream, pa.ipc.new_file(stream, _SCHEMA) as writer:
        for batch in batches(sentences, lambda sentence: len(sentence.text), _BATCH_CHARACTERS):
            records = [json.dumps(one[1:], ensure_ascii=False, separators=(",", ":")) for one in batch]
            columns = [text_keys(one.text for one in batch), text_keys(records), records]
            writer.write_table(pa.table(columns, schema=_SCHEMA))
            for one in batch:
                for name, column in zip(ANNOTATIONS, one.analysis.annotated.columns, strict=True):
                    labels[name].update(column)
    if not labels["dep"]:  # even a word with no relation adds ""
        raise InputError("there is no sentence in this CoNLL-U. Check the path.", files[0])
    labels["morph"] = {feature for value in labels["morph"] for feature in value.split("|")}
    known = {name: sorted(values - {""}) for name, values in labels.items()}
    # Lemmas are an open class, so their list is kept only to say that there are none.
    if known["lemma"]:
        del known["lemma"]
    write_json(folder / "labels.json", {"labels": known})


class Treebank:
    """What `write_treebank` stored. Memory holds 16 bytes for each sentence."""

    def __init__(self, folder: Path):
        self.folder = folder
        try:
            self.labels: dict[str, list[str]] = read_json(folder / "labels.json")["labels"]
            table = pa.ipc.open_file(pa.memory_map(str(folder / "sentences.arrow"))).read_all()
            table.validate()
        except DAMAGE:
            raise self._damaged() from None
        self._records = table["record"]
        self._held_out = Treebank(folder / HELD_OUT) if (folder / HELD_OUT).exists() else None
        rows = np.sort(np.unique(table["digest"].to_numpy(), return_index=True)[1])
        keys = table["key"].to_numpy()[rows]
        order = np.argsort(keys, kind="stable")
        self._keys, self._rows = keys[order], rows[order]

    def analyses(self, text: str) -> list[Analysis]:
        """The different analyses that the treebank gives this text, in its order."""
        key = text_keys([text])[0]
        rows = self._rows[self._keys.searchsorted(key) : self._keys.searchsorted(key, "right")]
        try:
            records = [json.loads(self._records[row].as_py()) for row in rows.tolist()]
            found = [Analysis(words, Annotated(*rest)) for own, (words, rest) in records if own == text]
        except DAMAGE:
            raise self._damaged() from None
        return self._held_out.analyses(text) if self._held_out and not found else found

    def _damaged(self) -> InputError:
        return InputError("the stored treebank is damaged. Delete it, and run again.", self.folder)
