"""Reads and checks a grammar file."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product
from pathlib import Path

from rearing.errors import InputError, choices
from rearing.inputs.yamlfile import Document, Place, read_yaml
from rearing.languages.categorial import limits
from rearing.languages.categorial.language import Grammar, Language, bad_code
from rearing.languages.categorial.lexicon import class_words
from rearing.languages.categorial.patterns import read_patterns
from rearing.languages.categorial.schema import GrammarFile, Listed, Recipe


def load_grammar(path: Path, words: Mapping[str, int] = {}, sentences: Mapping[str, int] = {}) -> Grammar:
    """`words` overrides the sizes of classes, and `sentences` those of sets and pair sets (0 drops one)."""
    document = read_yaml(path)
    spec = document.validate(GrammarFile)
    codes = _codes(spec, document)
    _check_names(spec, document, codes)
    sizes = _sizes(spec, document, sentences)
    patterns = {
        place: read_patterns(listed, place, spec, document, codes[0])
        for place, listed in _listings(spec)
        if listed.templates
    }

    def longest(name: str) -> int:
        pair = spec.pairs.get(name)
        if pair and pair.source:
            return longest(pair.source)
        recipes = {} if pair else recipes_of(spec, name)
        lengths = [length for recipe in recipes.values() for length in recipe.lengths]
        for place in [("pairs", name)] if pair else [p for p, r in recipes.items() if r.kind == "templates"]:
            lengths += [len(pattern.template) for own in patterns[place].values() for pattern in own]
        return max(lengths)

    grammar = Grammar(
        spec=spec,
        document=document,
        codes=codes,
        classes=class_words(spec, document, words),
        sets={name: sizes[name] for name in spec.sets if sizes[name]},
        pairs={name: sizes[name] for name in spec.pairs if sizes[name]},
        patterns=patterns,
        max_length=max((longest(name) for name, size in sizes.items() if size), default=0),
    )
    _check_categories(grammar)
    return grammar


def recipes_of(spec: GrammarFile, name: str) -> dict[Place, Recipe]:
    """A set's recipes, by their place in the file."""
    entry = spec.sets[name]
    mix: dict[Place, Recipe] = {("sets", name, "mix", i): recipe for i, recipe in enumerate(entry.mix)}
    return mix or {("sets", name): entry}


def _listings(spec: GrammarFile) -> Iterator[tuple[Place, Listed]]:
    for name in spec.sets:
        yield from recipes_of(spec, name).items()
    for name, pair in spec.pairs.items():
        yield ("pairs", name), pair


def _codes(spec: GrammarFile, document: Document) -> list[str]:
    every = (
        ["".join(digits) for digits in product("01", repeat=len(spec.switches))] if spec.switches else ["0"]
    )
    for index, code in enumerate(spec.languages):
        if code not in every:
            raise document.error(("languages", index), bad_code(code, list(spec.switches), every))
        if code in spec.languages[:index]:
            raise document.error(("languages", index), f"'{code}' is listed twice. Keep one.")
    return spec.languages or every


def _sizes(spec: GrammarFile, document: Document, overrides: Mapping[str, int]) -> dict[str, int]:
    sizes = {name: entry.sentences for name, entry in spec.sets.items()}
    for name, pair in spec.pairs.items():
        if name in sizes:
            raise document.error(("pairs", name), "a set has this name too. Rename one.")
        sizes[name] = pair.items
    for name, size in overrides.items():
        if name not in sizes:
            raise InputError(f"'{name}' is not a set or a pair set. {choices(name, sizes)}", document.source)
        if size < 0:
            raise InputError(f"the set {name} cannot have {size} sentences. 0 drops it.", document.source)
        sizes[name] = size
    if (total := sum(sizes.values())) > limits.SENTENCES:
        raise document.error(("sets",), f"{total:,} sentences is over the limit of {limits.SENTENCES:,}.")
    return sizes


def _check_names(spec: GrammarFile, document: Document, codes: list[str]) -> None:
    def known(name: str | None, names: Collection[str], what: str, *place: str | int) -> None:
        if name and name not in names:
            raise document.error(place, f"'{name}' is not {what}. {choices(name, names)}")

    def known_codes(given: Collection[str], *place: str | int) -> None:
        for code in given:
            if code not in codes:
                raise document.error((*place, code), bad_code(code, list(spec.switches), codes))

    for name in spec.abbreviations:
        if name in spec.atoms:
            raise document.error(("abbreviations", name), "an atom has this name too. Rename one.")
    for name, entry in spec.classes.items():
        for key in ("flipped_by", "swapped_by"):
            known(getattr(entry, key), spec.switches, "a switch", "classes", name, key)
    if coordination := spec.rules.coordination:
        known(coordination.conjunction, spec.atoms, "an atom", "rules", "coordination", "conjunction")
        for name in coordination.excepted:
            known(name, spec.classes, "a word class", "rules", "coordination", "except")
    for name in spec.rules.extraction.source if spec.rules.extraction else ():
        known(name, spec.atoms, "an atom", "rules", "extraction", "from")
    for place, listed in _listings(spec):
        known_codes(listed.templates_in, *place, "templates_in")
        for key in ("join", "expand"):
            known(getattr(listed, key, None), spec.classes, "a word class", *place, key)
    for name, pair in spec.pairs.items():
        known(pair.source, spec.sets, "a set", "pairs", name, "from")
        for key in ("exchange", "replace"):
            for word_class in getattr(pair, key):
                known(word_class, spec.classes, "a word class", "pairs", name, key)

    frequencies = spec.frequencies
    for name in frequencies.features:
        known(name, spec.switches, "a switch", "frequencies", "features", name)
    if frequencies.features and (missing := [s for s in spec.switches if s not in frequencies.features]):
        raise document.error(("frequencies", "features"), f"the switch {missing[0]} has no feature. Add one.")
    for key in ("spread", "complete"):
        counts = getattr(frequencies, key)
        known_codes(counts, "frequencies", key)
        if counts and (missing := [code for code in codes if code not in counts]):
            raise document.error(
                ("frequencies", key), f"language {missing[0]} has no count. Add it, even if 0."
            )


def _check_categories(grammar: Grammar) -> None:
    """Building a language reads every category. A switch must then make a difference to one."""
    size = len(grammar.switches)
    plain = [set(categories) for categories in Language(grammar, "0" * size).lexicon]
    for digit, switch in enumerate(grammar.switches):
        switched = Language(grammar, "0" * digit + "1" + "0" * (size - digit - 1))
        if [set(categories) for categories in switched.lexicon] == plain:
            raise grammar.document.error(
                ("switches", switch),
                f"this switch flips nothing. Give a class that has slashes `flipped_by: {switch}`, "
                f"label a slash as in `S\\{{{switch}}}NP`, or remove the switch.",
            )
