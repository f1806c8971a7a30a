"""Perplexity on the test sets. It is averaged and compared as its logarithm, in nats per token."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.comparable import OTHER_TEXTS, Texts, read_texts
from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Estimate, over_seeds
from rearing.analysis.estimates.pairing import (
    NO_SHARED_SEED,
    NONE_COMPLETE,
    NOT_FINISHED,
    Cell,
    Comparison,
    Seeds,
    rows_for,
    seeds_of,
    shared_seeds,
)
from rearing.analysis.tables import Tables, flags, numbers, table

PARTS = ["ending", "class", "word"]
REFERENCES = {"unigram": 1, "trigram": 3}  # The n-grams that stand beside every perplexity, and their orders.
LOG_PERPLEXITY, BITS_PER_BYTE, EXCESS = "log perplexity", "bits per byte", "excess over the floor"
IN_TOTAL = "the texts differ in length, so total losses are compared"


@dataclass(frozen=True)
class Losses:
    """One model, reared in one condition, on one test set."""

    seeds: Seeds
    by_seed: dict[str, np.ndarray]  # by measure, each (seeds,)
    floor_exact: bool


@dataclass(frozen=True)
class Measured:
    """Everything that has finished on one test set."""

    name: str
    cells: dict[Cell, Losses]
    one_tokenizer: bool
    texts: Texts = field(default_factory=Texts)
    # By measure and condition, the tokens or bytes that the total loss was divided by. Generated languages
    # have none: each has sentences of its own, so their totals cannot be compared.
    lengths: dict[str, dict[str, int]] = field(default_factory=dict)
    parallel: frozenset[str] = frozenset()  # The generated languages whose sentences are the same trees.

    @property
    def measure(self) -> str:
        """What runs can be compared in: perplexities over different tokens cannot be."""
        return LOG_PERPLEXITY if self.one_tokenizer else BITS_PER_BYTE

    @property
    def conditions(self) -> set[str]:
        """Those in which some model has a loss on this set."""
        return {condition for condition, _ in self.cells}

    def grid(self, cells: Sequence[Cell], measure: str) -> tuple[np.ndarray, Seeds]:
        """The losses as (cells, seeds), and those seeds: the ones that all these cells finished."""
        seeds = shared_seeds(self.cells[cell].seeds for cell in cells)
        rows = []
        for cell in cells:
            losses = self.cells[cell]
            rows.append(losses.by_seed[measure][rows_for(losses.seeds, seeds)])
        return np.stack(rows), seeds

    def stretch(self, condition: str, reference: str, measure: str) -> float:
        """What a condition's loss is multiplied by to spread its total over the reference's length.

        A rewording can cut the same sentences into more tokens, each of which is then easier to predict.
        """
        lengths = self.lengths.get(measure, {})
        if condition not in lengths or reference not in lengths or self.texts.differ([condition, reference]):
            return 1.0
        return lengths[condition] / lengths[reference]


def read_perplexity(tables: Tables, design: Design) -> list[Measured]:
    """Each set of the table `perplexity`. Baselines are left out, as they have tokenizers of their own."""
    runs = table(tables, "perplexity")
    runs = runs[runs["condition"].ne("")].reset_index(drop=True)
    columns = {name: numbers(runs[name]) for name in [*PARTS, "seed"]}
    columns[BITS_PER_BYTE] = numbers(runs["bits_per_byte"])
    with np.errstate(all="ignore"):
        columns[LOG_PERPLEXITY] = np.log(numbers(runs["perplexity"]))
        columns["floor"] = np.log(numbers(runs["floor"]))
        columns[EXCESS] = columns[LOG_PERPLEXITY] - columns["floor"]
        columns.update({name: np.log(numbers(runs[name])) for name in REFERENCES})
    exact = flags(runs["floor_exact"]).to_numpy()
    texts = read_texts(tables, design)

    sets = []
    for name, part in runs.groupby("set", sort=False, observed=True):
        cells = {}
        for cell, positions in part.groupby(["condition", "model"], observed=True).indices.items():
            rows = part.index.to_numpy()[positions]
            rows = rows[np.argsort(columns["seed"][rows])]
            by_seed = {measure: values[rows] for measure, values in columns.items()}
            cells[cell] = Losses(seeds_of(by_seed["seed"]), by_seed, bool(exact[rows].all()))
        lengths = {} if _is_generated(part) else _lengths(part)
        one_tokenizer, parallel = _share_tokens(part, design), frozenset(design.parallel)
        sets.append(Measured(str(name), cells, one_tokenizer, texts[str(name)], lengths, parallel))
    return sets


def _is_generated(runs: pd.DataFrame) -> bool:
    """Only a generated language has a floor, or a loss that is split into parts."""
    return bool(runs["ending"].notna().any() or runs["floor"].notna().any())


def _share_tokens(runs: pd.DataFrame, design: Design) -> bool:
    """Whether all the runs on a set count its loss in the same kind of token."""
    if runs.groupby("condition")["tokens"].nunique().max() > 1:
        return False  # two models cut one text differently
    return design.one_tokenizer or _is_generated(runs) or runs["tokens"].nunique() <= 1


def _lengths(runs: pd.DataFrame) -> dict[str, dict[str, int]]:
    by_condition = runs.set_index("condition")
    in_bytes = by_condition["nats"] / np.log(2) / by_condition["bits_per_byte"]
    lengths = {}
    for measure, sizes in ((LOG_PERPLEXITY, by_condition["tokens"]), (BITS_PER_BYTE, in_bytes)):
        lengths[measure] = {str(name): round(size) for name, size in sizes.dropna().items()}
    return lengths


def by_condition(sets: Sequence[Measured], design: Design) -> pd.DataFrame:
    """The table `perplexity_summary`."""
    rows = []
    for measured, model, condition in product(sets, design.models, design.conditions):
        if (condition, model) in measured.cells:
            rows.append({"condition": condition, "model": model, **_mean(measured, [(condition, model)])})
    return pd.DataFrame(rows)


def by_model(sets: Sequence[Measured], design: Design, complete: Sequence[str]) -> pd.DataFrame:
    """The table `perplexity_models`: means over those of the complete conditions that have the set."""
    rows = []
    for measured, model in product(sets, design.models):
        having = measured.conditions
        cells = [(condition, model) for condition in complete if condition in having]
        if cells and all(cell in measured.cells for cell in cells):
            rows.append({"model": model, "conditions": len(cells), **_mean(measured, cells)})
    return pd.DataFrame(rows)


def by_length(tables: Tables, complete: Sequence[str]) -> pd.DataFrame:
    """The table `loss_by_length`: nats per token, over all the tokens of the complete conditions."""
    lengths = table(tables, "lengths")
    lengths = lengths[lengths["condition"].isin(complete)].astype({"nats": float, "floor_nats": float})
    groups = lengths.groupby(["set", "model", "length"], sort=False, observed=True)
    sums = groups[["tokens", "nats", "floor_nats"]].sum()
    whole = groups[["nats", "floor_nats"]].count().eq(groups.size(), axis=0)
    per_token = sums[["nats", "floor_nats"]].div(sums["tokens"], axis=0).where(whole)
    return per_token.set_axis(["loss", "floor"], axis=1).reset_index()


def compare(
    sets: Sequence[Measured], comparisons: Iterable[Comparison], finished: frozenset[Cell]
) -> list[dict[str, object]]:
    """A row of a table of contrasts for each comparison, and each set that both its sides have."""
    rows = []
    for asked, measured in product(comparisons, sets):
        comparison = asked.among(measured.conditions)
        missing = [cell for cell in comparison.cells if cell not in measured.cells]
        if any(cell in finished or not cell[0] for cell in missing):
            continue  # a baseline, scores made elsewhere, or a condition that has other sets
        seeds, floors = None, np.nan
        if not comparison.pairs:
            difference = Estimate(note=NONE_COMPLETE)
        elif missing:
            difference = Estimate(note=NOT_FINISHED)
        else:
            difference, seeds, floors = _difference(measured, comparison)
        names = {**comparison.labels, "measure": measured.measure, "test": measured.name}
        rows.append({**names, **asdict(difference), "seeds": len(seeds or ()), "floor_difference": floors})
    return rows


def without_shared_set(sets: Sequence[Measured], design: Design, complete: Sequence[str]) -> list[str]:
    """A reason for each contrast whose two conditions have perplexities, but on no set in common."""
    having = [measured.conditions for measured in sets]
    scored = set(complete) & set().union(*having)
    reasons = []
    for a, b in design.contrasts:
        if {a, b} <= scored and not any({a, b} <= conditions for conditions in having):
            reasons.append(f"'{a}' and '{b}' are scored on no set in common")
    return reasons


def _difference(measured: Measured, comparison: Comparison) -> tuple[Estimate, Seeds, float]:
    """The mean of a - b, the seeds that it is over, and the same difference between the log floors."""
    losses, seeds = measured.grid(comparison.cells, measured.measure)
    if seeds == ():
        return Estimate(note=NO_SHARED_SEED), seeds, np.nan
    stretches = np.array([measured.stretch(a[0], b[0], measured.measure) for a, b in comparison.pairs])
    floors = measured.grid(comparison.cells, "floor")[0]
    with np.errstate(invalid="ignore"):
        by_seed = (losses[0::2] * stretches[:, None] - losses[1::2]).mean(axis=0)
        floor_difference = float((floors[0::2] - floors[1::2]).mean(axis=0).mean())
    difference = over_seeds(by_seed, seeded=seeds is not None)
    if obstacle := measured.texts.obstacle(condition for condition, _ in comparison.cells):
        difference = difference.untested(obstacle)
    if (stretches != 1).any():
        difference = difference.noting(IN_TOTAL)
    return difference, seeds, floor_difference


def _mean(measured: Measured, cells: Sequence[Cell]) -> dict[str, object]:
    def by_seed(measure: str) -> np.ndarray:
        return measured.grid(cells, measure)[0].mean(axis=0)

    seeds = shared_seeds(measured.cells[cell].seeds for cell in cells)
    loss = over_seeds(by_seed(LOG_PERPLEXITY), seeds is not None)
    bits = over_seeds(by_seed(BITS_PER_BYTE), seeds is not None)
    if len(cells) > 1 and not measured.one_tokenizer:
        loss = Estimate(note="the tokenizers differ: see bits per byte")
    if measured.texts.differ(condition for condition, _ in cells):
        loss = loss.noting(OTHER_TEXTS)
    with np.errstate(over="ignore"):
        perplexity, low, high = np.exp([loss.estimate, loss.low, loss.high])
    return {
        "set": measured.name,
        "perplexity": perplexity,
        "low": low,
        "high": high,
        "floor": np.exp(by_seed("floor").mean()),
        "floor_exact": all(measured.cells[cell].floor_exact for cell in cells),
        **{name: np.exp(by_seed(name).mean()) for name in REFERENCES},
        "excess": by_seed(EXCESS).mean(),
        **{part: by_seed(part).mean() for part in PARTS},
        "bits_per_byte": bits.estimate,
        "bits_low": bits.low,
        "bits_high": bits.high,
        "one_tokenizer": measured.one_tokenizer,
        "seeds": len(seeds or ()),
        "note": loss.note,
    }
