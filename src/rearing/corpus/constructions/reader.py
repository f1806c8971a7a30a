"""From the values of a construction file to classes, expressions and trees."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from rearing.corpus.annotation.word_classes import ANNOTATIONS, WordClass, WordTest, all_tests, fold
from rearing.corpus.constructions.expression import (
    Chain,
    Expression,
    Slot,
    classes_in,
    fewest_words,
    parse_expression,
    size,
)
from rearing.corpus.constructions.schema import ClassSchema, NodeSchema
from rearing.corpus.constructions.tree import MAX_NODES, Node, Presence, Trees, with_required
from rearing.errors import choices
from rearing.inputs.yamlfile import Document, Place

MAX_SIZE = 1_000  # classes in a pattern
MAX_TESTS = 100  # in a class, with those of the classes that it names

_ATTRIBUTES = ("word", *ANNOTATIONS)
_RELATIONS = ("child_of", "head_of", "descendant_of")
_NAME = re.compile(r"\w[\w-]*")

# Where each value of an annotation was written, as in {("tag", "NNS"): (file, place)}.
Labels = dict[tuple[str, str], tuple[Document, Place]]


def annotations_in(classes: Iterable[WordClass]) -> frozenset[str]:
    """The annotations that the classes test, such as tag and lemma."""
    tests = (test for tests in classes for test in all_tests(tests))
    return frozenset(attribute for test in tests for attribute, _ in test.allowed) - {"word"}


class Reader:
    """Turns the file's values into classes and expressions. A ValueError gets the line being read."""

    def __init__(self, document: Document):
        self.document = document  # the file being read
        self.classes: dict[str, WordClass] = {"any": (WordTest(),)}
        self.labels: Labels = {}
        self.place: Place = ()

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Turns a ValueError in the block into bad input at this place in the file."""
        self.place = place
        try:
            yield
        except ValueError as error:
            raise self.document.error(place, str(error)) from None

    def define(self, name: str, schemas: list[ClassSchema]) -> None:
        """Adds an entry of `classes`, or replaces one of the same name."""
        tests: list[WordTest] = []
        for index, schema in enumerate(schemas):
            with self.at("classes", name, index):
                _check_name(name)
                if name == "any":
                    raise ValueError(f"the class '{name}' is built in. Choose another name.")
                tests = _limited([*tests, *self._tests(schema)])
        self.classes[name] = tuple(tests)

    def _tests(self, schema: ClassSchema) -> WordClass:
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
            for regex in schema.regex:
                re.compile(regex)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"the regular expression is not valid ({error}).") from None
        if not schema.regex:
            return (WordTest(allowed, None, unless),)
        return tuple(WordTest(allowed, regex, unless) for regex in schema.regex)

    def _union(self, names: list[str]) -> WordClass:
        tests: list[WordTest] = []
        for name in names:
            tests = _limited([*tests, *self.word_class(name)])
        return tuple(tests)

    def _allowed(self, attribute: str, values: Sequence[str]) -> tuple[str, tuple[str, ...]]:
        for value in values:
            if value.split() != [value]:
                raise ValueError(f"'{value}' is not one {attribute}. Write a list like [one, two].")
            self.labels.setdefault((attribute, value), (self.document, self.place))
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
        """The value of `pattern`. A part that is no slot has the empty name."""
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

    def trees(self, schemas: list[dict[str, NodeSchema]]) -> Trees:
        """The value of `tree`: for each alternative, its nodes by name."""
        trees = []
        is_subtree: dict[str, bool] = {}
        for index, nodes in enumerate(schemas):
            tree: list[Node] = []
            for name, schema in nodes.items():
                with self.at("tree", index, name):
                    tree.append(self._node(name, schema))
                    _check_node(tree)
                    if is_subtree.setdefault(name, schema.subtree) != schema.subtree:
                        raise ValueError(
                            f"'{name}' is a subtree in only some trees. Make it one in all or none."
                        )
            trees.append(tuple(tree))
        return Trees(tuple(trees), tuple(name for name in is_subtree if is_subtree[name]))

    def _node(self, name: str, schema: NodeSchema) -> Node:
        _check_name(name)
        dep = (self._allowed("dep", schema.dep),) if schema.dep else ()
        tests = tuple(replace(test, allowed=test.allowed + dep) for test in self._union(schema.among))
        relations = [(key, getattr(schema, key)) for key in _RELATIONS if getattr(schema, key)]
        if len(relations) > 1:
            raise ValueError(f"a node takes only one of {', '.join(_RELATIONS)}. Remove the others.")
        if schema.optional and schema.absent:
            raise ValueError("a node cannot be both optional and absent. Remove one.")
        if schema.subtree and schema.absent:
            raise ValueError("an absent node has no slot, so it cannot be a subtree. Remove one.")
        presence: Presence = "optional" if schema.optional else "absent" if schema.absent else "required"
        relation, relative = relations[0] if relations else ("", "")
        return Node(name, tests, relation, relative, tuple(schema.before), tuple(schema.after), presence)

    def filter(self, texts: list[str]) -> Expression:
        """The value of `filter`. As in a pattern, the parts of a list follow each other."""
        with self.at("filter"):
            parts = tuple(parse_expression(text, self.word_class) for text in texts)
            expression = parts[0] if len(parts) == 1 else Chain(parts)
            _check_expression(expression)
            if used := annotations_in(classes_in(expression)):
                raise ValueError(
                    f"the filter runs before the tagger, so it cannot test '{min(used)}'. "
                    "Use classes made of 'word' and 'regex' alone."
                )
        return expression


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


def _check_node(tree: list[Node]) -> None:
    """Checks the last node against those above it."""
    *above, node = tree
    if len(tree) > MAX_NODES:
        raise ValueError(f"the tree is over the limit of {MAX_NODES} nodes.")
    if not above:
        if node != Node(node.name, node.tests):
            raise ValueError("the first node is the anchor, which takes only 'is', 'dep' and 'subtree'.")
        return
    if not node.relation:
        raise ValueError(f"say how it is joined to a node above it, with one of {', '.join(_RELATIONS)}.")
    named = {other.name: other for other in above}
    for name in (node.relative, *node.before, *node.after):
        if name not in named:
            raise ValueError(f"there is no node '{name}' above this one. {choices(name, named)}")
    certain: set[str] = set()
    link = node
    while link.relative:
        link = named[link.relative]
        certain.update(other.name for other in with_required(above, link))
    for name in (*node.before, *node.after):
        if name not in certain:
            raise ValueError(f"'{name}' may have no word, so nothing can be placed before or after it.")
