"""Strict YAML with line numbers.

Every scalar is read as the text that was typed, and the schema converts it where it wants a number or a
truth value. So the language `00101` and the words `no` and `null` stay what they are.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from rearing.errors import InputError, choices
from rearing.inputs.schema_faults import ADD_SPACE, POINTED_THOUSANDS, ambiguous_number, main_fault
from rearing.inputs.text import file_kind, normalised, read_verbatim

MAX_BYTES = 2_000_000
MAX_DEPTH = 32
MAX_VALUES = 300_000
_ENDINGS = (".yaml", ".yml")
_YAML_LINE = re.compile(r"""\s*([\w.<-]+ *:|["'].*["'] *:|- |---|[{%])""")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

Place = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)
Value = TypeVar("Value")
# A list in which a single value needs no brackets.
OneOrMore = Annotated[list[Value], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])]


class Strict(BaseModel):
    """The base of every schema: frozen, and unknown keys are refused with the valid ones."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        known = _fields(cls)
        for key in data if isinstance(data, dict) else ():
            refuse_unknown_key(key, known)
            if key in _whole_number_keys(cls):
                _refuse_pointed_thousands(key, data[key])
        return data

    @classmethod
    def written_keys(cls) -> dict[str, Any]:
        """The keys that a file may have here, with their types."""
        return _fields(cls)


def refuse_unknown_key(key: str, known: dict[str, Any]) -> None:
    """For a validator. `known` has the valid keys, with their types."""
    if key not in known:
        context = {"key": key, "help": _help(str(key), known)}
        raise PydanticCustomError("unknown_key", "unknown key '{key}'. {help}", context)


def _refuse_pointed_thousands(key: str, value: Any) -> None:
    """Pydantic would read 100.000 as 100."""
    if isinstance(value, str) and POINTED_THOUSANDS.fullmatch(value.strip()):
        context = {"key": key, "message": ambiguous_number(value.strip())}
        raise PydanticCustomError("ambiguous_number", "{message}", context)
    if isinstance(value, dict):
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        if not isinstance(inner, dict):
            _refuse_pointed_thousands(key, inner)


@cache
def _whole_number_keys(schema: type[BaseModel]) -> set[str]:
    """The keys that take whole numbers, or lists or mappings of them."""
    return {key for key, kind in _fields(schema).items() if _takes_whole_numbers(kind)}


def _takes_whole_numbers(kind: Any) -> bool:
    inner = get_args(kind)[1:] if get_origin(kind) is dict else get_args(kind)
    return kind is int or any(map(_takes_whole_numbers, inner))


@cache
def _fields(schema: type[BaseModel]) -> dict[str, Any]:
    return {info.alias or name: info.annotation for name, info in schema.model_fields.items()}


def _keys(schema: type[BaseModel]) -> dict[str, Any]:
    return schema.written_keys() if issubclass(schema, Strict) else _fields(schema)


def _help(key: str, known: dict[str, Any]) -> str:
    homes = dict.fromkeys(home for name, kind in known.items() for home in _homes(key, kind, f"'{name}'"))
    usual = choices(key, known)
    if not homes:
        return usual
    return f"{usual.partition('Choose from')[0]}'{key}' belongs under {' or '.join(homes)}: indent it there."


def _homes(key: str, kind: Any, where: str) -> Iterator[str]:
    """`where`, or an entry of it, for each schema in the type `kind` that has the key."""
    origin = get_origin(kind)
    if origin is None and isinstance(kind, type) and issubclass(kind, BaseModel) and key in _keys(kind):
        yield where
    for inner in get_args(kind):
        yield from _homes(key, inner, f"an entry of {where}" if origin in (dict, list) else where)


@dataclass
class Document:
    """A YAML file's values, and the line of each."""

    source: str
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    overridden: set[Place] = field(default_factory=set)

    def error(self, place: Sequence[str | int], message: str) -> InputError:
        """An error at a place such as ("conditions", "original", 0), or the nearest one that was written."""
        found: Place = ()
        value = self.data
        for part in place:
            # Pydantic's places also hold the tags of unions, which the file does not.
            in_list = isinstance(value, list) and isinstance(part, int) and part < len(value)
            if in_list or (isinstance(value, dict) and part in value):
                found, value = (*found, part), value[part]
        keys = ".".join(part for part in found if isinstance(part, str))
        text = f"{keys}: {message}" if keys else message
        if any(found[:size] in self.overridden for size in range(1, len(found) + 1)):
            return InputError(text, "--set")
        while found and found not in self.lines:
            found = found[:-1]
        return InputError(text, self.source, self.lines.get(found))

    def validate(self, schema: type[Model]) -> Model:
        """The values as `schema`. The most specific fault is the one reported."""
        if not isinstance(self.data, dict):
            raise self.error((), "expected lines of `key: value`, but the file has none.")
        try:
            return schema.model_validate(self.data)
        except ValidationError as error:
            place, message = main_fault(error)
            if message.startswith("unknown key") and place[-1] in _keys(schema):
                message += " It is a key of the top level, where it has no indent."
            raise self.error(place, message) from None


