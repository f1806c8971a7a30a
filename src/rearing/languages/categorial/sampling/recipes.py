"""The ways in which a set draws its templates. Strings are drawn, never derivations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import lgamma, log
from random import Random

from rearing.inputs.yamlfile import Place
from rearing.languages.categorial.categories import Category
from rearing.languages.categorial.chart import Chart, Derivation, Item
from rearing.languages.categorial.language import Language
from rearing.languages.categorial.sampling.filling import PATIENCE
from rearing.languages.categorial.sampling.phrases import Template, TooManyTemplates
from rearing.languages.categorial.sampling.reorder import listed_templates
from rearing.languages.categorial.schema import Recipe

# A template, and the log-probability of the choices that made it. Other choices may make it too.
Draw = tuple[Template, float]
Builder = Callable[[Random, int], Draw | None]  # makes a template of a given length, or meets a dead end
MAX_DEAD_ENDS = 2_000


@dataclass(frozen=True)
class Source:
    """A recipe in one language. `probabilities` is empty where templates are built, and cannot be listed.

    `draws_of_length` goes on drawing templates of one length, and stops when no new one can be hoped for.
    """

    draw: Callable[[Random], Draw]
    draws_of_length: Callable[[Random, int], Iterator[Draw]]
    probabilities: dict[Template, float] = field(default_factory=dict)


def shares(size: int, recipes: int) -> list[int]:
    """How many of a set's sentences each recipe of its mix draws."""
    return [len(range(index, size, recipes)) for index in range(recipes)]


def source(language: Language, recipe: Recipe, place: Place) -> Source:
    """The recipe at `place` in the file, ready to draw from. One that cannot be drawn is an InputError."""
    if recipe.kind == "templates":
        return _listed([list(listed_templates(language, place))])
    if recipe.kind == "lengths":
        return _listed(list(_by_length(language, recipe.lengths, (*place, "lengths")).values()))
    build = {"join": _join, "grow": _grow, "expand": _expand}[recipe.kind](language, recipe, place)

    def attempt(random: Random, length: int) -> Draw:
        for _ in range(MAX_DEAD_ENDS):
            if drawn := build(random, length):
                template, logprob = drawn
                return template, logprob - log(len(recipe.lengths))
        raise language.grammar.document.error(
            (*place, "lengths"),
            f"`{recipe.kind}` reaches no template of {length} words in language {language.code}. "
            "List only lengths that it can reach, as in `lengths: [9, 11-13]`.",
        )

    def draws_of_length(random: Random, length: int) -> Iterator[Draw]:
        for _ in range(MAX_DEAD_ENDS):
            yield attempt(random, length)

    trial = Random(0)
    for length in recipe.lengths:
        attempt(trial, length)
    return Source(lambda random: attempt(random, random.choice(recipe.lengths)), draws_of_length)


def _by_length(language: Language, lengths: Sequence[int], place: Place) -> dict[int, list[Template]]:
    """The templates of those lengths that have any."""
    try:
        longest_first = {length: language.templates(length) for length in sorted(lengths, reverse=True)}
    except TooManyTemplates as error:
        message = f"{error} Longer sentences can be built with `join`, `grow` or `expand`."
        raise language.grammar.document.error(
            place, message if place[-1] == "lengths" else str(error)
        ) from None
    found = {length: longest_first[length] for length in lengths if longest_first[length]}
    if not found:
        message = (
            f"language {language.code} has no sentence of these lengths. Change them, or the categories."
        )
        raise language.grammar.document.error(place, message)
    return found


def _listed(groups: list[list[Template]]) -> Source:
    """A group uniformly, then one of its templates."""
    chances: dict[Template, float] = {}
    by_length = defaultdict(list)
    for group in groups:
        for template in group:
            chances[template] = 1 / (len(groups) * len(group))
            by_length[len(template)].append(template)

    def draw(random: Random) -> Draw:
        template = random.choice(random.choice(groups))
        return template, log(chances[template])

    def draws_of_length(random: Random, length: int) -> Iterator[Draw]:
        for _ in range(PATIENCE * len(by_length[length])):
            template = random.choice(by_length[length])
            yield template, log(chances[template])

    return Source(draw, draws_of_length, chances)


def _join(language: Language, recipe: Recipe, place: Place) -> Builder:
    """Two sentences, with a word between them."""
    parts = _by_length(language, recipe.parts, (*place, "parts"))
    links = language.grammar.indices(recipe.join)
    sentence = (language.start,)
    for link in links:
        if not Chart(language.table, [sentence, language.lexicon[link], sentence]).spans_all(language.start):
            name = language.grammar.class_names[link]
            message = f"two sentences joined by {name} are not a sentence. Name a conjunction."
            raise language.grammar.document.error((*place, "join"), message)
    firsts = {}  # For each length, those that the first sentence can have.
    for length in recipe.lengths:
        firsts[length] = [size for size in parts if length - 1 - size in parts]

    def build(random: Random, length: int) -> Draw | None:
        if not firsts[length]:
            return None
        size = random.choice(firsts[length])
        lefts, rights = parts[size], parts[length - 1 - size]
        link = random.choice(links) if len(links) > 1 else links[0]
        options = len(firsts[length]) * len(lefts) * len(links) * len(rights)
        return random.choice(lefts) + bytes([link]) + random.choice(rights), -log(options)

    return build


