"""Training in phases: the tokens of each run's last phase, and how many the earlier phases save."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.estimates.intervals import Estimate, over_seeds
from rearing.analysis.estimates.pairing import NO_SHARED_SEED
from rearing.analysis.perplexity import LOG_PERPLEXITY, Measured
from rearing.analysis.tables import Tables, numbers, table

RUN = ["condition", "model", "seed"]
NEVER = "never reaches the baseline's final loss"
AT_ONCE = "the loss was reached by the first validation, so the tokens needed are only an upper bound"
_ROUNDING = 1e-9  # nats


@dataclass(frozen=True)
class LastPhase:
    """One run's validation loss during its last phase, which may be its only one."""

    tokens: np.ndarray  # (validations,) counted from the start of the phase
    losses: np.ndarray  # (validations,) nats per token
    final_loss: float  # of the weights that were kept
    earlier_tokens: float

    def tokens_to_reach(self, loss: float) -> float:
        """Where the straight lines between validations first fall to the loss. NaN if they never do."""
        reached = np.flatnonzero(self.losses <= loss + _ROUNDING)
        if len(reached) == 0:
            return np.nan
        after = reached[0]
        if after == 0:
            return float(self.tokens[0])
        return float(np.interp(loss, self.losses[[after, after - 1]], self.tokens[[after, after - 1]]))


def tokens_by_phase(tables: Tables) -> pd.DataFrame:
    """A row for each finished fit of a network: its names, and the tokens `earlier`, `last` and `total`."""
    runs, phases = table(tables, "runs"), table(tables, "phases")
    fits = runs[runs["status"].eq("done") & runs["updates"].notna() & runs["seed"].notna()]
    ends = phases.sort_values("phase").drop_duplicates(RUN, keep="last")
    in_last = dict(zip(_names(ends), ends["tokens_trained"], strict=True))
    total = numbers(fits["tokens_trained"])
    last = np.array([in_last.get(run, own) for run, own in zip(_names(fits), total, strict=True)], float)
    return fits[RUN].assign(earlier=total - last, last=last, total=total)


def tokens_saved(tables: Tables, sets: Sequence[Measured], design: Design) -> tuple[pd.DataFrame, list[str]]:
    """The table `tokens_saved`, and the reason for each contrast with phases that has no rows in it."""
    # The side with phases is set against the other, whichever way round the contrast is written.
    pairs = [(a, b) if a in design.phases else (b, a) for a, b in design.contrasts]
    pairs = [(condition, baseline) for condition, baseline in pairs if condition in design.phases]
    if not pairs:
        return pd.DataFrame(), []
    curves = last_phases(tables)
    rows, reasons = [], []
    for condition, baseline in pairs:
        own, other = _validation_set(sets, condition), _validation_set(sets, baseline)
        if own is None or other is None:
            continue  # no run has finished
        if own is not other or own.texts.differ([condition, baseline]):
            reasons.append(f"'{condition}' and '{baseline}' are validated on different texts")
        elif obstacle := own.texts.obstacle([condition, baseline]):
            reasons.append(f"for '{condition}' against '{baseline}', {obstacle}")
        else:
            stretch = own.stretch(baseline, condition, LOG_PERPLEXITY)
            for model in design.models:
                if (condition, model) in curves and (baseline, model) in curves:
                    saving = _saving(curves[condition, model], curves[baseline, model], stretch)
                    rows.append({"condition": condition, "baseline": baseline, "model": model, **saving})
    return pd.DataFrame(rows), reasons


def _names(runs: pd.DataFrame) -> list[tuple]:
    return list(runs[RUN].itertuples(index=False, name=None))


def _validation_set(sets: Sequence[Measured], condition: str) -> Measured | None:
    """A grammar's language has no set `validation`, so its first test set says which text it has."""
    own = [measured for measured in sets if condition in measured.conditions]
    own.sort(key=lambda measured: (measured.name != "validation", bool(measured.lengths)))
    return own[0] if own else None


def last_phases(tables: Tables) -> dict[tuple[str, str], dict[int, LastPhase]]:
    """By condition and model, and then by seed."""
    runs, fits = table(tables, "runs").dropna(subset="seed"), tokens_by_phase(tables)
    final_losses = dict(zip(_names(runs), runs["validation_loss"], strict=True))
    earlier = dict(zip(_names(fits), fits["earlier"], strict=True))
    curves: dict[tuple[str, str], dict[int, LastPhase]] = {}
    for run, log in table(tables, "curves").dropna(subset="validation_loss").groupby(RUN):
        if run not in earlier:
            continue
        log = log[log["tokens"] > earlier[run]].sort_values("tokens")
        tokens, losses = numbers(log["tokens"]) - earlier[run], numbers(log["validation_loss"])
        condition, model, seed = run
        by_seed = curves.setdefault((str(condition), str(model)), {})
        by_seed[int(seed)] = LastPhase(tokens, losses, final_losses[run], earlier[run])
    return curves


def _saving(own: dict[int, LastPhase], baseline: dict[int, LastPhase], stretch: float) -> dict[str, object]:
    """Seed by seed. `stretch` turns the baseline's loss into one per token of the condition's wording."""
    seeds = sorted(own.keys() & baseline.keys())
    targets = np.array([baseline[seed].final_loss for seed in seeds])
    # A baseline that kept its best weights trained on past them, and those tokens are no saving.
    took = np.array([baseline[seed].tokens_to_reach(baseline[seed].final_loss) for seed in seeds])
    needed = np.array([own[seed].tokens_to_reach(baseline[seed].final_loss * stretch) for seed in seeds])
    earlier = np.array([own[seed].earlier_tokens - baseline[seed].earlier_tokens for seed in seeds])
    reached = int(np.isfinite(needed).sum())
    if not seeds:
        saved = net = Estimate(note=NO_SHARED_SEED)
    elif reached < len(seeds):
        # A mean over the seeds that got there would flatter the condition.
        saved = net = Estimate(note=f"{NEVER} in {len(seeds) - reached} of {len(seeds)} seeds")
    else:
        saved, net = over_seeds(took - needed), over_seeds(took - needed - earlier)
        if any(tokens == own[seed].tokens[0] for seed, tokens in zip(seeds, needed, strict=True)):
            saved = saved.noting(AT_ONCE)
    return {
        "seeds": len(seeds),
        "reached": reached,
        "target_loss": _mean(targets),
        "baseline_tokens": _mean(took),
        "tokens_needed": _mean(needed),
        "earlier_tokens": _mean(earlier),
        "saved": saved.estimate,
        "low": saved.low,
        "high": saved.high,
        "net_saved": net.estimate,
        "net_low": net.low,
        "net_high": net.high,
        "note": saved.note,
    }


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan
