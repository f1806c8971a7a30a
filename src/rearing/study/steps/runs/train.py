"""Training one network through one phase."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rearing.corpus.corpus import Corpus
from rearing.files import read_json
from rearing.inputs.yamlfile import Strict
from rearing.models.architectures import Architecture
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.runs.precision import in_study_precision
from rearing.study.steps.runs.record import RunRecord, Summary
from rearing.training.phases import Handover, Part
from rearing.training.settings import Training, for_corpus

if TYPE_CHECKING:
    from rearing.training.loop import Trained


class Train(Strict):
    """The result is a run's folder, which `rearing score` takes.

    It needs a corpus, and may need `tuned` settings and the `previous` phase's run. If a later phase has
    another vocabulary, the network is sized for the `final tokens`, so that all phases have one body.
    """

    network: Architecture
    training: Training
    seed: int
    phase: int = 1
    reset: list[Part] = []
    freeze: list[Part] = []
    keeps_optimizer: bool = False  # For a later phase that goes on with it.

    def run(self, job: Job) -> None:
        import torch

        from rearing.models.saved import SNAPSHOTS, save_network, snapshot_path
        from rearing.training.phases import save_optimizer

        corpus, kept = open_corpus(job), job.store.work(job.key) / SNAPSHOTS
        tuned = read_json(job.inputs["tuned"] / "settings.json") if "tuned" in job.inputs else {}
        training = for_corpus(self.training.model_copy(update=tuned), corpus.training.size)
        trained = self.fit(job, corpus, training, kept)
        progress = trained.progress
        save_network(job.out, trained.network, self._sized_network(job), corpus.vocabulary)
        if self.keeps_optimizer:
            save_optimizer(job.out, trained)
        for update in map(int, progress.snapshots):
            (job.out / SNAPSHOTS).mkdir(exist_ok=True)
            shutil.copy(snapshot_path(kept, update), job.out / SNAPSHOTS)
        shutil.copy(corpus.tokenizer_file, job.out)
        np.save(job.out / "counts.npy", corpus.training.counts(corpus.vocabulary))
        pd.DataFrame(progress.log).to_csv(job.out / "log.csv", index=False)
        record = RunRecord(
            summary=_summary(trained, training),
            seed=self.seed,
            phase=self.phase,
            training=training.model_dump(),
            torch=str(torch.__version__),
            kept_update=trained.kept_update,
            snapshots=progress.snapshots,
        )
        record.write(job.out)

    def fit(self, job: Job, corpus: Corpus, training: Training, snapshots: Path | None) -> "Trained":
        """Trains, or goes on from the step's checkpoint."""
        import torch

        from rearing.training.loop import train

        torch.set_num_threads(job.threads)
        if job.device == "cpu":
            training = in_study_precision(training, job.store, record=True)
        network, previous = self._sized_network(job), job.inputs.get("previous")
        return train(
            lambda: network.build(corpus.vocabulary),
            corpus.training,
            corpus.validation,
            training,
            self.seed,
            job.store.work(job.key) / "checkpoint.safetensors",
            job.progress,
            should_stop=job.should_stop,
            snapshots=snapshots,
            device=job.device,
            handover=Handover(previous, self.phase, tuple(self.reset)) if previous else None,
            freeze=self.freeze,
        )

    def _sized_network(self, job: Job) -> Architecture:
        final = job.inputs.get("final tokens")
        return self.network.sized_for(Corpus(final).vocabulary) if final else self.network


def _summary(trained: "Trained", training: Training) -> Summary:
    progress = trained.progress
    early = progress.stopped_early(training)
    return Summary(
        parameters=sum(parameter.numel() for parameter in trained.network.parameters()),
        learning_rate=training.learning_rate,
        batch_tokens=training.batch_tokens,
        updates=progress.updates,
        tokens_trained=progress.tokens,
        validation_loss=trained.validation_loss,
        stopped="early" if early else "limit",
        still_improving=not early and progress.still_improving(),
        seconds=round(progress.seconds, 1),
        threads=progress.threads,
        device=", then ".join(progress.devices),
        precision=", then ".join(progress.precisions),
    )
