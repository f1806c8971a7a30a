"""Least squares for each test set, with clustered errors (CR2, Bell and McCaffrey's df)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from rearing.analysis.design import FEWEST_SEEDS, Design
from rearing.analysis.estimates.intervals import Estimate, holm, t_interval, too_few_seeds, verdict
from rearing.analysis.formula import Formula, Variable, parse, quote
from rearing.analysis.tables import COLUMNS, Tables, covariates, table
from rearing.errors import InputError

FEWEST_CLUSTERS, MOST_COEFFICIENTS = 4, 500
INTERCEPT = "Intercept"
ALWAYS = [*COLUMNS["perplexity"].split(), "architecture", "stack"]
PER_TOKEN = ["perplexity", "floor", "ending", "class", "word"]
EPSILON = 1e-8


class CannotFit(Exception):
    """Why a set has no coefficients."""


def default_formula(switches: Sequence[str]) -> str:
    return " + ".join(["log(perplexity) ~ architecture * stack", *map(quote, switches)])


def check_formula(formula: str, columns: Sequence[str]) -> None:
    """Refuse a formula that is unsafe, malformed, or names anything but these columns and the usual ones."""
    response = parse(formula, list(dict.fromkeys([*columns, *ALWAYS]))).response
    if response.function == "C" or response.column in ("condition", "model", "set", "architecture", "stack"):
        raise InputError(f"The left side of the formula '{formula}' must be a number, as log(perplexity) is.")


def regress(
    tables: Tables, design: Design, complete: Sequence[str], mixed_tokenizers: Sequence[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The coefficients of every set, and the reasons for any set that has none."""
    data = _rows(tables, design, complete)
    if data.empty:
        return pd.DataFrame(), ["no condition has a perplexity for all its runs yet"]
    try:
        formula = parse(str(design.regression), list(data.columns))
    except InputError as error:
        return pd.DataFrame(), [str(error)]
    if design.cluster not in data:
        return pd.DataFrame(), [f"there is no column '{design.cluster}' to cluster by"]

    rows, reasons = [], []
    for name, part in data.groupby("set", sort=False, observed=True):
        try:
            if name in mixed_tokenizers and formula.response.column in PER_TOKEN:
                raise CannotFit("the tokenizers differ, so use bits_per_byte in the formula")
            rows += [{"set": name, **row} for row in _fit(formula, part, design.cluster)]
        except CannotFit as error:
            reasons.append(f"on {name}, {error}")
    found = pd.DataFrame(rows)
    if found.empty:
        return found, reasons

    slopes = found["term"].ne(INTERCEPT)
    found["p_holm"] = holm(found["p"].where(slopes).to_numpy(float))
    found["verdict"] = [verdict(*row) for row in found[["estimate", "p", "p_holm"]].to_numpy(float)]
    seeds = data["seed"].nunique()
    if 0 < seeds < FEWEST_SEEDS:
        found["verdict"] = "no verdict"
        found["note"] = found["note"].replace("", too_few_seeds(seeds))
    found["verdict"] = found["verdict"].where(slopes, "")
    return found, reasons


def clustered_fit(x: np.ndarray, y: np.ndarray, clusters: np.ndarray) -> list[Estimate]:
    """One estimate for each column of x. A column that the data cannot tell from others gets none."""
    from statsmodels.regression.linear_model import OLS  # slow to import

    scale = np.linalg.norm(x, axis=0)  # so that the rank does not depend on units
    basis, singular, directions = np.linalg.svd(x / scale, full_matrices=False)
    rank = int((singular > EPSILON * singular[0]).sum())
    basis, directions = basis[:, :rank], directions[:rank]
    to_columns = directions / singular[:rank, None] / scale  # (rank, columns)
    fit = OLS(y, basis).fit()
    coefficients = fit.params @ to_columns

    # Residuals are too small where a cluster pulls the fit towards itself; CR2 scales them back.
    groups = list(pd.Series(clusters).groupby(clusters).indices.values())
    scores, own, shared = [], [], []
    for rows in groups:
        gram = basis[rows].T @ basis[rows]
        leverage, vectors = np.linalg.eigh(gram)
        free = 1 - leverage > EPSILON
        adjusted = (vectors[:, free] / np.sqrt(1 - leverage[free])) @ vectors[:, free].T @ to_columns
        scores.append(fit.resid[rows] @ basis[rows] @ adjusted)
        shared.append(gram @ adjusted)
        own.append((adjusted * shared[-1]).sum(axis=0))
    errors = np.linalg.norm(scores, axis=0)
    exact = np.linalg.norm(fit.resid) <= 1e-10 * np.linalg.norm(y)

    found = []
    for column, estimate in enumerate(coefficients.tolist()):
        across = np.array([one[:, column] for one in shared])  # (clusters, rank)
        moments = np.diag([one[column] for one in own]) - across @ across.T
        unit = float((to_columns[:, column] ** 2).sum())
        if (directions[:, column] ** 2).sum() < 1 - EPSILON:
            found.append(Estimate(note="cannot be told from other terms"))
        elif len(groups) < FEWEST_CLUSTERS:
            found.append(Estimate(estimate, note=f"fewer than {FEWEST_CLUSTERS} clusters"))
        elif np.trace(moments) < unit * (1 - 1e-6):
            found.append(Estimate(estimate, note="rests on a single cluster"))
        elif exact or errors[column] <= EPSILON * np.sqrt(unit) * fit.resid.std():
            found.append(Estimate(estimate, note="no variation is left between clusters"))
        else:
            df = float(np.trace(moments) ** 2 / (moments**2).sum())
            found.append(t_interval(estimate, float(errors[column]), df))
    return found


