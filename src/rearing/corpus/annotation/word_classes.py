"""Words with their annotations, and the classes of words that patterns are made of."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from rearing.inputs.text import normalised

# What a class can test besides the word itself. The values come from an annotator.
ANNOTATIONS = ("tag", "pos", "lemma", "morph", "dep")


class Word(NamedTuple):
    """A token as a class sees it. An annotation that was not made is empty."""

    word: str
    tag: str = ""
    pos: str = ""
    lemma: str = ""
    morph: str = ""
    dep: str = ""


def fold(text: str) -> str:
    """The form in which words are compared: in one case, one Unicode form and with one apostrophe."""
    return unicodedata.normalize("NFKD", text).casefold().replace("’", "'")


@dataclass(frozen=True)
class WordTest:
    """Conditions that must all hold. A test with none accepts any word."""

    allowed: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (attribute, its values), both sorted
    regex: str | None = None
    unless: "WordClass" = ()

    def accepts(self, word: Word) -> bool:
        """Whether every condition holds of the word."""
        return (
            all(_has(word, attribute, values) for attribute, values in self.allowed)
            and (self.regex is None or _spelled(word.word, self.regex))
            and not in_class(word, self.unless)
        )


# A word is in a class if any of its tests accepts it.
WordClass = tuple[WordTest, ...]


def in_class(word: Word, tests: WordClass) -> bool:
    """Whether any of the class's tests accepts the word."""
    return any(test.accepts(word) for test in tests)


def all_tests(tests: WordClass) -> list[WordTest]:
    """The tests of a class, with those of the classes that it excludes."""
    return [inner for test in tests for inner in (test, *all_tests(test.unless))]


def _has(word: Word, attribute: str, values: tuple[str, ...]) -> bool:
    value: str = getattr(word, attribute)
    if attribute == "morph":
        return any(set(wanted.split("|")) <= set(value.split("|")) for wanted in values)
    return (fold(value) if attribute in ("word", "lemma") else value) in values


def _spelled(word: str, regex: str) -> bool:
    return re.fullmatch(regex, normalised(word), re.IGNORECASE) is not None
