"""Sentences made from templates and word lists."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rearing.corpus.editing.slot_order import agreeing
from rearing.corpus.templates.gaps import (
    NEEDS_QUOTES,
    Choice,
    Choices,
    GappedText,
    WordLists,
    checked_lists,
    draw_distinct,
)
from rearing.errors import InputError, choices
from rearing.inputs.yamlfile import OneOrMore, Strict, read_yaml

_Options = list[tuple[set[str], set[int]]]


def _quoted(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError(NEEDS_QUOTES)
    return value


class TemplatesFile(Strict):
    templates: OneOrMore[Annotated[str, BeforeValidator(_quoted)]] = Field(min_length=1)
    words: WordLists = {}
    articles: bool = True


def _read_templates(path: Path) -> tuple[list[GappedText], WordLists]:
    document = read_yaml(path)
    file = document.validate(TemplatesFile)
    lists = checked_lists(document, file.words)
    texts = [
        GappedText.at(document, ("templates", index), text, lists, file.articles)
        for index, text in enumerate(file.templates)
    ]
    return texts, lists


def make_sentences(path: Path, count: int, seed: int) -> list[str]:
    """Distinct sentences. With the same seed, those of a smaller count are the first of a larger one."""
    return _drawn(path, *_read_templates(path), count, seed)


def make_for_each(path: Path, per: str, count: int, seed: int, most: int) -> list[str]:
    """So many sentences for each entry of a list. All get the same draw, so that only the entry differs."""
    texts, lists = _read_templates(path)
    if per not in lists:
        raise InputError(f"`per` is '{per}', but `words` has no such list. {choices(per, lists)}", path)
    for number, text in enumerate(texts, 1):
        if all(gap.list != per for gap in text.gaps):
            raise InputError(f"`per` is '{per}', but template {number} has no {{{per}}}. Add one.", path)
    if count * len(lists[per]) > most:
        fault = f"{count:,} sentences for each of {len(lists[per]):,} entries are over the limit of {most:,}."
        raise InputError(f"{fault} Lower `count`.", path)
    sentences = []
    for entry in lists[per]:
        sentences += _drawn(path, texts, {**lists, per: [entry]}, count, seed, f" for each {per}")
    return sentences


def _drawn(
    path: Path, texts: list[GappedText], lists: WordLists, count: int, seed: int, each: str = ""
) -> list[str]:
    templates = [Choices([text], lists) for text in texts]
    fix = "Add words or templates, or lower `count`."
    if count > (most := sum(template.size for template in templates)):
        raise InputError(
            f"`count` is {count:,}, but the templates give at most {most:,} sentences{each}. {fix}", path
        )

    def sentence(index: int, choice: Choice) -> tuple[str, str]:
        text = texts[index].filled(choice)
        return text, text

    made = draw_distinct(templates, sentence, count, seed)
    if len(made) < count:
        fault = f"`count` is {count:,}, but the templates repeat themselves after {len(made):,} sentences."
        raise InputError(f"{fault} {fix}", path)
    return made


def could_make(path: Path, sentences: Iterable[str]) -> list[str]:
    """Those of the sentences that a file of templates may give, whatever their case and spacing."""
    texts, lists = _read_templates(path)
    templates = [_options(text, lists) for text in texts]
    return [one for one in sentences if any(_fits(options, _squeezed(one)) for options in templates)]


def _options(text: GappedText, lists: WordLists) -> _Options:
    """For each piece in turn, what may stand there, squeezed, and the lengths of those."""
    pieces = [{text.literals[0]}]
    for gap, following in zip(text.gaps, text.literals[1:], strict=True):
        pieces += [{entry[gap.form] for entry in lists[gap.list]}, {following}]
    options = []
    for forms in pieces:
        if text.articles:
            forms |= {agreeing(form, following) for form in forms for following in ("owl", "dog")}
        squeezed = set(map(_squeezed, forms))
        options.append((squeezed, set(map(len, squeezed))))
    return options


def _fits(options: _Options, squeezed: str) -> bool:
    """Whether a template may give this sentence, if each gap is filled by itself, after "a" or "an"."""
    ends = {0}
    for forms, lengths in options:
        ends = {end + size for end in ends for size in lengths if squeezed[end : end + size] in forms}
        if not ends:
            return False
    return len(squeezed) in ends


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()
