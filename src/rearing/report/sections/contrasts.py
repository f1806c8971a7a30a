"""Contrasts as a figure and a table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.items.accuracy import OTHER_METRIC
from rearing.analysis.perplexity import LOG_PERPLEXITY
from rearing.analysis.tables import Tables, table
from rearing.report import results, wording
from rearing.report.blocks import Block, Table, Text, grid, heading
from rearing.report.figures import rows as figures
from rearing.report.figures.canvas import Gallery
from rearing.report.sections.shapes import seeded
from rearing.report.wording import count

CLEAR = ["higher", "lower", "aligned"]
FILLED = "A mark is filled if it passes its test after correction."


def section(tables: Tables, design: Design, gallery: Gallery, kind: str) -> Iterator[Block]:
    """Those in accuracy, or those in perplexity."""

    def of_kind(found: pd.DataFrame) -> list[pd.DataFrame]:
        parts = [] if found.empty else found.groupby(list(found.filter(["measure", "pooled"])), sort=False)
        return [part for (measure, *_), part in parts if (measure == "accuracy") == (kind == "accuracy")]

    main, within = results.split_model_contrasts(tables)
    for between, contrasts in (("conditions", table(tables, "contrasts")), ("models", main)):
        for found in of_kind(contrasts):
            pooled = "pooled" in found and found["pooled"].all()
            over = f", over {count(found['conditions'].iloc[0], 'condition')}" if pooled else ""
            yield heading(f"Contrasts between {between}{over}")
            yield from _figure(found, design, gallery, between)
            yield contrast_grid(found, design)
            if "floor_difference" in found and found["floor_difference"].abs().gt(1e-9).any():
                floors = wording.span(found["floor_difference"], wording.change)
                yield Text(f"The conditions' own floors differ by {floors}.")
    for found in of_kind(within):
        yield grid(
            "Contrasts between models within each condition", results.contrast_table(found, design), True
        )


def contrast_grid(found: pd.DataFrame, design: Design, where: str = "", folded: bool = False) -> Table:
    """Contrasts in one measure and one family."""
    name, family = results.DIFFERENCES[found["measure"].iloc[0]][0], found["family_size"].iloc[0]
    caption = f"Differences in {name}{where}"
    if family > 1:
        caption += f". The p-values are corrected for {count(family, 'test')}; the intervals are not"
    return grid(caption, results.contrast_table(found, design), folded)


def _figure(found: pd.DataFrame, design: Design, gallery: Gallery, between: str) -> Iterator[Block]:
    measure = found["measure"].iloc[0]
    name = results.DIFFERENCES[measure][0]
    drawn = found.assign(panel=found["test"], label=found["a"] + " − " + found["b"], reference=0)
    drawn = drawn.assign(value=found["estimate"], clear=found["verdict"].isin(CLEAR))
    if between == "conditions" and len(design.models) > results.MOST_SERIES:
        drawn["label"] += " · " + found["model"]
    elif between == "conditions" and len(design.models) > 1:
        drawn["series"] = found["model"]
    elif between == "models" and len(design.conditions) > 1 and found["condition"].ne("").any():
        if found["condition"].ne("").all() and drawn["label"].nunique() <= results.MOST_SERIES:
            drawn = drawn.assign(series=drawn["label"], label=found["condition"])
        else:
            drawn["label"] += (" · " + found["condition"]).where(found["condition"].ne(""), "")
    if drawn["panel"].nunique() > drawn["label"].nunique():  # few tall panels read better than many
        drawn = drawn.assign(panel=drawn["label"], label=drawn["panel"])
    ends, axis = ["value", "low", "high"], f"difference in {name}"
    if measure == "accuracy":
        drawn[ends], axis = drawn[ends] * 100, f"{axis}, points"
    elif measure == LOG_PERPLEXITY:
        drawn[ends], axis = np.expm1(drawn[ends]) * 100, f"{axis}, %"
    if drawn["value"].notna().any() and drawn["label"].nunique() <= figures.MOST_LABELS:
        caption = f"Each difference in {name}{', paired by seed' * seeded(found)}, with its 95% interval."
        caption += f" {FILLED}" if found["p"].notna().any() else ""
        if found["note"].str.contains(OTHER_METRIC).any():
            caption += " The two sides of some are in different metrics, which the table names."
        file = f"{name.replace(' ', '-')}-contrasts-{between}"
        yield gallery.add(file, caption, figures.estimates, drawn, axis, None, measure == "accuracy")
