"""The mean surprisal of each region of a test, in each of its cells."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rearing.analysis.estimates.intervals import Sample, over_seeds_and_items
from rearing.analysis.tables import numbers

SCORES_READ = ["condition", "model", "seed", "test", "item", "variant", "logprob"]


def region_surprisals(
    scores: pd.DataFrame, items: pd.DataFrame, variants: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """The table of that name. `variants` has each test's `CELL:REGION`, in the order of its sentences."""
    rows = []
    for test, names in variants.items():
        labels = items.loc[items["test"].eq(test), ["item", "cluster"]].drop_duplicates("item").astype(str)
        clusters = labels.set_index("item")["cluster"]
        regions = list(dict.fromkeys(name.rpartition(":")[2] for name in names))
        cells = np.array([name.rpartition(":")[0] for name in names])
        own = scores[scores["test"].eq(test) & scores["logprob"].notna()]
        for (condition, model), runs in own.groupby(["condition", "model"], sort=False, observed=True):
            seeds, run = np.unique(numbers(runs["seed"]), return_inverse=True)
            seeded = not np.isnan(seeds).all()
            item, ids = pd.factorize(runs["item"].astype(str))
            variant = pd.Index(names).get_indexer(runs["variant"].astype(str))
            bits = np.zeros((len(names), len(seeds), len(ids)))  # An empty region has no row, and counts 0.
            bits[variant, run, item] = -numbers(runs["logprob"]) / np.log(2)
            its_clusters = clusters[ids].to_numpy(str)
            for index in np.unique(variant):
                cell, _, region = names[index].rpartition(":")
                # The suites of one test may differ in their cells.
                having = np.unique(item[(cells == cell)[variant]])
                sample = Sample(bits[index][:, having], its_clusters[having])
                mean = over_seeds_and_items([sample], seeded, bounded=False)
                rows.append(
                    {
                        "condition": condition,
                        "model": model,
                        "test": test,
                        "cell": cell,
                        "region": region,
                        "place": regions.index(region) + 1,
                        "bits": mean.estimate,
                        "low": mean.low,
                        "high": mean.high,
                        "seeds": len(seeds) * seeded,
                        "items": len(having),
                        "note": mean.note,
                    }
                )
    return pd.DataFrame(rows)
