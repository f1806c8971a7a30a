"""The names that published sets of pairs give their columns, and ids for the sets that have none."""

import re
from pathlib import Path

import pandas as pd

from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Warn

BAD_COLUMN = re.compile(r"bad(_.*)?")
# The columns of the good and of the bad sentence.
PAIR_NAMES = [
    ("sentence_good", "sentence_bad"),
    ("good_sentence", "bad_sentence"),
    ("source_sentence", "target_sentence"),
    ("sen", "wrong_sen"),
    ("grammatical", "ungrammatical"),
    ("grammatical_sentence", "ungrammatical_sentence"),
    ("sentence_grammatical", "sentence_ungrammatical"),
    ("acceptable", "unacceptable"),
]
_BLIMP_NAMES = {"pairid": "item", "pair_id": "item", "sentence_good": "good", "sentence_bad": "bad"}
_ID_NAMES = ["pairid", "pair_id", "id", "item_id", "idx"]


def with_blimp_names(table: pd.DataFrame, settings: Items) -> pd.DataFrame:
    """JSON lines with BLiMP's fields as `item`, `good` and `bad`, but for those that the test names."""
    for field, column in _BLIMP_NAMES.items():
        if column not in table and field not in (
            settings.id,
            settings.good,
            *settings.bad,
            *settings.variants,
        ):
            table = table.rename(columns={field: column})
    return table


def with_usual_names(table: pd.DataFrame, settings: Items, path: Path, warn: Warn) -> pd.DataFrame:
    """The table with `item`, `good` and `bad`, where it lacks them and the test names no others."""
    if not (settings.order or settings.variants):
        table = _with_pair(table, settings, path, warn)
    if settings.id != "item" or "item" in table:
        return table
    ids = pd.Series(range(1, len(table) + 1), table.index).astype(str)
    for name in _ID_NAMES:
        if name not in table:
            continue
        given = table[name].str.strip()
        if given.is_unique and (given != "").all():
            ids = given
            break
        warn(f"{path}: '{name}' is empty or repeated in some rows, so it is not taken for the items' ids.")
    return pd.concat([ids.rename("item"), table], axis=1)


def _with_pair(table: pd.DataFrame, settings: Items, path: Path, warn: Warn) -> pd.DataFrame:
    lacks_good = settings.good == "good" and "good" not in table
    lacks_bad = not settings.bad and not any(BAD_COLUMN.fullmatch(name) for name in table.columns)
    for good, bad in PAIR_NAMES:
        if good not in table or bad not in table or good in settings.bad:
            continue
        if lacks_good:
            if good == "source_sentence":  # These names do not say which is which.
                warn(f"{path}: '{good}' is taken for the good sentence and '{bad}' for the bad one.")
            return table.rename(columns={good: "good"} if settings.bad else {good: "good", bad: "bad"})
        if settings.good == good and lacks_bad and not settings.ratings:
            return table.rename(columns={bad: "bad"})
    return table


def has_whole_sentences(table: pd.DataFrame) -> bool:
    """Whether the table, as it was published, has a pair of columns that hold whole sentences."""
    return any(good in table and bad in table for good, bad in PAIR_NAMES)
