"""Checking that a network fits its corpora. Only the tokenizer can tell how long their utterances are."""

from rearing.inputs.yamlfile import Strict
from rearing.models.architectures import Architecture
from rearing.study.engine.plan import Plan
from rearing.study.engine.worker import Job
from rearing.study.file.networks import CheckedNetwork
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.drawing import with_seed
from rearing.study.steps.runs.stages import Stage
from rearing.training.settings import check_training


class CheckLengths(Strict):
    """It writes nothing. Each corpus is given with its name after its roles, as in `tokens:NAME`."""

    network: Architecture
    batch_tokens: int

    def run(self, job: Job) -> None:
        longest: dict[int, int] = {}  # By the size of the vocabulary.
        for name in job.inputs_of("tokens"):
            corpus = open_corpus(job, f":{name}")
            length = int(max(corpus.training.lengths.max(), corpus.validation.lengths.max()))
            longest[corpus.vocabulary] = max(length, longest.get(corpus.vocabulary, 0))
        for vocabulary, length in longest.items():
            self.network.check_length(length, self.batch_tokens, vocabulary)


def plan_length_check(
    plan: Plan, name: str, network: CheckedNetwork, stages: list[Stage], tried_batch: int | None
) -> None:
    """Refuses now what the corpora's sizes already rule out, and adds a step to check the rest.

    `tried_batch` is the largest `batch_tokens` that the network's tuning tries, if it searches that.
    """
    checked, unknown, batch_tokens = set(), {}, 0
    for stage in stages:
        corpus, training = stage.corpus, network.training_in(stage.settings)
        block, batch = network.block_length_in(stage.settings), tried_batch or training.batch_tokens
        names_parts = bool({"embeddings", "body"} & {*stage.reset, *stage.freeze})
        names_parts = names_parts or training.optimizer == "muon"  # It leaves the embeddings to AdamW.
        names_parts = names_parts or bool(stage.new_words or network.new_words)
        case = (corpus.vocabulary, block, corpus.longest, batch, names_parts)
        with network.scope.at():
            check_training(training)
            if case not in checked:  # A check may build the network, and a sweep has thousands of stages.
                checked.add(case)
                _check_sizes(network.architecture, stage, block, batch, names_parts)
        if block is None and corpus.longest is None:
            label = with_seed(corpus.name, corpus.seed)
            unknown.update({f"{role}:{label}": need for role, need in corpus.training.items()})
            batch_tokens = max(batch_tokens, training.batch_tokens)
    if unknown:
        settings = CheckLengths(network=network.architecture, batch_tokens=batch_tokens)
        plan.add("lengths", f"check lengths for {name}", settings, unknown)


def _check_sizes(
    architecture: Architecture, stage: Stage, block: int | None, batch: int, names_parts: bool
) -> None:
    vocabulary = stage.corpus.vocabulary
    sized = architecture.sized_for(stage.final.vocabulary) if stage.final else architecture
    sized.parameter_count(vocabulary)
    for length in (block, stage.corpus.longest):
        if length:
            sized.check_length(length, batch, vocabulary)
    if names_parts:
        sized.check_parts(vocabulary)
