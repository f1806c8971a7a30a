"""The sheet that is labelled blind, and the key beside it that knows each row's stratum."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from rearing.corpus.audit.estimates import Tally
from rearing.corpus.audit.sample import STRATA, Sample
from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.inputs.tables.spreadsheet import check_sheet_path, write_sheet
from rearing.inputs.tables.table import read_table
from rearing.inputs.text import normalised

# With the words for true and false that spreadsheets write in some other languages.
YES = {"yes", "y", "x", "1", "1.0", "1,0", "true", "t", "✓", "✔", "wahr", "vrai", "verdadero", "vero", "waar"}
NO = {"no", "n", "0", "0.0", "0,0", "false", "f", "falsch", "faux", "falso", "onwaar"}
UNSURE = "?"
_KEY = ".key.json"
_CONSONANTS = "bcdfghjklmnpqrst"  # With no vowel, an id cannot be taken for a date or a number.
_log = logging.getLogger(__name__)

Unlabelled = Literal["no", "skip"]


class Row(BaseModel):
    """One drawn utterance, as the key stores it."""

    stratum: Literal["hits", "net", "rest"]
    file: str
    line: int
    text: str


class Key(BaseModel):
    """What was drawn, and from what. `totals` is by stratum, and `rows` by id."""

    construction: str
    net: str | None
    seed: int
    totals: dict[str, int]
    rows: dict[str, Row]


@dataclass(frozen=True)
class Labels:
    """A filled sheet's labels, with its key."""

    key: Key
    instance: dict[str, bool]  # By id, for the rows that count.

    def tallies(self) -> dict[str, Tally]:
        """The counts of each stratum, by its name."""
        tallies = {}
        for stratum in STRATA:
            given = [yes for id_, yes in self.instance.items() if self.key.rows[id_].stratum == stratum]
            tallies[stratum] = Tally(self.key.totals[stratum], len(given), sum(given))
        return tallies


def key_path(sheet: Path) -> Path:
    """Where the sheet's key is written."""
    return sheet.with_suffix(_KEY)


def check_new_sheet(sheet: Path) -> None:
    """An old sheet may hold hours of labels, which are of no use without its key."""
    check_sheet_path(sheet)
    for path in (sheet, key_path(sheet)):
        if path.exists() or path.is_symlink():
            raise InputError("this file exists already. Delete it, or give --out another name.", path)


def write_audit(sheet: Path, sample: Sample, construction: str, net: str | None, seed: int) -> None:
    """Writes the sheet, with the columns id, instance, text and note, and its key. Both must be new."""
    check_new_sheet(sheet)
    if not sample.rows:
        raise InputError("there is nothing to label. Check that the text is not empty, nor the sizes all 0.")
    # The ids start with a digest of the draw, so that no other draw's key fits them.
    drawn = ascii((sample.totals, [(stratum, utterance.text) for stratum, utterance in sample.rows]))
    code = "".join(_CONSONANTS[byte % 16] for byte in hashlib.sha256(drawn.encode()).digest()[:6])
    rows = {
        f"{code}-{number:04}": {"stratum": stratum, "file": str(one.file), "line": one.line, "text": one.text}
        for number, (stratum, one) in enumerate(sample.rows, 1)
    }
    texts = [one.text for _, one in sample.rows]
    write_sheet(pd.DataFrame({"id": list(rows), "instance": "", "text": texts, "note": ""}), sheet)
    facts = {"construction": construction, "net": net, "seed": seed, "totals": sample.totals}
    write_json(key_path(sheet), {**facts, "rows": rows})


