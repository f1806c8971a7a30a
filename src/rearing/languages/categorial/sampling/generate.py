"""Generates the sets and the minimal pairs of one language."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import exp, log
from random import Random

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from rearing.errors import InputError
from rearing.languages.categorial.language import TRAINING_SETS, Language
from rearing.languages.categorial.load import recipes_of
from rearing.languages.categorial.sampling.filling import WORD, Exhausted, Filler, Sentence, streams
from rearing.languages.categorial.sampling.pairs import Twin, draw_pairs, twins
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.recipes import Source, source

# A template that would run out of sentences under more seeds than this is refused under all of them.
# Keeping only the lucky seeds would bias the sample against that template.
MAX_RISK = 1e-6
TRIAL_DRAWS = 200


@dataclass(frozen=True)
class SentenceSet:
    """`words` holds all sentences end to end, as indices into the grammar's vocabulary.

    `logprob` is each sentence's natural-log probability under the set's recipes. Unless `exact`, the floor
    that it gives is an upper bound.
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
        words = map(vocabulary.__getitem__, self.words.tolist())
        return [list(islice(words, length)) for length in self.lengths.tolist()]


@dataclass(frozen=True)
class LanguageData:
    sets: dict[str, SentenceSet]
    pairs: dict[str, pd.DataFrame]


def check(language: Language) -> None:
    """Raises the InputError that `generate` would, without drawing the sentences."""
    _prepare(language)


def generate(language: Language, seed: int) -> LanguageData:
    sources, options = _prepare(language)
    filler = Filler(language.grammar)
    seen: set[Sentence] = set()
    trained: set[Sentence] = set()
    sets, pairs = {}, {}
    try:
        for name, recipes in sources.items():
            sets[name] = _draw_set(language, name, recipes, seed, filler, seen)
            if name in TRAINING_SETS:
                trained = set(seen)
        for name, own in options.items():
            pairs[name] = draw_pairs(language, name, own, seed, trained)
    except Exhausted as error:
        raise _too_few(language, filler, error.template, [name], "they ran out") from None
    return LanguageData({name: sets[name] for name in language.grammar.sets}, pairs)


