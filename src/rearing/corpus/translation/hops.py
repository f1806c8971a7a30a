"""Putting markers into a line, at a slot or some words or tokens after it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from rearing.corpus.formats.conllu import Analysis
from rearing.corpus.translation.pieces import Pieces
from rearing.inputs.scripts import is_unspaced

_STRETCH = re.compile(r"\S+")
_GOES_ON = re.compile(r"['’-]?\w")


class Marked(NamedTuple):
    """A slot that gets a marker. Places are characters into the line."""

    end: int
    marker: str
    head_start: int
    head_end: int
    lemma: str  # What takes the place of its head word. It is empty if nothing does.


def with_markers(
    text: str, analysis: Analysis, slots: Sequence[Marked], after: int, pieces: Pieces | None
) -> str | None:
    """The marked line, or None if it ends too soon for a marker. With `pieces`, `after` counts tokens."""
    word_ends = _word_ends(text, analysis)
    slot_ends = [slot.end for slot in slots]
    for slot in sorted(slots, key=lambda slot: -slot.head_start):
        if slot.lemma:
            before, rest = text[: slot.head_start], text[slot.head_end :]
            # The "is" of "he's" or "isn't" becomes a word of its own.
            start = before + " " * _runs_on(before[-1:]) + slot.lemma
            gap = " " * _runs_on(rest[:1])
            text = start + gap + rest
            parted = [len(before)] * before[-1:].isalnum() + [len(start)] * bool(gap)
            word_ends = sorted({*_moved(word_ends, slot.head_end, len(start), len(gap)), *parted})
            slot_ends = _moved(slot_ends, slot.head_end, len(start), len(gap))
    ends = _token_ends(text, pieces) if pieces else word_ends
    places = []
    for slot, end in zip(slots, slot_ends, strict=True):
        index = bisect_right(ends, end) + after - 1
        if not pieces and end not in ends and _GOES_ON.match(text, end):
            index += 1  # The "n't" of "isn't" is no word after "is".
        if after and index >= len(ends):
            return None
        places.append((ends[index] if after else end, end, slot.marker))
    for place, _, marker in sorted(places, reverse=True):
        before, rest = text[:place], text[place:]
        gap = " " + (pieces.joiner if pieces else "") if _runs_on(rest[:1]) else ""
        text = before + " " * (not is_unspaced(before[-1])) + marker + gap + rest
    return text


def _runs_on(character: str) -> bool:
    """Whether a word that touches this character would be read as one word with it."""
    return bool(character) and (character.isalnum() or character in "'’") and not is_unspaced(character)


def _moved(ends: list[int], old_end: int, new_end: int, gap: int) -> list[int]:
    """The places, once a word ends elsewhere and has a gap after it."""
    return [end if end < old_end else end + new_end - old_end + gap * (end > old_end) for end in ends]


def _word_ends(text: str, analysis: Analysis) -> list[int]:
    """Punctuation is no word, and "well-fed" and "isn't" are one each."""
    ends = []
    for word, end in zip(analysis.words, analysis.annotated.ends, strict=True):
        is_whole = not _GOES_ON.match(text, end) or is_unspaced(text[end - 1]) or is_unspaced(text[end])
        if is_whole and any(map(str.isalnum, word)):
            ends.append(end)
    return sorted(set(ends))


def _token_ends(text: str, pieces: Pieces) -> list[int]:
    return [word.start() + end for word in _STRETCH.finditer(text) for end in pieces.ends(word[0])]
