"""The `options` that a study file gives to a function of the user's."""

import re
from typing import Any

# No leading zeros: 007 is a code, and stays text.
_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_REAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def typed_options(value: Any) -> Any:
    """A study file's values are all text. Those written as numbers, true or false become such."""
    if isinstance(value, dict):
        return {key: typed_options(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed_options(inner) for inner in value]
    if not isinstance(value, str):
        return value
    if _REAL.fullmatch(value):
        return int(value) if _WHOLE.fullmatch(value) else float(value)
    return {"true": True, "false": False}.get(value.lower(), value)
