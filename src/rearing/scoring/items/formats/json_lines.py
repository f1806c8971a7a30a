"""A table as JSON lines, as BLiMP is published."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.errors import InputError
from rearing.inputs.jsonfile import parse_json
from rearing.inputs.tables.table import MAX_BYTES
from rearing.inputs.text import file_kind, normalised, read_text

MAX_FIELDS = 200


def is_json_lines(path: Path) -> bool:
    """Whether the file's name says that each line is a JSON object."""
    return file_kind(path) in (".jsonl", ".ndjson")


def read_json_lines(path: Path) -> pd.DataFrame:
    """A row for each line, indexed by its number, and a column of text for each field. None is stripped."""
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
    return pd.DataFrame(list(rows.values()), list(rows), dtype=str).fillna("")


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return normalised(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)
