"""Training one network on one condition."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from rearing.corpus.tokenizer import load_tokenizer
from rearing.files import read_json, write_json
from rearing.models.build import build
from rearing.models.saved import SNAPSHOTS, save_network, snapshot_path
from rearing.models.settings import NetworkSettings, network_settings
from rearing.study.engine.worker import Job
from rearing.study.tasks.stored import condition_tokens
from rearing.tokens import read_tokens
from rearing.training.batches import Batches
from rearing.training.loop import Trained, train
from rearing.training.run import Diverged
from rearing.training.settings import Training


def trial(job: Job) -> None:
    """A trial that diverges has a result like any other: those settings are no good."""
    training = Training.model_validate(job.settings["training"])
    try:
        loss = _fit(job, training, None).validation_loss
    except Diverged:
        loss = None
    write_json(job.out / "trial.json", {"validation_loss": loss, **training.model_dump()})


def train_run(job: Job) -> None:
    """The result is a run's folder, which `rearing score` takes."""
    tuned = read_json(job.inputs["tuned"] / "settings.json") if "tuned" in job.inputs else {}
    training = Training.model_validate(job.settings["training"] | tuned)
    kept = job.store.work(job.key) / SNAPSHOTS
    trained = _fit(job, training, kept)
    vocabulary, progress = trained.network.vocabulary, trained.progress
    save_network(job.out, trained.network, _network(job), vocabulary)
    for update in map(int, progress.snapshots):
        (job.out / SNAPSHOTS).mkdir(exist_ok=True)
        shutil.copy(snapshot_path(kept, update), job.out / SNAPSHOTS)
    shutil.copy(job.inputs["tokens"] / "tokenizer.json", job.out)
    np.save(
        job.out / "counts.npy",
        condition_tokens(job.inputs["tokens"], job.inputs.get("edit")).counts(vocabulary),
    )
    pd.DataFrame(progress.log).to_csv(job.out / "log.csv", index=False)
    early = progress.stopped_early(training)
    summary = {
        "parameters": sum(parameter.numel() for parameter in trained.network.parameters()),
        "learning_rate": training.learning_rate,
        "batch_tokens": training.batch_tokens,
        "updates": progress.updates,
        "tokens_trained": progress.tokens,
        "validation_loss": trained.validation_loss,
        "stopped": "early" if early else "limit",
        "still_improving": not early and progress.still_improving(),
        "seconds": round(progress.seconds, 1),
        "threads": progress.threads,
        "device": ", then ".join(progress.devices),
        "precision": ", then ".join(progress.precisions),
    }
    record = {"seed": job.settings["seed"], "training": training.model_dump(), "torch": torch.__version__}
    record |= {"summary": summary, "kept_update": trained.kept_update, "snapshots": progress.snapshots}
    write_json(job.out / "run.json", record)


def exposure(job: Job) -> None:
    """How many instances of each construction the kept weights were trained on, whole."""
    run = read_json(job.inputs["run"] / "run.json")
    tokens = condition_tokens(job.inputs["tokens"], job.inputs.get("edit"))
    instances = pd.read_parquet(job.inputs["verify"] / "instances.parquet")
    spans = instances[["start", "end"]].to_numpy(np.int64)
    seen = Batches(tokens, Training.model_validate(run["training"])).times_seen(
        run["seed"], run["kept_update"], spans
    )
    of = {name: (instances["construction"] == name).to_numpy() for name in job.settings["constructions"]}
    rows = [(name, mask.sum(), seen[mask].sum()) for name, mask in of.items()]
    pd.DataFrame(rows, columns=["construction", "in_corpus", "seen"]).to_parquet(
        job.out / "instances.parquet"
    )


def _network(job: Job) -> NetworkSettings:
    return network_settings(job.settings["network"])


def _fit(job: Job, training: Training, snapshots: Path | None) -> Trained:
    torch.set_num_threads(job.threads)
    folder = job.inputs["tokens"]
    vocabulary = load_tokenizer(folder / "tokenizer.json").get_vocab_size()
    text, validation = condition_tokens(folder, job.inputs.get("edit")), read_tokens(folder / "validation")
    return train(
        lambda: build(_network(job), vocabulary),
        text,
        validation,
        training,
        job.settings["seed"],
        job.store.work(job.key) / "checkpoint.safetensors",
        job.progress,
        should_stop=job.should_stop,
        snapshots=snapshots,
        device=job.device,
    )
