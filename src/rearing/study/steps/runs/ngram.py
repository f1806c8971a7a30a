"""Estimating an n-gram model on each condition. It has seeds only if they draw their own corpora."""

import shutil
import time
from collections.abc import Mapping
from itertools import product

import numpy as np

from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.models.ngram import estimate, save_ngram
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.worker import Job
from rearing.study.file.models import NgramModel
from rearing.study.file.top_level import MAX_RUNS
from rearing.study.steps.corpora.planned import PlannedCorpora, open_corpus
from rearing.study.steps.drawing import with_seed
from rearing.study.steps.runs.exposure import Tally
from rearing.study.steps.runs.record import RunRecord, Summary
from rearing.study.steps.runs.score import plan_scores
from rearing.study.steps.tests.plan import PlannedTest


class Estimate(Strict):
    """The result is a run's folder, which `rearing score` takes."""

    order: int

    def run(self, job: Job) -> None:
        started, corpus = time.monotonic(), open_corpus(job)
        ngram = estimate(corpus.training, corpus.vocabulary, self.order)
        save_ngram(job.out, ngram)
        shutil.copy(corpus.tokenizer_file, job.out)
        np.save(job.out / "counts.npy", corpus.training.counts(corpus.vocabulary))
        summary = Summary(
            parameters=ngram.size,
            tokens_trained=corpus.training.size,
            validation_loss=ngram.loss(corpus.validation),
            seconds=round(time.monotonic() - started, 1),
        )
        RunRecord(summary=summary, notes=list(ngram.notes)).write(job.out)


def plan_ngrams(
    plan: Plan,
    scope: Scope,
    models: Mapping[str, NgramModel],
    corpora: PlannedCorpora,
    tests: dict[str, PlannedTest],
    constructions: list[str],
) -> None:
    """Adds a run of each n-gram model on the corpus that each condition ends on.

    Seeds that share a corpus have a run each, of the same steps.
    """
    conditions = corpora.first
    count = len(models) * len(conditions) * len(corpora.by_seed)
    if count > MAX_RUNS:
        raise scope.error(f"the study has {count:,} n-grams, over the limit of {MAX_RUNS:,}. Split it.")
    if models and any(len(phases) > 1 for phases in conditions.values()):
        scope.warn(
            "An n-gram model has no phases: it is estimated on the corpus of a condition's last phase alone."
        )
    if models and any(phases[-1].settings.own_training() for phases in conditions.values()):
        scope.warn("An n-gram model has no budget or training settings: it reads its whole corpus once.")
    for seed, drawn in corpora.by_seed.items():
        for (condition, phases), (name, model) in product(drawn.items(), models.items()):
            corpus = phases[-1].corpus
            label = with_seed(f"{condition} / {name}", corpus.seed)
            counted = plan.add("ngram", f"estimate {label}", Estimate(order=model.order), corpus.training)
            steps = {
                "train": counted.name,
                **plan_scores(plan, label, counted.need(), corpus, tests, network=False),
            }
            if corpus.verify:
                tally = Tally(constructions=constructions)
                steps["exposure"] = plan.add("tally", f"count {label}", tally, {"verify": corpus.verify}).name
            plan.runs.append(Run(condition, name, seed, steps))
