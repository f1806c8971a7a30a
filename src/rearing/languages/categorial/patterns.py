"""Templates as a grammar file lists them: with variables, brackets, marked words and rewrites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from rearing.errors import choices
from rearing.inputs.yamlfile import Document, Place
from rearing.languages.categorial import limits
from rearing.languages.categorial.sampling.phrases import Template
from rearing.languages.categorial.schema import GrammarFile, Listed

_VARIABLE = re.compile(r"\$(?:\{(\w*)\}|(\w*))")
_TOKEN = re.compile(r"[\[\]]|[^\s\[\]]+")
_TOO_MANY = f"this gives over the limit of {limits.LISTED_TEMPLATES:,} listed templates. Use fewer variables."


@dataclass(frozen=True)
class Pattern:
    """`brackets` are spans that must be constituents. `marked` are the positions that a twin may change."""

    template: Template
    brackets: tuple[tuple[int, int], ...]
    marked: frozenset[int]
    place: Place
    rewrite: str  # The key of the rewrite that made it, if one did.


class _Rewrite(NamedTuple):
    """An entry of `rewrite`, under its `key`, for one choice of values for its variables."""

    key: str
    old: list[str]
    new: list[str]


def read_patterns(
    listed: Listed, place: Place, spec: GrammarFile, document: Document, first: str
) -> dict[str, list[Pattern]]:
    """The patterns by the language in which they are written. `first` is the grammar's first language."""
    rewrites = []
    for key, value in listed.rewrite.items():
        for old, new in _filled([key, value], (*place, "rewrite"), spec, document):
            rewrites.append(_Rewrite(key, old, new))
    patterns = {first: _read(listed.templates, (*place, "templates"), rewrites, spec, document)}
    for code, texts in listed.templates_in.items():
        if code == first:
            raise document.error((*place, "templates_in", code), "this language's go under `templates`.")
        patterns[code] = _read(texts, (*place, "templates_in", code), [], spec, document)
    return patterns


def variables_in(text: str) -> list[str]:
    """The names of the variables that a template or a rewrite uses."""
    return [braced or bare for braced, bare in _VARIABLE.findall(text)]


def _read(
    texts: list[str], place: Place, rewrites: list[_Rewrite], spec: GrammarFile, document: Document
) -> list[Pattern]:
    found = []
    for index, text in enumerate(texts):
        own_place = (*place, index)
        for (tokens,) in _filled([text], own_place, spec, document):
            variants = list(_rewritten(tokens, rewrites)) if rewrites else [("", tokens)]
            if not variants:
                raise document.error(own_place, f"`rewrite` matches nothing in '{' '.join(tokens)}'.")
            try:
                found += [_pattern(variant, list(spec.classes), own_place, key) for key, variant in variants]
            except ValueError as error:
                raise document.error(own_place, str(error)) from None
            if len(found) > limits.LISTED_TEMPLATES:
                raise document.error(place, _TOO_MANY)
    if not found:
        raise document.error(place, "list at least one template.")
    return found


def _filled(
    texts: list[str], place: Place, spec: GrammarFile, document: Document
) -> Iterator[list[list[str]]]:
    """The tokens of each of `texts`, for each choice of values for their variables."""
    names = list(dict.fromkeys(variables_in(" ".join(texts))))
    for name in names:
        if name not in spec.variables:
            raise document.error(place, f"'{name}' is not in `variables`. {choices(name, spec.variables)}")
    if prod(len(spec.variables[name]) for name in names) > limits.LISTED_TEMPLATES:
        raise document.error(place, _TOO_MANY)
    for values in product(*(spec.variables[name] for name in names)):
        chosen = dict(zip(names, values, strict=True))
        yield [_TOKEN.findall(_substitute(text, chosen)) for text in texts]


def _substitute(text: str, values: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda match: values[match[1] or match[2]], text)


def _rewritten(tokens: list[str], rewrites: list[_Rewrite]) -> Iterator[tuple[str, list[str]]]:
    """One variant for each place where a rewrite applies, after that rewrite's key."""
    for start in range(len(tokens)):
        for key, old, new in rewrites:
            if tokens[start : start + len(old)] == old:
                yield key, tokens[:start] + new + tokens[start + len(old) :]


def _pattern(tokens: list[str], classes: list[str], place: Place, rewrite: str) -> Pattern:
    template = bytearray()
    opened, brackets, marked = [], [], set()
    unbalanced = ValueError(f"the brackets do not match in '{' '.join(tokens)}'.")
    for token in tokens:
        if token == "[":
            opened.append(len(template))
        elif token == "]":
            if not opened:
                raise unbalanced
            brackets.append((opened.pop(), len(template)))
        else:
            name = token.removesuffix("!")
            if name not in classes:
                raise ValueError(f"'{name}' is not a word class. {choices(name, classes)}")
            if name != token:
                marked.add(len(template))
            template.append(classes.index(name))
    if opened:
        raise unbalanced
    if not 1 <= len(template) <= limits.SENTENCE_LENGTH:
        raise ValueError(f"a template has from 1 to {limits.SENTENCE_LENGTH} words, not {len(template)}.")
    return Pattern(bytes(template), tuple(brackets), frozenset(marked), place, rewrite)
