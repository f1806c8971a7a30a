"""Minimal pairs: a sentence, and a twin with two words exchanged or one replaced."""

from dataclasses import dataclass
from itertools import combinations
from random import Random

import pandas as pd

from rearing.languages.categorial.language import Language
from rearing.languages.categorial.load import recipes_of
from rearing.languages.categorial.sampling.filling import Filler, Sentence, streams
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.sampling.recipes import source
from rearing.languages.categorial.sampling.reorder import listed_templates


@dataclass(frozen=True)
class Twin:
    """A twin's classes, and the positions where it differs: two exchanged, or one replaced."""

    template: Template
    changed: tuple[int, ...]


def twins(language: Language, name: str) -> dict[Template, list[Twin]]:
    """The templates of a pair set to which its edit applies, each with its ungrammatical twins."""
    grammar, place = language.grammar, ("pairs", name)
    pair = grammar.spec.pairs[name]
    listed = {} if pair.source else listed_templates(language, place)
    enumerated: dict[Template, frozenset[int]] = {}
    for where, recipe in recipes_of(grammar.spec, pair.source).items() if pair.source else ():
        if recipe.kind == "templates":
            listed |= listed_templates(language, where)
        elif recipe.kind == "lengths":
            enumerated |= dict.fromkeys(source(language, recipe, where).probabilities, frozenset())
        else:
            message = (
                f"{pair.source} uses `{recipe.kind}`. Name a set that has only `lengths` or `templates`."
            )
            raise grammar.document.error((*place, "from"), message)

    group = [grammar.class_names.index(own) for own in dict.fromkeys(pair.exchange or pair.replace)]
    found = {}
    for template, marked in (enumerated | listed).items():
        positions = [i for i, index in enumerate(template) if index in group and (i in marked or not marked)]
        edits = _exchanged(template, positions) if pair.exchange else _replaced(template, positions, group)
        rejected = [twin for twin in edits if not language.derives(twin.template)]
        if template in listed and len(rejected) < len(edits):
            accepted = next(twin for twin in edits if twin not in rejected)
            raise grammar.document.error(
                place,
                f"'{grammar.show(accepted.template)}', a twin of '{grammar.show(template)}', is a sentence "
                f"of language {language.code}. Mark the word to change with !, or leave out the template.",
            )
        if rejected:
            found[template] = rejected
    if not found:
        message = f"no template has an ungrammatical twin in language {language.code}. Check the classes."
        raise grammar.document.error((*place, "exchange" if pair.exchange else "replace"), message)
    return found


def _exchanged(template: Template, positions: list[int]) -> list[Twin]:
    found = []
    for first, second in combinations(positions, 2):
        if template[first] != template[second]:
            twin = bytearray(template)
            twin[first], twin[second] = twin[second], twin[first]
            found.append(Twin(bytes(twin), (first, second)))
    return found


def _replaced(template: Template, positions: list[int], group: list[int]) -> list[Twin]:
    return [
        Twin(template[:position] + bytes([other]) + template[position + 1 :], (position,))
        for position in positions
        for other in group
        if other != template[position]
    ]


def draw_pairs(
    language: Language, name: str, options: dict[Template, list[Twin]], seed: int, trained: set[Sentence]
) -> pd.DataFrame:
    """The items take the templates in turn, and a template takes its twins in turn."""
    grammar, filler = language.grammar, Filler(language.grammar)
    random, rng = streams(language, seed, name)
    turns = [(good, random.sample(own, len(own))) for good, own in options.items()]
    random.shuffle(turns)
    chosen = []
    for number in range(grammar.pairs[name]):
        lap, index = divmod(number, len(turns))
        good, own = turns[index]
        chosen.append((good, own[lap % len(own)]))
    words = list(grammar.classes.values())
    ambiguous = len(grammar.vocabulary) < sum(map(len, words))
    bad: dict[int, list[str]] = {}

    def has_a_bad_twin(number: int, sentence: Sentence) -> bool:
        bad[number] = _edit(filler.spell(sentence), *chosen[number], words, random)
        # A word of two classes, such as `sheep`, can rescue a twin whose template is ungrammatical.
        return not (ambiguous and language.accepts(bad[number]))

    sentences = filler.fill([good for good, _ in chosen], rng, set(trained), has_a_bad_twin)
    rows = [
        (f"{name}-{number + 1}", " ".join(filler.spell(sentence)), " ".join(bad[number]), grammar.show(good))
        for number, (sentence, (good, _)) in enumerate(zip(sentences, chosen, strict=True))
    ]
    return pd.DataFrame(rows, columns=["item", "good", "bad", "template"], dtype=str)


def _edit(
    sentence: list[str], good: Template, twin: Twin, words: list[list[str]], random: Random
) -> list[str]:
    if len(twin.changed) == 2:
        first, second = twin.changed
        sentence[first], sentence[second] = sentence[second], sentence[first]
        return sentence
    (position,) = twin.changed
    old, new = words[good[position]], words[twin.template[position]]
    # Classes of one size are read as paradigms, so that `sleeps` gives way to `sleep` and not to `run`.
    sentence[position] = new[old.index(sentence[position])] if len(old) == len(new) else random.choice(new)
    return sentence
