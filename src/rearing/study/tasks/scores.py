"""Scoring a network: a run of the study, with its snapshots, or a pretrained model."""

import numpy as np
import pandas as pd
import torch

from rearing.errors import InputError
from rearing.files import read_json
from rearing.models.saved import load_network, load_snapshot, snapshots
from rearing.scoring.measures.perplexity import sentence_losses
from rearing.scoring.scorers.neural import load_run
from rearing.scoring.scorers.pretrained import load_pretrained
from rearing.scoring.scorers.revision import pretrained_revision
from rearing.study.engine.worker import Job
from rearing.study.tasks.verdicts import (
    job_suites,
    judge_suites,
    score_suites,
    write_perplexity,
    write_verdicts,
)
from rearing.tokens import Tokens

_STEP = ["test", "item", "cluster", "correct"]


def score_run(job: Job) -> None:
    torch.set_num_threads(job.threads)
    folder = job.inputs["run"]
    network = load_network(folder, run_code=True)  # Any code in it is the study's own.
    model = load_run(folder, network, job.device)

    def losses(sentences: Tokens) -> pd.DataFrame:
        classes = np.load(job.inputs["language"] / "classes.npy")
        return sentence_losses(network, sentences, classes, len(model.start) - 1)

    write_perplexity(job, losses)
    write_verdicts(job, model)
    if (earlier := snapshots(folder)) and (suites := job_suites(job)):
        run, steps = read_json(folder / "run.json"), []
        for update, path in earlier.items():
            load_snapshot(network, path)
            verdicts = judge_suites(job, suites, score_suites(job, model, suites))
            steps.append(verdicts[_STEP].assign(update=update, tokens=run["snapshots"][str(update)]))
        if run["kept_update"] not in earlier:
            log = pd.read_csv(folder / "log.csv").set_index("update")
            kept = {"update": run["kept_update"], "tokens": log["tokens"][run["kept_update"]]}
            steps.append(pd.read_parquet(job.out / "items.parquet", columns=_STEP).assign(**kept))
        pd.concat(steps).to_parquet(job.out / "snapshots.parquet", index=False)


def score_pretrained(job: Job) -> None:
    torch.set_num_threads(job.threads)
    name = job.settings["name"]
    model = load_pretrained(name, job.device)
    if pretrained_revision(name) != job.settings["revision"]:
        raise InputError(f"'{name}' changed while the study ran. Run the same command again.")
    write_verdicts(job, model)
