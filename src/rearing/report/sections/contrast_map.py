"""Many contrasts on many tests at a glance, such as each filtered corpus against the whole one."""

from collections.abc import Iterator

import numpy as np

from rearing.analysis.tables import Tables, table
from rearing.report import wording
from rearing.report.blocks import Block
from rearing.report.figures import maps
from rearing.report.figures.canvas import Gallery
from rearing.report.figures.rows import MOST_LABELS
from rearing.report.sections.contrasts import CLEAR
from rearing.report.sections.shapes import first_few

FEWEST = 3  # contrasts, and tests. Fewer are read as easily from their intervals.
MOST_MODELS, MOST_TESTS = 4, 24


def by_test(tables: Tables, gallery: Gallery) -> Iterator[Block]:
    """A heat map of the differences in accuracy between conditions, by the tests, for each model."""
    contrasts = table(tables, "contrasts")
    contrasts = contrasts[contrasts["measure"].eq("accuracy") & contrasts["estimate"].notna()]
    if len(contrasts.drop_duplicates(["a", "b"])) < FEWEST or contrasts["test"].nunique() < FEWEST:
        return
    caption = "Each difference in accuracy between two conditions, on each test."
    labels = contrasts["a"] + " − " + contrasts["b"]
    if contrasts["b"].nunique() == 1:
        labels = contrasts["a"]
        caption = f"Each condition's accuracy less that of {contrasts['b'].iloc[0]}, on each test."
    stars = np.where(contrasts["verdict"].isin(CLEAR), "*", "")
    drawn = contrasts.assign(
        panel=contrasts["model"],
        label=labels,
        column=contrasts["test"],
        shade=100 * contrasts["estimate"],
        text=contrasts["estimate"].map(wording.points) + stars,
    )
    drawn, models = first_few(
        drawn.drop_duplicates(["panel", "label", "column"]), "panel", MOST_MODELS, "models"
    )
    drawn, rows = first_few(drawn, "label", MOST_LABELS, "contrasts")
    drawn, columns = first_few(drawn, "column", MOST_TESTS, "tests")
    if contrasts["p"].notna().any():
        caption += " A star beside a number says that it passes its test after correction."
    caption += f" The table of contrasts has the intervals.{models}{rows}{columns}"
    yield gallery.add("contrasts-by-test", caption, maps.one_scale, drawn, "difference, points", True)
