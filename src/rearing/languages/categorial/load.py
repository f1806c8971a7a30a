"""Reads and checks a grammar file."""

import re
from collections.abc import Collection, Iterator, Mapping
from itertools import product
from pathlib import Path

from rearing.errors import InputError, choices
from rearing.inputs.text import read_text
from rearing.inputs.yamlfile import MAX_BYTES, Document, Place, read_yaml
from rearing.languages.categorial import limits
from rearing.languages.categorial.language import TRAINING_SETS, Grammar, Language, bad_code
from rearing.languages.categorial.lexicon import class_words
from rearing.languages.categorial.patterns import Pattern, read_patterns
from rearing.languages.categorial.schema import GrammarFile, Listed, Recipe

# A line of each kind of grammar that is not read, as its own tools write it.
_OTHER_KINDS = {
    "phrase-structure rules, in neither the form of a .gr file nor NLTK's (`S -> NP VP [0.6]`)": (
        r"([\d.]+[ \t]+)?[^\s:]+[ \t]*(-+>|→|::=).*"
    ),
    "a lexicon in NLTK's format, which Rearing does not read": r":-.*|\S+[ \t]*=>.*",
}


def load_grammar(
    path: Path,
    words: Mapping[str, int] = {},
    sentences: Mapping[str, int] = {},
    doses: Mapping[str, int] = {},
) -> Grammar:
    """The grammar in a file, checked.

    `words` overrides the sizes of classes, and `sentences` those of sets and pair sets (0 drops one).
    `doses` says how many of the training sentences are drawn as those of another set are.
    """
    try:
        document = read_yaml(path)
        spec = document.validate(GrammarFile)
    except InputError:
        _refuse_other_kinds(path)
        raise
    codes = _codes(spec, document)
    _check_names(spec, document, codes)
    sizes = _sizes(spec, document, sentences)
    _check_doses(spec, document, doses, sizes.get("train", 0))
    drawn = [name for name, size in sizes.items() if size or doses.get(name)]
    patterns = {}
    for place, listed in listings(spec):
        if listed.templates:
            patterns[place] = read_patterns(listed, place, spec, document, codes[0])
    grammar = Grammar(
        spec=spec,
        document=document,
        codes=codes,
        classes=class_words(spec, document, words),
        sets={name: sizes[name] for name in spec.sets if sizes[name]},
        pairs={name: sizes[name] for name in spec.pairs if sizes[name]},
        patterns=patterns,
        max_length=max((_longest(spec, patterns, name) for name in drawn), default=0),
        doses={name: doses[name] for name in spec.sets if doses.get(name)},
    )
    _check_categories(grammar)
    return grammar


def _refuse_other_kinds(path: Path) -> None:
    """For a file that is no grammar of ours: says what it is, if most of its lines are of another kind."""
    lines = [line.strip()[:200] for line in read_text(path, MAX_BYTES).splitlines()]
    lines = [line for line in lines if line and not line.startswith(("#", "%", "|"))]
    for kind, pattern in reversed(_OTHER_KINDS.items()):
        if sum(bool(re.fullmatch(pattern, line)) for line in lines) > len(lines) / 2:
            fix = "Write a categorial grammar in YAML: `rearing init six-orders` gives one to start from."
            raise InputError(f"this file holds {kind}. {fix}", path) from None


def _longest(spec: GrammarFile, patterns: dict[Place, dict[str, list[Pattern]]], name: str) -> int:
    """The most words that a sentence of a set or pair set can have."""
    lengths: list[int] = []
    places: list[Place] = []
    if name in spec.pairs and spec.pairs[name].source:
        lengths = [_longest(spec, patterns, source) for source in spec.pairs[name].source]
    elif name in spec.pairs:
        places = [("pairs", name)]
    else:
        for place, recipe in recipes_of(spec, name).items():
            lengths += recipe.lengths
            if recipe.kind == "templates":
                places.append(place)
    for place in places:
        for own in patterns[place].values():
            lengths += [len(pattern.template) for pattern in own]
    return max(lengths)


def recipes_of(spec: GrammarFile, name: str) -> dict[Place, Recipe]:
    """A set's recipes, by their place in the file."""
    entry = spec.sets[name]
    mix: dict[Place, Recipe] = {("sets", name, "mix", i): recipe for i, recipe in enumerate(entry.mix)}
    return mix or {("sets", name): entry}


def listings(spec: GrammarFile) -> Iterator[tuple[Place, Listed]]:
    """Each recipe and pair set, with its place in the file."""
    for name in spec.sets:
        yield from recipes_of(spec, name).items()
    for name, pair in spec.pairs.items():
        yield ("pairs", name), pair


def _codes(spec: GrammarFile, document: Document) -> list[str]:
    every = ["0"]
    if spec.switches:
        every = ["".join(digits) for digits in product("01", repeat=len(spec.switches))]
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


def _check_doses(spec: GrammarFile, document: Document, doses: Mapping[str, int], train: int) -> None:
    others = [name for name in spec.sets if name not in TRAINING_SETS]
    for name in doses:
        if name not in others:
            raise InputError(
                f"a dose is drawn as a test set is, and '{name}' is none. {choices(name, others)}",
                document.source,
            )
    if (total := sum(doses.values())) > train:
        raise InputError(
            f"the doses take the place of {total:,} training sentences, and there are {train:,}. Lower them, "
            "or raise `sentences.train`.",
            document.source,
        )


def _check_names(spec: GrammarFile, document: Document, codes: list[str]) -> None:
    def known(given: Collection[str], names: Collection[str], what: str, *place: str | int) -> None:
        for name in given:
            if name not in names:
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
        known(coordination.excepted, spec.classes, "a word class", "rules", "coordination", "except")
    if extraction := spec.rules.extraction:
        known(extraction.source, spec.atoms, "an atom", "rules", "extraction", "from")
    for place, listed in listings(spec):
        known_codes(listed.templates_in, *place, "templates_in")
        for key in ("join", "expand"):
            known(getattr(listed, key, []), spec.classes, "a word class", *place, key)
    for name, pair in spec.pairs.items():
        known(pair.source, spec.sets, "a set", "pairs", name, "from")
        for key in ("exchange", "replace"):
            known(getattr(pair, key), spec.classes, "a word class", "pairs", name, key)

    frequencies = spec.frequencies
    for name in frequencies.features:
        known([name], spec.switches, "a switch", "frequencies", "features", name)
    missing = [switch for switch in spec.switches if switch not in frequencies.features]
    if frequencies.features and missing:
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
