"""Test items: a prefix, the good way to go on, and the bad ones."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.errors import InputError
from rearing.inputs.table import file_kind, read_table
from rearing.scoring.items.blimp import read_blimp
from rearing.scoring.items.derive import Capitals, arrange
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet, item_files, select, stack
from rearing.scoring.items.suite import COLUMNS, Suite, suite_of
from rearing.scoring.items.syntaxgym import gym_suite, read_gym

_CONTEXTS = {"context", "preamble", "prompt", "stem"}
_BAD = re.compile(r"bad(_.*)?")


def read_test(settings: Items, locate: Callable[[str], Path] = Path) -> Suite:
    """From tables, BLiMP's .jsonl or SyntaxGym's .json. `locate` turns a name into a file or a folder."""
    paths = [path for name in settings.items for path in item_files(locate(name))]
    joined = {key: locate(join.table) for key, join in settings.join.items()}
    return read_files(settings, paths, joined)


def read_files(settings: Items, paths: list[Path], joined: dict[str, Path]) -> Suite:
    """The test in these files of items. `joined` has the table of each entry of `settings.join`."""
    gyms = [read_gym(path, settings) for path in paths if file_kind(path) == ".json"]
    if 0 < len(gyms) < len(paths):
        raise InputError(
            "a SyntaxGym suite cannot share a test with other kinds of file.", gyms[0].sheet.path
        )
    sheets = [gym.sheet for gym in gyms] or [_read_sheet(path, settings) for path in paths]
    sheet = select(stack(sheets, settings.id), settings, joined)
    suite = gym_suite(gyms, sheet, settings.cluster) if gyms else suite_of(long_form(sheet, settings))
    made = {name: suite.items["target"][suite.items["variant"] == name].array for name in settings.derived}
    return replace(suite, stimuli=_stimuli(pd.DataFrame({**sheet.table, **made}), settings.id))


def _read_sheet(path: Path, settings: Items) -> Sheet:
    if file_kind(path) == ".jsonl":
        return read_blimp(path, settings)
    return Sheet.of(read_table(path, _own_columns(settings)), path)


def _own_columns(settings: Items) -> list[str]:
    """Those by which the header is known."""
    if settings.order:
        return [settings.id, *([] if settings.join else settings.order)]
    return [settings.id, settings.good, *settings.bad, *filter(None, [settings.sentence])]


def _stimuli(table: pd.DataFrame, id: str) -> pd.DataFrame:
    """Results have their own columns `test` and `item`."""
    names = {"test": "test_", "item": "item_"} | {id: "item"}
    return table.rename(columns=names).reset_index(drop=True)


def long_form(sheet: Sheet, settings: Items) -> pd.DataFrame:
    """A table with a row for each item, as one with a row for each variant, the good one first."""
    variants, derived = _variants(sheet, settings), settings.derived
    if "prefix" not in sheet.table and not settings.sentence:
        for column in get_close_matches("prefix", sheet.table, cutoff=0.8) or _CONTEXTS & set(sheet.table):
            logging.getLogger("rearing").warning(
                "%s: no column is named 'prefix', so each variant is scored with nothing before it. "
                "If '%s' holds the prefixes, rename it.",
                *(sheet.path, column),
            )
    slots = list(dict.fromkeys(slot for order in derived.values() for slot in order))
    written = [name for name in variants if name not in derived]
    sheet.require_filled([*slots, *written, settings.sentence, settings.phrase], settings.id)
    texts = [text for column in [*slots, settings.sentence, "prefix"] for text in sheet.table.get(column, [])]
    capitals = Capitals(texts if derived else [], settings.articles)
    rows, given_away = [], []
    for label, record in zip(sheet.table.index, sheet.table.to_dict("records"), strict=True):
        row = {str(column): " ".join(str(cell).split()) for column, cell in record.items()}
        phrase = row[settings.phrase] if settings.phrase else _good(row, settings)
        prefix = row.get("prefix", "")
        if settings.sentence:
            prefix = _prefix(row[settings.sentence], phrase, sheet, label)
        elif " " in phrase and _find(phrase, prefix):
            given_away.append(sheet.places[label])
        capitalised = (row[slot] for slot in slots if row[slot][0].isupper())
        opening = row[settings.sentence] if settings.sentence else next(capitalised, "")
        capital = not prefix and opening[:1].isupper()
        if capital and derived:
            row |= {slot: capitals.inside(row[slot]) for slot in _opening_slot(opening, slots, row)}
        row |= {name: arrange([row[s] for s in order], settings.articles) for name, order in derived.items()}
        item, cluster = record[settings.id], record[settings.cluster or settings.id]
        for name in variants:
            # Otherwise a cased model could prefer the good variant for its capital alone.
            target = row[name][0].upper() + row[name][1:] if capital else row[name]
            rows.append((item, cluster, prefix, name, target, name == settings.good))
    capitals.warn(sheet.path)
    if given_away:
        logging.getLogger("rearing").warning(
            "%s: the prefix of %d items already holds the good variant (first on line %s). "
            "To take prefixes from whole sentences, name their column as `sentence`.",
            *(given_away[0][0], len(given_away), given_away[0][1]),
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _variants(sheet: Sheet, settings: Items) -> list[str]:
    named = [settings.good, *settings.corruptions]
    unnamed = [] if settings.bad else [name for name in sheet.table.columns if name not in named]
    variants = named + (settings.bad or [name for name in unnamed if _BAD.fullmatch(name)])
    for name in unnamed:
        if re.fullmatch(r"bad[ .-]?\d+", name):
            fix = f"Name it bad_{name[3:].lstrip(' .-')}, or something else."
            raise InputError(f"'{name}' would not be scored. {fix}", sheet.path)
    if len(variants) == 1 and not settings.ratings:
        found = ", ".join(sheet.table.columns)
        fix = "Give `corruptions`." if settings.order else f"Name one `bad` or `bad_...`; found: {found}."
        raise InputError(f"no column holds a bad variant. {fix}", sheet.path)
    if len(set(variants)) < len(variants):
        raise InputError("a column is named twice among `good` and `bad`. Name each once.", sheet.path)
    return variants


def _good(row: dict[str, str], settings: Items) -> str:
    return " ".join(row[column] for column in settings.order or [settings.good])


def _opening_slot(opening: str, slots: list[str], row: dict[str, str]) -> list[str]:
    return [slot for slot in slots if _find(row[slot], opening)[:1] == [0]]


def _find(phrase: str, text: str) -> list[int]:
    """Where the phrase stands between spaces or punctuation, in any case."""
    # Letter by letter, since lower() lengthens a few and would shift the places.
    phrase, text = (t.lower() if t.isascii() else "".join(c.lower()[0] for c in t) for t in (phrase, text))
    starts, at = [], text.find(phrase)
    while at >= 0:
        if not (text[at - 1 : at].isalnum() or text[at + len(phrase) : at + len(phrase) + 1].isalnum()):
            starts.append(at)
        at = text.find(phrase, at + 1)
    return starts


def _prefix(sentence: str, phrase: str, sheet: Sheet, row: Any) -> str:
    starts = _find(phrase, sentence)
    if len(starts) != 1:
        fix = "It must be there once. Name the column of the words to replace as `phrase`, or use `prefix`."
        raise sheet.error(f"'{phrase}' occurs {len(starts)} times in '{sentence}'. {fix}", row)
    return sentence[: starts[0]].strip()