def read_yaml(path: Path) -> Document:
    """The file's values, as normalised text. No schema is checked yet."""
    text = read_verbatim(path, MAX_BYTES)
    try:
        document = parse_yaml(text, str(path))
    except InputError:
        _refuse_other_kind(text, path)
        raise
    if isinstance(document.data, str) and file_kind(path) not in _ENDINGS:
        _refuse_other_kind(text, path)
    return document


def _refuse_other_kind(text: str, path: Path) -> None:
    """Advice on indents and quotes would mislead, if the file was never meant to be YAML."""
    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]
    # With the right name, one likely line is enough. With another, the first must be so.
    judged = lines if file_kind(path) in _ENDINGS else lines[:1]
    if lines and not any(_YAML_LINE.match(line) for line in judged):
        message = f"this is not a YAML file, which has lines of `key: value`. It starts {lines[0][:60]!r}."
        raise InputError(f"{message} Check that it is the file that you meant.", path) from None


def parse_yaml(text: str, source: str) -> Document:
    """As `read_yaml`, for text. `source` names it in messages."""
    builder = _Builder(Document(source), yaml.parse(text, Loader=yaml.BaseLoader))
    try:
        return builder.build()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else None
        tab = "\\t" in str(error.problem)
        fix = "Use spaces, not tabs." if tab else "Check the indentation, the brackets and the quotes."
        if re.search("expected ':'|mapping values", str(error.problem)):
            fix += " A key's colon needs a space after it."
        if str(error.problem).endswith("but got '?'"):
            fix = "Within { } or [ ], put quotes around a text that has a question mark."
        line, fix = _pasting_fault(text, line or 1) or (line, fix)
        raise InputError(f"this is not valid YAML ({error.problem}). {fix}", source, line) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError("the line holds a control character. Delete it.", source, line) from None


def _pasting_fault(text: str, failed: int) -> tuple[int, str] | None:
    """The line and the fix of what came along from a web page, up to the line that failed."""
    for number, line in enumerate(text.splitlines()[:failed], 1):
        if line.startswith("```"):
            return number, "Delete the lines of ```, which only mark code on a page."
        if re.match(r" *(- )?([\w-]+:)?\xa0", line):
            return number, "The line has a no-break space, as text from a web page may. Type a plain one."
    return None


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    """Builds values from the parser's events, so that the limits hold before anything large exists."""

    def __init__(self, document: Document, events: Iterator[Any]):
        self.document = document
        self.events = events
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def build(self) -> Document:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, ())
                if value is not None and self.document.data is not None:
                    raise self._error(event, "a second document starts here. Remove the `---` line.")
                self.document.data = self.document.data if value is None else value
        return self.document

    def _error(self, event: Any, message: str) -> InputError:
        return InputError(message, self.document.source, _line(event))

    def _value(self, event: Any, place: Place) -> Any:
        if len(place) > MAX_DEPTH:
            raise self._error(event, f"values are nested over the limit of {MAX_DEPTH} levels.")
        self.document.lines.setdefault(place, _line(event))
        before = self.values
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"'*{event.anchor}' names no earlier anchor. Put it in quotes.")
            value, size = self.anchors[event.anchor]
            self.values += size
        elif isinstance(event, yaml.ScalarEvent):
            value = self._text(event) if event.value or event.style else None
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, (*place, index)) for index, child in enumerate(self._children())]
        else:
            value = self._mapping(place, event.flow_style)
        self.values += 1
        if self.values > MAX_VALUES:
            raise self._error(event, f"the file holds more than the limit of {MAX_VALUES:,} values.")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = (value, self.values - before)
        return value

    def _text(self, event: Any) -> str:
        if _HALF_CHARACTER.search(event.value):
            raise self._error(event, "a \\u escape is only half of a character. Type the character itself.")
        return normalised(event.value)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, place: Place, in_braces: bool) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(key, "a key must be plain text.")
            name = self._text(key)
            if name in mapping:
                raise self._error(key, f"the key '{name}' appears twice. Keep one.")
            self.document.lines[*place, name] = _line(key)
            before = next(reversed(mapping.values()), None)
            mapping[name] = self._value(next(self.events), (*place, name))
            if in_braces and not key.style and mapping[name] is None:
                self._refuse_stray(key, before)
        return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping

    def _refuse_stray(self, key: Any, before: Any) -> None:
        """In braces, YAML takes `a:b`, and what follows a comma in a number, for a key with no value."""
        if ":" in key.value:
            raise self._error(key, f"{key.value[:80]!r} is read as one word. {ADD_SPACE}")
        if key.value.isdigit() and isinstance(before, str) and before.isdigit():
            fix = "Drop the commas, and write decimals with a point."
            raise self._error(
                key, f"a comma cuts the number that starts {before[:20]},{key.value[:20]}. {fix}"
            )
