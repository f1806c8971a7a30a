"""The unigram and the trigram that stand beside every perplexity, whether or not the study lists them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rearing.analysis.perplexity import REFERENCES
from rearing.corpus.corpus import Corpus
from rearing.corpus.sets import OwnTests
from rearing.inputs.yamlfile import Strict
from rearing.models.ngram import Ngram, estimate
from rearing.scoring.items.suite import read_suite
from rearing.scoring.measures import MeasureInFile
from rearing.scoring.scorers.ngram import ngram_model
from rearing.study.engine.plan import Plan
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import PlannedCorpora, open_corpus
from rearing.study.steps.drawing import with_seed
from rearing.study.steps.tests.plan import PlannedTest
from rearing.tokens import Tokens

# A trigram of so many tokens takes about 1 GB. Many workers may each be making one.
MOST_TOKENS = 30_000_000


class ScoreReferences(Strict):
    """Writes references.parquet, with the `nats` and `tokens` of each `reference` on each `set`.

    A set of the study file's has a row for each `item`, as some may be set aside. Any other has one row.
    `share` is how much of the training text was read. The models are not kept, and no run needs this step.
    """

    validation: bool = True
    sets: dict[str, MeasureInFile] = {}

    def run(self, job: Job) -> None:
        corpus, parts = open_corpus(job), []
        training = _at_most(corpus.training, MOST_TOKENS)
        for reference, order in REFERENCES.items():
            ngram = estimate(training, corpus.vocabulary, order)
            parts += [rows.assign(reference=reference) for rows in self._losses(job, corpus, ngram)]
        table = pd.concat(parts) if parts else pd.DataFrame(columns=["set", "item", "reference"])
        table.assign(share=training.size / corpus.training.size).to_parquet(job.out / "references.parquet")

    def _losses(self, job: Job, corpus: Corpus, ngram: Ngram) -> Iterator[pd.DataFrame]:
        whole = {"validation": corpus.validation} if self.validation else {}
        if "own" in job.inputs:
            own = OwnTests(job.inputs["own"])
            whole.update({facts.name: own.sentences(facts) for facts in own.sets()})
        for name, text in whole.items():
            nats = ngram.loss(text) * text.size
            yield pd.DataFrame([{"set": name, "item": "", "tokens": text.size, "nats": nats}])
        for name, measure in self.sets.items():
            suite = read_suite(job.inputs[f"items:{name}"])
            losses = measure.measure(name, ngram_model(ngram, corpus.tokenizer), suite)["losses"]
            yield losses[["item", "tokens", "nats"]].assign(set=name)


def _at_most(text: Tokens, tokens: int) -> Tokens:
    """All of it, or a seeded sample of its utterances that has no more than so many tokens."""
    if text.size <= tokens:
        return text
    order = np.random.default_rng(0).permutation(len(text.lengths))
    fitting = np.searchsorted(np.cumsum(text.lengths[order], dtype=np.int64), tokens, side="right")
    kept = np.sort(order[: max(fitting, 1)])
    return Tokens(text.stored, text.added, text.sources[kept], text.lengths[kept])


def plan_references(plan: Plan, planned: PlannedCorpora, tests: dict[str, PlannedTest]) -> None:
    """Adds a step for each corpus that a condition ends on, and names it in the last phase's facts."""
    with_items = {facts.get("of") for facts in plan.tests.values()}
    sets = {name: test for name, test in tests.items() if name not in with_items}
    for seed, conditions in planned.by_seed.items():
        for condition, phases in conditions.items():
            corpus = phases[-1].corpus
            needs = {
                **corpus.training,
                **{f"items:{name}": one.items_for(corpus) for name, one in sets.items()},
            }
            if corpus.own_tests:
                needs["own"] = corpus.own_tests
            measures = {name: test.measure for name, test in sets.items()}
            settings = ScoreReferences(validation=corpus.scores_validation, sets=measures)
            name = with_seed(f"gauge {corpus.name} by a unigram and a trigram", corpus.seed)
            facts = plan.phases_of(condition, seed)
            facts[-1] = replace(facts[-1], references=plan.add("references", name, settings, needs).name)
