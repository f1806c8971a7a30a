"""Controlled-rearing studies of language models."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rearing.errors import InputError, StudyFailed

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["InputError", "StudyFailed", "run"]


def run(
    study: str | Path,
    out: str | Path | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> "dict[str, pd.DataFrame]":
    """Runs or resumes a study, given its file or a preset's name, and returns its tables by name.

    They are the tables written to `results/` in `out`, which is `rearing-out/NAME` by default. `overrides`
    maps dotted keys to values, as `--set` does. A run that fails does not raise: see the table `runs`.
    """
    from rearing.study.api import run_study

    return run_study(study, out, overrides, jobs, every_table=True)[2]
