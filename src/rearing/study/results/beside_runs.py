"""What a run's rows gain from its corpus: the references' perplexities, and the templates of its pairs."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.analysis.perplexity import REFERENCES
from rearing.files import file_name

TEMPLATE = "template"


def read_references(folder: Path, aside: Collection[tuple[str, str]]) -> pd.DataFrame:
    """By set: each reference's perplexity, less the lines that were set aside, and `reference_share`."""
    rows = pd.read_parquet(folder / "references.parquet")
    if rows.empty:
        return pd.DataFrame()
    if aside:
        rows = rows[~pd.MultiIndex.from_frame(rows[["set", "item"]]).isin(aside)]
    sums = rows.groupby(["set", "reference"])[["nats", "tokens"]].sum()
    perplexities = np.exp(sums["nats"] / sums["tokens"]).unstack().reindex(columns=list(REFERENCES))
    return perplexities.assign(reference_share=rows["share"].max())


def read_templates(folder: Path, tests: Collection[str]) -> pd.Series:
    """By test and item, from a source's text. Pairs of a single template have none, and stay unclustered."""
    found = {}
    for test in tests:
        if (path := folder / f"{file_name(test)}.csv").exists():
            pairs = pd.read_csv(path, dtype=str, keep_default_na=False)
            if {"item", TEMPLATE} <= set(pairs) and pairs[TEMPLATE].nunique() > 1:
                found[test] = pairs.drop_duplicates("item").set_index("item")[TEMPLATE]
    return pd.concat(found) if found else pd.Series(dtype=str)


def by_template(items: pd.DataFrame, templates: pd.Series) -> pd.DataFrame:
    """The rows, with their template as their `cluster` wherever they have one."""
    if templates.empty or "cluster" not in items:
        return items
    own = templates.reindex(pd.MultiIndex.from_frame(items[["test", "item"]])).set_axis(items.index)
    return items.assign(cluster=own.fillna(items["cluster"]))
