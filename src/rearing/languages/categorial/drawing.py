"""Derivations and glosses as aligned text."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich.cells import cell_len

from rearing.languages.categorial.chart import Derivation, Item
from rearing.languages.categorial.language import Grammar, Language

_GAP = 2


def explain(language: Language, words: Sequence[str], classes: bool = False, most: int = 1) -> str:
    """Up to `most` derivations, the plainest first; for a non-sentence, the largest pieces that parse."""
    chart = language.parse(words, classes)
    if chart.spans_all(language.start):
        whole = Item(0, len(words), language.start)
        plainest = chart.derivation(whole)
        others = islice((other for other in chart.derivations(whole) if other != plainest), most - 1)
        return "\n\n".join(draw(words, [derivation]) for derivation in (plainest, *others))
    pieces = chart.pieces()
    if len(pieces) == 1:
        why = f"The words form {pieces[0].category}, and a sentence is {language.start}."
    else:
        why = f"No rule joins its {len(pieces)} largest pieces: {', '.join(str(p.category) for p in pieces)}."
    drawn = draw(words, [chart.derivation(piece) for piece in pieces])
    return f"Not a sentence of language {language.code}. {why}\n\n{drawn}"


def draw(words: Sequence[str], derivations: Sequence[Derivation]) -> str:
    """The words, their categories, and under each step a line that ends in the rule's name."""
    nodes: list[tuple[Derivation, int]] = []
    for derivation in derivations:
        nodes += _with_heights(derivation)
    widths = [cell_len(word) for word in words]
    for node, _ in nodes:
        start, end, category = node.item
        needed = max(cell_len(str(category)), len(node.rule) + 1)
        widths[end - 1] += max(0, needed - sum(widths[start:end]) - _GAP * (end - start - 1))
    edges = [sum(widths[:index]) + _GAP * index for index in range(len(words) + 1)]
    lines = [""] * (2 * max(height for _, height in nodes) + 2)

    def put(line: int, start: int, end: int, text: str) -> None:
        column = edges[start] + (edges[end] - _GAP - edges[start] - cell_len(text)) // 2
        lines[line] += " " * (column - cell_len(lines[line])) + text

    for index, word in enumerate(words):
        put(0, index, index + 1, word)
    for node, height in sorted(nodes, key=lambda pair: pair[0].item.start):
        start, end, category = node.item
        if height:
            put(2 * height, start, end, node.rule.rjust(edges[end] - _GAP - edges[start], "-"))
        put(2 * height + 1, start, end, str(category))
    return "\n".join(lines)


def _with_heights(node: Derivation) -> Iterator[tuple[Derivation, int]]:
    """Every node after its parts, with the number of steps from the words to it."""
    below: list[tuple[Derivation, int]] = []
    for part in node.parts:
        below += _with_heights(part)
    yield from below
    yield node, max((height + 1 for _, height in below), default=0)


def gloss(grammar: Grammar, words: Sequence[str]) -> str:
    """The words above their classes."""
    classes = [grammar.show(grammar.classes_of[word]).replace(" ", "|") for word in words]
    widths = [max(cell_len(word), cell_len(name)) for word, name in zip(words, classes, strict=True)]
    rows = []
    for row in (words, classes):
        cells = [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        rows.append(" ".join(cells).rstrip())
    return "\n".join(rows)
