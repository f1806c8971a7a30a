"""The results as formatted tables, for the page and the terminal alike."""

import numpy as np
import pandas as pd

from rearing.analysis.comparable import OBSTACLES, read_texts
from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import ITEMS_ALONE
from rearing.analysis.perplexity import BITS_PER_BYTE, LOG_PERPLEXITY, REFERENCES
from rearing.analysis.tables import Tables, table
from rearing.report import wording
from rearing.report.wording import Format, columns, text

MOST_SERIES = 4  # models that share a row of a figure
MOST_TIED = 0.05  # With a larger share of ties, an accuracy is never shown without it.
IN_TRAINING = "in training text"
ALL_TIES = "all ties"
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


def cell_names(means: pd.DataFrame, design: Design) -> pd.Series:
    """Conditions and models, without the one that goes without saying. A baseline is only its name."""
    if len(design.conditions) == 1 and len(design.models) > 1:
        return means["model"]
    reared = means["condition"] if len(design.models) == 1 else means["condition"] + " · " + means["model"]
    return reared.where(means["condition"].ne(""), means["model"])


def mixed_metrics(means: pd.DataFrame) -> pd.Series:
    """Whether a row's test has rows in more than one metric."""
    if "metric" not in means:
        return pd.Series(False, means.index)
    return means["metric"].replace("", None).groupby(means["test"]).transform("nunique").gt(1)


def with_metric(names: pd.Series, means: pd.DataFrame) -> pd.Series:
    """Names with their metric, wherever a test has more than one."""
    mixed = mixed_metrics(means)
    return names.where(~mixed, names + " (" + means["metric"] + ")") if mixed.any() else names


def baseline_names(means: pd.DataFrame, design: Design) -> pd.Series:
    """`cell_names`, with the metric of each baseline that stands beside another metric."""
    names = cell_names(means, design)
    return names.where(means["condition"].ne(""), with_metric(names, means))


def score_contrasts(tables: Tables) -> pd.DataFrame:
    """The table `score_contrasts` with a `measure`, as the other contrasts have."""
    return table(tables, "score_contrasts").assign(measure=SCORE)


def scores(tables: Tables, design: Design, kind: str, averaged: bool) -> pd.DataFrame:
    """Accuracy or perplexity in one shape: label, panel, value, low, high, and the summary's own columns."""
    names = {
        "accuracy": ("accuracy", "accuracy_models"),
        "perplexity": ("perplexity_summary", "perplexity_models"),
    }
    means = table(tables, names[kind][averaged])
    if means.empty:
        return means
    if averaged and kind == "accuracy":
        baselines = table(tables, "accuracy").query("condition == ''").drop(columns="condition")
        means = pd.concat([means, baselines.assign(conditions=0)], ignore_index=True)
    means = means.assign(panel=means["test" if kind == "accuracy" else "set"], value=means[kind], unit=kind)
    if kind == "accuracy":
        keys = list(means.filter(["test", "condition", "model"]))
        means = means.join(tie_shares(tables, keys).rename("ties"), on=keys)
    if kind == "perplexity" and not means["one_tokenizer"].all():
        # Over several conditions' tokenizers a mean perplexity is blank, and so are its references.
        in_bits = means["bits_per_byte"] / np.log(means["perplexity"].astype(float))
        means = means.assign(**{name: np.log(means[name].astype(float)) * in_bits for name in REFERENCES})
        means = means.assign(value=means["bits_per_byte"], low=means["bits_low"], high=means["bits_high"])
        means = means.assign(unit=BITS_PER_BYTE, floor=np.nan, note="")
    if averaged:
        return means.assign(label=with_metric(means["model"], means))
    if design.model_contrasts and not design.contrasts:  # put side by side what is compared
        means = by_condition(means, design)
    return means.assign(label=baseline_names(means, design))


def tie_shares(tables: Tables, keys: list[str]) -> pd.Series:
    """The share of the items that are ties, averaged over the runs that have the same keys."""
    runs = table(tables, "accuracy_runs")
    shares = runs[keys].assign(share=(runs["ties"] / runs["items"]).astype(float))
    return shares.groupby(keys, sort=False)["share"].mean()


