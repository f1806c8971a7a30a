"""Putting an instance's slots in another order, within its utterance."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from rearing.articles import article_before, is_article
from rearing.corpus.constructions.detect import Match
from rearing.errors import InputError

_CLOSING = {'"': '"', "'": "'", "“": "”", "‘": "’", "(": ")", "[": "]", "«": "»"}
_WORD = re.compile(r"\w\S*")
_LETTERS = re.compile(r"[^\W\d_]+")
_SENTENCE_START = re.compile(r"(^|[.!?:…\"“‘])\W*$")
_LAST_ARTICLE = re.compile(r"(?<!\w)(an?)[\s\"'“‘(]*$", re.IGNORECASE)
GAP = re.compile(r"\{\s*([^{}]*?)\s*\}")  # in a template
_CONTEXT = 40  # characters


def reorder_slots(text: str, matches: Sequence[Match], order: Sequence[str], articles: bool = True) -> str:
    """The text with these instances reordered. Of two that overlap, the first is left as it is."""
    limit = len(text)
    for match in sorted(matches, key=lambda match: -match.start):
        if match.slots and match.end <= limit:
            text, limit = _reorder(text, match, order, articles), match.start
    return text


def _reorder(text: str, match: Match, order: Sequence[str], articles: bool) -> str:
    spans = _spans(text, match, order)
    old, new = list(spans), [slot for slot in order if slot in spans]
    if old == new:
        return text
    slots = {slot: text[start:end] for slot, (start, end) in spans.items()}
    before, after = text[: spans[old[0]][0]], text[spans[old[-1]][1] :]
    # What lies between slots stays where it is. Slots that touched get a space, if the language has them.
    gaps = [text[end:start] or " " * (" " in text) for (_, end), (start, _) in pairwise(spans.values())]
    shouted = "".join(slots.values()).isupper() and len(_LETTERS.findall(" ".join(slots.values()))) > 1
    if old[0] != new[0] and not shouted and _capital_by_position(before, list(slots.values())):
        slots[old[0]] = _WORD.sub(lambda word: word[0][0].lower() + word[0][1:], slots[old[0]], 1)
        slots[new[0]] = _WORD.sub(lambda word: word[0][0].upper() + word[0][1:], slots[new[0]], 1)
    pieces = [before, *(slots[slot] for slot in new), after]
    for index, following in enumerate(pieces[1:] if articles else ()):
        pieces[index] = agreeing(pieces[index], following, shouted)
    return "".join(piece + gap for piece, gap in zip(pieces, ["", *gaps, "", ""], strict=True))


def rebuild(text: str, matches: Sequence[Match], template: str, articles: bool = True) -> tuple[str, int]:
    """The text with these instances written by the template, and how many of them could be.

    One that has other words between its slots cannot, since the template has no place for those. Nor can the
    first of two that overlap.
    """
    limit, done = len(text), 0
    for match in sorted(matches, key=lambda match: -match.start):
        spans = _spans(text, match, list(match.slots))
        apart = any(text[end:start].strip() for (_, end), (start, _) in pairwise(spans.values()))
        if spans and not apart and match.end <= limit:
            text, limit, done = _rebuild(text, spans, template, articles), match.start, done + 1
    return text, done


def _rebuild(text: str, spans: dict[str, tuple[int, int]], template: str, articles: bool) -> str:
    slots = {slot: text[start:end] for slot, (start, end) in spans.items()}
    first, *_, last = [*spans, *spans]
    before, after = text[: spans[first][0]], text[spans[last][1] :]
    begins_sentence = slots[first][0].isupper() and bool(_SENTENCE_START.search(before[-_CONTEXT:]))
    if _capital_by_position(before, list(slots.values())):
        slots[first] = _WORD.sub(lambda word: word[0][0].lower() + word[0][1:], slots[first], 1)
    pieces = GAP.split(template)  # text, a slot, text, ...
    pieces[1::2] = [slots.get(slot, "") for slot in pieces[1::2]]
    middle = ""
    for piece in pieces:
        if articles and not middle[-1:].isalpha():
            middle = agreeing(middle, piece)
        middle += piece.lstrip(" ") if middle[-1:] in ("", " ") else piece
    middle = middle.rstrip(" ")
    if begins_sentence:
        middle = _WORD.sub(lambda word: word[0][0].upper() + word[0][1:], middle, 1)
    return (agreeing(before, middle) if articles else before) + middle + after


def _spans(text: str, match: Match, order: Sequence[str]) -> dict[str, tuple[int, int]]:
    """The slots from left to right, each with any quotes or brackets that enclose just it."""
    spans, done = {}, 0
    for slot, (start, end) in sorted(match.slots.items(), key=lambda item: item[1]):
        if slot not in order:
            raise InputError(f"`order` lacks the slot '{slot}', which is in: {text}")
        if start < done:
            raise InputError(f"slots that overlap cannot be reordered, as '{slot}' does in: {text}")
        if start > done and _CLOSING.get(text[start - 1]) == text[end : end + 1]:
            start, end = start - 1, end + 1
        spans[slot], done = (start, end), end
    return spans


def _capital_by_position(before: str, slots: list[str]) -> bool:
    """Whether the first word has a capital only for being first, and not as part of a title."""
    first, *rest = _WORD.findall(" ".join(slots)) or [""]
    rest = [word for word in rest if word[0].isalpha()]
    title = len(rest) > 1 and all(word[0].isupper() for word in rest)
    plain = first[:1].isupper() and first[1:] == first[1:].lower() and first != "I"
    return plain and not title and bool(is_article(first) or _SENTENCE_START.search(before[-_CONTEXT:]))


def agreeing(piece: str, following: str, shouted: bool = False) -> str:
    """The piece, with "a" or "an" at its end chosen for what follows."""
    found, word = _LAST_ARTICLE.search(piece, max(len(piece) - _CONTEXT, 0)), _WORD.search(following)
    if not found or not word:
        return piece
    article = _article(word[0].lower() if shouted else word[0])
    if found[1][0] == "A":
        article = article.upper() if shouted else article.capitalize()
    return piece[: found.start(1)] + article + piece[found.end(1) :]


_article = lru_cache(100_000)(article_before)