def _grow(language: Language, recipe: Recipe, place: Place) -> Builder:
    """A short sentence, in which constituents give way to longer ones of their category."""
    seeds = _by_length(language, recipe.grow, (*place, "grow"))

    @cache
    def sizes(category: Category, size: int, room: int) -> list[int]:
        longest = min(recipe.phrases, size + room)
        try:
            return [
                longer for longer in range(size + 1, longest + 1) if language.phrases.of(category, longer)
            ]
        except TooManyTemplates as error:
            raise language.grammar.document.error((*place, "phrases"), str(error)) from None

    @cache
    def constituents(category: Category, phrase: Template) -> list[Item]:
        return _constituents(language.chart(phrase).derivation(Item(0, len(phrase), category)))

    def build(random: Random, length: int) -> Draw | None:
        fitting = [size for size in seeds if size <= length]
        if not fitting:
            return None
        group = seeds[random.choice(fitting)]
        template = random.choice(group)
        spans = list(constituents(language.start, template))
        logprob = -log(len(fitting) * len(group))
        while room := length - len(template):
            growable = [span for span in spans if sizes(span.category, span.end - span.start, room)]
            if not growable:
                return None
            start, end, category = random.choice(growable)
            longer = sizes(category, end - start, room)
            phrases = language.phrases.of(category, random.choice(longer))
            phrase = random.choice(phrases)
            logprob -= log(len(growable) * len(longer) * len(phrases))
            template = template[:start] + phrase + template[end:]
            extra = len(phrase) - (end - start)
            spans = _around(spans, start, end, extra)
            for inner in constituents(category, phrase):
                spans.append(Item(start + inner.start, start + inner.end, inner.category))
        return template, logprob

    return build


def _around(spans: list[Item], start: int, end: int, extra: int) -> list[Item]:
    """The spans that are left when the words from `start` to `end` give way to `extra` more."""
    kept = []
    for span in spans:
        if span.start < start or span.end > end:
            new_start = span.start + extra if span.start >= end else span.start
            new_end = span.end + extra if span.end >= end else span.end
            kept.append(Item(new_start, new_end, span.category))
    return kept


def _constituents(derivation: Derivation) -> list[Item]:
    """One item for each span: a permuted constituent counts once, as what it became."""
    below = derivation
    while len(below.parts) == 1:
        below = below.parts[0]
    found = [derivation.item]
    for part in below.parts:
        found += _constituents(part)
    return found


def _expand(language: Language, recipe: Recipe, place: Place) -> Builder:
    """A listed template, whose words of some classes share out the extra words and become phrases."""
    grammar = language.grammar
    categories = {}  # Of each class that is expanded, by its index.
    for index in grammar.indices(recipe.expand):
        if len(language.lexicon[index]) > 1:
            message = f"{grammar.class_names[index]} has several categories, so its phrases are not defined."
            raise grammar.document.error((*place, "expand"), f"{message} Split the class.")
        categories[index] = language.lexicon[index][0]
    bases = list(listed_templates(language, place))
    for base in bases:
        if categories.keys().isdisjoint(base):
            message = f"'{grammar.show(base)}' has no {' or '.join(recipe.expand)} to expand."
            raise grammar.document.error((*place, "templates"), f"{message} Remove the template.")
    others = min(map(len, bases)) - 1  # The fewest words that stand beside a phrase.

    def phrases_of(category: Category, size: int) -> list[Template]:
        try:
            return language.phrases.of(category, size)
        except TooManyTemplates as error:
            fix = f"Ask for at most {error.fits + others} words, or restrict the rules."
            message = f"one {category} may take all the extra words, and {error.cause} {fix}"
            raise grammar.document.error((*place, "lengths"), message) from None

    # The longest phrases that may be needed, so that too many are refused now and not in the rare draw.
    for category in categories.values():
        phrases_of(category, max(1, max(recipe.lengths) - others))

    def build(random: Random, length: int) -> Draw | None:
        fitting = [base for base in bases if len(base) <= length]
        if not fitting:
            return None
        base = random.choice(fitting)
        slots = [position for position, index in enumerate(base) if index in categories]
        extra = length - len(base)
        extra_words = Counter(random.choice(slots) for _ in range(extra))
        logprob = lgamma(extra + 1) - extra * log(len(slots)) - log(len(fitting))
        for position, share in sorted(extra_words.items(), reverse=True):
            if not (phrases := phrases_of(categories[base[position]], share + 1)):
                return None
            base = base[:position] + random.choice(phrases) + base[position + 1 :]
            logprob -= lgamma(share + 1) + log(len(phrases))
        return base, logprob

    return build
