"""The checks that take seconds. Each is made only if the work that it guards is not cached yet."""

import logging
from collections.abc import Collection, Iterator
from itertools import chain, islice

from rearing.corpus.constructions.detect import Detector, checked_detectors
from rearing.errors import InputError
from rearing.study.engine.plan import Plan
from rearing.study.engine.pool import visible_cards
from rearing.study.file.load import Study
from rearing.study.file.recipes import Corpora, Recipe
from rearing.study.steps.corpora.source import source_step_name
from rearing.study.steps.tests.untrained_words import untrained_words

# A search for a construction's first instance gives up after these. The `search` step then settles it.
_MAX_LINES = 200_000
_MAX_CANDIDATES = 400
_BATCH = 50


def check_study(study: Study, plan: Plan, finished: Collection[str], everything: bool = False) -> None:
    """Raises an InputError for what would fail later. With `everything`, cached searches and fits are too."""
    corpora = study.corpora
    to_do = {name: step.kind for name, step in plan.steps.items() if everything or name not in finished}
    for ingredient in corpora.ingredients:
        if source_step_name(ingredient, corpora) not in finished:
            ingredient.checked.check_thoroughly()
        if "regenerate" in to_do.values():
            ingredient.checked.check_regenerating()
    # A continued model knows words that its corpus lacks.
    from_scratch = not study.networks or not all(network.earlier for network in study.networks.values())
    if "language" in to_do.values() and from_scratch:
        for warning in untrained_words(corpora, study.scope, study.settings.tests):
            logging.getLogger("rearing").warning(warning)
    if "search" in to_do.values():
        _check_constructions(corpora)
    if {"trial", "train"} & set(to_do.values()):
        _check_utterance_lengths(study)
        _check_bfloat16(study, everything)


def _known_lines(recipes: list[Recipe]) -> Iterator[str]:
    """All that is injected, and the lines of those sources that can give them before any work."""
    injected = {}
    for recipe in recipes:
        for edit in recipe.edits("train"):
            if edit.facts.new_lines:
                injected[edit.facts.new_lines.model_dump_json()] = edit.facts.new_lines
    yield from chain.from_iterable(lines.read() for lines in injected.values())
    for ingredient in dict.fromkeys(one for recipe in recipes for one in recipe.unedited.ingredients):
        yield from ingredient.checked.lines() if ingredient.checked.lines else ()


def _check_constructions(corpora: Corpora) -> None:
    constructions = list(corpora.constructions.by_name.values())
    pipeline = corpora.scope.folder_or_name(corpora.settings.pipeline)
    # A construction may be named to count what an edit makes, or what a source has yet to generate.
    rewords = any(edit.facts.rewords_as for recipe in corpora.recipes for edit in recipe.edits("train"))
    treebanks = list(dict.fromkeys(tuple(one.checked.treebank) for one in corpora.ingredients))
    all_known = all(one.checked.lines for one in corpora.ingredients) and len(treebanks) == 1
    for treebank in treebanks:
        with checked_detectors(constructions, treebank, pipeline) as detectors:
            for detector in detectors if all_known and not rewords else ():
                _check_found(detector, corpora.recipes)


def _check_found(detector: Detector, recipes: list[Recipe]) -> None:
    lines = _known_lines(recipes)
    candidates = islice(filter(detector.passes_filter, islice(lines, _MAX_LINES)), _MAX_CANDIDATES)
    while batch := list(islice(candidates, _BATCH)):
        if any(detector.find(batch)):
            return
    if next(lines, None) is None:
        fault = f"'{detector.construction.name}' matches nothing in the study's text. Try `rearing find`."
        raise InputError(fault, detector.construction.files[0])


def _check_bfloat16(study: Study, everything: bool) -> None:
    """`run` lets `products: standard` emulate it, since stored studies may have been trained so."""
    for network in study.networks.values():
        for phase in chain.from_iterable(study.corpora.conditions.values()):
            training = network.training_in(phase.settings)
            if training.precision != "bfloat16" or not (everything or training.products == "fastest"):
                continue
            from rearing.models.products import has_bfloat16

            if has_bfloat16() or study.settings.device == "cuda" or visible_cards(study.settings.device):
                return
            raise network.scope.error(
                "its precision is bfloat16, but this processor has no instructions for that, and would be "
                "far slower than in float32. Set training.precision to auto, which with `products: fastest` "
                "takes bfloat16 wherever there is any."
            )


def _check_utterance_lengths(study: Study) -> None:
    """A model that reads whole utterances must have room for the longest. It has at least a token a word."""
    longest: dict[tuple[Recipe, ...], int] = {}
    for network in study.networks.values():
        whole = []
        for phase in chain.from_iterable(study.corpora.conditions.values()):
            if network.training_in(phase.settings).sequences == "sentences":
                whole.append(phase.recipe)
        recipes = tuple(dict.fromkeys(whole))
        if recipes not in longest:
            longest[recipes] = max((len(line.split()) for line in _known_lines(list(recipes))), default=0)
        if longest[recipes]:
            vocabulary = study.corpora.vocabulary_size(recipes[0])
            with network.scope.at():
                network.architecture.check_length(
                    longest[recipes] + 1, network.training.batch_tokens, vocabulary
                )