def read_labels(sheet: Path, key_file: Path | None = None, unlabelled: Unlabelled | None = None) -> Labels:
    """`unlabelled` says what a blank or deleted row means. It must be given if there is one."""
    table = read_table(sheet, ["id", "instance", "text"])
    if others := [name for name in table if name not in ("id", "instance", "text", "note")]:
        _log.warning(
            f"{sheet}: the labels are read from 'instance' alone, and not from: {', '.join(others)}."
        )
    table = table.assign(id=table["id"].str.lower(), instance=table["instance"].str.lower())
    for line, row in table[table["id"] == ""].iterrows():
        if row["text"] and row["instance"]:
            raise InputError("the row has lost its id. Put it back, or delete the row.", sheet, line)
    table = table[table["id"] != ""]  # Such as a total under the labels.
    key = _read_key(key_file) if key_file else _find_key(sheet, set(table["id"]))
    _check_rows(sheet, table, key)
    marks = {id_: mark for id_, mark in zip(table["id"], table["instance"], strict=True) if mark}
    _check_marks(sheet, set(marks.values()), len(key.rows) - len(marks), unlabelled)
    instance = {id_: marks.get(id_) in YES for id_ in key.rows if id_ in marks or unlabelled == "no"}
    return Labels(key, {id_: yes for id_, yes in instance.items() if marks.get(id_) != UNSURE})


def _read_key(path: Path) -> Key:
    try:
        key = Key.model_validate(read_json(path))
        if all(sum(row.stratum == s for row in key.rows.values()) <= key.totals[s] for s in STRATA):
            return key
    except (ValueError, TypeError, AttributeError, KeyError):
        pass
    raise InputError("this is not an audit's key. Draw again with the same seed to get it back.", path)


def _find_key(sheet: Path, ids: set[str]) -> Key:
    """A filled sheet often comes back under another name."""
    own = key_path(sheet)
    for path in [own] if own.is_file() else sorted(sheet.parent.glob(f"*{_KEY}")):
        key = _read_key(path)
        if path == own or ids & key.rows.keys():
            return key
    fix = f"Give --key the {_KEY} file that was written with the sheet."
    raise InputError(f"no key in its folder has this sheet's ids. {fix}", sheet)


def _check_rows(sheet: Path, table: pd.DataFrame, key: Key) -> None:
    texts = {_letters(row.text) for row in key.rows.values()} - {""}
    lines: dict[str, int] = {}
    changed = []
    for line, id_, text, mark in table[["id", "text", "instance"]].itertuples():
        if id_ not in key.rows:
            fix = "Mend the id, or give --key the key that was written with this sheet."
            raise InputError(f"the id {id_[:40]!r} is not in the key. {fix}", sheet, line)
        if lines.setdefault(id_, line) != line:
            raise InputError(f"the id '{id_}' is on line {lines[id_]} too. Keep one row.", sheet, line)
        if mark == "na":
            raise InputError("the label NA is R's mark of a missing value. Make the cell blank.", sheet, line)
        if mark and mark not in YES | NO | {UNSURE}:
            raise InputError(f"the label {mark[:40]!r} is not yes, no or ?. Change it.", sheet, line)
        if _letters(text) != _letters(key.rows[id_].text):
            if _letters(text) in texts:
                fix = "Was one column sorted without the others? Undo that."
                raise InputError(f"the text belongs to another id than '{id_}'. {fix}", sheet, line)
            changed.append(line)
    if changed:  # As when a spreadsheet makes a date of "1/2".
        message = "%s: in %d of the rows, first on line %d, the text is not as drawn. Their labels count."
        _log.warning(message, sheet, len(changed), changed[0])


def _check_marks(sheet: Path, marks: set[str], missing: int, unlabelled: Unlabelled | None) -> None:
    if not marks and unlabelled != "no":
        raise InputError("no row is labelled. Put yes or no in the column 'instance'.", sheet)
    if "x" in marks and len(marks & YES) > 1:
        raise InputError("x could mean yes or no here. Replace it with one of those words.", sheet)
    if unlabelled and not missing:
        _log.warning("--unlabelled has no effect, since every row has a label.")
    # No pattern of labels proves that a blank is unread, and leaving out blanks that mean no biases all.
    if missing and unlabelled is None:
        raise InputError(
            f"rows that are blank or deleted: {missing:,}. Label them, or add `--unlabelled no` if they "
            "hold no instance, or `--unlabelled skip` if they were not read.",
            sheet,
        )


def _letters(text: str) -> str:
    """What no spreadsheet changes: it may drop or add quotes, spaces and formula guards."""
    return "".join(filter(str.isalnum, normalised(text).casefold()))
