"""Draws one set of sentences, with the probability of each."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rearing.languages.categorial.language import Grammar, Language
from rearing.languages.categorial.sampling.filling import WORD, Exhausted, Filler, Sentence, streams
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.recipes import Source, shares


@dataclass(frozen=True)
class SentenceSet:
    """`words` holds all sentences end to end, as indices into the grammar's vocabulary.

    `lengths` and `logprob` have an entry for each sentence: its words, and its natural-log probability under
    the set's recipes. Unless `exact`, the floor that they give is an upper bound.
    """

    words: NDArray[np.int32]
    lengths: NDArray[np.int64]
    logprob: NDArray[np.float64]
    exact: bool

    @property
    def floor(self) -> float:
        """The perplexity of the true distribution on these sentences, their ends counted as tokens."""
        return exp(-self.logprob.sum() / (self.lengths + 1).sum())

    def sentences(self, vocabulary: list[str]) -> list[list[str]]:
        """Each sentence as a list of words."""
        words = map(vocabulary.__getitem__, self.words.tolist())
        return [list(islice(words, length)) for length in self.lengths.tolist()]


class _Drawn(NamedTuple):
    """A template, the log-probability of the recipe's choices for it, and the recipe's share of the set."""

    template: Template
    logprob: float
    recipe: Source
    share: float


def draw_set(language: Language, name: str, recipes: list[Source], seed: int, filler: Filler) -> SentenceSet:
    """The set `name`, of sentences that `filler` has not given before. Raises Exhausted if they run out."""
    grammar = language.grammar
    size = grammar.sets[name]
    random, rng = streams(language, seed, name)
    listed: dict[Template, float] = defaultdict(float)  # The chance of each template that a recipe lists.
    drawn = []
    for recipe, count in zip(recipes, shares(size, len(recipes)), strict=True):
        for template, chance in recipe.probabilities.items():
            listed[template] += chance * count / size
        drawn += [_Drawn(*recipe.draw(random), recipe, count / size) for _ in range(count)]
    random.shuffle(drawn)
    replaced = set()

    def stand_in(number: int) -> Template:
        old = drawn[number]
        for template, logprob in old.recipe.draws_of_length(random, len(old.template)):
            if template not in filler.used_up:
                drawn[number] = old._replace(template=template, logprob=logprob)
                replaced.add(number)
                return template
        raise Exhausted(old.template)

    sentences = filler.fill([own.template for own in drawn], rng, stand_in)
    # Templates that share sentences, or that stand in for others, shift the probabilities a little.
    shifted = grammar.shares_words or bool(replaced)
    return SentenceSet(
        words=np.frombuffer(b"".join(sentences), WORD).astype(np.int32),
        lengths=np.array([len(own.template) for own in drawn], np.int64),
        logprob=_logprobs(grammar, drawn, sentences, listed, filler),
        exact=all(recipe.probabilities for recipe in recipes) and not shifted,
    )


def _logprobs(
    grammar: Grammar,
    drawn: list[_Drawn],
    sentences: list[Sentence],
    listed: dict[Template, float],
    filler: Filler,
) -> NDArray[np.float64]:
    """A sentence's chance is that of the way it was built, if it was, and of each listed template it fits."""
    capacity = cache(grammar.capacity)
    as_built = np.full(len(drawn), -np.inf)
    for number, own in enumerate(drawn):
        if not own.recipe.probabilities:
            as_built[number] = own.logprob + log(own.share) - log(capacity(own.template))
    if grammar.shares_words:
        readings = _readings(grammar, [filler.spell(sentence) for sentence in sentences], listed)
    else:
        readings = [[own.template] if own.template in listed else [] for own in drawn]
    as_listed = np.zeros(len(drawn))
    for number, templates in enumerate(readings):
        as_listed[number] = sum(listed[template] / capacity(template) for template in templates)
    with np.errstate(divide="ignore"):
        return np.logaddexp(as_built, np.log(as_listed))


def _readings(
    grammar: Grammar, sentences: list[list[str]], listed: dict[Template, float]
) -> list[list[Template]]:
    """For each sentence, the listed templates that it could have come from."""
    prefixes: set[Template] = set()
    for template in listed:
        prefixes.update(template[:end] for end in range(1, len(template) + 1))

    @cache
    def matching(classes_of_words: tuple[Template, ...]) -> list[Template]:
        found = [b""]
        for classes in classes_of_words:
            longer = [start + bytes([index]) for start, index in product(found, classes)]
            found = [prefix for prefix in longer if prefix in prefixes]
        return [template for template in found if template in listed]

    return [matching(grammar.classes_in(words)) for words in sentences]
