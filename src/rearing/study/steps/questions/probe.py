"""Scoring that only a question asks for: before or during training, or sentence by sentence."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
import pandas as pd

from rearing.analysis.questions.question import AREA, END, UNTRAINED
from rearing.corpus.sets import OwnTests
from rearing.inputs.yamlfile import Strict
from rearing.models.objectives import Way
from rearing.scoring.items.suite import read_suite
from rearing.scoring.measures import MeasureInFile
from rearing.study.engine.worker import Job
from rearing.study.file.continued import Start
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.runs.record import RunRecord
from rearing.study.steps.runs.score import (
    OpenRun,
    Tables,
    open_run,
    own_pairs_test,
    sentence_losses,
    write_tables,
)

_KEPT = ("items", "scores", "losses")


class Probe(Strict):
    """It has the needs of the step that scores the run on this test.

    It writes `losses` for the end of training, and for any other step `step_items` and `step_scores`, or
    `step_losses`.
    """

    test: str
    part: Literal["test", "pairs", "set", "validation"]  # The last three come with the corpus.
    step: str
    measure: MeasureInFile | None = None
    scored_as: Way = "causal"
    start: Start | None = None  # For a continued model, what it was before it was trained here.

    def run(self, job: Job) -> None:
        run = open_run(job, self.scored_as)
        take = self._taking(job, run)
        if self.step == END:
            write_tables(job.out, take())
            return
        parts: dict[str, list[pd.DataFrame]] = {}
        for trained in _each_weights(run, self.step, self.start):
            for name, table in take().items():
                if name in _KEPT:
                    parts.setdefault(f"step_{name}", []).append(table.assign(step=self.step, trained=trained))
        write_tables(job.out, {name: pd.concat(tables) for name, tables in parts.items()})

    def _taking(self, job: Job, run: OpenRun) -> Callable[[], Tables]:
        if self.part in ("test", "pairs"):
            if self.measure and self.part == "test":
                measure, suite = self.measure, read_suite(job.inputs["items"])
            else:
                measure, suite = own_pairs_test(OwnTests(job.inputs["own"]).pairs()[self.test])
            return lambda: measure.measure(self.test, run.model, suite)
        if self.part == "validation":
            sentences, floors = open_corpus(job).validation, {}
        else:
            own = OwnTests(job.inputs["own"])
            facts = next(facts for facts in own.sets() if facts.name == self.test)
            sentences, floors = own.sentences(facts), {"floor_nats": -own.logprobs(facts)}
        numbers = np.arange(1, len(sentences.lengths) + 1).astype(str)
        names = pd.DataFrame(
            {"test": self.test, "item": numbers, "tokens": sentences.lengths.astype(np.int64)}
        )
        return lambda: {
            "losses": names.assign(nats=sentence_losses(run, sentences, None)["nats"], bytes=np.nan, **floors)
        }


def _each_weights(run: OpenRun, step: str, start: Start | None) -> Iterator[int]:
    """Gives the network each set of weights in turn, and yields the tokens that they were trained on."""
    import torch

    from rearing.models.saved import load_architecture, load_snapshot, set_weights, snapshots, weights

    assert run.network is not None, "the plan has made sure"
    record = RunRecord.read(run.folder)
    if step == UNTRAINED:
        torch.manual_seed(
            record.seed
        )  # As the training loop does, so this is the network that it began with.
        settings = load_architecture(run.folder)
        if start:
            set_weights(run.network, weights(start.network(settings, run.model.tokenizer, record.seed)))
        else:
            set_weights(run.network, weights(settings.build(run.network.vocabulary)))
        yield 0
        return
    if step == AREA and str(record.kept_update) not in record.snapshots:
        yield int(pd.read_csv(run.folder / "log.csv").set_index("update")["tokens"][record.kept_update])
    for update, path in snapshots(run.folder).items():
        if step in (AREA, str(update)):
            load_snapshot(run.network, path)
            yield record.snapshots[str(update)]
