"""Counting the instances of each construction that a model was trained on."""

import numpy as np
import pandas as pd

from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.runs.record import RunRecord
from rearing.training.batches import Batches
from rearing.training.phases import phase_seed
from rearing.training.settings import Training


class Exposure(Strict):
    """Writes instances.parquet: each `construction`'s count `in_corpus`, and how many were `seen` whole."""

    constructions: list[str]

    def run(self, job: Job) -> None:
        run = RunRecord.read(job.inputs["run"])
        instances = pd.read_parquet(job.inputs["verify"] / "instances.parquet")
        batches = Batches(open_corpus(job).training, Training.model_validate(run.training))
        spans = instances[["start", "end"]].to_numpy(np.int64)
        seen = batches.times_seen(phase_seed(run.seed, run.phase), run.kept_update, spans)
        _write(job, self.constructions, instances, seen)


class Tally(Strict):
    """As `Exposure`, for an n-gram model, which reads every instance once."""

    constructions: list[str]

    def run(self, job: Job) -> None:
        instances = pd.read_parquet(job.inputs["verify"] / "instances.parquet")
        _write(job, self.constructions, instances, np.ones(len(instances), np.int64))


def _write(job: Job, constructions: list[str], instances: pd.DataFrame, seen: np.ndarray) -> None:
    rows = []
    for name in constructions:
        own = (instances["construction"] == name).to_numpy()
        rows.append((name, own.sum(), seen[own].sum()))
    pd.DataFrame(rows, columns=["construction", "in_corpus", "seen"]).to_parquet(
        job.out / "instances.parquet"
    )
