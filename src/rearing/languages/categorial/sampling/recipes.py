"""The ways in which a set draws its templates. Strings are drawn, never derivations."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import lgamma, log
from random import Random

from rearing.inputs.yamlfile import Place
from rearing.languages.categorial.categories import Category
from rearing.languages.categorial.chart import Chart, Derivation, Item
from rearing.languages.categorial.language import Language
from rearing.languages.categorial.sampling.phrases import Template, TooManyTemplates
from rearing.languages.categorial.sampling.reorder import listed_templates
from rearing.languages.categorial.schema import Recipe

# A template, and the log-probability of the choices that made it. Other choices may make it too.
Draw = tuple[Template, float]
Builder = Callable[[Random, int], Draw | None]  # makes a template of a given length, or meets a dead end
MAX_DEAD_ENDS = 2_000


@dataclass(frozen=True)
class Source:
    """A recipe in one language. `probabilities` is empty where templates are built, and cannot be listed."""

    draw: Callable[[Random], Draw]
    probabilities: dict[Template, float] = field(default_factory=dict)


def source(language: Language, recipe: Recipe, place: Place) -> Source:
    try:
        if recipe.kind == "templates":
            return _listed([list(listed_templates(language, place))])
        if recipe.kind == "lengths":
            return _listed(list(_by_length(language, recipe.lengths, (*place, "lengths")).values()))
        build = {"join": _join, "grow": _grow, "expand": _expand}[recipe.kind](language, recipe, place)
    except TooManyTemplates as error:
        raise language.grammar.document.error(place, str(error)) from None

    def attempt(random: Random, length: int) -> Draw:
        try:
            for _ in range(MAX_DEAD_ENDS):
                if drawn := build(random, length):
                    return drawn[0], drawn[1] - log(len(recipe.lengths))
        except TooManyTemplates as error:
            raise language.grammar.document.error(place, str(error)) from None
        raise language.grammar.document.error(
            (*place, "lengths"),
            f"`{recipe.kind}` reaches no template of {length} words in language {language.code}. "
            "List only lengths that it can reach, as in `lengths: [9, 11-13]`.",
        )

    trial = Random(0)
    for length in recipe.lengths:
        attempt(trial, length)
    return Source(lambda random: attempt(random, random.choice(recipe.lengths)))


def _by_length(language: Language, lengths: Sequence[int], place: Place) -> dict[int, list[Template]]:
    """The templates of those lengths that have any."""
    longest_first = {length: language.templates(length) for length in sorted(lengths, reverse=True)}
    found = {length: longest_first[length] for length in lengths if longest_first[length]}
    if not found:
        message = (
            f"language {language.code} has no sentence of these lengths. Change them, or the categories."
        )
        raise language.grammar.document.error(place, message)
    return found


def _listed(groups: list[list[Template]]) -> Source:
    """A group uniformly, then one of its templates."""
    chances = {template: 1 / (len(groups) * len(group)) for group in groups for template in group}

    def draw(random: Random) -> Draw:
        template = random.choice(random.choice(groups))
        return template, log(chances[template])

    return Source(draw, chances)


def _join(language: Language, recipe: Recipe, place: Place) -> Builder:
    """Two sentences, with a word between them."""
    parts = _by_length(language, recipe.parts, (*place, "parts"))
    link = bytes([language.grammar.class_names.index(recipe.join)])
    sentence = (language.start,)
    if not Chart(language.table, [sentence, language.lexicon[link[0]], sentence]).spans_all(language.start):
        message = f"two sentences joined by {recipe.join} are not a sentence. Name a conjunction."
        raise language.grammar.document.error((*place, "join"), message)
    firsts = {length: [size for size in parts if length - 1 - size in parts] for length in recipe.lengths}

    def build(random: Random, length: int) -> Draw | None:
        if not firsts[length]:
            return None
        size = random.choice(firsts[length])
        lefts, rights = parts[size], parts[length - 1 - size]
        options = len(firsts[length]) * len(lefts) * len(rights)
        return random.choice(lefts) + link + random.choice(rights), -log(options)

    return build


def _grow(language: Language, recipe: Recipe, place: Place) -> Builder:
    """A short sentence, in which constituents give way to longer ones of their category."""
    seeds = _by_length(language, recipe.grow, (*place, "grow"))

    @cache
    def sizes(category: Category, size: int, room: int) -> list[int]:
        longest = min(recipe.phrases, size + room)
        return [longer for longer in range(size + 1, longest + 1) if language.phrases.of(category, longer)]

    @cache
    def constituents(category: Category, phrase: Template) -> list[Item]:
        return _constituents(language.chart(phrase).derivation(Item(0, len(phrase), category)))

    def build(random: Random, length: int) -> Draw | None:
        fitting = [size for size in seeds if size <= length]
        if not fitting:
            return None
        group = seeds[random.choice(fitting)]
        template = random.choice(group)
        spans: list[tuple[int, int, Category]] = list(constituents(language.start, template))
        logprob = -log(len(fitting) * len(group))
        while room := length - len(template):
            growable = [span for span in spans if sizes(span[2], span[1] - span[0], room)]
            if not growable:
                return None
            start, end, category = random.choice(growable)
            longer = sizes(category, end - start, room)
            phrases = language.phrases.of(category, random.choice(longer))
            phrase = random.choice(phrases)
            logprob -= log(len(growable) * len(longer) * len(phrases))
            template = template[:start] + phrase + template[end:]
            extra = len(phrase) - (end - start)
            spans = [
                (a + extra * (a >= end), b + extra * (b >= end), kept)
                for a, b, kept in spans
                if a < start or b > end
            ]
            spans += [(start + a, start + b, new) for a, b, new in constituents(category, phrase)]
        return template, logprob

    return build


def _constituents(derivation: Derivation) -> list[Item]:
    """One item for each span: a permuted constituent counts once, as what it became."""
    below = derivation
    while len(below.parts) == 1:
        below = below.parts[0]
    return [derivation.item, *(item for part in below.parts for item in _constituents(part))]


def _expand(language: Language, recipe: Recipe, place: Place) -> Builder:
    """A listed template, whose words of one class share out the extra words and become phrases."""
    grammar = language.grammar
    slot = grammar.class_names.index(recipe.expand)
    if len(language.lexicon[slot]) > 1:
        message = f"{recipe.expand} has several categories, so its phrases are not defined. Split the class."
        raise grammar.document.error((*place, "expand"), message)
    category = language.lexicon[slot][0]
    bases = list(listed_templates(language, place))
    for base in bases:
        if slot not in base:
            message = f"'{grammar.show(base)}' has no {recipe.expand} to expand. Remove the template."
            raise grammar.document.error((*place, "templates"), message)
    # The longest phrase that may be needed, so that too many are refused now and not in the rare draw.
    language.phrases.of(category, max(1, max(recipe.lengths) - min(map(len, bases)) + 1))

    def build(random: Random, length: int) -> Draw | None:
        fitting = [base for base in bases if len(base) <= length]
        if not fitting:
            return None
        base = random.choice(fitting)
        slots = [position for position, index in enumerate(base) if index == slot]
        extra = length - len(base)
        shares = Counter(random.choice(slots) for _ in range(extra))
        logprob = lgamma(extra + 1) - extra * log(len(slots)) - log(len(fitting))
        for position, share in sorted(shares.items(), reverse=True):
            if not (phrases := language.phrases.of(category, share + 1)):
                return None
            base = base[:position] + random.choice(phrases) + base[position + 1 :]
            logprob -= lgamma(share + 1) + log(len(phrases))
        return base, logprob

    return build
