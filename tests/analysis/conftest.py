from itertools import product

import numpy as np
import pandas as pd
import pytest

from rearing.analysis.design import Design

SWITCHES = ["s1", "s2", "s3", "s4", "s5"]


def _runs(rows):
    return rows[["condition", "model", "seed"]].drop_duplicates().assign(status="done")


@pytest.fixture
def scored():
    """Raw tables from {(condition, model): {seed: outcomes}}."""

    def build(cells, clusters=None, paired=True, chance=0.5):
        rows = [
            (
                *cell,
                seed,
                "t",
                f"{item:03}",
                str(item if clusters is None else clusters[item]),
                int(right),
                0,
                0,
            )
            for cell, seeds in cells.items()
            for seed, outcomes in seeds.items()
            for item, right in enumerate(outcomes)
        ]
        columns = ["condition", "model", "seed", "test", "item", "cluster", "correct", "tie", "identical"]
        items = pd.DataFrame(rows, columns=columns).astype({"seed": "Int64"})
        tests = pd.DataFrame([{"test": "t", "chance": chance, "paired_items": paired}])
        return {"items": items, "tests": tests, "runs": _runs(items)}

    return build


@pytest.fixture
def languages():
    """Raw tables and a design for 32 languages, from a function that gives a frame of runs their loss."""

    def build(loss, stacks=("none", "sup"), architectures=("rnn",), seeds=(1, 2, 3), **asked):
        covariates = pd.DataFrame(product([0, 1], repeat=5), columns=SWITCHES)
        covariates["condition"] = ["".join(map(str, row)) for row in covariates.to_numpy()]
        covariates["frequency"] = np.exp(4 - covariates[SWITCHES] @ [4, 0.3, 1.2, -0.45, 0.1])
        models = pd.DataFrame(product(architectures, stacks), columns=["architecture", "stack"])
        models["model"] = models["architecture"] + "-" + models["stack"]
        runs = covariates.merge(models, how="cross").merge(pd.DataFrame({"seed": seeds}), how="cross")
        found = runs[["condition", "model", "seed"]].assign(
            set="short",
            tokens=700,
            perplexity=np.exp(loss(runs)),
            floor=20.0,
            floor_exact=True,
            bits_per_byte=1.0,
        )
        tables = {"runs": _runs(runs), "perplexity": found, "models": models, "covariates": covariates}
        names = list(covariates["condition"]), list(models["model"]), list(seeds)
        return tables, Design(*names, switches=SWITCHES, **asked)

    return build
