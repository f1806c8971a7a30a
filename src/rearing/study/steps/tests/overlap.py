"""Looking for a test's items in every condition's training text."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.corpus import Corpus
from rearing.corpus.split import read_lines
from rearing.errors import InputError
from rearing.files import read_json
from rearing.inputs.yamlfile import Strict
from rearing.scoring.items.suite import read_suite, repeats, whole_texts
from rearing.scoring.measures import MeasureInFile
from rearing.study.engine.worker import Job
from rearing.study.steps.drawing import split_seed

FOUND, DROPPED = "in training text", "dropped by an edit"
SET_ASIDE = ["item", "text", "condition", "reason"]


class FindOverlap(Strict):
    """Writes set_aside.parquet: `item`, `text`, `condition` and `reason`. Such items count in no condition.

    It is also the last check before training: every item can be scored, and some are left to score. Each
    corpus is given as `text:NAME`, with `edit:NAME` if it has one, `tokens:NAME` if it is the first to take
    the test under that tokenizer, and `items:NAME` if it has a wording of its own. With `redraw`, each
    NAME ends in its seed, which the table gives as `seed`.
    """

    measure: MeasureInFile
    limits: dict[str, int] = {}  # How many tokens each model with learned positions can score.
    redraw: bool = False

    def run(self, job: Job) -> None:
        plain, worded = job.inputs["items"], job.inputs_of("items")
        for name, tokens in job.inputs_of("tokens").items():
            suite = read_suite(worded.get(name, plain))
            self.measure.check_scorable(suite, Corpus(tokens).tokenizer, self.limits)
        rows = [*self._found(job), *_dropped(job)]
        aside = pd.DataFrame(rows, columns=SET_ASIDE)
        aside = aside.drop_duplicates(["item", "condition"])
        if aside["item"].nunique() == len(read_suite(plain).stimuli):
            raise InputError(
                "every item occurs in the training text, so none is left to test. Write new items."
            )
        if self.redraw:
            named = [split_seed(name) for name in aside["condition"]]
            aside["condition"] = pd.array([condition for condition, _ in named], "str")
            aside["seed"] = pd.array([seed for _, seed in named], "Int64")
        aside.to_parquet(job.out / "set_aside.parquet", index=False)

    def _found(self, job: Job) -> Iterator[tuple[str, str, str, str]]:
        """An item is given away by a line that a corpus trains on, as the test or as that corpus words it."""
        plain, edits = job.inputs["items"], job.inputs_of("edit")
        search = cache(self._search)
        rank = {item: number for number, item in enumerate(read_suite(plain).stimuli["item"])}
        for name, text in job.inputs_of("text").items():
            found: list[tuple[str, str]] = []
            for items in dict.fromkeys([plain, job.inputs.get(f"items:{name}", plain)]):
                hits, stored = search(items, text / "train.txt")
                if name in edits:
                    added, _ = search(items, edits[name] / "added.txt")
                    hits = hits + [(item, sought, stored + line) for item, sought, line in added]
                    kept = np.isin([line for _, _, line in hits], np.load(edits[name] / "order.npy"))
                    hits = [hit for hit, keep in zip(hits, kept, strict=True) if keep]
                found += _with_repeats(hits, items)
            if f"items:{name}" in job.inputs:
                # The item and the line were reworded alike, but a part of a line need not stay a part of it.
                files = (
                    [text / "train.txt", edits[name] / "added.txt"] if name in edits else [text / "train.txt"]
                )
                for file in files:
                    found += _with_repeats(search(plain, file)[0], plain)
            for item, sought in sorted(found, key=lambda hit: rank[hit[0]]):
                yield item, sought, name, FOUND

    def _search(self, items: Path, file: Path) -> tuple[list[tuple[str, str, int]], int]:
        """The hits in a file of lines, and how many lines it has."""
        hits = list(self.measure.found_in(read_suite(items), read_lines(file)))
        with file.open("rb") as stream:
            return hits, sum(1 for _ in stream)


def _with_repeats(hits: list[tuple[str, str, int]], items: Path) -> Iterator[tuple[str, str]]:
    """Each item that was found, with the text sought, and each item that repeats one."""
    later = repeats(read_suite(items)) if hits else {}
    for item, sought in dict.fromkeys((item, sought) for item, sought, _ in hits):
        for same in (item, *later.get(item, ())):
            yield same, sought


def _dropped(job: Job) -> Iterator[tuple[str, str, str, str]]:
    if "worded" not in job.inputs:
        return
    items = read_suite(job.inputs["items"]).items.drop_duplicates("item")
    dropped = items[items["item"].isin(read_json(job.inputs["worded"] / "dropped.json")["items"])]
    for item, text in zip(dropped["item"], whole_texts(dropped), strict=True):
        yield item, text, "", DROPPED