def tie_remarks(means: pd.DataFrame) -> list[str]:
    """For each row, "all ties", "40% ties", or nothing if they are few."""
    remarks = []
    for share in means.reindex(columns=["ties"])["ties"]:
        some = f"{min(share, 0.99):.0%} ties" if share > MOST_TIED else ""
        remarks.append(ALL_TIES if share == 1 else some)
    return remarks


def _with_ties(means: pd.DataFrame, show: Format) -> pd.DataFrame:
    """With each value as text in `shown`. A test of nothing but ties gets no figure, which would mislead."""
    remarks, shown = tie_remarks(means), []
    for value, remark in zip(means["value"], remarks, strict=True):
        figure = wording.ABSENT if remark == ALL_TIES else show(value)
        shown.append(f"{figure} ({remark})" if remark else figure)
    return means.assign(shown=shown, low=means["low"].mask([remark == ALL_TIES for remark in remarks]))


def by_condition(means: pd.DataFrame, design: Design) -> pd.DataFrame:
    """In the study's order of conditions, with the baselines last."""
    return means.sort_values("condition", key=pd.Index([*design.conditions, ""]).get_indexer, kind="stable")


def mean_scores(tables: Tables, design: Design) -> pd.DataFrame:
    """In the shape that `scores` gives."""
    means = table(tables, "mean_scores")
    if means.empty:
        return means
    label = baseline_names(means, design)
    return means.assign(panel=means["test"], value=means["score"], unit=SCORE, label=label)


def _shown(means: pd.DataFrame) -> tuple[str, Format]:
    unit = means["unit"].iloc[0]
    return unit, {"accuracy": wording.percent, "perplexity": wording.two}.get(unit, wording.three)


def intervals_of(rows: pd.DataFrame, show: Format) -> list[str]:
    """Each row's interval from `low` and `high`, as text."""
    return [wording.interval(low, high, show) for low, high in rows[["low", "high"]].to_numpy()]


def _floor(row: pd.Series) -> str:
    return ("" if row["floor_exact"] or pd.isna(row["floor"]) else "≤ ") + wording.two(row["floor"])


def long_scores(means: pd.DataFrame) -> pd.DataFrame:
    """A table of strings with a row for each mean, from a frame that `scores` shaped."""
    unit, show = _shown(means)
    means = _with_ties(means, show)
    means = means.assign(interval=intervals_of(means, show))
    if unit != SCORE and not mixed_metrics(means).any():
        means = means.drop(columns="metric", errors="ignore")
    if "floor" in means:
        means["floor"] = means.apply(_floor, axis=1)
    return columns(
        means,
        {
            "test": ("test", text),
            "set": ("set", text),
            "condition": ("condition", text),
            "model": ("model", text),
            "metric": ("metric", text),
            unit: ("shown", text),
            "95% interval": ("interval", text),
            "chance": ("chance", wording.percent),
            **{name: (name, show) for name in REFERENCES},
            "floor": ("floor", text),
            "seeds": ("seeds", lambda seeds: str(seeds or wording.ABSENT)),
            "note": ("note", text),
        },
    )


def wide_scores(means: pd.DataFrame, intervals: bool) -> pd.DataFrame:
    """A column for each test or set, ending in chance, or in the unigram, the trigram and the floor."""
    _, show = _shown(means)
    cells = []
    for row in _with_ties(means, show).itertuples():
        cell = str(row.shown)
        if intervals and pd.notna(row.low):
            cell += f"\n{wording.interval(row.low, row.high, show)}"
            cell += " †" if ITEMS_ALONE in row.note else ""
        cells.append(cell)
    keys = [name for name in ("condition", "model") if name in means]
    if len(keys) == 2:
        baseline = means["condition"].eq("")
        means = means.assign(model=means["model"].where(~baseline, means["label"]))
        means = means.assign(condition=means["condition"].mask(baseline, "(baseline)"))
    else:
        means = means.assign(model=means["label"])
    wide = spread(means.assign(cell=cells), keys, "panel")
    panels = [part for _, part in means.groupby("panel", sort=False)]
    blank = [""] * (len(keys) - 1)
    for name in REFERENCES:
        if name in means and means[name].notna().any():
            wide.loc[len(wide)] = [name, *blank, *(wording.span(panel[name], show) for panel in panels)]
    if "chance" in means:
        chances = [wording.span(panel["chance"], wording.percent) for panel in panels]
        wide.loc[len(wide)] = ["chance", *blank, *chances]
    elif "floor" in means and means["floor"].notna().any():
        floors = []
        for panel in panels:
            only_a_bound = panel["floor"].notna().any() and not panel["floor_exact"].all()
            floors.append(("≤ " if only_a_bound else "") + wording.span(panel["floor"], wording.two))
        wide.loc[len(wide)] = ["floor", *blank, *floors]
    return wide


