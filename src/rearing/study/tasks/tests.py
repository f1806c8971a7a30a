"""Storing a test's items, and looking for them in every condition's training text."""

from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.overlap import find_phrases
from rearing.corpus.split import read_lines
from rearing.corpus.tokenizer import load_tokenizer
from rearing.errors import InputError
from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import Suite, read_suite, write_suite
from rearing.scoring.measures.variants import encode_items
from rearing.study.engine.worker import Job
from rearing.tokens import read_tokens


def store_items(job: Job) -> None:
    """The settings name each table by its role among the step's files."""
    settings = Items.model_validate(job.settings["items"])
    suite = read_test(settings, lambda role: job.files(role)[0])
    write_suite(job.out / "scored", suite)
    suite.stimuli.to_parquet(job.out / "stimuli.parquet", index=False)


def find_overlap(job: Job) -> None:
    """Also the last check before training: every item can be scored, and some are left to score."""
    suite = read_suite(job.inputs["items"])
    for tokens in dict.fromkeys(job.inputs_of("tokens").values() or filter(None, [job.inputs.get("tokens")])):
        _check_lengths(suite.items, tokens, job)
    ids, phrases = _sought(suite, job.settings["search"])
    found: dict[Path, list[tuple[int, int]]] = {}
    rows = []
    for condition, text in job.inputs_of("text").items():
        if text not in found:
            found[text] = list(find_phrases(phrases, read_lines(text / "train.txt")))
        hits = found[text]
        if edit := job.inputs_of("edit").get(condition):
            hits = _after_edit(hits, phrases, edit, len(read_tokens(job.inputs["tokens"] / "train").lengths))
        rows += [(ids[n], phrases[n], condition) for n in sorted({n for n, _ in hits})]
    aside = pd.DataFrame(rows, columns=["item", "text", "condition"]).drop_duplicates(["item", "condition"])
    if aside["item"].nunique() == len(suite.stimuli):
        raise InputError("every item occurs in the training text, so none is left to test. Write new items.")
    aside.to_parquet(job.out / "set_aside.parquet", index=False)


def _check_lengths(items: pd.DataFrame, tokens: Path, job: Job) -> None:
    encoded = encode_items(load_tokenizer(tokens / "tokenizer.json"), items)
    sizes = np.array([len(one.prefix) + len(one.target) + job.settings["end"] for one in encoded])
    for model, limit in job.settings["limits"].items():
        if sizes.max() > limit:
            raise InputError(
                f"item '{items['item'].iloc[sizes.argmax()]}' has {sizes.max()} tokens, and the model "
                f"'{model}' learns {limit} positions. Raise block_length and positions, or shorten the item."
            )


def _sought(suite: Suite, search: str) -> tuple[list[str], list[str]]:
    """Items, and the texts that give them away. With predictions no sentence is the good one, so all do."""
    if search == "none":
        return [], []
    if suite.predictions:
        sentences = suite.items.drop_duplicates(["item", "sentence"])
        return list(sentences["item"]), list(sentences["sentence"])
    good = suite.items[suite.items["good"]]
    whole = (good["prefix"] + " " + good["target"]).str.strip()
    return list(good["item"]), list(good["target"] if search == "phrase" else whole)


def _after_edit(
    hits: list[tuple[int, int]], phrases: list[str], edit: Path, stored: int
) -> list[tuple[int, int]]:
    hits = hits + [(n, stored + line) for n, line in find_phrases(phrases, read_lines(edit / "added.txt"))]
    kept = np.isin([line for _, line in hits], np.load(edit / "order.npy"))
    return [hit for hit, keep in zip(hits, kept, strict=True) if keep]
