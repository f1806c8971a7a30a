"""Estimating an n-gram model on one condition, and scoring it."""

import shutil
import time
from functools import partial

import numpy as np
import pandas as pd

from rearing.corpus.tokenizer import load_tokenizer
from rearing.files import write_json
from rearing.models.ngram import estimate, save_ngram
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.ngram import load_ngram_run
from rearing.study.engine.worker import Job
from rearing.study.tasks.stored import condition_tokens
from rearing.study.tasks.verdicts import write_perplexity, write_verdicts
from rearing.tokens import Tokens, read_tokens


def estimate_run(job: Job) -> None:
    """The result is a run's folder, which `rearing score` takes."""
    started, folder = time.monotonic(), job.inputs["tokens"]
    vocabulary = load_tokenizer(folder / "tokenizer.json").get_vocab_size()
    text = condition_tokens(folder, job.inputs.get("edit"))
    ngram = estimate(text, vocabulary, job.settings["order"])
    save_ngram(job.out, ngram)
    shutil.copy(folder / "tokenizer.json", job.out)
    np.save(job.out / "counts.npy", text.counts(vocabulary))
    summary = {
        "parameters": ngram.size,
        "tokens_trained": text.size,
        "validation_loss": ngram.loss(read_tokens(folder / "validation")),
        "seconds": round(time.monotonic() - started, 1),
    }
    write_json(job.out / "run.json", {"summary": summary, "notes": ngram.notes})


def score_run(job: Job) -> None:
    model = load_ngram_run(job.inputs["run"])
    write_perplexity(job, partial(_sentence_losses, model))
    write_verdicts(job, model)


def tally(job: Job) -> None:
    """Counting reads every instance once."""
    found = pd.read_parquet(job.inputs["verify"] / "instances.parquet")["construction"].value_counts()
    rows = [(name, found.get(name, 0), found.get(name, 0)) for name in job.settings["constructions"]]
    pd.DataFrame(rows, columns=["construction", "in_corpus", "seen"]).to_parquet(
        job.out / "instances.parquet"
    )


def _sentence_losses(model: Model, sentences: Tokens) -> pd.DataFrame:
    sequences = [(*model.start, *ids.tolist()) for ids in np.split(sentences.stored, sentences.starts[1:])]
    return pd.DataFrame({"nats": [-logprobs.sum() for logprobs in model.logprobs(sequences)]})
