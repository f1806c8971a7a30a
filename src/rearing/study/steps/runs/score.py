"""Scoring a run of the study: on one test, or on the text that comes with its corpus."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rearing.analysis.perplexity import PARTS
from rearing.corpus.sets import UNENDED, OwnTests
from rearing.inputs.yamlfile import Strict
from rearing.models.objectives import Way
from rearing.scoring.items.suite import Suite, read_suite, suite_of
from rearing.scoring.measures import MeasureInFile
from rearing.scoring.measures.item_test import Test
from rearing.scoring.measures.unknown import unknown_in_test
from rearing.scoring.measures.word_surprisals import WORDS, write_words
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.window import sliding_logprobs
from rearing.study.engine.plan import Need, Plan
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import PlannedCorpus, open_corpus
from rearing.study.steps.runs.record import RunRecord
from rearing.study.steps.tests.plan import PlannedTest
from rearing.tokens import Tokens

if TYPE_CHECKING:
    from rearing.models.network import Network

Tables = dict[str, pd.DataFrame]
_AT_EACH_SNAPSHOT = ["test", "item", "cluster", "correct"]


@dataclass(frozen=True)
class OpenRun:
    """A run of the study, ready to score."""

    folder: Path
    model: Model
    network: "Network | None" = None  # An n-gram has none.


class TakeTest(Strict):
    """Writes the measure's tables, with its words, and snapshots.parquet if the run kept any."""

    test: str
    measure: MeasureInFile
    scored_as: Way = "causal"

    def run(self, job: Job) -> None:
        run, suite = open_run(job, self.scored_as), read_suite(job.inputs["items"])
        measure = partial(self.measure.measure, self.test, run.model, suite)
        write_tables(job.out, _with_snapshots(run, measure))
        write_tables(job.out, unknown_in_test(self.test, run.model.tokenizer, suite))


class ScoreCorpus(Strict):
    """Writes perplexity.parquet, for the validation text and the source's own sets, and its pairs' tables."""

    validation: bool = True
    scored_as: Way = "causal"

    def run(self, job: Job) -> None:
        learned_lines = not RunRecord.read(job.inputs["run"]).training.get("loss_after")
        has_perplexity = self.scored_as == "causal" and learned_lines
        rows = [_validation_row(job)] if self.validation and has_perplexity else []
        tables: Tables = {}
        if "own" in job.inputs:
            run, own = open_run(job, self.scored_as), OwnTests(job.inputs["own"])
            set_rows, by_length = _score_sets(job, run, own) if has_perplexity else ([], [])
            rows += set_rows
            if by_length:
                tables["lengths"] = pd.concat(by_length)
            tables.update(_with_snapshots(run, partial(_score_pairs, run.model, own)))
        if rows:
            tables["perplexity"] = pd.DataFrame(rows)
        write_tables(job.out, tables)


def plan_scores(
    plan: Plan,
    label: str,
    run: Need,
    corpus: PlannedCorpus,
    tests: dict[str, PlannedTest],
    network: bool,
    scored_as: Way = "causal",
) -> dict[str, str]:
    """Adds the steps that score a run, which is a `network`'s or an n-gram's. Gives their names, by role.

    Each test has a step of its own, so that a changed test scores no other again.
    """
    steps = {}
    for name, test in tests.items():
        settings = TakeTest(test=name, measure=test.measure, scored_as=scored_as)
        needs = {"run": run, "items": test.items_for(corpus)}
        step = plan.add("test" if network else "lookup", f"test {label} on {name}", settings, needs)
        steps[f"test:{name}"] = step.name
    needs = {"run": run}
    if corpus.scores_validation:
        needs.update({role: need for role, need in corpus.training.items() if role != "edit"})
    if corpus.own_tests:
        needs["own"] = corpus.own_tests
    own = ScoreCorpus(validation=corpus.scores_validation, scored_as=scored_as)
    steps["score"] = plan.add("score" if network else "query", f"score {label}", own, needs).name
    return steps


def write_tables(folder: Path, tables: Tables) -> None:
    """Stores each table as NAME.parquet, but for the words, which are no table of results."""
    for name, table in tables.items():
        if name == WORDS:
            write_words(folder, table)
        else:
            table.to_parquet(folder / f"{name}.parquet", index=False)


def perplexity_row(name: str, sentences: int, tokens: int, nats: float, size: int) -> dict[str, object]:
    """A row of the table `perplexity`, for a set of `size` bytes whose floor is not known."""
    return {
        "set": name,
        "sentences": sentences,
        "tokens": tokens,
        "nats": nats,
        "perplexity": np.exp(nats / tokens),
        "bits_per_byte": nats / np.log(2) / size,
        "floor": np.nan,
        "floor_exact": False,
        **dict.fromkeys(PARTS, np.nan),
    }


