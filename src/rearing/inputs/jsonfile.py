"""Users' JSON. As in YAML files and tables, a number stays the text that was typed."""

import json
from pathlib import Path
from typing import Any

from rearing.errors import InputError
from rearing.inputs.text import normalised


def parse_json(text: str, path: Path, line: int | None = None) -> Any:
    """The value, with all its text normalised. `line` is the file's line, if the text is only that."""
    try:
        value = json.loads(
            text, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_object
        )
        value = _normalised(value)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        fix = "Check the quotes, the commas and the brackets."
        if line:
            fix = f"Each line must be one whole object. {fix}"
        elif error.msg == "Extra data":
            fix = "If each line is an object, end the file's name in .jsonl."
        raise InputError(f"this is not valid JSON ({error.msg}). {fix}", path, line or error.lineno) from None
    except UnicodeEncodeError:
        raise InputError("a \\u escape is only half of a character. Mend or delete it.", path, line) from None
    except ValueError as error:
        raise InputError(str(error), path, line) from None
    except RecursionError:
        raise InputError("values are nested too deeply. Flatten them.", path, line) from None
    return value


def _normalised(value: Any) -> Any:
    """An escape such as \\u0301 becomes a character only in parsing, so the text cannot be done before."""
    if isinstance(value, dict):
        return {key: _normalised(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_normalised(inner) for inner in value]
    return normalised(value) if isinstance(value, str) else value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keys are lower-cased, as a table's columns are."""
    found = {}
    for key, value in pairs:
        if (name := normalised(key.strip().lower())) in found:
            raise ValueError(f"the key '{key}' appears twice. Keep one.")
        found[name] = value
    return found
