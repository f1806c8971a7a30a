"""Perplexity on the test sets. It is averaged and compared as its logarithm, in nats per token."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import product

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Estimate, over_seeds
from rearing.analysis.estimates.pairing import (
    NONE_COMPLETE,
    NOT_FINISHED,
    Cell,
    Comparison,
    Seeds,
    rows_for,
    seeds_of,
    shared_seeds,
)
from rearing.analysis.tables import Tables, flags, table

PARTS = ["ending", "class", "word"]
LOG_PERPLEXITY, BITS_PER_BYTE, EXCESS = "log perplexity", "bits per byte", "excess over the floor"


@dataclass(frozen=True)
class Losses:
    """One model, reared in one condition, on one test set."""

    seeds: Seeds
    by_seed: dict[str, np.ndarray]  # each (seeds,)
    floor_exact: bool


@dataclass(frozen=True)
class Measured:
    """Everything that has finished on one test set."""

    name: str
    cells: dict[Cell, Losses]
    one_tokenizer: bool

    @property
    def measure(self) -> str:
        """What runs can be compared in: perplexities over different tokens cannot be."""
        return LOG_PERPLEXITY if self.one_tokenizer else BITS_PER_BYTE

    def grid(self, cells: Sequence[Cell], measure: str) -> tuple[np.ndarray, Seeds]:
        """(cells, seeds), on the seeds that all these cells finished."""
        seeds = shared_seeds(self.cells[cell].seeds for cell in cells)
        found = (self.cells[cell] for cell in cells)
        return np.stack([one.by_seed[measure][rows_for(one.seeds, seeds)] for one in found]), seeds


def read_perplexity(tables: Tables) -> list[Measured]:
    found = table(tables, "perplexity")
    found = found[found["condition"].ne("")].reset_index(drop=True)  # a baseline has a tokenizer of its own
    numbers = {name: found[name].astype(float).to_numpy() for name in [*PARTS, "seed", "tokens"]}
    numbers[BITS_PER_BYTE] = found["bits_per_byte"].astype(float).to_numpy()
    with np.errstate(all="ignore"):
        numbers[LOG_PERPLEXITY] = np.log(found["perplexity"].astype(float).to_numpy())
        numbers["floor"] = np.log(found["floor"].astype(float).to_numpy())
        numbers[EXCESS] = numbers[LOG_PERPLEXITY] - numbers["floor"]
    exact = flags(found["floor_exact"]).to_numpy()

    sets = []
    for name, part in found.groupby("set", sort=False, observed=True):
        cells = {}
        for cell, positions in part.groupby(["condition", "model"], observed=True).indices.items():
            rows = part.index.to_numpy()[positions]
            rows = rows[np.argsort(numbers["seed"][rows])]
            by_seed = {measure: values[rows] for measure, values in numbers.items()}
            cells[cell] = Losses(seeds_of(by_seed["seed"]), by_seed, bool(exact[rows].all()))
        # Conditions of text share their test text, so unequal counts mean unequal tokenizers. Generated
        # languages, whose loss is split into parts or has a floor, share their words but not their sentences.
        generated = part["ending"].notna().any() or part["floor"].notna().any()
        counts = (
            part.groupby("condition")["tokens"].nunique().max() if generated else part["tokens"].nunique()
        )
        sets.append(Measured(str(name), cells, bool(counts <= 1)))
    return sets


def by_condition(sets: Sequence[Measured], design: Design) -> pd.DataFrame:
    return pd.DataFrame(
        {"condition": c, "model": model, **_mean(one, [(c, model)])}
        for one, model, c in product(sets, design.models, design.conditions)
        if (c, model) in one.cells
    )


def by_model(sets: Sequence[Measured], design: Design, complete: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": model, "conditions": len(complete), **_mean(one, [(c, model) for c in complete])}
        for one, model in product(sets, design.models)
        if complete and all((c, model) in one.cells for c in complete)
    )


def by_length(tables: Tables, complete: Sequence[str]) -> pd.DataFrame:
    """Nats per token for each sentence length, over all the tokens of the complete conditions."""
    found = table(tables, "lengths")
    found = found[found["condition"].isin(complete)].astype({"nats": float, "floor_nats": float})
    groups = found.groupby(["set", "model", "length"], sort=False, observed=True)
    sums = groups[["tokens", "nats", "floor_nats"]].sum()
    whole = groups[["nats", "floor_nats"]].count().eq(groups.size(), axis=0)
    per_token = sums[["nats", "floor_nats"]].div(sums["tokens"], axis=0).where(whole)
    return per_token.set_axis(["loss", "floor"], axis=1).reset_index()


def compare(
    sets: Sequence[Measured], comparisons: Iterable[Comparison], finished: frozenset[Cell]
) -> list[dict[str, object]]:
    rows = []
    for comparison, one in product(comparisons, sets):
        cells = [cell for pair in comparison.pairs for cell in pair]
        if any(cell not in one.cells and (cell in finished or not cell[0]) for cell in cells):
            continue  # baselines and scores made elsewhere have no perplexity
        found, seeds, floors = Estimate(note=NOT_FINISHED if cells else NONE_COMPLETE), None, np.nan
        if cells and all(cell in one.cells for cell in cells):
            values, seeds = one.grid(cells, one.measure)
            if seeds == ():
                found = Estimate(note="no seed has finished on both sides")
            else:
                found = over_seeds(_difference(values), seeded=seeds is not None)
                floors = _difference(one.grid(cells, "floor")[0]).mean()
        labels = {**comparison.labels, "measure": one.measure, "test": one.name}
        rows.append({**labels, **asdict(found), "seeds": len(seeds or ()), "floor_difference": floors})
    return rows


def _difference(values: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return (values[0::2] - values[1::2]).mean(axis=0)


def _mean(one: Measured, cells: Sequence[Cell]) -> dict[str, object]:
    def by_seed(measure: str) -> np.ndarray:
        return one.grid(cells, measure)[0].mean(axis=0)

    seeds = shared_seeds(one.cells[cell].seeds for cell in cells)
    loss, bits = (over_seeds(by_seed(name), seeds is not None) for name in (LOG_PERPLEXITY, BITS_PER_BYTE))
    if len(cells) > 1 and not one.one_tokenizer:
        loss = Estimate(note="the tokenizers differ: see bits per byte")
    with np.errstate(over="ignore"):
        perplexity, low, high = np.exp([loss.estimate, loss.low, loss.high])
    return {
        "set": one.name,
        "perplexity": perplexity,
        "low": low,
        "high": high,
        "floor": np.exp(by_seed("floor").mean()),
        "floor_exact": all(one.cells[cell].floor_exact for cell in cells),
        "excess": by_seed(EXCESS).mean(),
        **{part: by_seed(part).mean() for part in PARTS},
        "bits_per_byte": bits.estimate,
        "bits_low": bits.low,
        "bits_high": bits.high,
        "one_tokenizer": one.one_tokenizer,
        "seeds": len(seeds or ()),
        "note": loss.note,
    }
