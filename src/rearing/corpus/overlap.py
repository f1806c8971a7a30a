"""Looking for test items in training text: as whole words, in any case, whatever the punctuation."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex

# In scripts that leave no spaces, each letter counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|[{_UNSPACED}]", regex.V1)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def find_phrases(phrases: Sequence[str], texts: Iterable[str]) -> Iterator[tuple[int, int]]:
    """The pairs (index of a phrase, index of a text that holds it)."""
    numbers: dict[tuple[str, ...], list[int]] = defaultdict(list)
    sizes: dict[str, set[int]] = defaultdict(set)
    for number, words in enumerate(map(_words, phrases)):
        if words:
            numbers[words].append(number)
            sizes[words[0]].add(len(words))
    if not numbers:
        return
    for index, words in enumerate(map(_words, texts)):
        stretches = {
            words[at : at + size] for at, word in enumerate(words) if word in sizes for size in sizes[word]
        }
        for stretch in sorted(stretches & numbers.keys()):
            yield from ((number, index) for number in numbers[stretch])
