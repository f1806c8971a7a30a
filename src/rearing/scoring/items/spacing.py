"""White space in and between the parts of an item: a prefix and a variant, slots, regions or words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from rearing.inputs import scripts
from rearing.scoring.items.settings import Separator

is_unspaced = cache(scripts.is_unspaced)

_SEPARATORS = {"space": " ", "none": "", "newline": "\n"}
_RUN = re.compile(r"\s+")
_LINE_END = re.compile(r"\r\n?")
# What lays a text out: line breaks, tabs, and the wide space of Chinese and Japanese.
_LAYOUT = re.compile("[\n\t\u3000]")
# Thai has a space after a few letters in a hundred, and text that is cut into words after about a third.
_SPACES_IF_SEGMENTED = 0.15


@dataclass(frozen=True)
class Spacing:
    """The rules for one test or one file of words."""

    separator: Separator = "auto"
    keep: bool = False  # Whether all white space stays as typed.
    segmented: bool = False  # As `is_segmented` found of the texts.

    def tidy(self, text: str) -> str:
        """The text, stripped. Each run of white space becomes one space, unless it lays the text out."""
        if text.isprintable() and "  " not in text:
            return text.strip()
        return _RUN.sub(lambda run: self._tidy_run(run[0]), text.strip())

    def _tidy_run(self, run: str) -> str:
        run = _LINE_END.sub("\n", run)
        return run if self.keep or _LAYOUT.search(run) else " "

    def gap(self, before: str, after: str, unspaced: bool) -> str:
        """What goes between two parts, given as typed. `unspaced` is what `is_unspaced_text` says of all."""
        if not before.strip():
            return ""
        typed = before[len(before.rstrip()) :] + after[: len(after) - len(after.lstrip())]
        if typed and (self.separator != "newline" or "\n" in typed):
            return self._tidy_run(typed)
        if self.separator != "auto":
            return _SEPARATORS[self.separator]
        return "" if unspaced and not would_fuse(before, after) else " "

    def is_unspaced_text(self, parts: Sequence[str]) -> bool:
        """Whether these parts of one text are mostly in a script that is written without spaces."""
        text = " ".join(parts)
        if self.segmented or text.isascii():
            return False
        other_words = "".join(" " if is_unspaced(letter) else letter for letter in text).split()
        return sum(map(is_unspaced, text)) > sum(any(map(str.isalpha, word)) for word in other_words)

    def gaps(self, parts: Sequence[str]) -> list[str]:
        """What goes before each part of one text. An empty part has no gap."""
        unspaced = self.is_unspaced_text(parts)
        found, before = [], ""
        for part in parts:
            found.append(self.gap(before, part, unspaced) if part.strip() else "")
            before = part if part.strip() else before + part
        return found

    def join(self, parts: Sequence[str]) -> str:
        """The parts as one text."""
        return "".join(gap + self.tidy(part) for gap, part in zip(self.gaps(parts), parts, strict=True))


def is_segmented(texts: Iterable[str]) -> bool:
    """Whether texts in a script without spaces have been cut into words, and so have spaces after all."""
    touching = parted = 0
    for text in texts:
        if text.isascii():
            continue
        words = [word for word in text.split(" ") if word]
        for word in words:
            touching += sum(is_unspaced(left) and is_unspaced(right) for left, right in pairwise(word))
        parted += sum(is_unspaced(left[-1]) and is_unspaced(right[0]) for left, right in pairwise(words))
    return parted > _SPACES_IF_SEGMENTED * (touching + parted)


def would_fuse(before: str, after: str) -> bool:
    """Whether the two texts would run together in one word of a script that has spaces."""
    return all(edge.isalnum() and not is_unspaced(edge) for edge in (before[-1:], after[:1]))


def has_layout(text: str) -> bool:
    """Whether the text holds white space that only a model with line breaks reads as it is."""
    return _LAYOUT.search(text) is not None


def on_one_line(text: str) -> str:
    """The text for a model without line breaks: each run of white space that lays it out is one space."""
    if not has_layout(text):
        return text
    return _RUN.sub(lambda run: " " if has_layout(run[0]) else run[0], text)
