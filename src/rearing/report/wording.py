"""Numbers and lists as they are shown."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

ABSENT = "–"
MOST_IN_METHODS = 40  # names in one list of the methods text
Format = Callable[[Any], str]


def number(pattern: str, factor: float = 1, unit: str = "") -> Format:
    """A format that multiplies by `factor`, sets a true minus sign, and shows a missing value as a dash."""

    def show(value: Any) -> str:
        return ABSENT if pd.isna(value) else format(float(value) * factor, pattern).replace("-", "−") + unit

    return show


whole, two, three, short = number(",.0f"), number("z,.2f"), number("z.3f"), number(".3g")
percent, points, share = number(".1f", 100, "%"), number("+z.1f", 100), number("+z.1f", 100, "%")


def change(log_ratio: float) -> str:
    """A difference of logarithms as a percentage."""
    with np.errstate(over="ignore"):
        return number("+z,.2f", 100, "%")(np.expm1(log_ratio))


def p_value(p: float) -> str:
    """Three decimals, or a bound if those would all be zero."""
    return "<0.001" if p < 0.001 else three(p)


def interval(low: float, high: float, show: Format) -> str:
    """Both ends in one format, or a dash if there is no interval."""
    return ABSENT if pd.isna(low) else f"{show(low)} to {show(high)}"


def span(values: pd.Series, show: Format) -> str:
    """The value, or the range of values if they differ."""
    low, high = (show(value) for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def count(n: int, noun: str) -> str:
    """A number with its noun, as in "1 seed" or "1,200 items"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listing(names: Iterable[object], most: int = 8) -> str:
    """The first names between commas, and how many more there are."""
    shown = [str(name) for name in names]
    rest = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def _text(value: object) -> str:
    return "" if pd.isna(value) else str(value)


text: Format = _text


def columns(frame: pd.DataFrame, shown: dict[str, tuple[str, Format]]) -> pd.DataFrame:
    """A table of strings, from heading: (column, format). A column with nothing to show is left out."""
    cells = {}
    for heading, (name, show) in shown.items():
        if name in frame:
            cells[heading] = [show(value) for value in frame[name]]
    strings = pd.DataFrame(cells)
    return strings.loc[:, ~strings.isin(["", ABSENT]).all()]


def over_conditions(means: pd.DataFrame) -> str:
    """As in "over 3 conditions", from the column `conditions`. A test that some lack makes it a range."""
    counts = means["conditions"][means["conditions"] > 0]
    if counts.nunique() > 1:
        return f"over {span(counts, whole)} conditions"
    return f"over {count(int(counts.max()) if len(counts) else 0, 'condition')}"
