"""Test items: a prefix, the good way to go on, and the bad ones."""

import logging
import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from rearing.errors import InputError, choices
from rearing.inputs.table import read_table
from rearing.scoring.settings import Items, Where

COLUMNS = ["item", "cluster", "prefix", "variant", "target", "good"]
_BAD = re.compile(r"bad(_.*)?")


def read_items(settings: Items, locate: Callable[[str], Path] = Path) -> pd.DataFrame:
    """One row for each item and variant, the good one first. `locate` turns a file's name into its path."""
    return long_form(select_items(settings, locate), settings, locate(settings.items))


def select_items(settings: Items, locate: Callable[[str], Path]) -> pd.DataFrame:
    """The rows of the file that the test uses, with all their columns and those joined to them."""
    path = locate(settings.items)
    own = [settings.id, settings.good, *settings.bad, *filter(None, [settings.sentence])]
    table = read_table(path, own)
    for item in sorted(set(settings.exclude) - set(table[settings.id])):
        raise InputError(f"there is no item '{item}' to exclude. Write it as the file does.", path)
    for join in settings.join.values():
        table = _join(table, path, locate(join.table), join.on)
    for column in [*settings.where, *filter(None, [settings.cluster])]:
        _require_column(table, column, path)
    _check_ids(table[settings.id], path)
    for column, rule in settings.where.items():
        table = table[_keeps(table[column], rule, path)]
    table = table[~table[settings.id].isin(settings.exclude)]
    if table.empty:
        raise InputError("no item is left after `join`, `where` and `exclude`. Loosen them.", path)
    return table


def long_form(table: pd.DataFrame, settings: Items, path: Path) -> pd.DataFrame:
    """A table with a column for each variant, as a row for each. Its index holds the file's line numbers."""
    bad = settings.bad or [name for name in table if _BAD.fullmatch(name) and name != settings.good]
    if not bad:
        found = ", ".join(table.columns)
        raise InputError(f"no column holds a bad variant. Name one `bad` or `bad_...`; found: {found}.", path)
    variants = [settings.good, *bad]
    for name in () if settings.bad else table.columns.difference(variants):
        if re.fullmatch(r"bad[ .-]?\d+", name):
            raise InputError(
                f"'{name}' would not be scored. Name it bad_{name[3:].lstrip(' .-')}, or something else.",
                path,
            )
    if len(set(variants)) < len(variants):
        raise InputError("a column is named twice among `good` and `bad`. Name each once.", path)
    rows, given_away = [], []
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        item = row[settings.id]
        for column in [*variants, *filter(None, [settings.cluster])]:
            if not row[column].strip():
                raise InputError(
                    f"item '{item}' has an empty '{column}'. Fill it or drop the row.", path, line
                )
        targets = [_one_line(row[column]) for column in variants]
        prefix = _one_line(row.get("prefix", ""))
        if settings.sentence:
            prefix, targets = _from_sentence(_one_line(row[settings.sentence]), targets, path, line)
        elif " " in targets[0] and _find(targets[0], prefix):
            given_away.append(line)
        cluster = row[settings.cluster] if settings.cluster else item
        pairs = zip(variants, targets, strict=True)
        rows += [(item, cluster, prefix, name, target, name == settings.good) for name, target in pairs]
    if given_away:
        logging.getLogger("rearing").warning(
            "%s: the prefix of %d items already holds the good variant (first on line %d). "
            "To take prefixes from whole sentences, name their column as `sentence`.",
            *(path, len(given_away), given_away[0]),
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _find(phrase: str, text: str) -> list[int]:
    """Where the phrase stands between spaces or punctuation, in any case."""
    if phrase.lower() not in text.lower():
        return []
    return [found.start() for found in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE)]


def _from_sentence(sentence: str, targets: list[str], path: Path, line: int) -> tuple[str, list[str]]:
    starts = _find(targets[0], sentence)
    if len(starts) != 1:
        fix = "It must be there once, or give a `prefix` column and no `sentence`."
        raise InputError(f"'{targets[0]}' occurs {len(starts)} times in '{sentence}'. {fix}", path, line)
    prefix = sentence[: starts[0]].strip()
    if not prefix and sentence[0].isupper():
        # Otherwise a cased model could prefer the good variant for its capital alone.
        targets = [target[0].upper() + target[1:] for target in targets]
    return prefix, targets


def _require_column(table: pd.DataFrame, column: str, path: Path) -> None:
    if column not in table:
        raise InputError(f"there is no column '{column}'. {choices(column, table.columns)}", path)


def _check_ids(ids: pd.Series, path: Path) -> None:
    for line, item in ids[ids.duplicated() | (ids == "")].items():
        fault = f"'{item}' is used twice" if item else "is empty"
        raise InputError(f"the {ids.name} {fault}. Give each row its own.", path, line)


def _join(table: pd.DataFrame, path: Path, other_path: Path, key: str) -> pd.DataFrame:
    _require_column(table, key, path)
    other = read_table(other_path, [key])
    _check_ids(other[key], other_path)
    gained = other.set_index(key)[[column for column in other if column not in table]]
    joined = table[table[key].isin(gained.index)].join(gained, on=key)
    if joined.empty:
        raise InputError(f"no value of '{key}' is also in {path}. Check the column to join on.", other_path)
    return joined


def _keeps(values: pd.Series, rule: Where, path: Path) -> pd.Series:
    keep = pd.Series(True, values.index) if rule.among is None else values.isin(rule.among)
    if rule.above is None and rule.below is None:
        return keep
    numbers = pd.to_numeric(values, errors="coerce")
    for line, value in values[keep & numbers.isna()].items():
        raise InputError(f"this item's {values.name} is '{value}'. Write a number, as in 7.5.", path, line)
    if rule.above is not None:
        keep &= numbers > rule.above
    if rule.below is not None:
        keep &= numbers < rule.below
    return keep
