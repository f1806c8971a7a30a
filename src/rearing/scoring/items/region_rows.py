"""From items whose sentences are cut into regions to a row for each region, whatever file they came from."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from rearing.scoring.items.spacing import Spacing
from rearing.scoring.items.suite import COLUMNS, Suite, predicted_chance

MAX_CELLS = 100
_ATTACHED = re.compile(r" (?=[.,](?:\s|$))")

Cells = dict[str, dict[str, str]]  # By cell and by region, in the sentence's order, the words as typed.


@dataclass(frozen=True)
class RegionItem:
    """One item, with a sentence in each cell."""

    id: str
    cluster: str
    cells: Cells
    spacing: Spacing
    predictions: dict[str, str]  # By what each adds to the test's name.


def region_suite(
    items: Sequence[RegionItem], stimuli: pd.DataFrame, predictions: tuple[str, ...], order: Sequence[str]
) -> Suite:
    """`predictions` are all the different ones of the test, and `order` names its regions."""
    rows = []
    for item in items:
        spans = list(_spans(item.cells, item.spacing))
        numbers = {outcome: predictions.index(text) for outcome, text in item.predictions.items()}
        for outcome, number in (numbers or {"": 0}).items():
            for name, prefix, target, sentence in spans:
                rows.append((item.id, item.cluster, prefix, name, target, False, sentence, number, outcome))
    table = pd.DataFrame(rows, columns=[*COLUMNS, "sentence", "prediction", "outcome"])
    if (table["outcome"] == "").all():
        table = table.drop(columns="outcome")
    if not predictions:
        table = table.drop(columns="prediction")
    chance = predicted_chance(table, predictions) if predictions else math.nan
    alternatives = max(len(item.cells) for item in items)
    return Suite(table, stimuli, alternatives, chance, predictions, region_order=tuple(order))


def sentence_columns(cells: Cells, spacing: Spacing) -> dict[str, str]:
    """An item's whole sentences, as the columns `sentence_CELL` of its stimuli."""
    return {f"sentence_{name.lower()}": _beginnings(words, spacing)[-1] for name, words in cells.items()}


def _beginnings(words: dict[str, str], spacing: Spacing) -> list[str]:
    """The sentence up to the end of each region."""
    contents = list(words.values())
    beginnings, so_far = [], ""
    for gap, content in zip(spacing.gaps(contents), contents, strict=True):
        so_far += gap + spacing.tidy(content)
        # Suites set commas and full stops apart, but models have read them next to their words.
        beginnings.append(so_far if spacing.separator == "space" else _ATTACHED.sub("", so_far))
    return beginnings


def _spans(cells: Cells, spacing: Spacing) -> Iterator[tuple[str, str, str, str]]:
    """Each region that has words: CELL:REGION, what precedes it, its own text and the whole sentence."""
    for name, words in cells.items():
        beginnings, prefix = _beginnings(words, spacing), ""
        for region, so_far in zip(words, beginnings, strict=True):
            if words[region].strip():
                yield f"{name}:{region}", prefix, so_far[len(prefix) :].strip(), beginnings[-1]
                prefix = so_far
