"""Training one network through one phase."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rearing.corpus.corpus import Corpus
from rearing.files import read_json
from rearing.inputs.yamlfile import Strict
from rearing.models.architectures import Architecture
from rearing.study.engine.worker import Job
from rearing.study.file.continued import Start, tokens_of
from rearing.study.file.new_words import Learns
from rearing.study.steps.continuing.teaching import exposures
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.runs.pair_lines import separator_tokens
from rearing.study.steps.runs.precision import in_study_precision
from rearing.study.steps.runs.record import RunRecord, Summary
from rearing.training.batches import Batches
from rearing.training.phases import Handover, Part, phase_seed
from rearing.training.settings import Training, for_corpus

if TYPE_CHECKING:
    from rearing.models.network import Network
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
    start: Start | None = None  # What a continued model came from.
    new_words: list[str] = []  # Those whose embeddings are drawn before this phase.
    taught: list[str] = []  # All the new words so far.
    learns: Learns = "all"
    adds_to_counts: bool = False  # Whether its unigram model also counts what was read before.

    def run(self, job: Job) -> None:
        import torch

        from rearing.models.saved import SNAPSHOTS, save_network, snapshot_path
        from rearing.training.phases import save_optimizer

        corpus, kept = open_corpus(job), job.store.work(job.key) / SNAPSHOTS
        tuned = read_json(job.inputs["tuned"] / "settings.json") if "tuned" in job.inputs else {}
        training = for_corpus(self.training.model_copy(update=tuned), corpus.training.size)
        trained = self.fit(job, corpus, training, kept)
        progress = trained.progress
        save_network(job.out, trained.network, self._sized_network(job), self._vocabulary(corpus))
        if self.keeps_optimizer:
            save_optimizer(job.out, trained)
        for update in map(int, progress.snapshots):
            (job.out / SNAPSHOTS).mkdir(exist_ok=True)
            shutil.copy(snapshot_path(kept, update), job.out / SNAPSHOTS)
        shutil.copy(corpus.tokenizer_file, job.out)
        self._write_counts(job, corpus)
        pd.DataFrame(progress.log).to_csv(job.out / "log.csv", index=False)
        record = RunRecord(
            summary=_summary(trained, training),
            seed=self.seed,
            phase=self.phase,
            training=training.model_dump(),
            torch=str(torch.__version__),
            kept_update=trained.kept_update,
            snapshots=progress.snapshots,
            **self._inherited(job),
        )
        if self.taught:
            words, batches = tokens_of(corpus.tokenizer, self.taught), Batches(corpus.training, training)
            record.exposures = exposures(
                words, batches, phase_seed(self.seed, self.phase), trained.kept_update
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
        drawn = tokens_of(corpus.tokenizer, self.new_words)
        free = tokens_of(corpus.tokenizer, self.taught) if self.learns == "new_words" else {}

        def make_network() -> "Network":
            if self.start and not previous:
                return self.start.network(network, corpus.tokenizer, self.seed)
            return network.build(self._vocabulary(corpus))

        return train(
            make_network,
            corpus.training,
            corpus.validation,
            training,
            self.seed,
            job.store.work(job.key) / "checkpoint.safetensors",
            job.progress,
            should_stop=job.should_stop,
            snapshots=snapshots,
            device=job.device,
            handover=Handover(previous, self.phase, tuple(self.reset), drawn) if previous else None,
            freeze=self.freeze,
            free_tokens=list(free.values()),
            separators=separator_tokens(corpus.tokenizer, training.loss_after),
        )

    def _vocabulary(self, corpus: Corpus) -> int:
        """A pretrained network may have more rows than its tokenizer has tokens."""
        return max(corpus.vocabulary, self.start.known if self.start else 0)

    def _run_before(self, job: Job) -> Path | None:
        """The folder of the phase before, or of the run that is continued."""
        if "previous" in job.inputs:
            return job.inputs["previous"]
        return Path(self.start.path) if self.start and not self.start.pretrained else None

    def _write_counts(self, job: Job, corpus: Corpus) -> None:
        """If some of what it has read is not known, as of a pretrained model, it has no unigram model."""
        counts, before = corpus.training.counts(self._vocabulary(corpus)), self._run_before(job)
        if self.adds_to_counts:
            if before is None or not (before / "counts.npy").exists():
                return
            earlier = np.load(before / "counts.npy")
            counts[: len(earlier)] += earlier
        np.save(job.out / "counts.npy", counts)

    def _inherited(self, job: Job) -> dict[str, Any]:
        """Keys of its record. A few sentences must not change how long a text it is trusted with."""
        if self.start is None and self.learns == "all":
            return {}
        read_as = {"sequences": "sentences", "block_length": None}
        if before := self._run_before(job):
            record = RunRecord.read(before)
            read_as = record.read_as or {key: record.training[key] for key in read_as}
        if self.learns == "all":  # It has learned anew what comes before an utterance's first word.
            read_as = {**read_as, "starts_as": self.training.sequences}
        return {"read_as": read_as, "continued": self.start is not None}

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
