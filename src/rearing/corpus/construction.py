"""Construction files: classes of words, a pattern with named slots, a filter and examples."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rearing.corpus.expression import (
    Chain,
    Expression,
    Slot,
    classes_in,
    fewest_words,
    parse_expression,
    size,
)
from rearing.corpus.words import ANNOTATIONS, WordClass, WordTest, all_tests, fold
from rearing.errors import choices
from rearing.inputs.yamlfile import Document, OneOrMore, Place, Strict, read_yaml

# Raise it when the same file would give other matches, so that results made from them are made again.
MATCHING_VERSION = 1
MAX_SIZE = 1_000  # classes in a pattern
MAX_TESTS = 100  # in a class, with those of the classes that it names

_ATTRIBUTES = ("word", *ANNOTATIONS)
_NAME = re.compile(r"\w[\w-]*")
_MARKED_SLOT = re.compile(r"\[([\w-]+) ([^\[\]]+)\]")

_Values = Annotated[OneOrMore[Annotated[str, Field(min_length=1)]], Field(min_length=1)]


class _TestSchema(Strict):
    word: _Values = []
    regex: Annotated[str, Field(min_length=1)] = ""
    tag: _Values = []
    pos: _Values = []
    lemma: _Values = []
    morph: _Values = []
    dep: _Values = []
    among: _Values = Field([], alias="is")
    unless: _Values = Field([], alias="not")


def _bare_name(value: Any) -> Any:
    return {"is": value} if isinstance(value, str) else value


def _unnamed_part(value: Any) -> Any:
    return {"": value} if isinstance(value, str) else value


class _ExamplesSchema(Strict):
    positive: _Values
    negative: OneOrMore[str] = []


class _Schema(Strict):
    name: str = ""
    description: str = ""
    classes: dict[
        str, Annotated[OneOrMore[Annotated[_TestSchema, BeforeValidator(_bare_name)]], Field(min_length=1)]
    ] = {}
    pattern: Annotated[
        OneOrMore[Annotated[dict[str, str], BeforeValidator(_unnamed_part)]], Field(min_length=1)
    ]
    filter: str | None = None
    examples: _ExamplesSchema


@dataclass(frozen=True)
class Example:
    text: str
    positive: bool
    slots: tuple[tuple[str, tuple[int, int]], ...]  # those that were marked, as [noun days]
    place: Place


@dataclass(frozen=True)
class Construction:
    name: str
    description: str
    pattern: Expression
    slots: tuple[str, ...]
    filter: Expression | None
    examples: tuple[Example, ...]
    # Where each value of an annotation was written, as in {("tag", "NNS"): place}.
    labels: dict[tuple[str, str], Place] = field(compare=False, repr=False)
    document: Document = field(compare=False, repr=False)

    @property
    def fingerprint(self) -> str:
        """A hash of what decides the matches. Comments, examples and the names of classes do not."""
        return hashlib.sha256(ascii((MATCHING_VERSION, self.pattern, self.filter)).encode()).hexdigest()

    @property
    def annotations(self) -> frozenset[str]:
        """The annotations that the pattern tests."""
        return _annotations(self.pattern)


def _annotations(expression: Expression) -> frozenset[str]:
    tests = (test for tests in classes_in(expression) for test in all_tests(tests))
    return frozenset(attribute for test in tests for attribute, _ in test.allowed) - {"word"}


def load_construction(path: Path) -> Construction:
    document = read_yaml(path)
    schema = document.validate(_Schema)
    reader = _Reader(document)
    for name, tests in schema.classes.items():
        reader.define(name, tests)
    pattern = reader.pattern(schema.pattern)
    slots = tuple(part.name for part in pattern.parts if isinstance(part, Slot))
    examples = [
        _example(text, kind, index, slots)
        for kind in ("positive", "negative")
        for index, text in enumerate(getattr(schema.examples, kind))
    ]
    return Construction(
        name=schema.name or path.stem,
        description=schema.description,
        pattern=pattern,
        slots=slots,
        filter=None if schema.filter is None else reader.filter(schema.filter),
        examples=tuple(examples),
        labels=reader.labels,
        document=document,
    )


class _Reader:
    """Turns the file's values into classes and expressions. A ValueError gets the line being read."""

    def __init__(self, document: Document):
        self.document = document
        self.classes: dict[str, WordClass] = {"any": (WordTest(),)}
        self.labels: dict[tuple[str, str], Place] = {}
        self.place: Place = ()

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        self.place = place
        try:
            yield
        except ValueError as error:
            raise self.document.error(place, str(error)) from None

    def define(self, name: str, schemas: list[_TestSchema]) -> None:
        tests: list[WordTest] = []
        for index, schema in enumerate(schemas):
            with self.at("classes", name, index):
                _check_name(name)
                if name in self.classes:
                    raise ValueError(f"the class '{name}' is built in. Choose another name.")
                tests = _limited([*tests, *self._tests(schema)])
        self.classes[name] = tuple(tests)

    def _tests(self, schema: _TestSchema) -> WordClass:
        if not schema.model_fields_set:
            raise ValueError("the class has no conditions. Give some, or use the class 'any'.")
        allowed = tuple(
            self._allowed(key, values) for key in sorted(_ATTRIBUTES) if (values := getattr(schema, key))
        )
        unless = self._union(schema.unless)
        if schema.among:
            if allowed or schema.regex:
                raise ValueError("'is' goes alone or with 'not'. Give the other conditions their own line.")
            return tuple(WordTest(t.allowed, t.regex, t.unless + unless) for t in self._union(schema.among))
        try:
            re.compile(schema.regex)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"the regular expression is not valid ({error}).") from None
        return (WordTest(allowed, schema.regex or None, unless),)

    def _union(self, names: list[str]) -> WordClass:
        tests: list[WordTest] = []
        for name in names:
            tests = _limited([*tests, *self.word_class(name)])
        return tuple(tests)

    def _allowed(self, attribute: str, values: Sequence[str]) -> tuple[str, tuple[str, ...]]:
        for value in values:
            if value.split() != [value]:
                raise ValueError(f"'{value}' is not one {attribute}. Write a list like [one, two].")
            self.labels.setdefault((attribute, value), self.place)
        return attribute, tuple(sorted({fold(v) if attribute in ("word", "lemma") else v for v in values}))

    def word_class(self, name: str) -> WordClass:
        """A class by its name, or one written in place, as in tag=NNS."""
        attribute, equals, value = name.partition("=")
        if equals:
            if attribute not in _ATTRIBUTES:
                raise ValueError(f"'{attribute}' cannot be tested. {choices(attribute, _ATTRIBUTES)}")
            return (WordTest((self._allowed(attribute, [value]),)),)
        if name not in self.classes:
            raise ValueError(
                f"no class '{name}' is defined before this point. {choices(name, self.classes)} "
                f"For the word itself, write word={name}."
            )
        return self.classes[name]

    def pattern(self, items: list[dict[str, str]]) -> Chain:
        parts: list[Expression] = []
        for index, item in enumerate(items):
            for name, text in item.items():
                with self.at("pattern", index, name):
                    expression = parse_expression(text, self.word_class)
                    if name:
                        _check_name(name)
                    if any(isinstance(part, Slot) and part.name == name for part in parts):
                        raise ValueError(f"the slot '{name}' appears twice. Rename one.")
                    parts.append(Slot(name, expression) if name else expression)
        pattern = Chain(tuple(parts))
        with self.at("pattern"):
            _check_expression(pattern)
        return pattern

    def filter(self, text: str) -> Expression:
        with self.at("filter"):
            expression = parse_expression(text, self.word_class)
            _check_expression(expression)
            if used := _annotations(expression):
                raise ValueError(
                    f"the filter runs before the tagger, so it cannot test '{min(used)}'. "
                    "Use classes made of 'word' and 'regex' alone."
                )
        return expression


def _example(marked: str, kind: str, index: int, names: tuple[str, ...]) -> Example:
    text, slots, done = "", [], 0
    for mark in _MARKED_SLOT.finditer(marked):
        if mark[1] in names:  # transcripts have brackets of their own
            text += marked[done : mark.start()]
            slots.append((mark[1], (len(text), len(text) + len(mark[2]))))
            text, done = text + mark[2], mark.end()
    return Example(text + marked[done:], kind == "positive", tuple(slots), ("examples", kind, index))


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ValueError(f"'{name}' cannot be a name. Use letters, digits, - and _.")


def _limited(tests: list[WordTest]) -> list[WordTest]:
    if len(all_tests(tuple(tests))) > MAX_TESTS:
        raise ValueError(f"the class holds over the limit of {MAX_TESTS} tests. Gather words into one list.")
    return tests


def _check_expression(expression: Expression) -> None:
    if size(expression) > MAX_SIZE:
        raise ValueError(f"with its counts written out, it is over the limit of {MAX_SIZE:,} classes.")
    if not fewest_words(expression):
        raise ValueError("everything in it is optional, so it matches everywhere. Require one word.")
