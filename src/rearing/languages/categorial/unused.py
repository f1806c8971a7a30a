"""Names what a grammar file gives that has no effect. That is often a slip, but no reason to refuse it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from rearing.errors import InputError
from rearing.inputs.yamlfile import Place
from rearing.languages.categorial.categories import NAME
from rearing.languages.categorial.language import Grammar, Language
from rearing.languages.categorial.load import listings, recipes_of
from rearing.languages.categorial.patterns import variables_in
from rearing.languages.categorial.sampling.reorder import listed_templates
from rearing.languages.categorial.sampling.twins import edits

Note = tuple[Place, str]


def unused_parts(grammar: Grammar, codes: Sequence[str] = ()) -> list[str]:
    """A message, with its file and line, for each part of the grammar that has no effect.

    Lengths and classes are named too if none of the languages in `codes` has a sentence for them.
    """
    notes = [*_names(grammar), *_switches(grammar), *_recipes(grammar), *_templates(grammar)]
    with suppress(InputError):  # A language that cannot be listed is for `check` to refuse.
        notes += _in_no_language(grammar, codes)
    return [str(grammar.document.error(place, message)) for place, message in notes]


def _in_no_language(grammar: Grammar, codes: Sequence[str]) -> list[Note]:
    notes = list(_in_language(grammar.language(codes[0]))) if codes else []
    for code in codes[1:]:
        if notes:
            here = list(_in_language(grammar.language(code)))
            notes = [note for note in notes if note in here]
    return notes


def _names(grammar: Grammar) -> Iterator[Note]:
    spec = grammar.spec
    categories = [spec.start, *spec.abbreviations.values()]
    for entry in spec.classes.values():
        categories += entry.category
    if spec.rules.extraction:
        categories += spec.rules.extraction.of
    without_marks = re.sub(r"[/\\][*x]?(\{\w+\})?", " ", " ".join(categories))
    in_categories = set(re.findall(NAME, without_marks))
    for index, name in enumerate(spec.atoms):
        if name not in in_categories:
            yield ("atoms", index), f"no category uses {name}."
    for name in spec.abbreviations:
        if name not in in_categories:
            yield ("abbreviations", name), "no category uses this abbreviation."

    templates: list[str] = []
    for _, listed in listings(spec):
        templates += [*listed.templates, *listed.rewrite, *listed.rewrite.values()]
        for own in listed.templates_in.values():
            templates += own
    in_templates = variables_in(" ".join(templates))
    for name in spec.variables:
        if name not in in_templates:
            yield ("variables", name), f"no template uses ${name}."

    makes_up_words = any(isinstance(entry.words, int) for entry in spec.classes.values())
    if "seed" in spec.model_fields_set and not makes_up_words:
        message = "this seed only makes up words, and every class lists its own."
        yield ("seed",), f"{message} Sentences are drawn with --seed, or a study's `corpus.seed`."


def _switches(grammar: Grammar) -> Iterator[Note]:
    for (name, entry), leaf in zip(grammar.spec.classes.items(), grammar.first_language.lexicon, strict=True):
        arguments = max(category.arity for category in leaf)
        if entry.flipped_by and arguments < 1:
            yield ("classes", name, "flipped_by"), "this has no effect, since the class has no slash to flip."
        if entry.swapped_by and arguments < 2:
            yield ("classes", name, "swapped_by"), "this has no effect, since the class has no two arguments."


def _recipes(grammar: Grammar) -> Iterator[Note]:
    for name, size in grammar.sets.items():
        for number, (place, recipe) in enumerate(recipes_of(grammar.spec, name).items()):
            longest = max(recipe.lengths, default=0)
            if number >= size:
                yield place, "this recipe draws nothing, since the set has fewer sentences than recipes."
            if recipe.grow and max(recipe.grow) > longest:
                yield (
                    (*place, "grow"),
                    f"no sentence over {longest} words is grown, since `lengths` ends there.",
                )
            if recipe.expand:
                written = grammar.patterns[place][grammar.codes[0]]
                too_long = [pattern.place for pattern in written if len(pattern.template) > longest]
                for own_place in dict.fromkeys(too_long):
                    yield own_place, f"this template is not used, since it has over {longest} words."


def _templates(grammar: Grammar) -> Iterator[Note]:
    spec = grammar.spec
    paired: set[str] = set()
    for pair in spec.pairs.values():
        paired.update(pair.source)
    in_sets: set[str] = set()
    for place, listed in listings(spec):  # The sets come before the pair sets.
        if not listed.templates:
            continue
        section, name = place[0], str(place[1])
        patterns = grammar.patterns[place][grammar.codes[0]]
        for key in listed.rewrite:
            if not any(pattern.rewrite == key for pattern in patterns):
                yield (*place, "rewrite", key), "this matches nothing in any template."
        if section == "sets":
            in_sets.update(listed.templates)
            if name not in paired and any(pattern.marked for pattern in patterns):
                yield (
                    (*place, "templates"),
                    f"the marks (!) have no effect, since no pairs are `from: {name}`.",
                )
            continue
        edited = {own.place for own in patterns if edits(grammar, spec.pairs[name], own.template, own.marked)}
        for index, text in enumerate(listed.templates):
            # A list that is shared with a set may well have templates that serve the set alone.
            if (*place, "templates", index) not in edited and text not in in_sets:
                yield (
                    (*place, "templates", index),
                    f"'{text}' gives no item, since the edit does not apply to it.",
                )


def _in_language(language: Language) -> Iterator[Note]:
    grammar = language.grammar
    classes_drawn: set[int] = set()
    # What built templates and dropped sets would hold is not known.
    all_known = bool(grammar.sets) and len(grammar.sets) == len(grammar.spec.sets)
    for name in grammar.sets:
        for place, recipe in recipes_of(grammar.spec, name).items():
            if recipe.kind == "templates":
                classes_drawn.update(b"".join(listed_templates(language, place)))
            elif recipe.kind == "lengths":
                by_length = {length: language.templates(length) for length in reversed(recipe.lengths)}
                for templates in by_length.values():
                    classes_drawn.update(b"".join(templates))
                if empty := [str(length) for length in recipe.lengths if not by_length[length]]:
                    message = f"there is no sentence of {' or '.join(empty)} words."
                    yield (*place, "lengths"), f"{message} The other lengths share the set."
            else:
                all_known = False
    for index, name in enumerate(grammar.classes):
        if all_known and index not in classes_drawn:
            yield (
                ("classes", name),
                "no sentence of any set has this class. Check its category and the lengths.",
            )
