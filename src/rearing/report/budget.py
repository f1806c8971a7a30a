"""Keeping the page small. Each block is set as HTML, and is cut short or left out if it has no room."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rearing.report.blocks import Answer, Block, Bullets, Fold, Picture, Quotes, Table, Text
from rearing.report.wording import count, listing

# In bytes. The head of the page and the notes on what was left out take under 200,000 more.
FOR_ANSWERS, FOR_THE_REST = 3_000_000, 6_500_000
FOR_A_TABLE = 300_000
Show = Callable[[Block], str]


def fitted(
    first: Sequence[Block], sections: dict[str, list[Block]], show: Show
) -> tuple[str, dict[str, str]]:
    """The HTML of the `first` blocks, and of each section. A small section leaves its share to the others."""
    whole = {title: [show(block) for block in blocks] for title, blocks in sections.items()}
    room = FOR_THE_REST
    html: dict[str, str] = {}
    for title in sorted(whole, key=lambda title: sum(map(_size, whole[title]))):
        share = room // (len(whole) - len(html))
        html[title] = _within(sections[title], whole[title], share, show)
        room -= min(_size(html[title]), share)
    opening = _within(first, [show(block) for block in first], FOR_ANSWERS, show)
    return opening, {title: html[title] for title in sections}


def _size(html: str) -> int:
    return len(html.encode())


def _within(blocks: Sequence[Block], whole: list[str], room: int, show: Show) -> str:
    kept, left_out = [], []
    for block, html in zip(blocks, whole, strict=True):
        most = min(room, FOR_A_TABLE) if isinstance(block, Table) else room
        shorter: Block | None = block
        while shorter is not None and _size(html) > most:
            shorter = _shortened(shorter)
            html = "" if shorter is None else show(shorter)
        if shorter is None:
            left_out.append(block)
        kept.append(html)
        room -= _size(html)
    return "".join(kept) + (show(_note(left_out)) if left_out else "")


def _shortened(block: Block) -> Block | None:
    """A smaller form that says what it lacks, if the block has one."""
    if isinstance(block, Table) and len(block.rows) > 1:
        half = len(block.rows) // 2
        return replace(block, rows=block.rows[:half], left_out=block.left_out + len(block.rows) - half)
    if isinstance(block, Fold) and len(block.blocks) > 1:
        half = len(block.blocks) // 2
        return replace(block, blocks=block.blocks[:half], left_out=block.left_out + len(block.blocks) - half)
    if isinstance(block, Bullets) and len(block.lines) > 1:
        half = len(block.lines) // 2
        return replace(block, lines=block.lines[:half], left_out=block.left_out + len(block.lines) - half)
    if isinstance(block, Picture) and block.source:
        return replace(block, source="", continued=[replace(part, source="") for part in block.continued])
    if isinstance(block, Answer) and block.picture and block.picture.source:
        picture = _shortened(block.picture)
        assert isinstance(picture, Picture)
        return replace(block, picture=picture)
    return None


def _note(left_out: list[Block]) -> Text:
    return Text(
        f"To keep the page small, this section leaves out {listing(_counted(left_out))}. The figures are in"
        " figures/, the tables in tables/ and results/, and the methods in methods.txt.",
        "quiet",
    )


def _counted(blocks: list[Block]) -> Iterator[str]:
    nouns = {Answer: "answer", Picture: "figure", Table: "table", Text: "paragraph"}
    for kind, noun in nouns.items():
        if number := sum(isinstance(block, kind) for block in blocks):
            yield count(number, noun)
    if number := sum(isinstance(block, (Bullets, Fold, Quotes)) for block in blocks):
        yield count(number, "list")
