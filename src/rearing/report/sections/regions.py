"""The section on tests of regions: the surprisal of each region, in each cell."""

from collections.abc import Iterator

import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.tables import Tables, table
from rearing.report import results, wording
from rearing.report.blocks import Block, grid, heading
from rearing.report.figures import curves
from rearing.report.figures.canvas import COLOURS, Gallery
from rearing.report.sections.shapes import bars, first_few
from rearing.report.wording import text

MOST_TESTS, MOST_PANELS, MOST_REGIONS = 12, 8, 40


def regions(tables: Tables, design: Design, gallery: Gallery) -> Iterator[Block]:
    """A figure and a table for each test. Predictions that are about the same sentences share theirs."""
    alike: dict[bytes, list[pd.DataFrame]] = {}
    for _, means in table(tables, "region_surprisals").groupby("test", sort=False):
        content = pd.util.hash_pandas_object(means.drop(columns="test"), index=False)
        alike.setdefault(content.to_numpy().tobytes(), []).append(means)
    for index, same in enumerate(alike.values()):
        names, means = [str(one["test"].iloc[0]) for one in same], same[0]
        title = f"Surprisal by region on {wording.listing(names, 3)}"
        means = means.assign(cell=means["cell"].str.replace(",", ", "))
        yield heading(title)
        if index < MOST_TESTS:
            yield _figure(means, f"regions-{names[0]}", design, gallery)
        shown = {name: (name, text) for name in ("condition", "model", "cell", "region")}
        shown["bits"] = ("bits", wording.two)
        shown["95% interval"] = ("interval", text)
        means = means.assign(interval=results.intervals_of(means, wording.two))
        yield grid(title, wording.columns(means, shown), folded=True)


def _figure(means: pd.DataFrame, name: str, design: Design, gallery: Gallery) -> Block:
    drawn = means.assign(panel=results.cell_names(means, design), series=means["cell"])
    drawn, few = first_few(drawn, "panel", MOST_PANELS, "models")
    drawn, some = first_few(drawn, "series", len(COLOURS), "cells")
    drawn, first = first_few(drawn, "place", MOST_REGIONS, "regions")
    caption = "The mean surprisal of each region. A line breaks where its cell has no words."
    caption += bars(drawn) if drawn["low"].notna().any() else ""
    return gallery.add(name, caption + few + some + first, curves.by_region, drawn)
