"""Draws one set of sentences, with the probability of each."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import exp, log

import numpy as np
from numpy.typing import NDArray

from rearing.languages.categorial.language import Grammar, Language
from rearing.languages.categorial.sampling.filling import WORD, Exhausted, Filler, streams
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


# A template, the log-probability of the choices that made it, and the number of its recipe in the mix.
_Drawn = tuple[Template, float, int]


def draw_set(
    language: Language, name: str, recipes: list[Source], seed: int, filler: Filler, size: int | None = None
) -> SentenceSet:
    """The set `name`, of sentences that `filler` has not given before. Raises Exhausted if they run out."""
    grammar = language.grammar
    size = size or grammar.sets[name]
    random, rng = streams(language, seed, name)
    listed: dict[Template, float] = defaultdict(float)  # The chance of each template that a recipe lists.
    drawn: list[_Drawn] = []
    counts = shares(size, len(recipes))
    for which, recipe in enumerate(recipes):
        for template, chance in recipe.probabilities.items():
            listed[template] += chance * counts[which] / size
        drawn += [(*recipe.draw(random), which) for _ in range(counts[which])]
    random.shuffle(drawn)
    first_choices = [template for template, _, _ in drawn]

    def stand_in(number: int) -> Template:
        used_up, _, which = drawn[number]
        for template, logprob in recipes[which].draws_of_length(random, len(used_up)):
            if template not in filler.used_up:
                drawn[number] = template, logprob, which
                return template
        raise Exhausted(used_up)

    sentences = filler.fill(first_choices, rng, stand_in)
    templates = [template for template, _, _ in drawn]

    # A sentence's chance is that of the way it was built, if it was, and of each listed template it fits.
    as_built = np.full(size, -np.inf)
    for number, (template, logprob, which) in enumerate(drawn):
        if not recipes[which].probabilities:
            as_built[number] = logprob + log(counts[which] / size) - log(grammar.capacity(template))
    each_sentence = {template: chance / grammar.capacity(template) for template, chance in listed.items()}
    if grammar.shares_words:
        as_listed = []
        for readings in _readings(grammar, [filler.spell(sentence) for sentence in sentences], listed):
            as_listed.append(sum(each_sentence[template] for template in readings))
    else:
        as_listed = [each_sentence.get(template, 0) for template in templates]
    with np.errstate(divide="ignore"):
        logprobs = np.logaddexp(as_built, np.log(as_listed))

    # Templates that share sentences, or that stand in for others, shift the probabilities a little.
    shifted = grammar.shares_words or templates != first_choices
    return SentenceSet(
        words=np.frombuffer(b"".join(sentences), WORD).astype(np.int32),
        lengths=np.array([len(template) for template in templates], np.int64),
        logprob=logprobs,
        exact=all(recipe.probabilities for recipe in recipes) and not shifted,
    )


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
