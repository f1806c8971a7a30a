"""The results as formatted tables, for the page and the terminal alike."""

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import ITEMS_ALONE
from rearing.analysis.perplexity import BITS_PER_BYTE, LOG_PERPLEXITY
from rearing.analysis.tables import Tables, table
from rearing.report import wording
from rearing.report.wording import Format, columns, text

MOST_SERIES = 4  # models that share a row of a figure
SCORE = "mean score"
DIFFERENCES: dict[str, tuple[str, Format]] = {  # measure: its name and how a difference in it is shown
    "accuracy": ("accuracy", wording.points),
    LOG_PERPLEXITY: ("perplexity", wording.change),
    BITS_PER_BYTE: (BITS_PER_BYTE, wording.number("+z.4f")),
    SCORE: (SCORE, wording.number("+z.3f")),
}


def is_large(design: Design) -> bool:
    """Whether the answer averages over conditions, because a row for each would be unreadable."""
    cells = len(design.conditions) * len(design.models)
    several = len(design.conditions) > 1 and len(design.models) > 1
    about_conditions = bool(design.contrasts or design.sweeps or design.figures)
    if about_conditions and len(design.models) <= MOST_SERIES:
        return False
    return several and cells > (72 if about_conditions else 24)


def cell_names(found: pd.DataFrame, design: Design) -> pd.Series:
    """Conditions and models, without the one that goes without saying. A baseline is only its name."""
    if len(design.conditions) == 1 and len(design.models) > 1:
        return found["model"]
    reared = found["condition"] if len(design.models) == 1 else found["condition"] + " · " + found["model"]
    return reared.where(found["condition"].ne(""), found["model"])


def mixed_metrics(found: pd.DataFrame) -> pd.Series:
    """Whether a row's test has rows in more than one metric."""
    if "metric" not in found:
        return pd.Series(False, found.index)
    return found["metric"].replace("", None).groupby(found["test"]).transform("nunique").gt(1)


def with_metric(names: pd.Series, found: pd.DataFrame) -> pd.Series:
    """Names with their metric, wherever a test has more than one."""
    mixed = mixed_metrics(found)
    return names.where(~mixed, names + " (" + found["metric"] + ")") if mixed.any() else names


def baseline_names(found: pd.DataFrame, design: Design) -> pd.Series:
    """`cell_names`, with the metric of each baseline that stands beside another metric."""
    names = cell_names(found, design)
    return names.where(found["condition"].ne(""), with_metric(names, found))


def score_contrasts(tables: Tables) -> pd.DataFrame:
    return table(tables, "score_contrasts").assign(measure=SCORE)


def scores(tables: Tables, design: Design, kind: str, averaged: bool) -> pd.DataFrame:
    """Accuracy or perplexity in one shape: label, panel, value, low, high, and the summary's own columns."""
    names = {
        "accuracy": ("accuracy", "accuracy_models"),
        "perplexity": ("perplexity_summary", "perplexity_models"),
    }
    found = table(tables, names[kind][averaged])
    if found.empty:
        return found
    if averaged and kind == "accuracy":
        baselines = table(tables, "accuracy").query("condition == ''").drop(columns="condition")
        found = pd.concat([found, baselines.assign(conditions=0)], ignore_index=True)
    found = found.assign(panel=found["test" if kind == "accuracy" else "set"], value=found[kind], unit=kind)
    if kind == "perplexity" and not found["one_tokenizer"].all():
        found = found.assign(value=found["bits_per_byte"], low=found["bits_low"], high=found["bits_high"])
        found = found.assign(unit=BITS_PER_BYTE, floor=np.nan, note="")
    if averaged:
        return found.assign(label=with_metric(found["model"], found))
    if design.model_contrasts and not design.contrasts:  # put side by side what is compared
        found = by_condition(found, design)
    return found.assign(label=baseline_names(found, design))


def by_condition(found: pd.DataFrame, design: Design) -> pd.DataFrame:
    """In the study's order of conditions, with the baselines last."""
    return found.sort_values("condition", key=pd.Index([*design.conditions, ""]).get_indexer, kind="stable")


def mean_scores(tables: Tables, design: Design) -> pd.DataFrame:
    """In the shape that `scores` gives."""
    found = table(tables, "mean_scores")
    if found.empty:
        return found
    label = baseline_names(found, design)
    return found.assign(panel=found["test"], value=found["score"], unit=SCORE, label=label)