def _prepare(language: Language) -> tuple[dict[str, list[Source]], dict[str, dict[Template, list[Twin]]]]:
    grammar = language.grammar
    # Training sets take their sentences first, so that no test set has a bearing on them.
    order = [name for name in dict.fromkeys([*TRAINING_SETS, *grammar.sets]) if name in grammar.sets]
    sources = {
        name: [source(language, recipe, place) for place, recipe in recipes_of(grammar.spec, name).items()]
        for name in order
    }
    options = {name: twins(language, name) for name in grammar.pairs}
    demands = {name: _demand(recipes, grammar.sets[name]) for name, recipes in sources.items()}
    filler = Filler(grammar)
    _check_supply(language, filler, demands)
    for name, own in options.items():
        each = -(-grammar.pairs[name] // len(own))
        training = {
            other: {template: demand[template] for template in own if template in demand}
            for other, demand in demands.items()
            if other in TRAINING_SETS
        }
        _check_supply(language, filler, training | {name: dict.fromkeys(own, _Demand(each, 0, each))})
    return sources, options


@dataclass(frozen=True)
class _Demand:
    """How often a set takes a template: `certain` times, `expected` times more by chance, `most` in all."""

    certain: int
    expected: float
    most: int


def _shares(size: int, recipes: int) -> list[int]:
    return [len(range(index, size, recipes)) for index in range(recipes)]


def _demand(recipes: list[Source], size: int) -> dict[Template, _Demand]:
    found: dict[Template, _Demand] = {}
    trial = Random(0)
    for recipe, share in zip(recipes, _shares(size, len(recipes)), strict=True):
        chances = recipe.probabilities or {
            template: exp(logprob) for template, logprob in (recipe.draw(trial) for _ in range(TRIAL_DRAWS))
        }
        for template, chance in chances.items():
            old = found.get(template, _Demand(0, 0, 0))
            certain, expected = (share, 0.0) if chance == 1 else (0, share * chance)
            found[template] = _Demand(old.certain + certain, old.expected + expected, old.most + share)
    return found


def _check_supply(language: Language, filler: Filler, demands: dict[str, dict[Template, _Demand]]) -> None:
    takers: dict[Template, dict[str, _Demand]] = defaultdict(dict)
    for name, demand in demands.items():
        for template, own in demand.items():
            takers[template][name] = own
    short = []
    for template, sets in takers.items():
        capacity = filler.capacity(template)
        if sum(own.most for own in sets.values()) <= capacity:
            continue
        certain = sum(own.certain for own in sets.values())
        expected = sum(own.expected for own in sets.values())
        # The Poisson tail is heavier than the binomial's, so this errs towards refusing.
        if certain > capacity or pdtrc(capacity - certain, expected) > MAX_RISK:
            short.append(((certain + expected) / capacity, certain + expected, template))
    if short:
        _, wanted, template = max(short)
        margin = "" if wanted > filler.capacity(template) else ", which by chance may be too many"
        reason = f"about {wanted:,.0f} would be drawn{margin}"
        raise _too_few(language, filler, template, list(takers[template]), reason)


def _too_few(language: Language, filler: Filler, template: Template, sets: list[str], why: str) -> InputError:
    grammar = language.grammar
    names = [grammar.class_names[index] for index in dict.fromkeys(template)]
    sizes = ", ".join(f"{name} has {len(grammar.classes[name]):,}" for name in names)
    name = sets[-1] if sets[-1] in grammar.pairs else sets[0]
    return grammar.document.error(
        ("pairs" if name in grammar.pairs else "sets", name),
        f"the template '{grammar.show(template)}' of language {language.code} has "
        f"{filler.capacity(template):,} sentences, and for {', '.join(sets)} {why}. No sentence may come "
        f"twice. Give its classes more words ({sizes}), ask for fewer sentences, or leave out that length.",
    )


def _draw_set(
    language: Language, name: str, recipes: list[Source], seed: int, filler: Filler, seen: set[Sentence]
) -> SentenceSet:
    size = language.grammar.sets[name]
    random, rng = streams(language, seed, name)
    listed: dict[Template, float] = defaultdict(float)
    drawn = []  # each template, with the log-probability of the choices that built it, if it was built
    for recipe, share in zip(recipes, _shares(size, len(recipes)), strict=True):
        for template, chance in recipe.probabilities.items():
            listed[template] += chance * share / size
        for _ in range(share):
            template, logprob = recipe.draw(random)
            drawn.append((template, -np.inf if recipe.probabilities else logprob + log(share / size)))
    random.shuffle(drawn)
    templates = [template for template, _ in drawn]
    sentences = filler.fill(templates, rng, seen)

    capacity = cache(filler.capacity)
    built = np.array([logprob - log(capacity(template)) for template, logprob in drawn])
    readings = _readings(language, templates, sentences, listed, filler)
    chances = np.array([sum(listed[own] / capacity(own) for own in found) for found in readings])
    with np.errstate(divide="ignore"):
        logprobs = np.logaddexp(built, np.log(chances))
    return SentenceSet(
        words=np.frombuffer(b"".join(sentences), WORD).astype(np.int32),
        lengths=np.array([len(template) for template in templates], np.int64),
        logprob=logprobs,
        exact=all(recipe.probabilities for recipe in recipes) and not _shares_words(language),
    )


def _shares_words(language: Language) -> bool:
    """Templates may then share sentences, whose probabilities shift a little when repeats are refused."""
    return any(len(classes) > 1 for classes in language.grammar.classes_of.values())


def _readings(
    language: Language,
    templates: list[Template],
    sentences: list[Sentence],
    listed: dict[Template, float],
    filler: Filler,
) -> list[list[Template]]:
    """For each sentence, the listed templates that it could have come from."""
    if not _shares_words(language):
        return [[template] if template in listed else [] for template in templates]
    prefixes = {template[:end] for template in listed for end in range(1, len(template) + 1)}

    @cache
    def matching(classes: tuple[Template, ...]) -> list[Template]:
        found = [b""]
        for own in classes:
            found = [longer for start in found for i in own if (longer := start + bytes([i])) in prefixes]
        return [template for template in found if template in listed]

    classes_of = language.grammar.classes_of
    return [matching(tuple(classes_of[word] for word in filler.spell(sentence))) for sentence in sentences]
