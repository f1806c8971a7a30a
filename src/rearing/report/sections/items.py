"""The item browser: the items that moved most between two conditions, with their words' surprisals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.questions.moved import MOST_COMPARISONS
from rearing.analysis.tables import Tables, table
from rearing.report import wording
from rearing.report.answers.amounts import Amounts
from rearing.report.blocks import Block, Fold, Item, Reading, Text, Word, clipped
from rearing.report.figures.canvas import Gallery
from rearing.report.wording import count

MOST_VARIANTS, MOST_WORDS = 8, 60
SHADES, BITS_A_SHADE = 8, 3  # The style sheet has a class for each shade.
_OUTCOMES = {"formula": "formula's value"}


def items(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """A fold for each comparison, of which the first is open."""
    moved, words = table(tables, "moved_items"), table(tables, "moved_words")
    if moved.empty:
        return
    said = (
        "These items moved most between two conditions. They were picked for being extreme, so they overstate"
        " the effect."
    )
    if len(words):
        said += (
            " Open one to see the surprisal of each word, in bits. A darker word is more surprising, and one"
            " in italics is a prefix, which is not scored."
        )
    yield Text(said)
    for index, (number, rows) in enumerate(moved.groupby("comparison", sort=False)):
        yield _comparison(rows, words[words["comparison"].eq(number)], design, opened=index == 0)
    if moved["comparison"].nunique() == MOST_COMPARISONS:
        yield Text(
            f"At most {MOST_COMPARISONS} comparisons are listed. results/items.csv has every item.", "quiet"
        )


def _comparison(rows: pd.DataFrame, words: pd.DataFrame, design: Design, opened: bool) -> Fold:
    first: Any = rows.iloc[0]
    title = f"{first.a} against {first.b}, on {first.test}"
    title += f" with {first.model}" if len(design.models) > 1 else ""
    title += f", where {first.among}" if first.among else ""
    outcome = _OUTCOMES.get(first.outcome, first.outcome) + (f" over {first.rival}" if first.rival else "")
    said = (
        f"Of {count(first['items'], 'item')}, the {outcome} is higher in {first.a} for {first.higher:,}, and"
        f" lower for {first.lower:,}. Each figure is in {first.unit}"
        f"{f', and a mean of {first.seeds} seeds' if first.seeds > 1 else ''}."
    )
    lacking = [name for name in (first.a, first.b) if not words["condition"].eq(name).any()]
    if lacking:
        said += (
            f" No surprisals of words were kept for {' or '.join(lacking)}. Scores made elsewhere have none,"
            " nor do those that release 1 stored."
        )
    amounts = Amounts.fitting(first.unit, (rows["in_a"] - rows["in_b"]).abs().median())
    by_item = dict(list(words.groupby("item", sort=False)))
    blocks: list[Block] = [Text(said, "quiet")]
    for index, row in enumerate(rows.itertuples()):
        own = by_item.get(row.item, words.iloc[:0])
        figures = f"{amounts.bare(row.in_a)} in {row.a}, {amounts.bare(row.in_b)} in {row.b}"
        figures += f" · {row.agreeing} of {row.seeds} seeds agree" if row.seeds > 1 else ""
        left_out = own["variant"].nunique() - MOST_VARIANTS
        blocks.append(
            Item(
                shift=amounts.bare(row.in_a - row.in_b, signed=True),
                text=clipped(row.text or _first_sentence(own)),
                figures=f"item {clipped(row.item)} · {figures}",
                variants=_variants(own),
                note=f"results/moved_words.csv has {count(left_out, 'more variant')}." * (left_out > 0),
                opened=opened and index == 0,
            )
        )
    return Fold(f"{title}: the {outcome}", blocks, opened)


def _first_sentence(words: pd.DataFrame) -> str:
    starts = words["place"].eq(1).cumsum()
    return " ".join(words["word"][starts.eq(1)])


def _variants(words: pd.DataFrame) -> list[tuple[str, list[Reading]]]:
    variants = []
    for variant, own in list(words.groupby("variant", sort=False))[:MOST_VARIANTS]:
        readings = [_reading(str(name), rows) for name, rows in own.groupby("condition", sort=False)]
        variants.append((clipped(str(variant)), readings))
    return variants


def _reading(condition: str, words: pd.DataFrame) -> Reading:
    """A long sentence loses its start, since its end is what is scored."""
    shown = [Word("…", "", 0, False)] if len(words) > MOST_WORDS else []
    for word, bits, scored in words[["word", "bits", "scored"]].tail(MOST_WORDS).to_numpy():
        shade = 0 if np.isnan(bits) else int(np.clip(bits / BITS_A_SHADE, 0, SHADES - 1))
        shown.append(Word(clipped(word, 40), wording.number("z.1f")(bits), shade, bool(scored)))
    total = words["bits"][words["scored"].astype(bool)].sum()
    return Reading(clipped(condition), shown, wording.number("z.1f")(total))
