"""Generates the sets and the minimal pairs of one language."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rearing.languages.categorial.language import TRAINING_SETS, Language
from rearing.languages.categorial.load import recipes_of
from rearing.languages.categorial.sampling.doses import with_doses
from rearing.languages.categorial.sampling.filling import WORD, Exhausted, Filler, Sentence
from rearing.languages.categorial.sampling.pairs import draw_pairs
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.recipes import Source, source
from rearing.languages.categorial.sampling.sets import SentenceSet, draw_set
from rearing.languages.categorial.sampling.supply import check_supply, too_few_sentences
from rearing.languages.categorial.sampling.twins import Twin, twins


@dataclass(frozen=True)
class LanguageData:
    """A language's sets and pair sets, by name. A pair set has the columns item, good, bad and template."""

    sets: dict[str, SentenceSet]
    pairs: dict[str, pd.DataFrame]


def check(language: Language, seed: int | None = None) -> None:
    """Raises the InputError that `generate` would, without drawing the sets.

    Whether a word of two classes makes a twin grammatical depends on the twins drawn, so that is checked only
    if there is a `seed`.
    """
    _, options = _prepare(language)
    if seed is not None and language.grammar.shares_words:
        for name, own in options.items():
            try:
                draw_pairs(language, name, own, seed, trained=set())
            except Exhausted as error:
                raise too_few_sentences(language, name, [error.template], "they ran out") from None


def generate(language: Language, seed: int) -> LanguageData:
    """Every set and pair set of the language. The same seed gives the same sentences."""
    sources, options = _prepare(language)
    filler = Filler(language.grammar)
    trained: set[Sentence] = set()
    sets, pairs = {}, {}
    try:
        for name, recipes in sources.items():
            sets[name] = draw_set(language, name, recipes, seed, filler)
            if name in TRAINING_SETS:
                trained = set(filler.seen)
        for name, own in options.items():
            pairs[name] = draw_pairs(language, name, own, seed, trained)
    except Exhausted as error:
        raise too_few_sentences(language, name, [error.template], "they ran out") from None
    if language.grammar.doses:  # They come last, so that every dose has the same tests.
        for items in pairs.values():
            _hold_out(language, filler, map(str.split, items["good"]))
        sets["train"] = with_doses(language, sets["train"], _dose_recipes(language), seed, filler)
    return LanguageData({name: sets[name] for name in language.grammar.sets}, pairs)


def redraw_training(language: Language, seed: int, held_out: Iterable[list[str]]) -> SentenceSet:
    """A set `train` that has none of these sentences."""
    filler = Filler(language.grammar)
    _hold_out(language, filler, held_out)
    try:
        train = draw_set(language, "train", _recipes(language, "train"), seed, filler)
    except Exhausted as error:
        raise too_few_sentences(language, "train", [error.template], "they ran out") from None
    if language.grammar.doses:
        return with_doses(language, train, _dose_recipes(language), seed, filler)
    return train


def words_drawn(language: Language, seed: int) -> Iterator[tuple[str, set[str]]]:
    """The words of `train` as `generate` gives it, and then those of each test set and pair set.

    The tests are drawn only if the caller goes on to them.
    """
    vocabulary = language.grammar.vocabulary

    def spelled(sentences: SentenceSet) -> set[str]:
        return {vocabulary[index] for index in np.unique(sentences.words).tolist()}

    data = generate(language, seed) if language.grammar.doses else None
    yield "train", spelled(data.sets["train"] if data else redraw_training(language, seed, []))
    data = data or generate(language, seed)
    for name, sentences in data.sets.items():
        if name not in TRAINING_SETS:
            yield name, spelled(sentences)
    for name, items in data.pairs.items():
        yield name, set(" ".join([*items["good"], *items["bad"]]).split())


def check_redrawing(language: Language) -> None:
    """Raises an InputError if `redraw_training` may run out, with all other sets and the pairs held out."""
    _prepare(language, redraws=True)


def _recipes(language: Language, name: str) -> list[Source]:
    recipes = recipes_of(language.grammar.spec, name)
    return [source(language, recipe, place) for place, recipe in recipes.items()]


def _dose_recipes(language: Language) -> dict[str, list[Source]]:
    return {name: _recipes(language, name) for name in language.grammar.doses}


def _hold_out(language: Language, filler: Filler, sentences: Iterable[list[str]]) -> None:
    index = {word: position for position, word in enumerate(language.grammar.vocabulary)}
    for words in sentences:
        if all(word in index for word in words):
            filler.seen.add(np.array([index[word] for word in words], WORD).tobytes())


def _prepare(
    language: Language, redraws: bool = False
) -> tuple[dict[str, list[Source]], dict[str, dict[Template, list[Twin]]]]:
    """Each set's recipes, and each pair set's templates with their twins."""
    grammar = language.grammar
    sources = {}
    # Training sets take their sentences first, so that no test set has a bearing on them.
    for name in dict.fromkeys([*TRAINING_SETS, *grammar.sets]):
        if name in grammar.sets:
            sources[name] = _recipes(language, name)
    options = {name: twins(language, name) for name in grammar.pairs}
    templates = {name: list(own) for name, own in options.items()}
    check_supply(language, sources, templates, redraws, _dose_recipes(language))
    return sources, options
