"""How often the statistics mislead on simulated studies, beside the usual method on the same data."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import special, stats
from statsmodels.regression.linear_model import OLS

from rearing.analysis.alignment import align
from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Sample, over_seeds_and_items
from rearing.analysis.perplexity import EXCESS, LOG_PERPLEXITY, Losses, Measured
from rearing.analysis.regression import clustered_fit
from rearing.inputs.presets import locate
from rearing.languages.categorial.frequencies import frequencies
from rearing.languages.categorial.load import load_grammar

STUDIES = 2000
SWITCHES = np.array(list(product([0, 1], repeat=5)))
rng = np.random.default_rng(0)


def header(*names):
    """Prints the head of a Markdown table."""
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}")


def row(label, outcomes):
    """Prints how often each column of the outcomes is true."""
    print(f"| {label} | {' | '.join(f'{rate:.1%}' for rate in np.mean(outcomes, axis=0))} |", flush=True)


def contrasts():
    """Two conditions with no true difference, on items in clusters of unequal size."""
    header("seeds, noise", "covers zero", "t over items", "t over seeds")
    clusters = np.arange(50).repeat(rng.integers(1, 40, 50))
    noises = {"seeds": (0.3, 0), "clusters": (0, 0.5), "both": (0.2, 0.5)}
    for seeds, (name, (by_seed, by_cluster)) in product((3, 5), noises.items()):
        covered = []
        for _ in range(STUDIES):
            skill = (
                rng.normal(0, by_seed, (2, seeds, 1)) + rng.normal(0, by_cluster, (2, 1, 50))[..., clusters]
            )
            a, b = (skill + rng.normal(size=skill.shape) > 0).astype(float)
            usual = [
                abs(means.mean())
                <= stats.t.ppf(0.975, len(means) - 1) * means.std(ddof=1) / len(means) ** 0.5
                for means in ((a - b).mean(axis=0), (a - b).mean(axis=1))
            ]
            covered.append([over_seeds_and_items([Sample(a - b, clusters)]).p > 0.05, *usual])
        row(f"{seeds}, {name}", covered)


def alignment():
    """Languages whose switches have effects that are unrelated to their frequency."""
    counts = frequencies(load_grammar(locate("grammar", "cross-serial")))
    codes, names = sorted(counts), list("abcde")
    covariates = pd.DataFrame(SWITCHES, codes, names).assign(frequency=pd.Series(counts))
    design = Design(codes, ["m"], [], switches=names, alignment="frequency")
    header("seeds, seed noise", "flips find one", "usual p finds one", "interval covers the noiseless ρ")
    for seeds, noise in product((3, 5), (0.5, 2)):
        outcomes = []
        for _ in range(STUDIES // 2):
            truth = SWITCHES @ rng.normal(size=5)
            losses = truth[:, None] + rng.normal(0, noise, (32, seeds))
            cells = {
                (code, "m"): Losses(tuple(range(seeds)), {LOG_PERPLEXITY: one, EXCESS: one * np.nan}, True)
                for code, one in zip(codes, losses, strict=True)
            }
            found = align([Measured("set", cells, True)], covariates, design, codes)[0].iloc[0]
            rho = stats.spearmanr(truth, covariates["frequency"]).statistic
            usual = found["p_descriptive"] <= 0.05 and found["rho"] < 0
            outcomes.append([found["p_flip"] <= 0.05, usual, found["low"] <= rho <= found["high"]])
        row(f"{seeds}, {noise}", outcomes)


def regression():
    """Runs with noise from languages, languages × models and runs, and no true effect."""
    header("coefficient", "covers the truth", "statsmodels, clustered", "statsmodels, plain")
    x = np.array([(1, *switches, *np.eye(3)[model, 1:]) for switches in SWITCHES for model in range(3)])
    x, clusters = x.repeat(3, axis=0), np.arange(32).repeat(9)
    covered = []
    for _ in range(STUDIES):
        y = rng.normal(size=32).repeat(9) + rng.normal(size=96).repeat(3) + rng.normal(size=288)
        fits = OLS(y, x).fit(cov_type="cluster", cov_kwds={"groups": clusters}), OLS(y, x).fit()
        covered.append([[one.p for one in clustered_fit(x, y, clusters)], *(fit.pvalues for fit in fits)])
    row("a switch", np.mean(np.array(covered)[..., 1:6] > 0.05, axis=2))
    row("a model", np.mean(np.array(covered)[..., 6:] > 0.05, axis=2))


def few_clusters():
    """An accuracy over three seeds and 120 items, in a few clusters that differ a lot in difficulty."""
    header("clusters, true accuracy", "covers the accuracy", "covers a difference of zero")
    by_seed, by_cluster = 0.5, 2.0  # in log odds
    spread = stats.norm(0, np.hypot(by_seed, by_cluster))
    for count, skill in product((6, 24), (0, 2, 4)):
        clusters = np.arange(count).repeat(120 // count)
        truth = special.expit(skill + spread.ppf(np.linspace(0, 1, 10001)[1:-1])).mean()
        covered = []
        for _ in range(STUDIES):
            odds = skill + rng.normal(0, by_seed, (2, 3, 1)) + rng.normal(0, by_cluster, count)[clusters]
            a, b = (rng.random(odds.shape) < special.expit(odds)).astype(float)
            accuracy = over_seeds_and_items([Sample(a, clusters)], difference=False)
            difference = over_seeds_and_items([Sample(a - b, clusters)])
            covered.append([accuracy.low <= truth <= accuracy.high, difference.p > 0.05])
        row(f"{count}, {truth:.0%}", covered)


if __name__ == "__main__":
    contrasts()
    alignment()
    regression()
    few_clusters()
