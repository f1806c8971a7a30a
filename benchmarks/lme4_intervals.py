"""A question's interval beside lmerTest's, on three crossed designs. Then the manual's R example.

    micromamba create -p r-env -c conda-forge r-lme4 r-lmertest
    python benchmarks/lme4_intervals.py r-env/bin/Rscript

Each design has made-up scores, which go through a whole study as scores made elsewhere. R reads that study's
results/long.csv. It fails if an estimate differs, or if an interval is under 0.85 or over 1.25 times as wide.
"""

import argparse
import re
import subprocess
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy import stats

import rearing

MANUAL = Path(__file__).parents[1] / "docs" / "results.md"
CLUSTERS, SIZE = 30, 8
LMER = """
d <- read.csv("results/long.csv")
d$x <- c(a = 1, b = -1, c = -1, d = 1)[d$condition] / length(unique(d$condition))
d$first <- ifelse(d$condition %in% c("a", "b"), 1, -1)
d$second <- ifelse(d$condition %in% c("a", "c"), 1, -1)
fit <- suppressMessages(lmerTest::lmer({formula}, d))
cat(summary(fit)$coefficients["{term}", c("Estimate", "Std. Error", "df")])
"""
CROSSED = (
    "(1 | seed) + (1 | run) + (1 | cluster) + (1 | cluster:condition) + (1 | item) + (1 | item:condition)"
)
# Rearing gives each question its own variances. So does this, where CROSSED would pool those of three terms.
OWN_SLOPES = " + ".join(f"(first + second + x || {by})" for by in ("seed", "cluster", "item", "cluster:seed"))
# Each has its conditions, its seeds, its question, and the mixed model with the term that answers it.
DESIGNS = {
    "two conditions": ("ab", 5, {"compare": ["a", "b"]}, f"margin ~ x + {CROSSED} + (1 | cluster:run)", "x"),
    "an interaction of two factors": (
        "abcd",
        6,
        {"weights": {"a": 1, "b": -1, "c": -1, "d": 1}},
        f"margin ~ first + second + x + {OWN_SLOPES}",
        "x",
    ),
    "a regression on a column of the items": (
        "a",
        8,
        {"regress": "length"},
        "margin ~ length + (length || seed) + (length || cluster) + (1 | item)",
        "length",
    ),
}


def write_study(folder, conditions, seeds, question, rng):
    cluster = np.arange(CLUSTERS).repeat(SIZE)
    length = np.tile(np.arange(SIZE) - (SIZE - 1) / 2, CLUSTERS)
    items = pd.DataFrame(
        {"item": range(len(cluster)), "good": "a b", "bad": "b a", "word": cluster, "length": length}
    )
    items.to_csv(folder / "items.csv", index=False)

    def of_items(by_cluster, by_item):
        return rng.normal(0, by_cluster, CLUSTERS)[cluster] + rng.normal(0, by_item, len(cluster))

    shared = of_items(0.5, 0.5) + (0.1 + rng.normal(0, 0.08, CLUSTERS)[cluster]) * length
    of_seeds, slopes = rng.normal(0, 0.2, seeds), rng.normal(0, 0.04, seeds)
    own = {name: of_items(0.3, 0.2) + 0.4 * (name == "a") for name in conditions}
    tables = {name: {} for name in conditions}
    for name, seed in product(conditions, range(seeds)):
        margin = shared + own[name] + of_seeds[seed] + slopes[seed] * length + rng.normal(0, 0.15)
        scores = items[["item"]].assign(good=margin + of_items(0.1, 0.7) - 30, bad=-30.0)
        tables[name][seed] = f"{name}-{seed}.csv"
        scores.to_csv(folder / tables[name][seed], index=False)
    files = [{"test": "pairs", "condition": name, "tables": tables[name]} for name in conditions]
    study = {
        "models": {"made-up": {"type": "scores", "values": "sum", "base": "e", "files": files}},
        "tests": {"pairs": {"items": "items.csv", "cluster": "word", "groups": "length"}},
        "questions": {"q": {**question, "outcome": "margin"}},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


def in_r(rscript, code, folder):
    done = subprocess.run([rscript, "-e", code], cwd=folder, text=True, stdout=subprocess.PIPE, check=True)
    return done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rscript", type=Path)
    rscript, rng, agree = parser.parse_args().rscript.absolute(), np.random.default_rng(0), True

    print("| design | seeds | estimate | lmerTest's | 95% interval | lmerTest's | df | lmerTest's |")
    print("|---|--:|--:|--:|---|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, (conditions, seeds, question, formula, term)) in enumerate(DESIGNS.items()):
            folder = Path(scratch) / str(number)
            folder.mkdir()
            write_study(folder, conditions, seeds, question, rng)
            ours = rearing.run(folder / "study.yaml", folder / "out", jobs=1)["answers"].iloc[0]
            fitted = in_r(rscript, LMER.format(formula=formula, term=term), folder / "out")
            estimate, se, df = map(float, fitted.split())
            half = se * stats.t.ppf(0.975, df)
            print(
                f"| {name} | {seeds} | {ours.estimate:.4f} | {estimate:.4f} "
                f"| {ours.low:.3f} to {ours.high:.3f} | {estimate - half:.3f} to {estimate + half:.3f} "
                f"| {ours.df:.1f} | {df:.1f} |",
                flush=True,
            )
            agree &= abs(ours.estimate - estimate) < 1e-4 and 0.85 < (ours.high - ours.low) / 2 / half < 1.25
        example = re.search(r"```r\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        print("\nThe manual's example, on the first design:\n")
        print(in_r(rscript, example, Path(scratch) / "0/out"))
    raise SystemExit(None if agree else "An interval does not agree with lmerTest's.")


if __name__ == "__main__":
    main()
