"""A grammar, and the language that one setting of its switches gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod

from rearing.errors import InputError, choices
from rearing.inputs.text import normalised
from rearing.inputs.yamlfile import Document, Place
from rearing.languages.categorial import limits
from rearing.languages.categorial.categories import Category, atom, mirrored, read_category, swapped
from rearing.languages.categorial.chart import Chart
from rearing.languages.categorial.patterns import Pattern
from rearing.languages.categorial.rules import Leaf, Rules, RuleTable
from rearing.languages.categorial.sampling.phrases import Phrases, Template
from rearing.languages.categorial.schema import GrammarFile

TRAINING_SETS = ("train", "validation")


@dataclass(frozen=True, eq=False)
class Grammar:
    """A checked grammar file. `sets` and `pairs` give sizes; `classes` gives each class's words."""

    spec: GrammarFile
    document: Document
    codes: list[str]
    classes: dict[str, list[str]]
    sets: dict[str, int]
    pairs: dict[str, int]
    # The listed templates of each recipe, by its place in the file and the language they are written in.
    patterns: dict[Place, dict[str, list[Pattern]]]
    max_length: int
    doses: dict[str, int] = field(default_factory=dict)  # By set, the training sentences of its kind.

    @property
    def switches(self) -> list[str]:
        """Their names, in the order of a code's digits."""
        return list(self.spec.switches)

    @cached_property
    def class_names(self) -> list[str]:
        """In the file's order, by which templates number them."""
        return list(self.classes)

    @cached_property
    def classes_of(self) -> dict[str, Template]:
        """For each word, the indices of its classes."""
        found: dict[str, Template] = {}
        for index, words in enumerate(self.classes.values()):
            for word in words:
                found[word] = found.get(word, b"") + bytes([index])
        return found

    @cached_property
    def vocabulary(self) -> list[str]:
        """Every word, once."""
        return list(self.classes_of)

    @cached_property
    def word_classes(self) -> list[int]:
        """For each word, its block: words share a block if they have the same set of classes."""
        blocks: dict[Template, int] = {}
        return [blocks.setdefault(classes, len(blocks)) for classes in self.classes_of.values()]

    @cached_property
    def shares_words(self) -> bool:
        """Whether some word is in more than one class."""
        return len(self.vocabulary) < sum(self._sizes)

    @cached_property
    def _sizes(self) -> list[int]:
        return [len(words) for words in self.classes.values()]

    def capacity(self, template: Template) -> int:
        """How many sentences a template has."""
        return prod([self._sizes[index] for index in template])

    def indices(self, names: Sequence[str]) -> list[int]:
        """The numbers by which templates know these classes, each once."""
        return [self.class_names.index(name) for name in dict.fromkeys(names)]

    def classes_in(self, words: Sequence[str]) -> tuple[Template, ...]:
        """For each word of a sentence, the indices of its classes."""
        return tuple([self.classes_of[word] for word in words])

    def show(self, template: Template) -> str:
        """The names of a template's classes, with spaces between them."""
        return " ".join([self.class_names[index] for index in template])

    def language(self, code: str) -> "Language":
        """The language of this code. A code that the grammar lacks is an InputError."""
        if code not in self.codes:
            raise InputError(bad_code(code, self.switches, self.codes), self.document.source)
        return Language(self, code)

    @cached_property
    def first_language(self) -> "Language":
        """The language in which templates are written."""
        return Language(self, self.codes[0])


def bad_code(code: str, switches: Sequence[str], codes: Sequence[str]) -> str:
    """The message for a `code` that is not among a grammar's `codes`."""
    if not switches:
        return f"'{code}' is not a language: a grammar without switches has just one, '0'."
    if not isinstance(code, str) or len(code) != len(switches) or set(code) - {"0", "1"}:
        return (
            f"'{code}' is not a language code. A code has one digit, 0 or 1, for each of the {len(switches)} "
            f"switches ({', '.join(switches)}), such as {codes[-1]}."
        )
    return f"'{code}' is not among the grammar's `languages`. Choose from: {', '.join(codes)}."


