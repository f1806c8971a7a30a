"""What pydantic finds wrong with a user's values, in words for the user."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rearing.errors import choices

ADD_SPACE = "Add a space after the colon."
# As 100.000, which is a hundred thousand in much of the world.
POINTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")

_SPACED_THOUSANDS = re.compile(r"[1-9]\d{0,2}([ '’\xa0\u202f]\d{3})+")
_KIND_NAME = re.compile(r"(int|float|bool|str|[A-Z]\w+)$|constrained-|[\w-]+\[")
_PAIRS = "`key: value` pairs"
# What was expected, by the first word of pydantic's name for the fault.
_KINDS = {
    "int": "an integer, such as 5000",
    "float": "a number, such as 0.5",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "one piece of text",
    "path": "one path",
    "none": "no value",
    **dict.fromkeys(["list", "tuple", "set", "frozen"], "a list, as in [a, b]"),
    **dict.fromkeys(["dict", "mapping", "model", "dataclass"], _PAIRS),
}
_BOUNDS = {
    "greater_than": "a number above {gt}",
    "greater_than_equal": "a number of at least {ge}",
    "less_than": "a number below {lt}",
    "less_than_equal": "a number of at most {le}",
    "multiple_of": "a multiple of {multiple_of}",
    "string_too_long": "text of at most {max_length} characters",
    "string_too_short": "text of at least {min_length} characters",
    "string_pattern_mismatch": "text that fits the regular expression {pattern}",
    "too_long": "at most {max_length} of these",
    "too_short": "at least {min_length} of these",
}
_OWN_WORDS = ("unknown_key", "ambiguous_number", "value_error", "assertion_error")


def main_fault(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """The place of the most specific fault, and a message that gives its cause and the fix."""
    faults = error.errors()

    def specificity(fault: ErrorDetails) -> tuple[bool, int, bool]:
        return fault["type"] == "unknown_key", len(fault["loc"]), fault["type"] in _OWN_WORDS

    fault = max(faults, key=specificity)
    context = fault.get("ctx", {})
    place = fault["loc"]
    if fault["type"] in ("unknown_key", "ambiguous_number"):
        place = (*place, context["key"])
    elif fault["type"].startswith("union_tag"):
        place = (*place, _quoted(context["discriminator"])[0])
    # A value that may be of several kinds has a fault for each, under the name of that kind.
    alternatives = [other for other in faults if other is fault or _is_alternative(other, fault)]
    return place, _explain(fault, alternatives)


def ambiguous_number(typed: str) -> str:
    """The message for a whole number that fits POINTED_THOUSANDS."""
    fix = f"Write {typed.replace('.', '')}"
    if re.fullmatch(r"[^.]+\.000", typed):
        fix += f" or {typed.removesuffix('.000')}"
    return f"the point in {typed!r} could mark thousands or decimals, and this must be a whole number. {fix}."


def _is_alternative(other: ErrorDetails, fault: ErrorDetails) -> bool:
    if other["loc"][:-1] != fault["loc"][:-1] or other["type"] in (*_OWN_WORDS, "missing"):
        return False
    return other["input"] is fault["input"] and bool(other["loc"] and _KIND_NAME.match(str(other["loc"][-1])))


def _explain(fault: ErrorDetails, alternatives: Sequence[ErrorDetails]) -> str:
    kind, value, context = fault["type"], fault["input"], fault.get("ctx", {})
    if kind in _OWN_WORDS:
        return re.sub("^(Value error|Assertion failed), ", "", fault["msg"])
    if kind == "missing":
        last = fault["loc"][-1]
        return f"the key '{last}' is missing. Add it." if isinstance(last, str) else "the list is too short."
    if kind == "extra_forbidden":
        return f"unknown key '{fault['loc'][-1]}'. Remove it."
    if kind == "union_tag_not_found":
        return f"the key '{_quoted(context['discriminator'])[0]}' is missing. Add it."
    if kind == "union_tag_invalid":
        return _unknown_word(context["tag"], _quoted(context["expected_tags"]))
    if value is None or (kind.endswith("too_short") and not value):
        return "the value is empty. Give one."
    if kind in ("literal_error", "enum") and len(alternatives) == 1 and isinstance(value, str):
        return _unknown_word(value, _quoted(context["expected"]))
    if isinstance(value, str) and (message := _misspelt_number(value, [one["type"] for one in alternatives])):
        return message
    expected = list(dict.fromkeys(map(_expected, alternatives)))
    if kind in ("too_long", "too_short"):
        return f"expected {expected[0]}, but found {context['actual_length'] or 'more'}."
    lacks_space = _PAIRS in expected and re.match(r"[\w-]+:\S", str(value))
    fix = f" {ADD_SPACE}" if lacks_space else ""
    if expected == [_PAIRS] and isinstance(value, str) and not lacks_space:
        # Only a union that is told apart by `type` has this fault.
        key = "type" if kind == "model_attributes_type" else "KEY"
        fix = f" Put its key before it, as in {{{key}: {value[:80]}}}."
    if kind == "string_type" and isinstance(value, dict):
        fix = " Put quotes around text that holds a colon or starts with a brace."
    return f"expected {', or '.join(expected)}, but found {_found(value)}.{fix}"


def _unknown_word(typed: str, valid: list[str]) -> str:
    if typed in ("", "None"):
        return f"the value is empty. {choices('', valid)}"
    return f"there is no {typed[:80]!r} here. {choices(typed, valid)}"


def _misspelt_number(typed: str, kinds: list[str]) -> str | None:
    if "int_parsing" not in kinds and "float_parsing" not in kinds:
        return None
    unread = f"{typed!r} is not read as a number."
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", typed):
        return f"{unread} Drop the commas: {typed.replace(',', '')}."
    if _SPACED_THOUSANDS.fullmatch(typed):
        return f"{unread} Write only its digits: {''.join(filter(str.isdigit, typed))}."
    if "float_parsing" in kinds and re.fullmatch(r"-?\d+,\d+", typed):
        return f"{unread} Write decimals with a point: {typed.replace(',', '.')}."
    return None


def _expected(fault: ErrorDetails) -> str:
    kind, context = fault["type"], fault.get("ctx", {})
    if kind in _BOUNDS:
        return _BOUNDS[kind].format_map({name: _limit(value) for name, value in context.items()})
    if kind in ("literal_error", "enum"):
        return str(context["expected"])
    return _KINDS.get(kind.partition("_")[0], "another kind of value")


def _limit(value: Any) -> str:
    if isinstance(value, int | float) and value == int(value):
        return f"{int(value):,}"
    return str(value)


def _found(value: Any) -> str:
    if isinstance(value, dict):
        return _PAIRS
    return "a list" if isinstance(value, list | tuple) else repr(str(value)[:80])


def _quoted(listed: str) -> list[str]:
    """The values in pydantic's "'a', 'b' or 'c'"."""
    return [value.strip("'") for value in re.split(", | or | \\| ", listed)]
