"""Finding a term's rows in the tables that have one for each run and item."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from rearing.analysis.estimates.pairing import NOT_FINISHED
from rearing.analysis.questions.grids import Grid, mean_height, shared_items
from rearing.analysis.questions.question import AREA, END, UNTRAINED, Term, Unanswerable
from rearing.analysis.tables import Tables, table


class Rows:
    """The raw tables, each indexed when it is first asked for."""

    def __init__(self, tables: Tables):
        self._tables = tables
        self._indexed: dict[str, tuple[pd.DataFrame, dict[tuple[str, ...], np.ndarray]]] = {}

    def of(self, name: str, term: Term) -> pd.DataFrame:
        """The rows of `items`, `scores` or `losses`, or of its sister table for the term's step.

        For an area they are those of every point, with their `trained` tokens.
        """
        if term.phase:
            rows = self._find(f"phase_{name}", term)
            rows = rows[rows["phase"].eq(term.phase)]
        elif term.step == END:
            rows = self._find(name, term)
        else:
            rows = self._find(f"step_{name}", term)
            rows = rows[rows["step"].eq(term.step)]
            finished = set(self._find("runs", term, "done")["seed"])
            # The runs that lasted longest are no random choice, so they cannot stand for all.
            if term.step not in (AREA, UNTRAINED) and (short := finished - set(rows["seed"])):
                raise Unanswerable(f"{len(short)} of {len(finished)} runs ended before update {term.step}")
        if rows.empty:
            raise Unanswerable(NOT_FINISHED)
        return rows

    def _find(self, name: str, term: Term, status: str = "") -> pd.DataFrame:
        if name not in self._indexed:
            frame = table(self._tables, name)
            keys = ["condition", "model", "status" if status else "test"]
            self._indexed[name] = frame, frame.groupby(keys, sort=False, observed=True).indices
        frame, places = self._indexed[name]
        return frame.iloc[places.get((term.condition, term.model, status or term.test), [])]


def at_its_step(term: Term, rows: pd.DataFrame, read: Callable[[pd.DataFrame], Grid]) -> Grid:
    """The grid that `read` makes of the rows. For an area, each item's mean height over each run's curve."""
    if term.step != AREA:
        return read(rows)
    runs = []
    for _, run in rows.groupby("seed"):
        points = {float(tokens): read(point) for tokens, point in run.groupby("trained")}
        heights = np.vstack([grid.values for grid in points.values()])
        runs.append(replace(points[max(points)], values=mean_height(list(points), heights)[None]))
    items = shared_items(runs)
    seeds = tuple(seed for run in runs for seed in run.seeds or ())
    return replace(runs[0].on(items), seeds=seeds, values=np.vstack([run.on(items).values for run in runs]))
