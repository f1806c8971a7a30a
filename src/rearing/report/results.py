"""The results as formatted tables, for the page and the terminal alike."""

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.perplexity import BITS_PER_BYTE, LOG_PERPLEXITY
from rearing.analysis.tables import Tables, table
from rearing.report import words
from rearing.report.words import Format, columns, text

DIFFERENCES: dict[str, tuple[str, Format]] = {  # measure: its name and how a difference in it is shown
    "accuracy": ("accuracy", words.points),
    LOG_PERPLEXITY: ("perplexity", words.change),
    BITS_PER_BYTE: (BITS_PER_BYTE, words.number("+z.4f")),
}


def is_large(design: Design) -> bool:
    """Whether the answer averages over conditions, because a row for each would be unreadable."""
    cells = len(design.conditions) * len(design.models)
    several = len(design.conditions) > 1 and len(design.models) > 1
    return several and cells > (72 if design.contrasts else 24)


def scores(tables: Tables, design: Design, kind: str, averaged: bool) -> pd.DataFrame:
    """Accuracy or perplexity in one shape: label, panel, value, low, high, and the summary's own columns."""
    names = {
        "accuracy": ("accuracy", "accuracy_models"),
        "perplexity": ("perplexity_summary", "perplexity_models"),
    }
    found = table(tables, names[kind][averaged])
    if found.empty:
        return found
    found = found.assign(panel=found["test" if kind == "accuracy" else "set"], value=found[kind], unit=kind)
    if kind == "perplexity" and not found["one_tokenizer"].all():
        found = found.assign(value=found["bits_per_byte"], low=found["bits_low"], high=found["bits_high"])
        found = found.assign(unit=BITS_PER_BYTE, floor=np.nan, note="")
    if averaged or (len(design.conditions) == 1 and len(design.models) > 1):
        return found.assign(label=found["model"])
    if len(design.models) == 1:
        return found.assign(label=found["condition"])
    if design.model_contrasts and not design.contrasts:  # put side by side what is compared
        found = found.sort_values("condition", key=pd.Index(design.conditions).get_indexer, kind="stable")
    return found.assign(label=found["condition"] + " · " + found["model"])


def _shown(found: pd.DataFrame) -> tuple[str, Format]:
    unit = found["unit"].iloc[0]
    return unit, {"accuracy": words.percent, "perplexity": words.two}.get(unit, words.three)


def _intervals(found: pd.DataFrame, show: Format) -> list[str]:
    return [words.interval(low, high, show) for low, high in found[["low", "high"]].to_numpy()]


def _floor(row: pd.Series) -> str:
    return ("" if row["floor_exact"] or pd.isna(row["floor"]) else "≤ ") + words.two(row["floor"])


def long_scores(found: pd.DataFrame) -> pd.DataFrame:
    unit, show = _shown(found)
    found = found.assign(interval=_intervals(found, show))
    if "floor" in found:
        found["floor"] = found.apply(_floor, axis=1)
    return columns(
        found,
        {
            "test": ("test", text),
            "set": ("set", text),
            "condition": ("condition", text),
            "model": ("model", text),
            unit: ("value", show),
            "95% interval": ("interval", text),
            "chance": ("chance", words.percent),
            "floor": ("floor", text),
            "seeds": ("seeds", lambda seeds: str(seeds or words.ABSENT)),
            "note": ("note", text),
        },
    )


def wide_scores(found: pd.DataFrame, intervals: bool) -> pd.DataFrame:
    """A column for each test or set, ending in chance or the floor."""
    _, show = _shown(found)
    cells = [
        show(row.value)
        + (f"\n{words.interval(row.low, row.high, show)}" if intervals and pd.notna(row.low) else "")
        + (" (items alone)" if intervals and row.note == "items alone" else "")
        for row in found.itertuples()
    ]
    keys = [name for name in ("condition", "model") if name in found]
    wide = spread(found.assign(cell=cells), keys, "panel")
    panels = [part for _, part in found.groupby("panel", sort=False)]
    blank = [""] * (len(keys) - 1)
    if "chance" in found:
        wide.loc[len(wide)] = ["chance", *blank, *(words.span(p["chance"], words.percent) for p in panels)]
    elif found["floor"].notna().any():
        bounds = ("≤ " if p["floor"].notna().any() and not p["floor_exact"].all() else "" for p in panels)
        floors = (bound + words.span(p["floor"], words.two) for bound, p in zip(bounds, panels, strict=True))
        wide.loc[len(wide)] = ["floor", *blank, *floors]
    return wide


def spread(found: pd.DataFrame, keys: list[str], across: str) -> pd.DataFrame:
    """The column `cell`, with a row for each value of the keys, in the order in which they come."""
    heads = list(found[across].unique())
    rows = []
    for key, part in found.groupby(keys, sort=False):
        cells = dict(zip(part[across], part["cell"], strict=True))
        rows.append([*key, *(cells.get(head, words.ABSENT) for head in heads)])
    return pd.DataFrame(rows, columns=[*keys, *heads])


def split_model_contrasts(tables: Tables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those that answer the question (pooled, or within the only condition), and the rest."""
    found = table(tables, "model_contrasts")
    if found.empty or not found["pooled"].any():
        return found, found.iloc[:0]
    return found[found["pooled"]], found[~found["pooled"]]


def contrast_table(found: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Contrasts in one measure."""
    name, show = DIFFERENCES[found["measure"].iloc[0]]
    found = found.assign(
        contrast=found["a"] + " − " + found["b"],
        interval=_intervals(found, show),
    )
    alike = [
        one for one, names in (("model", design.models), ("condition", design.conditions)) if len(names) == 1
    ]
    return columns(
        found.drop(columns=alike, errors="ignore"),
        {
            "contrast": ("contrast", text),
            "condition": ("condition", text),
            "model": ("model", text),
            "test" if name == "accuracy" else "set": ("test", text),
            "points" if name == "accuracy" else name: ("estimate", show),
            "95% interval": ("interval", text),
            "p (Holm)": ("p_holm", words.p_value),
            "verdict": ("verdict", text),
            "note": ("note", text),
        },
    )


def alignment_table(found: pd.DataFrame) -> pd.DataFrame:
    return columns(
        found.assign(interval=_intervals(found, words.two)),
        {
            "model": ("model", text),
            "set": ("set", text),
            "ρ": ("rho", words.two),
            "95% interval": ("interval", text),
            "p (descriptive)": ("p_descriptive", words.p_value),
            "p (flips)": ("p_flip", words.p_value),
            "p (corrected)": ("p_corrected", words.p_value),
            "verdict": ("verdict", text),
            "note": ("note", text),
        },
    )


def wide_alignment(found: pd.DataFrame, intervals: bool) -> pd.DataFrame:
    cells = [
        words.two(row.rho)
        + ("*" if row.verdict == "aligned" else "")
        + (f"\n{words.interval(row.low, row.high, words.two)}" if intervals and pd.notna(row.low) else "")
        for row in found.itertuples()
    ]
    return spread(found.assign(cell=cells), ["model"], "set")


def coefficient_table(found: pd.DataFrame) -> pd.DataFrame:
    show = words.number("+z.3g")
    return columns(
        found.assign(interval=_intervals(found, show)),
        {
            "set": ("set", text),
            "term": ("term", text),
            "estimate": ("estimate", show),
            "95% interval": ("interval", text),
            "df": ("df", words.number(".1f")),
            "p (Holm)": ("p_holm", words.p_value),
            "verdict": ("verdict", text),
            "note": ("note", text),
        },
    )
