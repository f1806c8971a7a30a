"""Making conditions equal: finding what they must all come to, and cutting each to it."""

import shutil
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np

from rearing.corpus.choosing.matching import common_size, rows_of_size, shared_origins
from rearing.corpus.corpus import Corpus, edited_texts
from rearing.corpus.editing.change_table import change_rows, read_changes, write_changes
from rearing.corpus.editing.editor import Change
from rearing.files import read_json, write_json
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.tokens import read_tokens

_UNCHANGED = ["corpus/added.txt", "corpus/added.tokens", "corpus/added.lengths", "known.json", "notes.json"]


class Aim(Strict):
    """Writes tokens.json with the size of the largest source, or of the smallest edited corpus.

    For `sentences` it writes origins.npy instead: the utterances that every corpus still has.
    """

    match: Literal["refill", "downsample", "sentences"]

    def run(self, job: Job) -> None:
        edits = job.inputs_of("edit")
        if self.match == "sentences":
            origins = [np.load(edit / "origins.npy") for edit in edits.values()]
            np.save(job.out / "origins.npy", shared_origins(origins))
            return
        lengths = []
        for name, tokens in job.inputs_of("tokens").items():
            lengths.append(Corpus(tokens, edits[name] / "corpus" if edits else None).training.lengths)
        if self.match == "refill":
            size = max(int(own.sum(dtype=np.int64)) for own in lengths)
        else:
            size = common_size(lengths)
        write_json(job.out / "tokens.json", {"tokens": size})


def aimed_tokens(aim: Path) -> int:
    """The number of tokens that an `Aim` of `refill` or `downsample` found."""
    return int(read_json(aim / "tokens.json")["tokens"])


class Cut(Strict):
    """An edited corpus cut to the aim, in the files of `MakeEdits`. The cut lines are among its changes."""

    match: Literal["downsample", "sentences"]
    seed: int = 0

    def run(self, job: Job) -> None:
        edit = job.inputs["edit"]
        (job.out / "corpus").mkdir()
        for name in _UNCHANGED:
            shutil.copy(edit / name, job.out / name)
        if (edit / "originals.npy").exists():
            shutil.copy(edit / "originals.npy", job.out)
        texts, order = edited_texts(job.inputs["text"], edit / "corpus")
        stored = read_tokens(job.inputs["tokens"] / "train").lengths
        lengths = np.concatenate([stored, read_tokens(edit / "corpus" / "added").lengths])
        origins = np.load(edit / "origins.npy")
        if self.match == "sentences":
            kept = np.flatnonzero(np.isin(origins, np.load(job.inputs["aim"] / "origins.npy")))
            reason = "dropped in another condition"
        else:
            kept = rows_of_size(
                origins, lengths[order], len(stored), aimed_tokens(job.inputs["aim"]), self.seed
            )
            reason = "matching the smallest condition"
        np.save(job.out / "corpus" / "order.npy", order[kept])
        np.save(job.out / "origins.npy", origins[kept])
        cut = Change("cut", reason, np.delete(order, kept).astype(np.int64))
        rows = change_rows(cut, lengths, texts, np.random.default_rng([self.seed, 1]))
        write_changes(job.out / "changes.parquet", chain(read_changes(edit / "changes.parquet"), rows))
