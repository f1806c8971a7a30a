"""Scoring one run: on the study's tests, and on its language's own sets and pairs."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from rearing.files import read_json
from rearing.models.network import Network
from rearing.models.saved import load_network
from rearing.scoring.accuracy import judge
from rearing.scoring.neural import load_run
from rearing.scoring.perplexity import PARTS, sentence_losses
from rearing.scoring.score import score_items
from rearing.scoring.suite import read_suite, suite_of
from rearing.study.worker import Job
from rearing.tokens import read_tokens

_PAIRS = {"metric": "logprob", "end": True}


def score_run(job: Job) -> None:
    torch.set_num_threads(job.threads)
    network = load_network(job.inputs["run"])
    model = load_run(job.inputs["run"], network)
    tests = {name: read_suite(path) for name, path in job.inputs_of("items").items()}
    if language := job.inputs.get("language"):
        _score_sets(network, len(model.start) - 1, language, job)
        if (language / "pairs.parquet").exists():
            pairs = pd.read_parquet(language / "pairs.parquet").groupby("test", sort=False)
            tests |= {str(name): suite_of(items) for name, items in pairs}
    else:
        _validation_row(job).to_parquet(job.out / "perplexity.parquet")
    scores, verdicts = [], []
    for name, suite in tests.items():
        rule = job.settings["tests"].get(name, _PAIRS)
        scores.append(score_items(model, suite.items, end=rule["end"]).assign(test=name))
        verdicts.append(judge(suite, scores[-1], rule["metric"]).assign(test=name))
    if tests:
        pd.concat(scores).to_parquet(job.out / "scores.parquet", index=False)
        pd.concat(verdicts).to_parquet(job.out / "items.parquet", index=False)


def _score_sets(network: Network, lead: int, language: Path, job: Job) -> None:
    classes, sets = np.load(language / "classes.npy"), read_json(language / "sets.json")["sets"]
    rows, by_length = [], []
    for number, described in enumerate(sets):
        job.progress(number, len(sets))
        sentences = read_tokens(language / described["stem"])
        losses = sentence_losses(network, sentences, classes, lead).assign(
            sentences=1, tokens=sentences.lengths, floor_nats=-np.load(language / f"{described['stem']}.npy")
        )
        total = losses.sum(skipna=False)
        row = _perplexity(described["name"], len(losses), sentences.size, total["nats"], described["bytes"])
        row |= {"floor": np.exp(total["floor_nats"] / sentences.size), "floor_exact": described["exact"]}
        rows.append(row | {part: total[part] / sentences.size for part in PARTS})
        grouped = losses.groupby(pd.Series(sentences.lengths - 1, name="length"))
        sums = grouped[["sentences", "tokens", "nats", "floor_nats"]].agg(lambda part: part.sum(skipna=False))
        by_length.append(sums.reset_index().assign(set=described["name"]))
    if sets:
        pd.DataFrame(rows).to_parquet(job.out / "perplexity.parquet")
        pd.concat(by_length).to_parquet(job.out / "lengths.parquet", index=False)


def _validation_row(job: Job) -> pd.DataFrame:
    """Natural text has no known floor and no classes. Its loss is the one that training measured."""
    text = read_tokens(job.inputs["tokens"] / "validation")
    nats = read_json(job.inputs["run"] / "run.json")["summary"]["validation_loss"] * text.size
    size = read_json(job.inputs["tokens"] / "validation.json")["bytes"]
    unknown = dict.fromkeys(["floor", *PARTS], np.nan) | {"floor_exact": False}
    return pd.DataFrame([_perplexity("validation", len(text.lengths), text.size, nats, size) | unknown])


def _perplexity(name: str, sentences: int, tokens: int, nats: float, size: int) -> dict[str, object]:
    counts = {"set": name, "sentences": sentences, "tokens": tokens, "nats": nats}
    return counts | {"perplexity": np.exp(nats / tokens), "bits_per_byte": nats / np.log(2) / size}
