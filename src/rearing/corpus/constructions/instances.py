"""The instances of a construction in one line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rearing.corpus.annotation.annotate import Annotated
from rearing.corpus.constructions.pattern import Pattern
from rearing.corpus.constructions.tree import Binding, TreePattern

_PAUSES = ",.;:!?…-–—，。；：！？、"  # At the edge of a subtree, such a mark belongs to the sentence.


@dataclass(frozen=True)
class Match:
    """One instance, in character offsets into its text. Slots are in the text's order; none is empty."""

    start: int
    end: int
    slots: dict[str, tuple[int, int]]


def mark_slots(text: str, slots: Iterable[tuple[str, tuple[int, int]]]) -> str:
    """The text with slots written as in examples: `five [noun days]`. Of two that overlap, the first."""
    marked, done = "", 0
    for name, (start, end) in sorted(slots, key=lambda slot: slot[1][0]):
        if start >= done:
            marked += f"{text[done:start]}[{name} {text[start:end]}]"
            done = end
    return marked + text[done:]


def instances(pattern: Pattern | TreePattern, words: Sequence[str], annotated: Annotated) -> list[Match]:
    """The pattern's instances among a line's annotated words, in order."""
    starts, ends, columns, heads = annotated
    masks = list(map(pattern.mask, words, *columns))
    matches = []
    if isinstance(pattern, Pattern):
        for span in pattern.spans(masks):
            slots = {name: (starts[first], ends[after - 1]) for name, (first, after) in span.slots.items()}
            matches.append(Match(starts[span.start], ends[span.end - 1], slots))
        return matches
    for binding in pattern.bindings(masks, heads):
        stretches = _stretches(binding, pattern.subtrees, words, heads)
        slots = {name: (starts[first], ends[last]) for first, last, name in stretches}
        matches.append(Match(starts[stretches[0][0]], ends[stretches[-1][1]], slots))
    return sorted(matches, key=lambda match: (match.start, match.end))


def _stretches(
    binding: Binding, subtrees: Sequence[str], words: Sequence[str], heads: Sequence[int]
) -> list[tuple[int, int, str]]:
    """Each slot's first word, last word and name, from left to right. No two slots overlap."""
    bound = set(binding.values())
    tops = {word for name, word in binding.items() if name in subtrees}

    def is_under(word: int, top: int) -> bool:
        if not 0 <= word < len(words) or word in bound:
            return False
        while word not in tops and heads[word] != word:
            word = heads[word]
        return word == top

    stretches = []
    for name, word in binding.items():
        first = last = word
        if word in tops:
            while is_under(first - 1, word):
                first -= 1
            while is_under(last + 1, word):
                last += 1
            while first < word and not words[first].strip(_PAUSES):
                first += 1
            while last > word and not words[last].strip(_PAUSES):
                last -= 1
        stretches.append((first, last, name))
    return sorted(stretches)