def spread(frame: pd.DataFrame, keys: list[str], across: str) -> pd.DataFrame:
    """The column `cell`, with a row for each value of the keys, in the order in which they come."""
    heads = list(frame[across].unique())
    cells: dict[tuple, dict] = {}
    for *key, head, cell in frame[[*keys, across, "cell"]].to_numpy():
        cells.setdefault(tuple(key), {})[head] = cell
    rows = []
    for names, own in cells.items():
        rows.append([*names, *(own.get(head, wording.ABSENT) for head in heads)])
    return pd.DataFrame(rows, columns=[*keys, *heads])


def split_model_contrasts(tables: Tables) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those that answer the question (pooled, or with no pooled one to stand for them), and the rest."""
    contrasts = table(tables, "model_contrasts")
    if contrasts.empty or not contrasts["pooled"].any():
        return contrasts, contrasts.iloc[:0]
    obstructed = contrasts["note"].map(lambda note: any(obstacle in note for obstacle in OBSTACLES))
    stands_for_all = contrasts["pooled"] & ~obstructed
    same_question = [contrasts[name] for name in ("a", "b", "measure", "test")]
    rest = ~contrasts["pooled"] & stands_for_all.groupby(same_question).transform("any")
    return contrasts[~rest], contrasts[rest]


def contrast_table(contrasts: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A table of strings, from contrasts that are all in one measure."""
    name, show = DIFFERENCES[contrasts["measure"].iloc[0]]
    contrasts = contrasts.assign(
        contrast=contrasts["a"] + " − " + contrasts["b"],
        interval=intervals_of(contrasts, show),
    )
    alike = [
        one for one, names in (("model", design.models), ("condition", design.conditions)) if len(names) == 1
    ]
    return columns(
        contrasts.drop(columns=alike, errors="ignore"),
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


def savings_table(savings: pd.DataFrame) -> pd.DataFrame:
    """A table of strings, from the table `tokens_saved`."""
    net = savings[["net_low", "net_high"]].set_axis(["low", "high"], axis=1)
    savings = savings.assign(
        interval=intervals_of(savings, wording.whole), net_interval=intervals_of(net, wording.whole)
    )
    return columns(
        savings,
        {
            "condition": ("condition", text),
            "baseline": ("baseline", text),
            "model": ("model", text),
            "baseline took": ("baseline_tokens", wording.whole),
            "last phase took": ("tokens_needed", wording.whole),
            "saved": ("saved", wording.whole),
            "95% interval": ("interval", text),
            "net saved": ("net_saved", wording.whole),
            "its interval": ("net_interval", text),
            "note": ("note", text),
        },
    )


def set_aside(tables: Tables) -> pd.DataFrame:
    """The table `set_aside`, with a `reason` in every row."""
    aside = table(tables, "set_aside")
    return aside.assign(reason=aside["reason"].astype("string").fillna(IN_TRAINING))


def different_texts(tables: Tables, design: Design) -> dict[str, list[list[str]]]:
    """For each set that is more than one text, the conditions that share each of those texts."""
    differing = {}
    for name, texts in read_texts(tables, design).items():
        sharing: dict[str, list[str]] = {}
        for condition, text_id in texts.ids.items():
            sharing.setdefault(text_id, []).append(condition)
        if len(sharing) > 1:
            differing[name] = list(sharing.values())
    return differing
