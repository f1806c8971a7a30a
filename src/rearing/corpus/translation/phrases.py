"""A parsed line as a tree of phrases, whose dependents can be put in another order and written out again.

Its words are those of writing: "isn't" and "well-fed" are one each, and stay whole. Punctuation is no part
of the tree. A pair of brackets or quotes around a phrase moves with it, and any other mark stays between a
dependent and its head's side. So a tree whose order is left alone gives back the line as it was.
"""

import re
from dataclasses import dataclass, field

from rearing.corpus.annotation.parser import column
from rearing.corpus.formats.conllu import Analysis
from rearing.inputs.scripts import is_unspaced

_WITHIN_A_WORD = frozenset(["", "-", "‐", "/", "'", "’"])
_MATES = dict(zip("\"'“‘„([{«「『（《", "\"'”’“)]}»」』）》", strict=True))
_CLOSING = re.compile(rf"\S*[{re.escape(''.join(_MATES.values()))}]")
_OPENING = re.compile(rf"[{re.escape(''.join(_MATES))}]\S*\Z")


@dataclass(eq=False, slots=True)
class Phrase:
    """A written word with its dependents, which are listed from the word outwards."""

    place: int  # Of its word among the line's.
    text: str
    token: int  # The first of the parser's words that it is made of.
    relation: str = ""
    before: list["Phrase"] = field(default_factory=list)
    after: list["Phrase"] = field(default_factory=list)
    first: int = 0  # The places of its first and last words, in the line as it was.
    last: int = 0
    gap: str = ""  # What parts it from its neighbour on the side of its head, or from the sentence before.
    around_word: tuple[str, str] = ("", "")
    around: tuple[str, str] = ("", "")

    @property
    def length(self) -> int:
        """In words."""
        return self.last - self.first + 1


@dataclass
class Line:
    """`phrases` has one for each word, in the order of the line as it was."""

    phrases: list[Phrase]
    sentences: list[Phrase]
    ending: str
    lifted: bool  # Whether the parse had crossing dependencies.


def as_phrases(text: str, analysis: Analysis) -> Line:
    """A dependent that would cross another is attached to the nearest head above at which it does not."""
    starts, ends, _, heads = analysis.annotated
    words = _written_words(text, analysis)
    spans = [(starts[tokens[0]], ends[tokens[-1]]) for tokens in words]
    phrases = []
    for place, (start, end) in enumerate(spans):
        phrases.append(Phrase(place, text[start:end], words[place][0], first=place, last=place))

    depths, relations = _depths(heads), column(analysis, "dep")
    place_of = {token: place for place, tokens in enumerate(words) for token in tokens}
    tops = [min(tokens, key=depths.__getitem__) for tokens in words]
    head_of: list[int | None] = []
    for phrase, top in zip(phrases, tops, strict=True):
        phrase.relation, token = relations[top], heads[top]
        while token not in place_of and heads[token] != token:  # A word may hang on a punctuation mark.
            token = heads[token]
        head_of.append(None if token == top else place_of.get(token))
    deepest_first = sorted(phrases, key=lambda phrase: -depths[tops[phrase.place]])
    sentences, lifted = _attach(deepest_first, head_of)

    edges = [0, *(edge for span in spans for edge in span), len(text)]
    between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    _take_brackets(deepest_first, between)
    for phrase in phrases:
        for dependent in phrase.before:
            dependent.gap = between[dependent.last + 1]
        for dependent in phrase.after:
            dependent.gap = between[dependent.first]
    for sentence in sentences:
        sentence.gap = between[sentence.first]
    return Line(phrases, sentences, between[-1], lifted)


def _written_words(text: str, analysis: Analysis) -> list[list[int]]:
    """The parser's words, less the punctuation, in groups that are written as one."""
    starts, ends, _, _ = analysis.annotated
    classes, relations = column(analysis, "pos"), column(analysis, "dep")
    words: list[list[int]] = []
    for token, word in enumerate(analysis.words):
        is_mark = classes[token] == "PUNCT" or relations[token] == "punct" or not word.strip()
        if is_mark and not any(map(str.isalnum, word)):
            continue
        start, end = starts[token], ends[words[-1][-1]] if words else -1
        if start < end or (
            words and text[end:start] in _WITHIN_A_WORD and _are_spaced(text[end - 1], text[start])
        ):
            words[-1].append(token)
        else:
            words.append([token])
    return words


def _are_spaced(left: str, right: str) -> bool:
    return not is_unspaced(left) and not is_unspaced(right)


def _depths(heads: list[int]) -> list[int]:
    depths = [0 if head == token else -1 for token, head in enumerate(heads)]
    for token in range(len(heads)):
        path = []
        while depths[token] < 0:
            path.append(token)
            token = heads[token]
        for steps, below in enumerate(reversed(path), 1):
            depths[below] = depths[token] + steps
    return depths


def _attach(deepest_first: list[Phrase], head_of: list[int | None]) -> tuple[list[Phrase], bool]:
    """Gives each phrase the dependents that stand in one stretch with it, and hands the others up."""
    waiting: dict[int | None, list[Phrase]] = {}
    lifted = False
    for phrase in deepest_first:
        apart = []
        for dependent in sorted(waiting.pop(phrase.place, []), key=lambda one: abs(one.place - phrase.place)):
            if dependent.last + 1 == phrase.first:
                phrase.before.append(dependent)
                phrase.first = dependent.first
            elif dependent.first - 1 == phrase.last:
                phrase.after.append(dependent)
                phrase.last = dependent.last
            else:
                apart.append(dependent)
        lifted = lifted or bool(apart)
        waiting.setdefault(head_of[phrase.place], []).extend([phrase, *apart])
    return sorted(waiting.get(None, []), key=lambda sentence: sentence.place), lifted


def _take_brackets(deepest_first: list[Phrase], between: list[str]) -> None:
    """Moves each pair of marks that encloses just a word or a phrase out of `between`, and into that."""
    for phrase in deepest_first:
        phrase.around_word = _take_pair(between, phrase.place, phrase.place + 1)
        phrase.around = _take_pair(between, phrase.first, phrase.last + 1)


def _take_pair(between: list[str], left: int, right: int) -> tuple[str, str]:
    opening = _OPENING.search(between[left]) if between[left] != " " else None
    closing = _CLOSING.match(between[right]) if opening else None
    if not opening or not closing or _MATES[opening[0][0]] != closing[0][-1]:
        return "", ""
    between[left], between[right] = between[left][: opening.start()], between[right][closing.end() :]
    return opening[0], closing[0]


def in_order(line: Line) -> list[Phrase | str]:
    """The line's words, as their phrases now stand, with all that comes between them."""
    done: list[Phrase | str] = []
    # No recursion, since a long list may be parsed as a chain of thousands of words.
    to_do: list[tuple[Phrase | str, bool]] = [(line.ending, False)]
    for sentence in reversed(line.sentences):
        to_do += [(sentence, True), (sentence.gap, False)]
    while to_do:
        item, is_whole = to_do.pop()
        if isinstance(item, str) or not is_whole:
            done.append(item)
            continue
        parts: list[tuple[Phrase | str, bool]] = [(item.around[0], False)]
        for dependent in reversed(item.before):
            parts += [(dependent, True), (dependent.gap, False)]
        parts += [(item.around_word[0], False), (item, False), (item.around_word[1], False)]
        for dependent in item.after:
            parts += [(dependent.gap, False), (dependent, True)]
        parts.append((item.around[1], False))
        to_do += [part for part in reversed(parts) if part[0] != ""]
    return done
