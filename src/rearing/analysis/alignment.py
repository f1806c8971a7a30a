"""Does a model find the commoner languages easier? Spearman's correlation, tested by flipping switches."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import nan, sqrt

import numpy as np
import pandas as pd
from scipy import special

from rearing.analysis.design import ALPHA, FEWEST_SEEDS, Design
from rearing.analysis.estimates.intervals import TINY, t_interval, too_few_seeds
from rearing.analysis.perplexity import EXCESS, Measured

FEWEST_CONDITIONS = 4
_ORDER = "model set measure within conditions seeds rho low high p_descriptive p_flip p_corrected smallest_p"


def align(
    sets: Sequence[Measured], covariates: pd.DataFrame, design: Design, complete: Sequence[str]
) -> tuple[pd.DataFrame, str]:
    """The table `alignment`, over the complete conditions; or no rows, and the reason."""
    for name in (design.alignment, design.within):
        if name is not None and name not in covariates:
            return pd.DataFrame(), f"the conditions have no covariate '{name}'"
    if not pd.api.types.is_numeric_dtype(covariates[design.alignment]):
        return pd.DataFrame(), f"the covariate '{design.alignment}' is not a number"
    known = covariates.reindex(complete).dropna(subset=[design.alignment])
    if not sets:
        return pd.DataFrame(), "no run has a perplexity yet"
    if len(known) < FEWEST_CONDITIONS:
        return pd.DataFrame(), (
            f"it takes {FEWEST_CONDITIONS} conditions with a known '{design.alignment}' and all their runs"
            f" finished, and there are {len(known)}"
        )
    families = []
    for (stratum, part), excess in product(_strata(known, design.within), (False, True)):
        families += _family(sets, part, design, stratum, excess)
    if not families:
        return pd.DataFrame(), "no set has a perplexity for all the conditions"
    return pd.DataFrame(families).reindex(columns=[*_ORDER.split(), "verdict", "note"]), ""


def flips(switches: np.ndarray) -> np.ndarray:
    """(flips, conditions): what each condition turns into, for every flip of whole switches that turns the
    set of conditions into itself. The first row flips nothing."""
    place = {tuple(row): index for index, row in enumerate(switches)}
    if len(place) < len(switches):
        return np.arange(len(switches))[None]
    orders = []
    for flip in switches ^ switches[0]:
        order = [place.get(tuple(row)) for row in switches ^ flip]
        if None not in order:
            orders.append(order)
    return np.array(orders)


def _strata(known: pd.DataFrame, within: str | None) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "", known
    if within is not None and known[within].nunique() > 1:
        for value, part in known.groupby(within):
            yield f"{within} = {format(value, 'g') if isinstance(value, float) else value}", part


def _family(
    sets: Sequence[Measured], part: pd.DataFrame, design: Design, stratum: str, excess: bool
) -> list[dict[str, object]]:
    """Every model on every set, for one measure and one stratum. They are corrected together."""
    switches = part.reindex(columns=design.switches)
    usable = bool(design.switches) and switches.isin([0, 1]).all(axis=None)
    orders = flips(switches.to_numpy(bool)) if usable else np.arange(len(part))[None]
    covariate = unit_ranks(part[design.alignment].to_numpy(float))

    rows, tested = [], []
    for measured, model in product(sets, design.models):
        cells = [(c, model) for c in part.index]
        if any(cell not in measured.cells for cell in cells):
            continue
        measure = EXCESS if excess else measured.measure
        losses, seeds = measured.grid(cells, measure)
        if excess and np.isnan(losses).any():
            continue
        losses *= np.array(
            [[measured.stretch(condition, part.index[0], measure)] for condition in part.index]
        )
        row: dict[str, object] = {
            "model": model,
            "set": measured.name,
            "measure": measure,
            "within": stratum,
            "conditions": len(part),
            "seeds": len(seeds or ()),
            "verdict": "no verdict",
            "note": _why_no_rho(losses, covariate, str(design.alignment)),
        }
        rows.append(row)
        if row["note"]:
            continue
        flipped = covariate[orders] @ unit_ranks(losses.mean(axis=1))
        rho = float(np.clip(flipped[0], -1, 1))
        low, high, note = _jackknife(rho, losses, covariate) if seeds else (nan, nan, "no seeds to vary")
        obstacle = measured.texts.obstacle(part.index)
        notes = [note, obstacle or _limit(len(orders), usable)]
        if excess and not all(measured.cells[cell].floor_exact for cell in cells):
            notes.append("the floor is only a bound")
        row.update(rho=rho, low=low, high=high, note="; ".join(filter(None, notes)))
        if obstacle:
            continue
        row["p_descriptive"] = float(special.betainc(len(part) / 2 - 1, 0.5, 1 - rho**2))
        if len(orders) > 1:
            tested.append((row, flipped, seeds is None or len(seeds) >= FEWEST_SEEDS))

    # Holm's correction could never be passed with so few flips. The family's strongest correlation under
    # each flip corrects exactly, and keeps the smallest p (Westfall and Young's method).
    strongest = np.min([flipped for _, flipped, _ in tested], axis=0) if tested else np.empty(0)
    for row, flipped, enough_seeds in tested:
        p, corrected = (float(np.mean(values <= flipped[0] + TINY)) for values in (flipped, strongest))
        row.update(p_flip=p, p_corrected=corrected, smallest_p=1 / len(orders))
        if enough_seeds and 1 / len(orders) <= ALPHA:
            unclear = "unclear after correction" if p <= ALPHA else "unclear"
            row["verdict"] = "aligned" if corrected <= ALPHA and flipped[0] < 0 else unclear
    return rows


def _why_no_rho(losses: np.ndarray, covariate: np.ndarray, name: str) -> str:
    if len(losses) < FEWEST_CONDITIONS:
        return f"fewer than {FEWEST_CONDITIONS} conditions"
    if losses.size == 0 or not np.isfinite(losses).all():
        return "a run's score is missing or not finite"
    if not covariate.any():
        return f"{name} does not vary"
    return "" if unit_ranks(losses.mean(axis=1)).any() else "the loss does not vary"


def _limit(count: int, usable: bool) -> str:
    if not usable:
        return "no switches to flip"
    if count == 1:
        return "no switch can be flipped within these conditions"
    return f"{count} flips cannot give a p under {ALPHA}" if 1 / count > ALPHA else ""


def unit_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks, centred and of unit length, so that the product of two is Spearman's correlation."""
    _, place, counts = np.unique(values.round(12), return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[place] - len(values) / 2
    return ranks / (np.linalg.norm(ranks) or 1)


def _jackknife(rho: float, losses: np.ndarray, covariate: np.ndarray) -> tuple[float, float, str]:
    """An interval over seeds: leave each out in turn, on Fisher's scale."""
    seeds = losses.shape[1]
    if seeds < FEWEST_SEEDS:
        return nan, nan, too_few_seeds(seeds)
    without = [covariate @ unit_ranks(np.delete(losses, seed, axis=1).mean(axis=1)) for seed in range(seeds)]
    if np.abs([rho, *without]).max() > 1 - TINY:
        return nan, nan, "a perfect correlation has no interval"
    se = sqrt((seeds - 1) * np.arctanh(without).var())
    if se < TINY:
        return nan, nan, "leaving out a seed never changes the correlation"
    interval = t_interval(float(np.arctanh(rho)), se, seeds - 1)
    return float(np.tanh(interval.low)), float(np.tanh(interval.high)), ""