def _rows(tables: Tables, design: Design, complete: Sequence[str]) -> pd.DataFrame:
    """Perplexity joined with models and covariates, in the study's order, which sets the reference levels."""
    data = table(tables, "perplexity")
    data = data[data["condition"].isin(complete)]
    if data.empty:
        return data
    for key, extra in (
        ("model", table(tables, "models").set_index("model")),
        ("condition", covariates(tables)),
    ):
        columns = [name for name in extra if name not in data]
        data = pd.concat([data, extra[columns].reindex(data[key]).set_axis(data.index)], axis=1)
    order = {"set": data["set"].unique(), "model": design.models, "condition": design.conditions}
    return data.sort_values(
        list(order), key=lambda column: pd.Index(order[column.name]).get_indexer(column), kind="stable"
    )


def _fit(formula: Formula, data: pd.DataFrame, cluster: str) -> list[dict[str, object]]:
    import patsy

    used = [formula.response.column, *(v.column for v in formula.variables.values()), cluster]
    known = data.dropna(subset=used)
    if known.empty:
        raise CannotFit(f"no run has a value for all of {', '.join(dict.fromkeys(used))}")
    response = _values(formula.response, known)
    if isinstance(response, pd.Categorical):
        raise CannotFit(f"{formula.response.column} is not a number")
    values = {name: _values(variable, known) for name, variable in formula.variables.items()}
    # Levels go to patsy as their numbers, so that no text of the user's is in the names that come back.
    coded = {
        name: one.rename_categories(range(len(one.categories))) if isinstance(one, pd.Categorical) else one
        for name, one in values.items()
    }
    frame = pd.DataFrame(coded, index=range(len(known)))
    matrix = patsy.dmatrix(formula.terms, frame, eval_env=patsy.EvalEnvironment([{}]), NA_action="raise")
    if not 0 < matrix.shape[1] <= MOST_COEFFICIENTS:
        raise CannotFit(f"the formula has {matrix.shape[1]} coefficients, not 1 to {MOST_COEFFICIENTS}")

    def readable(found: re.Match[str]) -> str:
        variable = formula.variables[found[1]]
        return (
            f"{variable}[{pd.Categorical(values[found[1]]).categories[int(found[2])]}]"
            if found[2]
            else str(variable)
        )

    x = np.asarray(matrix)
    terms = [
        re.sub(r"(v\d+)(?:\[(?:T\.)?(\d+)\])?", readable, name) for name in matrix.design_info.column_names
    ]
    varies = np.ptp(x, axis=0) > 0
    varies[np.flatnonzero(~varies & (x[0] != 0))[:1]] = True  # the first constant is the intercept
    # A number that never varies would only hide the terms that it is crossed with.
    stuck = {name for name, one in values.items() if isinstance(one, np.ndarray) and np.ptp(one) == 0}
    for term, columns in matrix.design_info.term_slices.items():
        if len(term.factors) > 1 and stuck & {factor.name() for factor in term.factors}:
            varies[columns] = False
    if not varies.any():
        raise CannotFit("none of the terms varies")
    clusters, labels = pd.factorize(known[cluster])
    fitted = iter(clustered_fit(x[:, varies], response, clusters))
    counts = {"runs": len(known), "left_out": len(data) - len(known), "clusters": len(labels)}
    return [
        {"term": term, **asdict(next(fitted) if used else Estimate(note="does not vary")), **counts}
        for term, used in zip(terms, varies, strict=True)
    ]


def _values(variable: Variable, data: pd.DataFrame) -> np.ndarray | pd.Categorical:
    column = data[variable.column]
    numeric = pd.api.types.is_numeric_dtype(column)
    if variable.function == "C" and numeric:
        return pd.Categorical(column.astype(float)).rename_categories(lambda level: f"{level:.15g}")
    if not numeric:
        if variable.function not in ("", "C"):
            raise CannotFit(f"{variable} needs numbers")
        levels = sorted(column.astype(str).unique(), key=lambda level: level not in ("", "none"))
        return pd.Categorical(column.astype(str), categories=levels)
    functions: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "log": np.log,
        "log1p": np.log1p,
        "sqrt": np.sqrt,
        "center": lambda x: x - x.mean(),
        "standardize": lambda x: (x - x.mean()) / x.std() if np.ptp(x) else x * 0,
    }
    with np.errstate(all="ignore"):
        values = functions.get(variable.function, np.asarray)(column.to_numpy(float))
    if not np.isfinite(values).all():
        raise CannotFit(f"{variable} is not finite for every run")
    return values