def _shown(found: pd.DataFrame) -> tuple[str, Format]:
    unit = found["unit"].iloc[0]
    return unit, {"accuracy": wording.percent, "perplexity": wording.two}.get(unit, wording.three)


def intervals_of(found: pd.DataFrame, show: Format) -> list[str]:
    return [wording.interval(low, high, show) for low, high in found[["low", "high"]].to_numpy()]


def _floor(row: pd.Series) -> str:
    return ("" if row["floor_exact"] or pd.isna(row["floor"]) else "≤ ") + wording.two(row["floor"])


def long_scores(found: pd.DataFrame) -> pd.DataFrame:
    unit, show = _shown(found)
    found = found.assign(interval=intervals_of(found, show))
    if unit != SCORE and not mixed_metrics(found).any():
        found = found.drop(columns="metric", errors="ignore")
    if "floor" in found:
        found["floor"] = found.apply(_floor, axis=1)
    return columns(
        found,
        {
            "test": ("test", text),
            "set": ("set", text),
            "condition": ("condition", text),
            "model": ("model", text),
            "metric": ("metric", text),
            unit: ("value", show),
            "95% interval": ("interval", text),
            "chance": ("chance", wording.percent),
            "floor": ("floor", text),
            "seeds": ("seeds", lambda seeds: str(seeds or wording.ABSENT)),
            "note": ("note", text),
        },
    )


def wide_scores(found: pd.DataFrame, intervals: bool) -> pd.DataFrame:
    """A column for each test or set, ending in chance or the floor."""
    _, show = _shown(found)
    cells = [
        show(row.value)
        + (f"\n{wording.interval(row.low, row.high, show)}" if intervals and pd.notna(row.low) else "")
        + (" †" if intervals and ITEMS_ALONE in row.note and pd.notna(row.low) else "")
        for row in found.itertuples()
    ]
    keys = [name for name in ("condition", "model") if name in found]
    if len(keys) == 2:
        baseline = found["condition"].eq("")
        found = found.assign(model=found["model"].where(~baseline, found["label"]))
        found = found.assign(condition=found["condition"].mask(baseline, "(baseline)"))
    else:
        found = found.assign(model=found["label"])
    wide = spread(found.assign(cell=cells), keys, "panel")
    panels = [part for _, part in found.groupby("panel", sort=False)]
    blank = [""] * (len(keys) - 1)
    if "chance" in found:
        wide.loc[len(wide)] = [
            "chance",
            *blank,
            *(wording.span(p["chance"], wording.percent) for p in panels),
        ]
    elif "floor" in found and found["floor"].notna().any():
        bounds = ("≤ " if p["floor"].notna().any() and not p["floor_exact"].all() else "" for p in panels)
        floors = (
            bound + wording.span(p["floor"], wording.two) for bound, p in zip(bounds, panels, strict=True)
        )
        wide.loc[len(wide)] = ["floor", *blank, *floors]
    return wide


def spread(found: pd.DataFrame, keys: list[str], across: str) -> pd.DataFrame:
    """The column `cell`, with a row for each value of the keys, in the order in which they come."""
    heads = list(found[across].unique())
    cells: dict[tuple, dict] = {}
    for *key, head, cell in found[[*keys, across, "cell"]].to_numpy():
        cells.setdefault(tuple(key), {})[head] = cell
    rows = [[*key, *(own.get(head, wording.ABSENT) for head in heads)] for key, own in cells.items()]
    return pd.DataFrame(rows, columns=[*keys, *heads])


def split_model_contrasts(tables: Tables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those that answer the question (pooled, or with no pooled one to stand for them), and the rest."""
    found = table(tables, "model_contrasts")
    if found.empty or not found["pooled"].any():
        return found, found.iloc[:0]
    rest = ~found["pooled"] & found.groupby(["a", "b"])["pooled"].transform("any")
    return found[~rest], found[rest]


def contrast_table(found: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Contrasts in one measure."""
    name, show = DIFFERENCES[found["measure"].iloc[0]]
    found = found.assign(
        contrast=found["a"] + " − " + found["b"],
        interval=intervals_of(found, show),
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
            "test" if name in ("accuracy", SCORE) else "set": ("test", text),
            "group": ("group", text),
            "value": ("value", text),
            "metric": ("metric", text),
            "points" if name == "accuracy" else name: ("estimate", show),
            "95% interval": ("interval", text),
            "relative": ("relative", wording.share),
            "p (Holm)": ("p_holm", wording.p_value),
            "verdict": ("verdict", text),
            "note": ("note", text),
        },
    )
