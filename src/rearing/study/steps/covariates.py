"""What is known of each condition, as numbers or words that the analysis can set its results against."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.analysis.columns import TABLES
from rearing.errors import InputError
from rearing.inputs.references import Scope
from rearing.inputs.tables.table import read_table
from rearing.study.file.analysis import Analysis, Wals
from rearing.study.file.recipes import Corpora
from rearing.study.file.sweep import Made

_TAKEN = {"run", "test", "item", "cluster", "correct", "score", "margin"}
_TAKEN |= {*TABLES["perplexity"].required, *TABLES["models"].required}


def read_covariates(
    scope: Scope, asked: Analysis, conditions: list[str], corpora: Corpora, swept: Mapping[str, Made]
) -> tuple[pd.DataFrame, list[str]]:
    """A table with a row for each condition, and which of its columns are a grammar's switches."""
    table = pd.DataFrame(index=pd.Index(conditions, name="condition"))
    switches = _add_languages(table, scope.within("analysis", "wals"), asked.wals, corpora)
    values = pd.DataFrame.from_dict({condition: made.values for condition, made in swept.items()}, "index")
    for name, column in values.items():
        numbers = pd.to_numeric(column, errors="coerce")
        table[name] = numbers if np.isfinite(numbers).sum() == column.count() else column
    if asked.covariates:
        path = scope.path(asked.covariates, "analysis", "covariates")
        scope.within().record("covariates", path)
        table = table.assign(**_own_covariates(path, conditions))
    for name in sorted(set(table) & _TAKEN):
        place = ("sweep", name) if name in values else ("analysis", "covariates")
        raise scope.error(f"the results have a column '{name}' of their own. Rename this one.", *place)
    return table, switches


def _add_languages(table: pd.DataFrame, scope: Scope, wals: Wals | None, corpora: Corpora) -> list[str]:
    """Adds the switches and the frequency, if every condition ends on a language with the same switches."""
    sources = [phases[-1].recipe.unedited.single for phases in corpora.conditions.values()]
    languages = [source for source in sources if source and source.frequency]
    if not languages or len(languages) < len(sources) or len({tuple(one.switches) for one in languages}) > 1:
        if wals:
            raise scope.error("only the languages of one grammar can be counted in WALS.")
        return []
    for switch in languages[0].switches:
        table[switch] = [language.switches[switch] for language in languages]
    wals = wals or Wals()
    own = scope.path(wals.table, "table") if wals.table else None
    if own:
        scope.record("table", own)
    counts = [language.frequency(own, wals.count) for language in languages if language.frequency]
    if None not in counts:
        table["frequency"] = np.array(counts, float)
    return list(languages[0].switches)


def _own_covariates(path: Path, conditions: list[str]) -> dict[str, Any]:
    table = read_table(path, ["condition"])
    for line, name in table["condition"][table["condition"].duplicated()].items():
        raise InputError(f"the condition '{name}' has two rows. Keep one.", path, line)
    lines = dict(zip(table["condition"], table.index, strict=True))
    for name in conditions:
        if name not in lines:
            zeros = (
                " A spreadsheet may have dropped its zeros: save the column as text."
                if name.isdigit()
                else ""
            )
            raise InputError(f"there is no row for the condition '{name}'.{zeros}", path)
    rows = table.loc[[lines[name] for name in conditions]].drop(columns="condition")
    columns = {}
    for column, cells in rows.items():
        numbers = pd.to_numeric(cells, errors="coerce").replace([float("inf"), -float("inf")], float("nan"))
        # A column of decimal commas must not pass for a column of words.
        numeric = numbers.notna().any() or cells.str.fullmatch(r"[-+−]?[\d.,'\s]*\d\s*%?").all()
        for line, cell in cells[(cells == "") | (numbers.isna() & numeric)].items():
            fix = "Give a number, as in 7.5, in every row of a column, or a word in every row."
            raise InputError(f"'{column}' is '{cell}'. {fix}", path, line)
        columns[column] = list(numbers if numbers.notna().all() else cells)
    return columns
