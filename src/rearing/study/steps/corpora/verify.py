"""Checking the corpus that models will get, and listing its instances by their place in the token stream."""

from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.checked_edit import removals
from rearing.corpus.constructions.instance_table import find_instances, inherited, join, occurrences
from rearing.corpus.corpus import Corpus, edited_texts
from rearing.corpus.editing.change_table import read_changes
from rearing.corpus.editing.editor import ARRIVALS
from rearing.corpus.editing.positions import token_spans
from rearing.corpus.editing.recheck import recheck_instances, recheck_tokens
from rearing.corpus.texts import Texts
from rearing.errors import InputError
from rearing.files import read_json
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.edit import MakeEdits, tokens_removed
from rearing.study.steps.corpora.match import aimed_tokens
from rearing.study.steps.corpora.search import stored_instances


class Verify(MakeEdits):
    """Writes sizes.parquet, and instances.parquet with each instance's `construction`, `start` and `end`.

    Added lines are searched. Stored ones are looked up in the searches, which a sample must bear out. A line
    in another language has the instances of its original.
    """

    def run(self, job: Job) -> None:
        edit, unedited = job.inputs["edit"], Corpus(job.inputs["tokens"]).training
        corpus = Corpus(job.inputs["tokens"], edit / "corpus")
        texts, order = edited_texts(job.inputs["text"], edit / "corpus")
        if not len(order):
            raise InputError("the edits leave no utterance to train on. Edit less.")
        self._check_size(job, corpus.training.size, unedited.size)
        _check_account(job, order, len(unedited.lengths), len(texts.added))
        originals = np.arange(len(texts))
        if (edit / "originals.npy").exists():
            originals = np.load(edit / "originals.npy").astype(np.int64)
        found = self._find_instances(job, texts, order, originals)
        self._check_removals(found, texts, read_json(edit / "known.json")["utterances"], originals)

        sizes = {
            "utterances": len(order),
            "tokens_original": unedited.size,
            "tokens_final": corpus.training.size,
        }
        if "own tokens" in job.inputs:
            corpus = Corpus(job.inputs["own tokens"])
            sizes["tokens_own"] = corpus.training.size
        pd.DataFrame([sizes]).to_parquet(job.out / "sizes.parquet")
        recheck_tokens(corpus.tokenizer, corpus.training, texts, order)
        _write_instances(job.out / "instances.parquet", found, corpus, texts)

    def _check_size(self, job: Job, size: int, unedited: int) -> None:
        aim = job.inputs.get("aim")
        if aim and (aim / "origins.npy").exists():
            if not np.array_equal(
                np.unique(np.load(job.inputs["edit"] / "origins.npy")), np.load(aim / "origins.npy")
            ):
                raise RuntimeError("the corpus does not have the same sentences as the others.")
        elif aim or self.refill:
            expected = aimed_tokens(aim) if aim else unedited
            if size != expected:
                raise RuntimeError(f"the edited corpus has {size} tokens, and should have {expected}.")

    def _find_instances(
        self, job: Job, texts: Texts, order: np.ndarray, originals: np.ndarray
    ) -> dict[str, pd.DataFrame]:
        added = np.arange(len(texts.stored), len(texts))
        searched, translated = added[originals[added] == added], added[originals[added] != added]
        found, tables = {}, stored_instances(job)
        for name, detector in self.detection.readers(job).detectors.items():
            table = tables[name]
            if len(searched):
                new = find_instances(detector, texts.take(searched))
                table = join([table, new.assign(utterance=searched[new["utterance"].to_numpy()])])
            recheck_instances(detector, occurrences(table, originals[order]), texts, originals[order])
            if len(translated):
                table = join([table, inherited(table, originals[translated], translated, texts.take)])
            found[name] = occurrences(table, order)
        return found

    def _check_removals(
        self, found: dict[str, pd.DataFrame], texts: Texts, known: list[int], originals: np.ndarray
    ) -> None:
        for name, sparing, first_new in removals(self.edits, known):
            left = found[name]["utterance"]
            for other in sparing:
                left = left[~left.isin(found[other]["utterance"])]
            before = originals[left.to_numpy()]
            if (before < first_new).any():
                raise InputError(f"'{name}' should be gone, but is still in: {texts[before.min()]}")


def _check_account(job: Job, order: np.ndarray, stored: int, added: int) -> None:
    """The corpus must be the original with exactly the listed changes."""
    expected = (np.arange(stored + added) < stored).astype(float)
    for changes in read_changes(job.inputs["edit"] / "changes.parquet"):
        signs = np.where(changes["action"].isin(ARRIVALS), 1, -1)
        expected += np.bincount(changes["utterance"], signs, stored + added)
    if not np.array_equal(np.bincount(order, minlength=stored + added), expected):
        raise RuntimeError("the edited corpus is not the original with the listed changes.")
    if "yardstick" in job.inputs:
        own, other = tokens_removed(job.inputs["edit"]), tokens_removed(job.inputs["yardstick"])
        if own != other:
            raise RuntimeError(f"the condition lost {own} tokens, and should have lost {other}.")


def _write_instances(path: Path, found: dict[str, pd.DataFrame], corpus: Corpus, texts: Texts) -> None:
    spans = []
    for table in found.values():
        spans.append(
            token_spans(table.sort_values(["row", "start"]), corpus.training, corpus.tokenizer, texts)
        )
    instances = pd.DataFrame(np.concatenate([np.zeros((0, 2), np.int64), *spans]), columns=["start", "end"])
    codes = np.repeat(np.arange(len(found)), list(map(len, spans)))
    instances.insert(0, "construction", pd.Categorical.from_codes(codes, pd.Index(list(found), dtype=str)))
    instances.to_parquet(path)
