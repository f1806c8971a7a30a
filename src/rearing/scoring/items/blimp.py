"""Items as JSON lines, with BLiMP's names for the id and the two sentences."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.errors import InputError
from rearing.inputs.jsonfile import parse_json
from rearing.inputs.table import MAX_BYTES
from rearing.inputs.text import read_text
from rearing.scoring.items.settings import Items
from rearing.scoring.items.sheet import Sheet

MAX_FIELDS = 200
_NAMES = {"pairid": "item", "pair_id": "item", "sentence_good": "good", "sentence_bad": "bad"}


def read_blimp(path: Path, settings: Items) -> Sheet:
    """A row for each line, and a column for each field."""
    rows: dict[int, dict[str, str]] = {}
    fields: set[str] = set()
    for line, text in enumerate(io.StringIO(read_text(path, MAX_BYTES), newline=None), 1):
        if not text.strip():
            continue
        record = parse_json(text, path, line)
        if not isinstance(record, dict):
            raise InputError('each line must be one object: {"sentence_good": ...}.', path, line)
        fields.update(record)
        if len(fields) > MAX_FIELDS:
            raise InputError(f"the items have over {MAX_FIELDS} fields. Drop some.", path, line)
        rows[line] = {field: _cell(value) for field, value in record.items()}
    if not rows:
        raise InputError("the file is empty. It needs an item on each line.", path)
    table = pd.DataFrame(list(rows.values()), list(rows), dtype=str).fillna("")
    for field, column in _NAMES.items():
        if column not in table and field not in (settings.id, settings.good, *settings.bad):
            table = table.rename(columns={field: column})
    return Sheet.of(table, path)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else json.dumps(value, ensure_ascii=False)
