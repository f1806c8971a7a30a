"""Training on lines that are pairs, with the loss on the second part alone."""

from collections.abc import Iterable, Mapping, Sequence

from tokenizers import Tokenizer

from rearing.analysis.questions.question import LOSSES, Question
from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.plan import Plan
from rearing.study.engine.worker import Job
from rearing.study.file.networks import CheckedNetwork
from rearing.study.file.new_words import token_of
from rearing.study.steps.corpora.planned import open_corpus
from rearing.study.steps.drawing import with_seed
from rearing.study.steps.runs.stages import Stage
from rearing.study.steps.tests.plan import PlannedTest


def separator_tokens(tokenizer: Tokenizer, words: Sequence[str]) -> list[int]:
    """The token of each word of `loss_after`."""
    tokens = []
    for word in words:
        token = token_of(tokenizer, word)
        if token is None:
            raise InputError(
                f"`loss_after` names '{word}', which is not one token. Check its spelling. For a text, "
                "list it under `tokenizer.tokens`, or under a continued model's `new_words`."
            )
        tokens.append(token)
    return tokens


class CheckSeparators(Strict):
    """It writes nothing."""

    words: list[str]

    def run(self, job: Job) -> None:
        corpus = open_corpus(job)
        counts = corpus.training.counts(corpus.vocabulary)
        if not counts[separator_tokens(corpus.tokenizer, self.words)].any():
            raise InputError(
                f"no line has a word of `loss_after`, such as '{self.words[0]}'. Check its spelling, or give "
                "the key only to the phases that have pairs."
            )


def plan_separator_checks(plan: Plan, model: str, network: CheckedNetwork, stages: Iterable[Stage]) -> None:
    """Adds a step for each corpus that the network is to read as pairs."""
    for stage in stages:
        if words := network.training_in(stage.settings).loss_after:
            if "masked" in network.architecture.objective.ways:
                raise network.scope.error("`loss_after` needs the causal objective. Remove one of the two.")
            what = f"find {' '.join(words)} in {stage.corpus.name}" + (
                f" for {model}" if network.earlier else ""
            )
            name = with_seed(f"{what}, to part its lines", stage.corpus.seed)
            plan.add("separators", name, CheckSeparators(words=words), stage.corpus.training)


def check_no_perplexity(scope: Scope, plan: Plan, tests: Mapping[str, PlannedTest]) -> None:
    """A model that never learned to predict the first parts has no perplexity on whole lines."""
    with_items = {facts.get("of") for facts in plan.tests.values()}
    for name, model in plan.settings["models"].items():
        if not model.get("learns_second_parts"):
            continue
        fault = f"'{name}' learns only what follows the words of `loss_after`, so it has no perplexity."
        for test in tests.keys() - with_items:
            raise scope.error(f"{fault} Remove this set, or that key.", "tests", test)
        for question in map(Question.from_plain, plan.design["questions"]):
            if question.outcome in LOSSES and any(term.model == name for term, _ in question.terms):
                fix = "Ask for the `score` of a test of generation."
                raise scope.error(f"{fault} {fix}", "questions", question.name)
