"""The tables that scoring any kind of model leaves: its scores, its verdicts and its perplexities."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.analysis.perplexity import PARTS
from rearing.files import read_json
from rearing.scoring.items.suite import Suite, read_suite, suite_of
from rearing.scoring.measures.accuracy import judge, possible_metric
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.contract import Model
from rearing.study.engine.worker import Job
from rearing.tokens import Tokens, read_tokens

_PAIRS = {"metric": "logprob", "end": True}  # The rule for a language's own pairs.

Suites = dict[str, Suite]
SentenceLosses = Callable[[Tokens], pd.DataFrame]


def job_suites(job: Job) -> Suites:
    """The study's tests, and the pairs of the run's language."""
    suites = {name: read_suite(path) for name, path in job.inputs_of("items").items()}
    if "language" in job.inputs and (path := job.inputs["language"] / "pairs.parquet").exists():
        suites |= {
            str(name): suite_of(rows) for name, rows in pd.read_parquet(path).groupby("test", sort=False)
        }
    return suites


def score_suites(job: Job, model: Model, suites: Suites) -> dict[str, pd.DataFrame]:
    bos = job.settings.get("bos", True)
    return {
        name: score_items(model, suite.items, bos, _rule(job, name)["end"]) for name, suite in suites.items()
    }


def judge_suites(job: Job, suites: Suites, scores: dict[str, pd.DataFrame]) -> pd.DataFrame:
    verdicts = []
    for name, suite in suites.items():
        metric = possible_metric(scores[name], _rule(job, name)["metric"])
        verdicts.append(judge(suite, scores[name], metric).assign(test=name, metric=metric))
    return pd.concat(verdicts)


def write_scores(job: Job, suites: Suites, scores: dict[str, pd.DataFrame]) -> None:
    if suites:
        every = pd.concat(table.assign(test=name) for name, table in scores.items())
        every.to_parquet(job.out / "scores.parquet", index=False)
        judge_suites(job, suites, scores).to_parquet(job.out / "items.parquet", index=False)


def write_verdicts(job: Job, model: Model) -> None:
    suites = job_suites(job)
    write_scores(job, suites, score_suites(job, model, suites))


def write_perplexity(job: Job, sentence_losses: SentenceLosses) -> None:
    """On a language's test sets, or else on the validation text."""
    if "language" in job.inputs:
        _score_sets(job, job.inputs["language"], sentence_losses)
    else:
        _validation_row(job).to_parquet(job.out / "perplexity.parquet")


def _rule(job: Job, test: str) -> dict:
    return job.settings["tests"].get(test, _PAIRS)


def _score_sets(job: Job, language: Path, sentence_losses: SentenceLosses) -> None:
    sets = read_json(language / "sets.json")["sets"]
    rows, by_length = [], []
    for number, described in enumerate(sets):
        job.progress(number, len(sets))
        sentences = read_tokens(language / described["stem"])
        losses = sentence_losses(sentences).assign(
            sentences=1, tokens=sentences.lengths, floor_nats=-np.load(language / f"{described['stem']}.npy")
        )
        total = losses.sum(skipna=False)
        row = _perplexity(described["name"], len(losses), sentences.size, total["nats"], described["bytes"])
        row |= {"floor": np.exp(total["floor_nats"] / sentences.size), "floor_exact": described["exact"]}
        rows.append(row | {part: total.get(part, np.nan) / sentences.size for part in PARTS})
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
