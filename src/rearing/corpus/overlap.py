"""Looking for test items in training text: as whole words, in any case, whatever the punctuation."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from rearing.inputs.scripts import UNSPACED

_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|[{UNSPACED}]", regex.V1)
_ASCII = bytes(ord(c.lower()) if c.isalnum() else ord(" ") for c in map(chr, range(128))).ljust(256)


def words_of(text: str) -> list[str]:
    """The text's words in lower case. In a script that leaves no spaces, each letter counts as a word."""
    if text.isascii():
        return text.encode().translate(_ASCII).decode().split()
    return list(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def find_phrases(phrases: Sequence[str], texts: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The pairs (index of a phrase, index of a text that holds it)."""
    numbers: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, phrase in enumerate(phrases):
        numbers[tuple(words_of(phrase))].append(number)
    singles = {words[0] for words in numbers if len(words) == 1}
    # A phrase is known by its longest pair of words, which is likely to be rare, so most texts need one look.
    spans: dict[tuple[str, ...], set[tuple[int, int]]] = defaultdict(set)
    for words in (words for words in numbers if len(words) > 1):
        at, pair = max(enumerate(pairwise(words)), key=lambda found: len("".join(found[1])))
        spans[pair].add((at, len(words)))
    pairs = set(spans)
    for index, text in enumerate(map(words_of, texts)):
        if pairs.isdisjoint(pairwise(text)) and (not singles or singles.isdisjoint(text)):
            continue
        stretches: set[tuple[str, ...]] = {(word,) for word in singles.intersection(text)}
        for at, pair in enumerate(pairwise(text)):
            starts = ((at - lead, size) for lead, size in spans.get(pair, ()) if lead <= at)
            stretches.update(tuple(text[start : start + size]) for start, size in starts)
        for stretch in sorted(stretch for stretch in stretches if stretch in numbers):
            yield from ((number, index) for number in numbers[stretch])
