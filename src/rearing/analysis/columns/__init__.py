"""Every table of results with its columns, declared once. docs/results.md lists them for users."""

import warnings

import pandas as pd

from rearing.analysis.columns.answers import ANSWERS
from rearing.analysis.columns.close_up import CLOSE_UP
from rearing.analysis.columns.derived import DERIVED
from rearing.analysis.columns.raw import RAW
from rearing.analysis.columns.switches import SWITCHES

TABLES = {**ANSWERS, **RAW, **DERIVED, **SWITCHES, **CLOSE_UP}


def check_columns(name: str, frame: pd.DataFrame) -> None:
    """Warns if the table is not declared, lacks a column that it must have, or has one that is not declared.

    That is a slip in Rearing and no fault of the user's, so it must not cost them a finished study's report.
    In the tests, pyproject.toml makes the warning an error.
    """
    if name not in TABLES:
        faults = ["is not declared"]
    else:
        declared = TABLES[name]
        faults = [f"lacks the column '{column}'" for column in declared.required if column not in frame]
        if not declared.users:
            undeclared = [column for column in frame if column not in declared.names]
            faults += [f"has the undeclared column '{column}'" for column in undeclared]
    if faults:
        advice = "Declare it in rearing/analysis/columns/, and run scripts/list_columns.py."
        warnings.warn(f"The table '{name}' {' and '.join(faults)}. {advice}", stacklevel=2)