def open_run(job: Job, way: Way = "causal") -> OpenRun:
    """The run that a step was given as `run`."""
    folder = job.inputs["run"]
    if (folder / "ngram.json").exists():
        from rearing.scoring.scorers.ngram import load_ngram_run

        return OpenRun(folder, load_ngram_run(folder))
    import torch

    from rearing.models.saved import load_network
    from rearing.scoring.scorers.neural import load_run

    torch.set_num_threads(job.threads)
    network = load_network(folder, run_code=True)  # Any code in it is the study's own.
    return OpenRun(folder, load_run(folder, network, job.device, way), network)


def _with_snapshots(run: OpenRun, measure: Callable[..., Tables]) -> Tables:
    """The tables of the kept weights, and the verdicts at each snapshot. The network is left changed."""
    tables, record = measure(words=True), RunRecord.read(run.folder)
    if run.network is None or not record.snapshots or "items" not in tables:
        return tables
    from rearing.models.saved import load_snapshot, snapshots

    verdicts = []
    for update, path in snapshots(run.folder).items():
        load_snapshot(run.network, path)
        items = measure(words=False)["items"][_AT_EACH_SNAPSHOT]
        verdicts.append(items.assign(update=update, tokens=record.snapshots[str(update)]))
    if str(record.kept_update) not in record.snapshots:
        tokens = pd.read_csv(run.folder / "log.csv").set_index("update")["tokens"][record.kept_update]
        verdicts.append(tables["items"][_AT_EACH_SNAPSHOT].assign(update=record.kept_update, tokens=tokens))
    return {**tables, "snapshots": pd.concat(verdicts)}


def own_pairs_test(items: pd.DataFrame) -> tuple[Test, Suite]:
    """How a set of a source's pairs is scored: with their ends, unless they are only starts of lines."""
    is_unended = UNENDED in items and items[UNENDED].all()
    measure = Test(items=["pairs"], metric="logprob", end=not is_unended)
    return measure, suite_of(items.drop(columns=UNENDED, errors="ignore"))


def _score_pairs(model: Model, own: OwnTests, words: bool) -> Tables:
    parts: dict[str, list[pd.DataFrame]] = {}
    for name, items in own.pairs().items():
        measure, suite = own_pairs_test(items)
        for kind, table in measure.measure(name, model, suite, words=words).items():
            parts.setdefault(kind, []).append(table)
    return {kind: pd.concat(tables) for kind, tables in parts.items()}


def _validation_row(job: Job) -> dict[str, object]:
    """Its loss is the one that training measured."""
    corpus = open_corpus(job)
    text, facts = corpus.validation, corpus.validation_facts
    assert facts, "a trained tokenizer stores them"
    nats = RunRecord.read(job.inputs["run"]).summary.validation_loss * text.size
    return perplexity_row("validation", len(text.lengths), text.size, nats, facts.bytes)


def _score_sets(job: Job, run: OpenRun, own: OwnTests) -> tuple[list[dict[str, object]], list[pd.DataFrame]]:
    """A row for each set, and its table by the length of the sentences."""
    sets, rows, by_length = own.sets(), [], []
    for number, facts in enumerate(sets):
        job.progress(number, len(sets))
        sentences = own.sentences(facts)
        losses = sentence_losses(run, sentences, own.classes())
        losses = losses.assign(sentences=1, tokens=sentences.lengths, floor_nats=-own.logprobs(facts))
        total = losses.sum(skipna=False)
        row = perplexity_row(facts.name, len(losses), sentences.size, total["nats"], facts.bytes)
        row.update(floor=np.exp(total["floor_nats"] / sentences.size), floor_exact=facts.exact)
        row.update({part: total.get(part, np.nan) / sentences.size for part in PARTS})
        rows.append({**row, "text": facts.subset} if facts.subset else row)
        grouped = losses.groupby(pd.Series(sentences.lengths - 1, name="length"))
        sums = grouped[["sentences", "tokens", "nats", "floor_nats"]].agg(lambda part: part.sum(skipna=False))
        by_length.append(sums.reset_index().assign(set=facts.name))
    return rows, by_length


def sentence_losses(run: OpenRun, sentences: Tokens, classes: np.ndarray | None) -> pd.DataFrame:
    """Each sentence's `nats`, and for a network whose tokens have classes, the parts that they split into."""
    if run.network is not None and classes is not None:
        from rearing.scoring.measures import perplexity

        return perplexity.sentence_losses(run.network, sentences, classes, len(run.model.start) - 1)
    each = [tuple(ids.tolist()) for ids in np.split(sentences.stored, sentences.starts[1:])]
    return pd.DataFrame({"nats": [-logprobs.sum() for logprobs in sliding_logprobs(run.model, each)]})
