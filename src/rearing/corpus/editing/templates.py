"""Sentences made from templates and word lists."""

import random
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rearing.corpus.editing.slot_order import agreeing
from rearing.corpus.formats.lines import MAX_LINE
from rearing.errors import InputError, choices
from rearing.inputs.yamlfile import Document, OneOrMore, Strict, read_yaml

_MAX_REPEATS = 50_000  # in a row, of sentences that were already made
_GAP = re.compile(r"\{\s*([^{}]*?)\s*\}")
_SPACES = re.compile(r"[ \t\r\n]+")


def _quoted(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError("a template that starts with { or holds a colon needs quotes around it.")
    return value


class TemplatesFile(Strict):
    templates: OneOrMore[Annotated[str, BeforeValidator(_quoted)]] = Field(min_length=1)
    words: dict[str, Annotated[OneOrMore[str], Field(min_length=1)]] = {}
    articles: bool = True


class _Template:
    """Its sentences are numbered, so that they can be drawn without being listed."""

    def __init__(self, document: Document, file: TemplatesFile, index: int):
        place, self.articles = ("templates", index), file.articles
        self.pieces = _GAP.split(file.templates[index])  # text, a gap, text, ...
        if any(brace in text for text in self.pieces[::2] for brace in "{}"):
            raise document.error(place, "a brace is not closed or not opened. Write a gap as {noun}.")
        self.lists = {
            gap: gap if gap in file.words else gap[:1].lower() + gap[1:] for gap in self.pieces[1::2]
        }
        for gap, name in self.lists.items():
            if name not in file.words:
                raise document.error(place, f"`words` has no list '{gap}'. {choices(gap, file.words)}")
        self.words = {name: list(dict.fromkeys(file.words[name])) for name in self.lists.values()}
        self.size = prod(map(len, self.words.values()))
        longest = {name: max(map(len, words)) for name, words in self.words.items()}
        if len(file.templates[index]) + sum(longest[self.lists[gap]] for gap in self.pieces[1::2]) > MAX_LINE:
            raise document.error(place, f"a sentence could be over the limit of {MAX_LINE:,} characters.")

    def sentence(self, number: int) -> str:
        chosen = {}
        for name, words in self.words.items():
            number, index = divmod(number, len(words))
            chosen[name] = words[index]
        text = self.pieces[0]
        for gap, following in zip(self.pieces[1::2], self.pieces[2::2], strict=True):
            word = chosen[self.lists[gap]]
            if gap not in self.words:
                word = word[:1].upper() + word[1:]
            if self.articles and not text[-1:].isalpha():
                text = agreeing(text, word)
            text += word + following
        return _SPACES.sub(" ", text).strip()

    @cached_property
    def _options(self) -> list[tuple[set[str], set[int]]]:
        """For each piece in turn, what may stand there, squeezed, and the lengths of those."""
        options = []
        for index, piece in enumerate(self.pieces):
            forms = set(self.words[self.lists[piece]] if index % 2 else [piece])
            if self.articles:
                forms |= {agreeing(form, following) for form in forms for following in ("owl", "dog")}
            squeezed = set(map(_squeezed, forms))
            options.append((squeezed, set(map(len, squeezed))))
        return options

    def fits(self, squeezed: str) -> bool:
        """Whether it may give this sentence, if each gap is filled by itself, with "a" or "an" before it."""
        ends = {0}
        for forms, lengths in self._options:
            ends = {end + size for end in ends for size in lengths if squeezed[end : end + size] in forms}
            if not ends:
                return False
        return len(squeezed) in ends


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


def could_make(path: Path, sentences: Iterable[str]) -> list[str]:
    """Those of the sentences that a file of templates may give, whatever their case and spacing."""
    templates = _read_templates(path)
    return [one for one in sentences if any(template.fits(_squeezed(one)) for template in templates)]


def _read_templates(path: Path) -> list[_Template]:
    document = read_yaml(path)
    file = document.validate(TemplatesFile)
    return [_Template(document, file, index) for index in range(len(file.templates))]


def make_sentences(path: Path, count: int, seed: int) -> list[str]:
    """Distinct sentences. With the same seed, those of a smaller count are the first of a larger one."""
    templates = _read_templates(path)
    fix = "Add words or templates, or lower `count`."
    if count > (most := sum(template.size for template in templates)):
        raise InputError(
            f"`count` is {count:,}, but the templates give at most {most:,} sentences. {fix}", path
        )
    made: dict[str, None] = {}
    drawn, repeats = _draw(templates, random.Random(seed)), 0
    while len(made) < count:
        sentence = next(drawn, None)
        if sentence is None or repeats > _MAX_REPEATS:
            fault = (
                f"`count` is {count:,}, but the templates repeat themselves after {len(made):,} sentences."
            )
            raise InputError(f"{fault} {fix}", path)
        if sentence and sentence not in made:
            made[sentence], repeats = None, 0
        else:
            repeats += 1
    return list(made)


def _draw(templates: list[_Template], rng: random.Random) -> Iterator[str]:
    """Each template is as likely as another, until it runs out."""
    live = [map(template.sentence, _shuffled(template.size, rng)) for template in templates]
    while live:
        index = rng.randrange(len(live))
        if (sentence := next(live[index], None)) is None:
            del live[index]
        else:
            yield sentence


def _shuffled(size: int, rng: random.Random) -> Iterator[int]:
    """A Fisher-Yates shuffle of range(size) that stores only what it has moved."""
    moved: dict[int, int] = {}
    for first in range(size):
        index = rng.randrange(first, size)
        yield moved.get(index, index)
        moved[index] = moved.pop(first, first)
