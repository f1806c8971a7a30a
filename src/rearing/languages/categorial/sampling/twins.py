"""The twins of a template: what it becomes when two classes are exchanged, or one is replaced."""

from collections.abc import Collection
from functools import cache
from itertools import combinations
from typing import NamedTuple

from rearing.languages.categorial.language import Grammar, Language
from rearing.languages.categorial.load import recipes_of
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.recipes import source
from rearing.languages.categorial.sampling.reorder import listed_templates
from rearing.languages.categorial.schema import PairSet

Marked = dict[Template, frozenset[int]]  # templates, each with the positions that have a `!`


class Twin(NamedTuple):
    """A twin's classes, and the positions where it differs: two exchanged, or one replaced."""

    template: Template
    changed: tuple[int, ...]


def twins(language: Language, name: str) -> dict[Template, list[Twin]]:
    """The templates of a pair set to which its edit applies, each with its ungrammatical twins."""
    grammar, place = language.grammar, ("pairs", name)
    pair = grammar.spec.pairs[name]
    by_length, listed = _templates(language, name)

    @cache
    def grammatical(length: int) -> set[Template]:
        return set(language.templates(length))

    found = {}
    for template, marked in (by_length | listed).items():
        edited = edits(grammar, pair, template, marked)
        if template in listed:
            for twin in edited:
                if language.derives(twin.template):
                    raise grammar.document.error(
                        place,
                        f"'{grammar.show(twin.template)}', a twin of '{grammar.show(template)}', is a "
                        f"sentence of language {language.code}. Mark the word to change with !, or leave out "
                        "the template.",
                    )
        else:  # Every template of this length has been listed, so none needs parsing.
            edited = [twin for twin in edited if twin.template not in grammatical(len(template))]
        if edited:
            found[template] = edited
    if not found:
        message = f"no template has an ungrammatical twin in language {language.code}. Check the classes."
        raise grammar.document.error((*place, "exchange" if pair.exchange else "replace"), message)
    return found


def _templates(language: Language, name: str) -> tuple[Marked, Marked]:
    """A pair set's templates: those that come from `lengths`, and those that the file lists."""
    grammar, place = language.grammar, ("pairs", name)
    pair = grammar.spec.pairs[name]
    if not pair.source:
        return {}, listed_templates(language, place)
    by_length: Marked = {}
    listed: Marked = {}
    for set_name in pair.source:
        for where, recipe in recipes_of(grammar.spec, set_name).items():
            if recipe.kind == "templates":
                listed.update(listed_templates(language, where))
            elif recipe.kind == "lengths":
                by_length.update(dict.fromkeys(source(language, recipe, where).probabilities, frozenset()))
            else:
                fix = "Name a set that has only `lengths` or `templates`."
                raise grammar.document.error((*place, "from"), f"{set_name} uses `{recipe.kind}`. {fix}")
    return by_length, listed


def edits(grammar: Grammar, pair: PairSet, template: Template, marked: Collection[int]) -> list[Twin]:
    """Every twin that the pair set's edit makes of a template, grammatical or not."""
    group = grammar.indices(pair.exchange or pair.replace)
    positions = [position for position, index in enumerate(template) if index in group]
    if marked:
        positions = [position for position in positions if position in marked]
    return _exchanged(template, positions) if pair.exchange else _replaced(template, positions, group)


def _exchanged(template: Template, positions: list[int]) -> list[Twin]:
    found = []
    for first, second in combinations(positions, 2):
        if template[first] != template[second]:
            twin = bytearray(template)
            twin[first], twin[second] = twin[second], twin[first]
            found.append(Twin(bytes(twin), (first, second)))
    return found


def _replaced(template: Template, positions: list[int], group: list[int]) -> list[Twin]:
    found = []
    for position in positions:
        for other in group:
            if other != template[position]:
                twin = template[:position] + bytes([other]) + template[position + 1 :]
                found.append(Twin(twin, (position,)))
    return found
