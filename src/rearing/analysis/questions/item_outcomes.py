"""A term's outcome on each item of a test: right or wrong, a margin, a score, or a formula's value."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from rearing.analysis.design import Design
from rearing.analysis.metrics import TIE, metric_values
from rearing.analysis.questions.columns import in_group, texts_of
from rearing.analysis.questions.grids import Grid, grid_of
from rearing.analysis.questions.question import END, Term, Unanswerable
from rearing.analysis.questions.rows import Rows, at_its_step
from rearing.analysis.regions import parse_formula
from rearing.analysis.tables import Tables, flags, numbers, table


class ItemOutcomes:
    """Reads the grids of terms that are on tests with items."""

    def __init__(self, tables: Tables, rows: Rows, design: Design):
        self._items_of = design.items_of
        self._rows, self._stimuli = rows, table(tables, "stimuli")
        self._tests = table(tables, "tests").set_index("test")

    def grid(self, term: Term, outcome: str, formula: str = "") -> Grid:
        """`outcome` is accuracy, margin, score, or `tie` for whether the item is one."""
        if term.rival or formula:
            labels = self._rows.of("items", term).drop_duplicates("item")
            rows, metric = self._rows.of("scores", term), self.metric(term)
            grid = at_its_step(
                term, rows, lambda part: _from_scores(part, outcome, metric, term.rival, formula)
            )
            clusters = pd.Series(np.asarray(labels["cluster"], str), np.asarray(labels["item"], str))
            grid = replace(grid, clusters=clusters[grid.items].to_numpy(str))
        else:
            grid = at_its_step(term, self._rows.of("items", term), lambda part: _from_items(part, outcome))
        return self._as_sample(self._in_group(grid, term), term)

    def metric(self, term: Term) -> str:
        """The metric that the term's runs were judged by. A baseline may lack its test's."""
        return str(self._rows.of("items", replace(term, step=END))["metric"].iloc[0])

    def chance(self, test: str) -> float:
        """The accuracy of guessing. NaN if the test has no right answers."""
        return float(numbers(self._tests["chance"].loc[[test]])[0])

    def columns(self, test: str, items: pd.Index) -> pd.DataFrame:
        """The columns of the test's file, with a row for each of these items."""
        own = self._stimuli[self._stimuli["test"].eq(test)]
        return own.set_index(own["item"].astype(str).rename(None)).reindex(items)

    def _in_group(self, grid: Grid, term: Term) -> Grid:
        if not term.where:
            return grid
        columns = self.columns(term.test, grid.items)
        wanted = in_group(columns, term.where)
        if not wanted.any():
            raise Unanswerable("every item of the group was set aside")
        grid, cluster = grid.only(wanted), self._tests["cluster"].get(term.test)
        if cluster in term.where and texts_of(columns[cluster])[wanted].nunique() == 1:
            # A group that is one cluster is a claim about that cluster, so its items are what varies.
            grid = replace(grid, clusters=np.asarray(grid.items, str))
        return grid

    def _as_sample(self, grid: Grid, term: Term) -> Grid:
        paired, whole = self._tests["paired_items"].get(term.test), self._tests["part_of"].get(term.test)
        whole = term.test if pd.isna(whole) else whole
        group = json.dumps(term.where, sort_keys=True)
        if pd.isna(paired) or paired:
            return replace(grid, sample=(term.test, group), origin=whole)
        # Each generated language has items of its own, though their ids are the same.
        owner = self._items_of.get(term.condition, term.condition)
        clusters = np.char.add(f"{owner}\n{whole}\n", grid.clusters)
        return replace(grid, sample=(term.test, group, owner), origin=(whole, owner), clusters=clusters)


def _from_items(rows: pd.DataFrame, outcome: str) -> Grid:
    if outcome == "accuracy":
        lost = flags(rows["tie"]) | flags(rows["identical"])
        return grid_of(rows, np.where(lost, 0.0, numbers(rows["correct"])))
    return grid_of(rows, numbers(rows[outcome]))


def _from_scores(rows: pd.DataFrame, outcome: str, metric: str, rival: str, formula: str) -> Grid:
    """From the table `scores`, where each item's good variant comes first."""
    # As in SyntaxGym, a formula is of summed surprisals, unless its test asks for their means.
    values = metric_values(rows, metric).to_numpy()  # type: ignore[arg-type]
    runs_and_items = rows.groupby(["seed", "item"], sort=False, observed=True, dropna=False)
    place, firsts = runs_and_items.ngroup().to_numpy(), runs_and_items.head(1)
    column, variants = pd.factorize(rows["variant"])
    wide = np.full((len(firsts), len(variants)), np.nan)
    wide[place, column] = values
    by_variant = pd.DataFrame(wide, columns=np.asarray(variants, str))
    if formula:
        margins = parse_formula(formula, claim=False).of_table(-by_variant / np.log(2))
    else:
        margins = (by_variant.iloc[:, 0] - by_variant[rival]).to_numpy()
    if outcome == "accuracy":
        return grid_of(firsts, np.where(np.isnan(margins), np.nan, margins > TIE))
    return grid_of(firsts, (np.abs(margins) <= TIE).astype(float) if outcome == "tie" else margins)
