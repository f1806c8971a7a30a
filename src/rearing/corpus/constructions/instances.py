"""The instances of a construction in one line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rearing.corpus.annotation.annotate import Annotated
from rearing.corpus.constructions.pattern import Pattern
from rearing.corpus.constructions.tree import TreePattern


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
        bound = sorted((word, name) for name, word in binding.items())
        slots = {name: (starts[word], ends[word]) for word, name in bound}
        matches.append(Match(starts[bound[0][0]], ends[bound[-1][0]], slots))
    return sorted(matches, key=lambda match: (match.start, match.end))