class Language:
    """Parses and lists the strings of one word order. `lexicon` has the categories of each class."""

    def __init__(self, grammar: Grammar, code: str):
        self.grammar, self.code = grammar, code
        spec = grammar.spec
        self.on = {switch for switch, digit in zip(spec.switches, code, strict=False) if digit == "1"}
        self._names: dict[str, Category] = {name: atom(name) for name in spec.atoms}
        for name, text in spec.abbreviations.items():
            self._names[name] = self._read(text, "abbreviations", name)
        self.start = self._read(spec.start, "start")
        self.lexicon = [self._categories(name) for name in spec.classes]
        self.table = RuleTable(self._rules())
        self.phrases = Phrases(self.table, self.lexicon)

    def templates(self, length: int) -> list[Template]:
        """Every grammatical string of `length` classes."""
        if not 1 <= length <= limits.SENTENCE_LENGTH:
            raise InputError(f"a sentence has from 1 to {limits.SENTENCE_LENGTH} words, not {length}.")
        return self.phrases.of(self.start, length)

    def chart(self, template: Template) -> Chart:
        """All the constituents of a template."""
        return Chart(self.table, [self.lexicon[index] for index in template])

    def derives(self, template: Template) -> bool:
        """Whether a template is grammatical."""
        return self.chart(template).spans_all(self.start)

    def parse(self, words: Sequence[str], classes: bool = False) -> Chart:
        """The chart of a sentence, or of a template if `classes`. An unknown word is an InputError."""
        known = self._by_class if classes else self._by_word
        try:
            leaves = [known[word] if word in known else known[normalised(word)] for word in words]
        except KeyError as error:
            raise InputError(self._unknown(error.args[0], classes)) from None
        return Chart(self.table, leaves)

    @cached_property
    def _by_class(self) -> dict[str, Leaf]:
        return dict(zip(self.grammar.classes, self.lexicon, strict=True))

    @cached_property
    def _by_word(self) -> dict[str, Leaf]:
        leaves: dict[str, Leaf] = {}
        for words, categories in zip(self.grammar.classes.values(), self.lexicon, strict=True):
            for word in words:
                leaves[word] = leaves.get(word, ()) + categories
        return leaves

    def accepts(self, words: Sequence[str], classes: bool = False) -> bool:
        """Whether a sentence, or a template if `classes`, is grammatical."""

        return self.parse(words, classes).spans_all(self.start)

    def _unknown(self, word: str, classes: bool) -> str:
        if classes:
            return f"'{word}' is not a word class. {choices(word, self.grammar.classes)}"
        if word in self.grammar.classes:
            return f"'{word}' is a class, not a word. Add --classes to parse a template."
        return f"the word '{word}' is not in the lexicon. {choices(word, self.grammar.vocabulary)}"

    def _read(self, text: str, *place: str | int) -> Category:
        try:
            return read_category(text, self._names, self.grammar.spec.switches, self.on)
        except ValueError as error:
            raise self.grammar.document.error(place, str(error)) from None

    def _categories(self, name: str) -> Leaf:
        entry = self.grammar.spec.classes[name]
        found = [self._read(text, "classes", name, "category", i) for i, text in enumerate(entry.category)]
        if self._is_switched(entry.flipped_by):
            found = [mirrored(category) for category in found]
        if self.swaps(name):
            found = [swapped(category) for category in found]
        return tuple(found)

    def _is_switched(self, switches: list[str]) -> bool:
        """A second switch that is on undoes the first."""
        return len(self.on.intersection(switches)) % 2 == 1

    def swaps(self, name: str) -> bool:
        """Whether the class takes its two outermost arguments in the other order than the file writes."""
        return self._is_switched(self.grammar.spec.classes[name].swapped_by)

    def _rules(self) -> Rules:
        rules = self.grammar.spec.rules
        extraction, coordination = rules.extraction, rules.coordination
        extracted, sources = (extraction.of, extraction.source) if extraction else ([], [])
        conjunctions, excepted = (
            (coordination.conjunction, coordination.excepted) if coordination else ([], [])
        )
        uncoordinated: set[Category] = set()
        for index in self.grammar.indices(excepted):
            uncoordinated.update(self.lexicon[index])
        return Rules(
            harmonic=rules.composition.harmonic,
            crossed=rules.composition.crossed,
            free_permutation=rules.permutation == "free",
            extracted=frozenset(self._read(text, "rules", "extraction", "of") for text in extracted),
            extracted_from=frozenset(self._read(text, "rules", "extraction", "from") for text in sources),
            conjunctions=frozenset(map(atom, conjunctions)),
            uncoordinated=frozenset(uncoordinated),
        )
