"""Carries a listed template into another word order, by repeating its derivation there."""

from collections.abc import Iterator
from functools import cache, lru_cache

from rearing.inputs.yamlfile import Place
from rearing.languages.categorial.categories import Category
from rearing.languages.categorial.chart import Item, Way
from rearing.languages.categorial.language import Language
from rearing.languages.categorial.patterns import Pattern
from rearing.languages.categorial.rules import COORDINATION, Rule
from rearing.languages.categorial.sampling.phrases import Template

Words = tuple[tuple[int, bool], ...]  # each word's class, and whether it is marked
Phrase = tuple[Category, Words]
MAX_ORDERS = 200  # of one constituent; far past this, the template has long since needed brackets


@lru_cache(maxsize=16)  # pair sets ask again for the templates of sets
def listed_templates(language: Language, place: Place) -> dict[Template, frozenset[int]]:
    """The distinct templates listed at `place`, in this language, each with its marked positions."""
    grammar = language.grammar
    written = grammar.patterns[place]
    source = language if language.code in written else grammar.first_language
    found: dict[Template, frozenset[int]] = {}
    for pattern in written[source.code]:
        words = _reorder(pattern, source, language)
        template = bytes(index for index, _ in words)
        marked = frozenset(position for position, (_, mark) in enumerate(words) if mark)
        found[template] = found.get(template, marked) | marked
    return found


def _reorder(pattern: Pattern, source: Language, target: Language) -> Words:
    """The pattern's words, which are in the order of `source`, in that of `target`."""
    grammar = source.grammar
    shown = f"'{grammar.show(pattern.template)}'"
    chart = source.chart(pattern.template)
    if not chart.spans_all(source.start):
        raise grammar.document.error(
            pattern.place,
            f"{shown} is not a sentence of language {source.code}, in which it must be written. "
            "`rearing grammar parse --classes` shows why.",
        )
    swaps = [source.swaps(name) != target.swaps(name) for name in grammar.classes]

    def show(words: Words) -> str:
        return " ".join(grammar.class_names[index] + "!" * mark for index, mark in words)

    def ambiguous(phrases: set[Phrase]) -> Exception:
        first, second, *_ = sorted({words for _, words in phrases}) * 2
        one, other = show(first), show(second)
        return grammar.document.error(
            pattern.place,
            f"{shown} is ambiguous: language {target.code} has '{one}' for one reading and '{other}' for "
            "another. Put [brackets] around the constituents that you mean, or use `templates_in`.",
        )

    def crosses_a_bracket(item: Item) -> bool:
        return any(
            opens < item.start < closes < item.end or item.start < opens < item.end < closes
            for opens, closes in pattern.brackets
        )

    def joined(rule: Rule, heads: set[Phrase], others: set[Phrase]) -> set[Phrase]:
        """The same rule in the target, with the head on whichever side its slash now asks for."""
        found = set()
        for head in heads:
            for other in others:
                for forward in (True,) if rule == COORDINATION else (True, False):
                    left, right = (head, other) if forward else (other, head)
                    for result, used in target.table.rules.combine(left[0], right[0]):
                        if (used.forward, used.degree) == (forward, rule.degree):
                            found.add((result, left[1] + right[1]))
        return found

    def unpermuted(item: Item, way: Way) -> Iterator[Phrase]:
        if way.rule is None:
            index = pattern.template[item.start]
            for old, new in zip(source.lexicon[index], target.lexicon[index], strict=True):
                if old is way.base:
                    yield new, ((index, item.start in pattern.marked),)
            return
        head, other = _head_first(way)
        yield from joined(way.rule, carried(head), carried(other))
        # A word whose arguments are swapped takes the second one first.
        may_swap = way.rule.degree == 0 and any(swaps) and not crosses_a_bracket(head)
        for inner in chart.ways(head) if may_swap else ():
            if inner.rule and inner.rule.degree == 0 and not inner.turns:
                word, first = _head_first(inner)
                if word.end - word.start == 1 and takes_swapped(word):
                    yield from joined(way.rule, joined(way.rule, leaf(word), carried(other)), carried(first))

    def takes_swapped(word: Item) -> bool:
        return (
            swaps[pattern.template[word.start]]
            and word.category in chart.leaves[word.start]
            and (word.category.arity >= 2)
        )

    def leaf(word: Item) -> set[Phrase]:
        return set(unpermuted(word, Way(word.category, 0)))

    @cache
    def carried(item: Item) -> set[Phrase]:
        found: set[Phrase] = set()
        if crosses_a_bracket(item):
            return found
        for way in chart.ways(item):
            if way.rule is None and takes_swapped(item._replace(category=way.base)):
                continue  # taking its arguments in the old order would exchange their roles
            for category, words in unpermuted(item, way):
                turns = target.table.turns[category]
                if way.turns < len(turns):
                    found.add((turns[way.turns], words))
        if len(found) > MAX_ORDERS:
            raise ambiguous(found)
        return found

    whole = carried(Item(0, len(pattern.template), source.start))
    sentences = {phrase for phrase in whole if phrase[0] is target.start}
    if len(sentences) > 1:
        raise ambiguous(sentences)
    if not sentences:
        fix = f"Check its brackets, or list that language's own under `templates_in: {{{target.code}: ...}}`."
        message = f"no derivation of {shown} carries over to language {target.code}. {fix}"
        if source.code == target.code:
            message = f"the brackets in {shown} do not enclose constituents. Move or remove them."
        raise grammar.document.error(pattern.place, message)
    return sentences.pop()[1]


def _head_first(way: Way) -> tuple[Item, ...]:
    return way.parts if way.rule and way.rule.forward else way.parts[::-1]
