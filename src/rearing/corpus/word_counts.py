"""Which words a text has, and how often."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import regex

from rearing.inputs.scripts import UNSPACED
from rearing.inputs.yamlfile import Strict

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}_]--[{UNSPACED}]]"
_WORD = regex.compile(rf"[{UNSPACED}]\p{{M}}*|{_LETTER}+(?:['’-]{_LETTER}+)*", regex.V1)
_LINES_AT_ONCE = 10_000
_MOST_HELD = 500_000  # Distinct stretches between spaces, before they are cut into words.


class WordCutter(Strict):
    """Cuts text as a tokenizer of whole words does, but leaves out punctuation.

    So "don't" and "well-fed" are one word each, and so is each letter of a script without spaces.
    """

    lowercase: bool = False
    at_spaces: bool = False  # For a grammar's own words, which may be spelled in any way.

    def words(self, text: str) -> list[str]:
        """The text's words, in order."""
        text = text.lower() if self.lowercase else text
        return text.split() if self.at_spaces else list(_WORD.findall(text))

    def count(self, lines: Iterable[str]) -> Counter[str]:
        """How often each word occurs. What stands between two spaces is cut once, however often it comes."""
        counts: Counter[str] = Counter()
        stretches: Counter[str] = Counter()
        remaining = iter(lines)
        while batch := list(islice(remaining, _LINES_AT_ONCE)):
            stretches.update(" ".join(batch).split())
            if len(stretches) > _MOST_HELD:
                self._move(stretches, counts)
        self._move(stretches, counts)
        return counts

    def _move(self, stretches: Counter[str], counts: Counter[str]) -> None:
        for stretch, times in stretches.items():
            for word in self.words(stretch):
                counts[word] += times
        stretches.clear()
