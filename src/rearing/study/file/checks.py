"""The checks that take seconds. They are made only for steps that are not cached yet."""

from collections.abc import Collection
from itertools import chain, islice, starmap
from pathlib import Path

from rearing.corpus.constructions.detect import Detector, checked_detectors
from rearing.corpus.formats.utterances import read_utterances
from rearing.errors import InputError
from rearing.languages.categorial.sampling.generate import check
from rearing.models.build import check_length
from rearing.study.engine.plan import Plan, Step
from rearing.study.file.corpus import GrammarCorpus, TextCorpus
from rearing.study.file.load import Study
from rearing.study.planning.languages import study_grammar
from rearing.study.planning.text import READ_TEXT
from rearing.study.tasks.stored import injected_sentences, step_constructions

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
    if searches := [step for step in steps if step.kind == "search"]:
        _check_constructions(searches, corpus, study.folder_or_name(corpus.pipeline), plan)
    if any(step.kind in ("trial", "train") for step in steps):
        _check_utterance_lengths(study, corpus, plan)


def _texts(corpus: TextCorpus, plan: Plan, *roles: str) -> chain[str]:
    """The user's text, and all that is injected into it."""
    files = [Path(path) for role in roles for path in plan.steps[READ_TEXT].files[role]]
    injections = {
        (edit["content"], edit["column"], edit["count"]): (step, index)
        for step in plan.steps.values()
        for index, edit in enumerate(step.settings.get("edits", []))
        if f"inject:{index}" in step.files
    }
    injected = chain.from_iterable(starmap(injected_sentences, injections.values()))
    return chain(
        injected, (one.text for one in read_utterances(files, corpus.split_sentences, corpus.column))
    )


def _check_constructions(searches: list[Step], corpus: TextCorpus, pipeline: str, plan: Plan) -> None:
    constructions = [one for step in searches for one in step_constructions(step)]
    files = [Path(path) for path in plan.steps[READ_TEXT].files["text"]]
    kinds = {edit["kind"] for step in plan.steps.values() for edit in step.settings.get("edits", [])}
    with checked_detectors(constructions, files, pipeline) as detectors:
        # A construction may be named to count what these two edits make.
        for detector in () if kinds & {"reorder", "rewrite"} else detectors:
            _check_found(detector, corpus, plan)


def _check_found(detector: Detector, corpus: TextCorpus, plan: Plan) -> None:
    texts = _texts(corpus, plan, "text")
    candidates = islice(filter(detector.passes_filter, islice(texts, _MAX_LINES)), _MAX_CANDIDATES)
    while batch := list(islice(candidates, _BATCH)):
        if any(detector.find(batch)):
            return
    if next(texts, None) is None:
        fault = f"'{detector.construction.name}' matches nothing in the study's text. Try `rearing find`."
        raise InputError(fault, detector.construction.files[0])


def _check_utterance_lengths(study: Study, corpus: TextCorpus, plan: Plan) -> None:
    """A model that reads whole utterances must have room for the longest. It has at least a token a word."""
    whole = [name for name in study.networks if study.training(name).sequences == "sentences"]
    if whole:
        words = max(len(text.split()) for text in _texts(corpus, plan, "text", "validation"))
        for name in whole:
            with study.at("models", name):
                check_length(study.network(name), words + 1, study.training(name).batch_tokens)
