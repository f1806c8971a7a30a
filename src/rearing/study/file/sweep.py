"""A sweep: one condition, model, test, contrast or question with `$name`, for each of the name's values."""

import re
from itertools import product
from math import prod
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field

from rearing.inputs.yamlfile import Document, OneOrMore, Strict

MAX_SWEPT = 10_000  # Entries made from one.
Values = dict[str, str]


def _variable(name: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise ValueError(f"'{name}' cannot follow a $. Use letters, digits and _, with no digit first.")
    return name


def _distinct(values: list[str]) -> list[str]:
    if "000" in values and any(len(value) != 3 for value in values):
        raise ValueError("a comma parts the values of a list, so 1,000 is 1 and 000. Write 1000.")
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice. List each once.")
    return values


Sweep = dict[
    Annotated[str, AfterValidator(_variable)],
    Annotated[OneOrMore[str], Field(min_length=1), AfterValidator(_distinct)],
]


class _Swept(Strict):
    sweep: Sweep


class Made(NamedTuple):
    """How a sweep made one entry."""

    values: Values
    lines: Values  # For each of those, the name with only the others filled in: its line in a plot.


def expand_sweep(document: Document) -> dict[str, Made]:
    """Writes the sweep out in the document, and says how each condition was made."""
    data = document.data
    if not isinstance(data, dict) or not data.get("sweep"):
        return {}
    only = Document(document.source, {"sweep": data["sweep"]}, document.lines, document.overridden)
    expander = _Expander(document, only.validate(_Swept).sweep)
    made = {key: expander.entries(key) for key in ("conditions", "models") if isinstance(data.get(key), dict)}
    if isinstance(data.get("contrasts"), list):
        expander.contrasts()
    unused = expander.sweep.keys() - expander.used
    for key in ("tests", "questions"):
        if isinstance(data.get(key), dict):
            expander.entries(key)
    for name in unused:
        fix = f"Put ${name} in the name of one, as in dose-${name}, and wherever its value belongs."
        raise document.error(("sweep", name), f"no condition or model is named after this sweep. {fix}")
    return made.get("conditions", {})


class _Expander:
    def __init__(self, document: Document, sweep: dict[str, list[str]]):
        self.document, self.sweep = document, sweep
        self.mention = re.compile(rf"\$({'|'.join(sweep)})(?!\w)")
        self.used: set[str] = set()

    def entries(self, key: str) -> dict[str, Made]:
        entries, made, sources, written = {}, {}, {}, self.document.data[key]
        for name, entry in written.items():
            own, inner = self._mentioned(name), self._mentioned(entry)
            if key == "tests" and not (own and inner):  # Then a $ is plain text, as in release 1.
                own, inner = [], []
            for missing in set(inner) - set(own):
                raise self.document.error((key, name), f"this uses ${missing}, so its name must have it too.")
            for unused in set(own) - set(inner):
                fault = f"only the name has ${unused}, so they would all be the same. Use it inside too."
                raise self.document.error((key, name), fault)
            self.used.update(own)
            for values in self._combinations(own, key, name):
                new = self._filled(name, values)
                if new in entries or (values and new in written):
                    raise self.document.error((key, name), f"there would be two named '{new}'. Rename one.")
                lines = {one: self._filled(name, values | {one: f"${one}"}) for one in own}
                entries[new], made[new], sources[new] = self._filled(entry, values), Made(values, lines), name
        self._carry_places(key, sources)
        self.document.data[key] = entries
        return made

    def contrasts(self) -> None:
        pairs: list[Any] = []
        sources = {}
        for index, pair in enumerate(self.document.data["contrasts"]):
            for values in self._combinations(self._mentioned(pair), "contrasts", index):
                new = self._filled(pair, values)
                # Setting each dose against the first sets the first against itself.
                if not (values and isinstance(new, list) and len(new) == 2 and new[0] == new[1]):
                    sources[len(pairs)] = index
                    pairs.append(new)
        self._carry_places("contrasts", sources)
        self.document.data["contrasts"] = pairs

    def _carry_places(self, key: str, sources: dict[Any, Any]) -> None:
        """So that an error in a swept entry points to the line that it came from."""
        lines, overridden = self.document.lines, self.document.overridden
        written: dict[Any, list[tuple[Any, ...]]] = {}
        for place in {*lines, *overridden}:
            if place[:1] == (key,) and len(place) > 1:
                written.setdefault(place[1], []).append(place)
        moves = [(old, (key, new, *old[2:])) for new, one in sources.items() for old in written.get(one, [])]
        overridden |= {new for old, new in moves if old in overridden}
        lines |= {new: lines[old] for old, new in moves if old in lines}

    def _combinations(self, names: list[str], *place: str | int) -> list[Values]:
        if prod(len(self.sweep[name]) for name in names) > MAX_SWEPT:
            raise self.document.error(place, f"the sweep makes over the limit of {MAX_SWEPT:,} of these.")
        return [dict(zip(names, each, strict=True)) for each in product(*(self.sweep[n] for n in names))]

    def _mentioned(self, value: Any) -> list[str]:
        if isinstance(value, dict | list):
            parts = value.values() if isinstance(value, dict) else value
            return list(dict.fromkeys(name for part in parts for name in self._mentioned(part)))
        return list(dict.fromkeys(self.mention.findall(value or "")))

    def _filled(self, value: Any, values: Values) -> Any:
        if isinstance(value, dict):
            return {key: self._filled(inner, values) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._filled(inner, values) for inner in value]
        return value and self.mention.sub(lambda found: values.get(found[1], found[0]), value)
