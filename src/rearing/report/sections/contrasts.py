"""Contrasts as a figure and a table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.analysis.comparable import OTHER_TEXTS
from rearing.analysis.design import Design
from rearing.analysis.items.accuracy import OTHER_METRIC
from rearing.analysis.perplexity import IN_TOTAL, LOG_PERPLEXITY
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
    """The contrasts of one `kind`: those in "accuracy", or those in "perplexity"."""
    main, within = results.split_model_contrasts(tables)
    for between, every in (("conditions", table(tables, "contrasts")), ("models", main)):
        for contrasts in _families(every, kind):
            pooled = "pooled" in contrasts and contrasts["pooled"].all()
            over = f", {wording.over_conditions(contrasts)}" if pooled else ""
            yield heading(f"Contrasts between {between}{over}")
            yield from _figure(contrasts, design, gallery, between)
            yield contrast_grid(contrasts, design)
            if contrasts["floor_difference"].abs().gt(1e-9).any():
                floors = wording.span(contrasts["floor_difference"], wording.change)
                yield Text(f"The conditions' own floors differ by {floors}.")
            if contrasts["note"].str.contains(IN_TOTAL).any():
                yield Text(
                    "Where two conditions word the same sentences in different numbers of tokens, both total"
                    " losses are divided by the second one's length. So the difference is not quite that"
                    " between the two figures above, each of which is over its own length."
                )
    for contrasts in _families(within, kind):
        shown = results.contrast_table(contrasts, design)
        yield grid("Contrasts between models within each condition", shown, folded=True)


def _families(contrasts: pd.DataFrame, kind: str) -> list[pd.DataFrame]:
    """The contrasts of this kind, split by their measure and by whether they are pooled."""
    wanted = contrasts[contrasts["measure"].eq("accuracy") == (kind == "accuracy")]
    return [part for _, part in wanted.groupby(list(wanted.filter(["measure", "pooled"])), sort=False)]


def contrast_grid(contrasts: pd.DataFrame, design: Design, where: str = "", folded: bool = False) -> Table:
    """The table of contrasts that are in one measure and one family. `where` ends its caption."""
    name, family = results.DIFFERENCES[contrasts["measure"].iloc[0]][0], contrasts["family_size"].iloc[0]
    caption = f"Differences in {name}{where}"
    if family > 1:
        caption += f". The p-values are corrected for {count(family, 'test')}; the intervals are not"
    return grid(caption, results.contrast_table(contrasts, design), folded)


def _figure(contrasts: pd.DataFrame, design: Design, gallery: Gallery, between: str) -> Iterator[Block]:
    measure = contrasts["measure"].iloc[0]
    name = results.DIFFERENCES[measure][0]
    drawn = contrasts.assign(
        panel=contrasts["test"], label=contrasts["a"] + " − " + contrasts["b"], reference=0
    )
    drawn = drawn.assign(value=contrasts["estimate"], clear=contrasts["verdict"].isin(CLEAR))
    if between == "conditions" and len(design.models) > results.MOST_SERIES:
        drawn["label"] += " · " + contrasts["model"]
    elif between == "conditions" and len(design.models) > 1:
        drawn["series"] = contrasts["model"]
    elif between == "models" and len(design.conditions) > 1 and contrasts["condition"].ne("").any():
        if contrasts["condition"].ne("").all() and drawn["label"].nunique() <= results.MOST_SERIES:
            drawn = drawn.assign(series=drawn["label"], label=contrasts["condition"])
        else:
            drawn["label"] += (" · " + contrasts["condition"]).where(contrasts["condition"].ne(""), "")
    drawn = drawn[drawn["panel"].isin(drawn.loc[drawn["value"].notna(), "panel"])]  # no empty panels
    if drawn["panel"].nunique() > drawn["label"].nunique():  # few tall panels read better than many
        drawn = drawn.assign(panel=drawn["label"], label=drawn["panel"])
    ends, axis = ["value", "low", "high"], f"difference in {name}"
    if measure == "accuracy":
        drawn[ends], axis = drawn[ends] * 100, f"{axis}, points"
    elif measure == LOG_PERPLEXITY:
        drawn[ends], axis = np.expm1(drawn[ends]) * 100, f"{axis}, %"
    if drawn["value"].notna().any() and drawn["label"].nunique() <= figures.MOST_LABELS:
        paired = ", paired by seed" if seeded(contrasts) else ""
        caption = f"Each difference in {name}{paired}, with its 95% interval."
        caption += f" {FILLED}" if contrasts["p"].notna().any() else ""
        if contrasts["note"].str.contains(OTHER_METRIC).any():
            caption += " The two sides of some are in different metrics, which the table names."
        if contrasts["note"].str.contains(OTHER_TEXTS).any():
            caption += " Some are between different texts, and so have no test."
        file = f"{name.replace(' ', '-')}-contrasts-{between}"
        yield gallery.add(file, caption, figures.estimates, drawn, axis, None, measure == "accuracy")
