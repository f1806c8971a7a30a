"""Texts with gaps, and the word lists that fill them. Templates of sentences and of items share these."""

import random
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import repeat
from math import prod
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import BeforeValidator, Field

from rearing.corpus.editing.slot_order import agreeing
from rearing.corpus.formats.lines import MAX_LINE
from rearing.errors import choices
from rearing.inputs.yamlfile import Document, OneOrMore, Place

NEEDS_QUOTES = "a template that starts with { or holds a colon needs quotes around it."
PLAIN = ""  # The name of the one form of an entry that is just a word.

_MAX_REPEATS = 50_000  # in a row, of what was already made
_GAP = re.compile(r"\{\s*([^{}]*?)\s*\}")
_SPACES = re.compile(r"[ \t\r\n]+")

Entry = dict[str, str]  # A word's forms and attributes, by name.
Choice = dict[str, Entry]  # An entry of each list, by the list's name.
Made = TypeVar("Made")


def _as_entry(value: Any) -> Any:
    return value if isinstance(value, dict) else {PLAIN: value}


WordLists = dict[str, Annotated[OneOrMore[Annotated[Entry, BeforeValidator(_as_entry)]], Field(min_length=1)]]


def checked_lists(document: Document, words: WordLists) -> WordLists:
    """The lists under `words`, without repeats. In each, all entries have the first one's keys, in order."""
    lists = {}
    for name, entries in words.items():
        keys = list(entries[0])
        for index, entry in enumerate(entries):
            if not entry or set(entry) != set(keys):
                fault = f"this entry has {_keys(entry)}, and the list's first has {_keys(keys)}."
                raise document.error(("words", name, index), f"{fault} Give all its entries the same keys.")
        distinct = dict.fromkeys(tuple(entry[key] for key in keys) for entry in entries)
        lists[name] = [dict(zip(keys, values, strict=True)) for values in distinct]
    return lists


def _keys(keys: Iterable[str]) -> str:
    named = [key for key in keys if key != PLAIN]
    return f"the keys {', '.join(named)}" if named else "no keys"


class Gap(NamedTuple):
    """What stands in braces, such as {Verb.past}."""

    list: str
    form: str
    capital: bool


class GappedText:
    """A text with gaps. `literals` are what stands before, between and after the `gaps`."""

    def __init__(self, text: str, lists: WordLists, articles: bool):
        """Raises a ValueError that says what is wrong with the text."""
        pieces = _GAP.split(text)
        self.literals, self.articles = pieces[::2], articles
        if any(brace in literal for literal in self.literals for brace in "{}"):
            raise ValueError("a brace is not closed or not opened. Write a gap as {noun}.")
        self.gaps = [_gap(written, lists) for written in pieces[1::2]]
        longest = {gap: max(len(entry[gap.form]) for entry in lists[gap.list]) for gap in set(self.gaps)}
        self.longest = len(text) + sum(longest[gap] for gap in self.gaps)
        if self.longest > MAX_LINE:
            raise ValueError(f"a sentence could be over the limit of {MAX_LINE:,} characters.")

    @classmethod
    def at(
        cls, document: Document, place: Place, text: str, lists: WordLists, articles: bool
    ) -> "GappedText":
        """The text that stands at this place in a file, where any fault is reported."""
        try:
            return cls(text, lists, articles)
        except ValueError as error:
            raise document.error(place, str(error)) from None

    @property
    def opens_with_gap(self) -> bool:
        """Whether its first word comes from a list."""
        return bool(self.gaps) and not self.literals[0].strip()

    def filled(self, choice: Choice) -> str:
        """The text, with each gap filled by the chosen entry of its list."""
        text = self.literals[0]
        for gap, following in zip(self.gaps, self.literals[1:], strict=True):
            word = choice[gap.list][gap.form]
            if gap.capital:
                word = word[:1].upper() + word[1:]
            if self.articles and not text[-1:].isalpha():
                text = agreeing(text, word or following)
            text += word + following
        return _SPACES.sub(" ", text).strip()


def _gap(written: str, lists: WordLists) -> Gap:
    name, form = written, None
    if written not in lists and _small(written) not in lists and "." in written:
        name, _, form = written.rpartition(".")
    capital = name not in lists
    if _small(name) not in lists and capital:
        raise ValueError(f"`words` has no list '{name}'. {choices(name, lists)}")
    name = _small(name) if capital else name
    forms = list(lists[name][0])
    if form is not None and (form not in forms or form == PLAIN):
        advice = f"Its entries are plain words: write {{{name}}}." if PLAIN in forms else choices(form, forms)
        raise ValueError(f"the list '{name}' has no form '{form}'. {advice}")
    return Gap(name, form or forms[0], capital)


def _small(name: str) -> str:
    return name[:1].lower() + name[1:]


class Choices:
    """The ways to fill some texts. They are numbered, so that they can be drawn without being listed."""

    def __init__(self, texts: Iterable[GappedText], lists: WordLists):
        self.lists = {gap.list: lists[gap.list] for text in texts for gap in text.gaps}
        self.size = prod(map(len, self.lists.values()))

    def numbered(self, number: int) -> Choice:
        """One entry of each list that the texts name."""
        choice = {}
        for name, entries in self.lists.items():
            number, index = divmod(number, len(entries))
            choice[name] = entries[index]
        return choice


def draw_distinct(
    templates: Sequence[Choices], make: Callable[[int, Choice], tuple[Hashable, Made]], count: int, seed: int
) -> list[Made]:
    """Up to `count` things. With the same seed, those of a smaller count are the first of a larger one.

    `make` is given a template's index and a choice. It gives what tells the thing from others, and the thing.
    One is passed over if that first value is empty, or has come before.
    """
    made: dict[Hashable, Made] = {}
    repeats = 0
    for index, number in _draw([template.size for template in templates], random.Random(seed)):
        if len(made) == count or repeats > _MAX_REPEATS:
            break
        key, thing = make(index, templates[index].numbered(number))
        if key and key not in made:
            made[key], repeats = thing, 0
        else:
            repeats += 1
    return list(made.values())


def _draw(sizes: list[int], rng: random.Random) -> Iterator[tuple[int, int]]:
    """A template's index, and a number below its size. Each is as likely as another, until it runs out."""
    live = [zip(repeat(index), _shuffled(size, rng), strict=False) for index, size in enumerate(sizes)]
    while live:
        place = rng.randrange(len(live))
        if (drawn := next(live[place], None)) is None:
            del live[place]
        else:
            yield drawn


def _shuffled(size: int, rng: random.Random) -> Iterator[int]:
    """A Fisher-Yates shuffle of range(size) that stores only what it has moved."""
    moved: dict[int, int] = {}
    for first in range(size):
        index = rng.randrange(first, size)
        yield moved.get(index, index)
        moved[index] = moved.pop(first, first)
