"""Checking that every utterance fits a model that reads them whole. Only the tokenizer can tell."""

from rearing.inputs.yamlfile import Strict
from rearing.models.architectures import Architecture
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.planned import open_corpus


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
