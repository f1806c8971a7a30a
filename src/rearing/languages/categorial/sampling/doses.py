"""Puts a number of sentences of another set's kind into the training text."""

import numpy as np

from rearing.languages.categorial.language import Language
from rearing.languages.categorial.sampling.filling import Exhausted, Filler, streams
from rearing.languages.categorial.sampling.recipes import Source
from rearing.languages.categorial.sampling.sets import SentenceSet, draw_set
from rearing.languages.categorial.sampling.supply import too_few_sentences


def with_doses(
    language: Language, train: SentenceSet, recipes: dict[str, list[Source]], seed: int, filler: Filler
) -> SentenceSet:
    """The set `train`, in which each dose has taken the place of as many sentences.

    `recipes` are those of each dosed set, and `filler` has seen all that must be held out. The places are
    taken in one order whatever the dose, so two doses differ in no other sentence.
    """
    sentences = _each(train)
    _, rng = streams(language, seed, "places of doses")  # No set's name has a space.
    places = iter(rng.permutation(len(sentences)).tolist())
    for name, size in language.grammar.doses.items():
        try:
            dose = draw_set(language, f"dose of {name}", recipes[name], seed, filler, size)
        except Exhausted as error:
            raise too_few_sentences(language, name, [error.template], "they ran out") from None
        for sentence in _each(dose):
            sentences[next(places)] = sentence
    lengths = np.array([len(sentence) for sentence in sentences], np.int64)
    # No floor is given for a training text, so the mixture's probabilities are not worked out.
    return SentenceSet(np.concatenate(sentences), lengths, np.full(len(lengths), np.nan), exact=False)


def _each(sentences: SentenceSet) -> list[np.ndarray]:
    return np.split(sentences.words, np.cumsum(sentences.lengths)[:-1])
