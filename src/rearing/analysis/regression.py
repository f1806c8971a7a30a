"""Least squares for each test set, with clustered errors (CR2, Bell and McCaffrey's df)."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from rearing.analysis.columns import TABLES
from rearing.analysis.design import FEWEST_SEEDS, Design
from rearing.analysis.estimates.intervals import Estimate, holm, t_interval, too_few_seeds, verdict
from rearing.analysis.formula import Formula, Variable, parse, quote
from rearing.analysis.perplexity import BITS_PER_BYTE, LOG_PERPLEXITY, Measured
from rearing.analysis.tables import Tables, covariates, table
from rearing.errors import InputError

FEWEST_CLUSTERS, MOST_COEFFICIENTS = 4, 500
INTERCEPT = "Intercept"
ALWAYS = [*TABLES["perplexity"].required, "architecture", "stack"]
PER_TOKEN = ["perplexity", "floor", "ending", "class", "word"]
EPSILON = 1e-8


class CannotFit(Exception):
    """Why a set has no coefficients."""


def default_formula(switches: Sequence[str]) -> str:
    """Log perplexity on the architecture, the stack, their interaction, and each switch."""
    return " + ".join(["log(perplexity) ~ architecture * stack", *map(quote, switches)])


def check_formula(formula: str, columns: Sequence[str]) -> None:
    """Refuse a formula that is unsafe, malformed, or names anything but these columns and the usual ones."""
    response = parse(formula, list(dict.fromkeys([*columns, *ALWAYS]))).response
    if response.function == "C" or response.column in ("condition", "model", "set", "architecture", "stack"):
        raise InputError(f"The left side of the formula '{formula}' must be a number, as log(perplexity) is.")


def regress(
    tables: Tables, design: Design, complete: Sequence[str], sets: Sequence[Measured]
) -> tuple[pd.DataFrame, list[str]]:
    """The table `coefficients`, over the complete conditions, and why any set has no rows in it."""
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
    by_name = {measured.name: measured for measured in sets}
    for name, runs in data.groupby("set", sort=False, observed=True):
        try:
            rows += _fit_set(formula, runs, design.cluster, by_name[str(name)])
        except CannotFit as error:
            reasons.append(f"on {name}, {error}")
    terms = pd.DataFrame(rows)
    if terms.empty:
        return terms, reasons

    slopes = terms["term"].ne(INTERCEPT)
    terms["p_holm"] = holm(terms["p"].where(slopes).to_numpy(float))
    terms["verdict"] = [verdict(*row) for row in terms[["estimate", "p", "p_holm"]].to_numpy(float)]
    seeds = data["seed"].nunique()
    if 0 < seeds < FEWEST_SEEDS:
        terms["verdict"] = "no verdict"
        terms["note"] = terms["note"].replace("", too_few_seeds(seeds))
    terms["verdict"] = terms["verdict"].where(slopes, "")
    return terms, reasons


def clustered_fit(x: np.ndarray, y: np.ndarray, clusters: np.ndarray) -> list[Estimate]:
    """An estimate for each column of x (runs, terms), from y (runs,) and the runs' cluster labels.

    A column that the data cannot tell from others gets none.
    """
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

    estimates = []
    for column, estimate in enumerate(coefficients.tolist()):
        across = np.array([one[:, column] for one in shared])  # (clusters, rank)
        moments = np.diag([one[column] for one in own]) - across @ across.T
        unit = float((to_columns[:, column] ** 2).sum())
        if (directions[:, column] ** 2).sum() < 1 - EPSILON:
            estimates.append(Estimate(note="cannot be told from other terms"))
        elif len(groups) < FEWEST_CLUSTERS:
            estimates.append(Estimate(estimate, note=f"fewer than {FEWEST_CLUSTERS} clusters"))
        elif np.trace(moments) < unit * (1 - 1e-6):
            estimates.append(Estimate(estimate, note="rests on a single cluster"))
        elif exact or errors[column] <= EPSILON * np.sqrt(unit) * fit.resid.std():
            estimates.append(Estimate(estimate, note="no variation is left between clusters"))
        else:
            df = float(np.trace(moments) ** 2 / (moments**2).sum())
            estimates.append(t_interval(estimate, float(errors[column]), df))
    return estimates


def _rows(tables: Tables, design: Design, complete: Sequence[str]) -> pd.DataFrame:
    """Perplexity joined with models and covariates, in the study's order, which sets the reference levels."""
    data = table(tables, "perplexity")[TABLES["perplexity"].required]  # a covariate may be named `text`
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


def _fit_set(
    formula: Formula, runs: pd.DataFrame, cluster: str, measured: Measured
) -> list[dict[str, object]]:
    """The rows of `coefficients` for one set."""
    if not measured.one_tokenizer and formula.response.column in PER_TOKEN:
        raise CannotFit("the tokenizers differ, so use bits_per_byte in the formula")
    used = [formula.response.column, *(variable.column for variable in formula.variables.values()), cluster]
    known = runs.dropna(subset=used)
    if known.empty:
        raise CannotFit(f"no run has a value for all of {', '.join(dict.fromkeys(used))}")
    obstacle = measured.texts.obstacle(known["condition"])
    counts = {"runs": len(known), "left_out": len(runs) - len(known), "clusters": known[cluster].nunique()}
    rows = []
    for term, estimate in _fit(formula, _over_one_length(known, measured), cluster):
        shown = estimate.untested(obstacle) if obstacle else estimate
        rows.append({"set": measured.name, "term": term, **asdict(shown), **counts})
    return rows


def _over_one_length(runs: pd.DataFrame, measured: Measured) -> pd.DataFrame:
    """With each total loss spread over the first condition's length, where they word one text differently."""
    first = runs["condition"].iloc[0]
    tokens = np.array([measured.stretch(condition, first, LOG_PERPLEXITY) for condition in runs["condition"]])
    size = np.array([measured.stretch(condition, first, BITS_PER_BYTE) for condition in runs["condition"]])
    return runs.assign(perplexity=runs["perplexity"] ** tokens, bits_per_byte=runs["bits_per_byte"] * size)


def _fit(formula: Formula, known: pd.DataFrame, cluster: str) -> list[tuple[str, Estimate]]:
    """Each term's name and its coefficient."""
    import patsy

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

    def readable(match: re.Match[str]) -> str:
        variable = formula.variables[match[1]]
        return (
            f"{variable}[{pd.Categorical(values[match[1]]).categories[int(match[2])]}]"
            if match[2]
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
    fitted = iter(clustered_fit(x[:, varies], response, pd.factorize(known[cluster])[0]))
    return [
        (term, next(fitted) if used else Estimate(note="does not vary"))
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
