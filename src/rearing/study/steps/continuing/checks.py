"""Making sure, before any training, that a new word is new and that a continued model can take the tests."""

from collections.abc import Iterable, Mapping

from rearing.errors import InputError
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.plan import Plan
from rearing.study.engine.worker import Job
from rearing.study.file.continued import tokens_of
from rearing.study.file.networks import CheckedNetwork
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.drawing import with_seed
from rearing.study.steps.runs.stages import Stage
from rearing.study.steps.tests.plan import PlannedTest


class CheckNewWords(Strict):
    """It writes nothing. The corpus is the one that is to `teach` the words, or else an earlier phase's."""

    words: list[str]
    teach: bool = False

    def run(self, job: Job) -> None:
        corpus = open_corpus(job)
        counts = corpus.training.counts(corpus.vocabulary)
        found = {word: counts[token] for word, token in tokens_of(corpus.tokenizer, self.words).items()}
        if self.teach and not any(found.values()):
            raise InputError(
                f"only new words may learn here, but the text has none, such as '{self.words[0]}'. "
                "Check their spelling and case. For a control that is not taught, leave out the phase."
            )
        for word, count in found.items():
            if count and not self.teach:
                raise InputError(
                    f"'{word}' is no new word: its count in an earlier phase's text is {count:,}. "
                    "Invent another, or remove it there."
                )


def plan_word_checks(plan: Plan, model: str, network: CheckedNetwork, stages: Iterable[Stage]) -> None:
    """Adds a step for each corpus that must lack a phase's new words, and each that must have some."""
    whose = f" for {model}" if network.earlier else ""
    for stage in stages:
        checks = [(stage.corpus, stage.taught, True)] if stage.settings.learns == "new_words" else []
        earlier = stage.previous if stage.new_words else None
        while earlier and earlier.corpus.vocabulary_id == stage.corpus.vocabulary_id:
            checks.append((earlier.corpus, stage.new_words, False))
            earlier = earlier.previous
        for corpus, words, teach in checks:
            if teach:
                words = list(dict.fromkeys([*network.new_words, *words]))
            what = f"{'find' if teach else 'look for'} {' '.join(words)} in {corpus.name}{whose}"
            settings = CheckNewWords(words=words, teach=teach)
            plan.add("novelty", with_seed(what, corpus.seed), settings, corpus.training)


def check_tests(name: str, network: CheckedNetwork, tests: Mapping[str, PlannedTest]) -> None:
    """A continued model's tokenizer is known already, so its tests need not wait for a step."""
    assert network.earlier
    limit = network.with_frame(network.earlier.longest_scored)
    for test_name, test in tests.items():
        try:
            test.measure.check_scorable(test.suite, network.earlier.tokenizer, {name: limit} if limit else {})
        except InputError as error:
            raise network.scope.error(f"in the test '{test_name}', {error}") from None
