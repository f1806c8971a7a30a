"""Scores that another program made, in place of a model."""

import math
import re
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from rearing.errors import InputError
from rearing.inputs.tables.table import read_table
from rearing.scoring.items.sheet import Sheet
from rearing.scoring.items.suite import Suite

_NATS = {"e": 1.0, "2": math.log(2), "10": math.log(10)}
_WHOLE_FLOAT = re.compile(r"(0|[1-9]\d*)\.0+")


def read_scores(
    table: Path,
    suite: Suite,
    *,
    id: str,
    columns: str = "{variant}",
    values: Literal["sum", "mean"] = "sum",
    base: Literal["e", "2", "10"] = "e",
    unigram: Path | None = None,
) -> pd.DataFrame:
    """The rows of `suite.items`, in nats, as `judge` takes them. What the table does not say is NaN.

    It has a row for each item and `columns` for the variants, or else the columns `variant` and `logprob`.
    `unigram` is laid out alike, in natural logs.
    """
    kind = "logprob" if values == "sum" else "mean"
    scores = suite.items[["item", "variant"]].assign(logprob=np.nan, tokens=np.nan, unigram_logprob=np.nan)
    found = _read(table, suite.items, id.lower(), columns.lower())
    if "unigram_logprob" in found and not unigram and (values, base) != ("sum", "e"):
        fix = "Give sums in nats in both columns, or the unigram scores in a table of their own."
        raise InputError(f"`unigram_logprob` may be on another scale than `logprob`. {fix}", table)
    scores[kind] = found.pop("logprob") * _NATS[base]
    scores = scores.assign(**found)
    if unigram:
        scores["unigram_logprob"] = np.nan
        scores[f"unigram_{kind}"] = _read(unigram, suite.items, id.lower(), columns.lower())["logprob"]
    return scores


def _read(path: Path, items: pd.DataFrame, id: str, columns: str) -> dict[str, np.ndarray]:
    """`logprob` for each row of `items`, and `tokens` and `unigram_logprob` if a long table has them."""
    table, known = read_table(path, [id]), set(items["item"])
    table[id] = [item if item in known else _plain(item) for item in table[id]]
    sheet = Sheet.of(table, path)
    if {"variant", "logprob"} <= set(table):
        return _long(_rows(sheet, items[["item", "variant"]], [id, "variant"]))
    names = {name: columns.replace("{variant}", name.lower()) for name in items["variant"].unique()}
    if len(set(names.values())) < len(names):
        raise InputError(f"'{columns}' names one column for all variants. Write {{variant}} in it.", path)
    sheet.require(names.values())
    sheet = _rows(sheet, items[["item"]], [id])
    logprobs = np.full(len(items), np.nan)
    for variant, column in names.items():
        own = (items["variant"] == variant).to_numpy()
        logprobs[own] = _logprobs(Sheet(sheet.table[own], sheet.places), column)
    return {"logprob": logprobs}


def _plain(item: str) -> str:
    """R and pandas may write the id 2 as 2.0."""
    whole = _WHOLE_FLOAT.fullmatch(item)
    return whole[1] if whole else item


def _rows(sheet: Sheet, wanted: pd.DataFrame, keys: list[str]) -> Sheet:
    """The table's row for each wanted one. Its other rows are not looked at."""
    order = list(wanted.itertuples(index=False, name=None))
    lines: dict[tuple[str, ...], int | None] = dict.fromkeys(order)
    for line, *cells in sheet.table[keys].itertuples(name=None):
        key = tuple(cells) if tuple(cells) in lines else (cells[0], *map(str.lower, cells[1:]))
        if lines.get(key):
            fix = "Keep the rows of one model, seed and test."
            raise sheet.error(f"{_name(key)} was scored on line {lines[key]} already. {fix}", line)
        if key in lines:
            lines[key] = line
    if missing := [key for key, line in lines.items() if line is None]:
        raise InputError(
            f"there is no row for {_name(missing[0])} ({len(missing):,} of {len(lines):,} are missing). "
            "Add them, or leave those items out of the test with `where` or `exclude`.",
            sheet.path,
        )
    return Sheet(sheet.table.loc[[lines[key] for key in order]], sheet.places)


def _name(key: tuple[str, ...]) -> str:
    return ", ".join(f"{word} '{part}'" for word, part in zip(("item", "variant"), key, strict=False))


def _long(sheet: Sheet) -> dict[str, np.ndarray]:
    given = [name for name in ("tokens", "unigram_logprob") if any(sheet.table.get(name, []))]
    found = {name: _logprobs(sheet, name) for name in ("logprob", *given) if name != "tokens"}
    if "tokens" in given:
        tokens = sheet.numbers("tokens")
        empty = (tokens == 0) & (found["logprob"] == 0)  # A region whose token went to the next one.
        for line in tokens.index[((tokens < 1) & ~empty) | (tokens % 1 != 0)]:
            raise sheet.error("`tokens` must count the variant's tokens. Mend it, or drop the column.", line)
        found["tokens"] = tokens.to_numpy()
    return found


def _logprobs(sheet: Sheet, column: str) -> np.ndarray:
    numbers = sheet.numbers(column)
    for line, value in numbers[numbers > 0].items():
        fix = "If these are surprisals, change their sign."
        raise sheet.error(f"the {column} is {value:g}, but no log-probability is above 0. {fix}", line)
    return numbers.to_numpy()
