"""The checks that take seconds. They are made only for steps that are not cached yet."""

from collections.abc import Collection
from itertools import chain, islice
from pathlib import Path

from rearing.corpus.construction import load_construction
from rearing.corpus.detect import Detector
from rearing.corpus.read import read_utterances
from rearing.corpus.sentences import read_sentences
from rearing.errors import InputError
from rearing.grammar.generate import check
from rearing.models.build import check_length
from rearing.study.load import Study
from rearing.study.planning.languages import study_grammar
from rearing.study.planning.text import READ_TEXT
from rearing.study.schema.corpus import GrammarCorpus, TextCorpus
from rearing.study.steps import Plan, Step

# A search for a construction's first instance gives up after these. The `search` step then settles it.
_MAX_LINES = 200_000
_MAX_CANDIDATES = 400
_BATCH = 50


def check_study(study: Study, plan: Plan, finished: Collection[str], everything: bool = False) -> None:
    corpus = study.settings.corpus
    if corpus is None:
        return
    steps = [step for step in plan.steps.values() if everything or step.name not in finished]
    if isinstance(corpus, GrammarCorpus):
        grammar = study_grammar(study, corpus)
        for step in steps:
            if step.kind == "language":
                with study.at("corpus"):
                    check(grammar.language(step.settings["code"]))
        return
    for step in steps:
        if step.kind == "search":
            _check_construction(step, corpus, plan)
    if any(step.kind in ("trial", "train") for step in steps):
        _check_utterance_lengths(study, corpus, plan)


def _texts(corpus: TextCorpus, plan: Plan, *roles: str) -> chain[str]:
    """The user's text, and all that is injected into it."""
    files = [Path(path) for role in roles for path in plan.steps[READ_TEXT].files[role]]
    injected = dict.fromkeys(
        (step.files[f"inject:{index}"][0], edit["column"])
        for step in plan.steps.values()
        for index, edit in enumerate(step.settings.get("edits", []))
        if f"inject:{index}" in step.files
    )
    sentences = (read_sentences(Path(file), column) for file, column in injected)
    return chain(*sentences, (utterance.text for utterance in read_utterances(files, corpus.split_sentences)))


def _check_construction(step: Step, corpus: TextCorpus, plan: Plan) -> None:
    path = Path(step.files["constructions"][0])
    detector = Detector(load_construction(path), corpus.pipeline)
    detector.check_examples()
    texts = _texts(corpus, plan, "text")
    candidates = islice(filter(detector.passes_filter, islice(texts, _MAX_LINES)), _MAX_CANDIDATES)
    while batch := list(islice(candidates, _BATCH)):
        if any(detector.find(batch)):
            return
    if next(texts, None) is None:
        raise InputError("the pattern matches nothing in the study's text. Try it with `rearing find`.", path)


def _check_utterance_lengths(study: Study, corpus: TextCorpus, plan: Plan) -> None:
    """A model that reads whole utterances must have room for the longest. It has at least a token a word."""
    whole = [name for name in study.networks if study.training(name).sequences == "sentences"]
    if whole:
        words = max(len(text.split()) for text in _texts(corpus, plan, "text", "validation"))
        for name in whole:
            with study.at("models", name):
                check_length(study.network(name), words + 1, study.training(name).batch_tokens)
