"""Tells the three kinds of file apart by what they hold, and reads their rules."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from rearing.errors import InputError, choices
from rearing.inputs.published.datasets import data_path, is_data
from rearing.inputs.text import file_kind, path_from, read_text
from rearing.inputs.yamlfile import MAX_BYTES, Document, read_yaml
from rearing.languages.weighted.reading.arrows import ARROW, read_arrows, read_rule
from rearing.languages.weighted.reading.columns import START, read_columns
from rearing.languages.weighted.reading.schema import SwitchedRule, WeightedFile
from rearing.languages.weighted.reading.weights import all_or_none
from rearing.languages.weighted.rules import Rule

COLUMNS, ARROWS, YAML = "columns", "arrows", "yaml"
_GLANCE = 200  # Characters of a line.
_LINES = {
    ARROWS: re.compile(rf"%\s*start\s|[^\s:]+\s*({ARROW})"),
    COLUMNS: re.compile(
        r"[-+−]?[\d.,]+([eE][-+]?\d+)?\s+[^\s:]+\s+[^\s:]|[^\s:]+\t+[^\s:]|[\d.]+[;,]\w+[;,]"
    ),
}
_KEY = re.compile(r"""["']?(\w+)["']? *:(\s|$)""")


@dataclass(frozen=True)
class Written:
    """A file's rules as they stand. A file that is not YAML has a `spec` with nothing in it."""

    spec: WeightedFile
    document: Document
    rules: list[Rule]
    start: str
    has_quotes: bool  # Whether its words are in quotes, so that none can be a misspelt symbol.
    included: Path | None = None  # The `rules_file`.


def is_weighted(path: Path) -> bool:
    """Whether the file holds weighted rules, and not a categorial grammar."""
    lines = _lines(path)
    if file_kind(path) not in (".yaml", ".yml") and not any(line.partition("#")[0].strip() for line in lines):
        raise InputError("the file has no rules in it. Check that it is the file that you meant.", path)
    return _kind(lines) is not None


def read_file(path: Path, included: Path | None = None) -> Written:
    """`included` is where the `rules_file` is, if that has been found before."""
    lines, file = _lines(path), str(path)
    kind = _kind(lines)
    if kind == COLUMNS:
        return Written(WeightedFile(), Document(file), read_columns(lines, file), START, has_quotes=False)
    if kind == ARROWS:
        rules, start = read_arrows(lines, file)
        return Written(WeightedFile(), Document(file), rules, start or rules[0].left, has_quotes=True)
    document = read_yaml(path)
    spec = _validated(document)
    rules = _own_rules(spec, document)
    if spec.rules_file is None:
        if not rules:
            raise document.error(("rules",), "there are no rules. List some, as in `- S -> NP VP`.")
        return Written(spec, document, rules, spec.start or rules[0].left, has_quotes=True)
    if rules:
        raise document.error(("rules",), "give `rules` or `rules_file`, not both.")
    included = included or _find(spec.rules_file, path, document)
    inner = read_file(included)
    return Written(spec, document, inner.rules, spec.start or inner.start, inner.has_quotes, included)


def _lines(path: Path) -> list[str]:
    return re.split(r"\r\n|\r|\n", read_text(path, MAX_BYTES))


def _kind(lines: list[str]) -> str | None:
    texts = [line.strip()[:_GLANCE] for line in lines]
    texts = [text for text in texts if text and not text.startswith("#")]
    if texts and not _KEY.match(texts[0]):
        votes = {kind: sum(bool(pattern.match(text)) for text in texts) for kind, pattern in _LINES.items()}
        kind = max(votes, key=votes.__getitem__)
        has_rule = any(not text.startswith("%") for text in texts)
        if has_rule and (_LINES[kind].match(texts[0]) or votes[kind] > len(texts) / 2):
            return kind
    keys = {found[1] for text in texts if (found := _KEY.match(text))}
    if keys & {"atoms", "classes"}:
        return None
    has_arrow = any(re.search(ARROW, text) for text in texts)
    return YAML if "rules_file" in keys or (keys and has_arrow) else None


def _validated(document: Document) -> WeightedFile:
    if isinstance(document.data, dict) and isinstance(document.data.get("rules"), str):
        raise document.error(("rules",), "list the rules, each after a dash, as in `- S -> NP VP`.")
    return document.validate(WeightedFile)


def _find(named: str, path: Path, document: Document) -> Path:
    try:
        found = data_path(named) if is_data(named) else path_from(path.parent, named)
    except InputError as error:
        raise document.error(("rules_file",), str(error)) from None
    if not found.is_file():
        raise document.error(("rules_file",), f"there is no file '{found}'. Mend the path.")
    if _kind(_lines(found)) not in (COLUMNS, ARROWS):
        raise document.error(("rules_file",), f"{found} is neither a .gr file nor rules in NLTK's form.")
    return found


def _own_rules(spec: WeightedFile, document: Document) -> list[Rule]:
    by_left: dict[str, list[Rule]] = defaultdict(list)
    for number, entry in enumerate(spec.rules):
        switches = _switches(entry, list(spec.switches), document, number)
        for rule in read_rule(entry.rule, document.source, document.lines.get(("rules", number))):
            by_left[rule.left].append(replace(rule, **switches))  # type: ignore[arg-type]
    return [rule for left, rules in by_left.items() for rule in all_or_none(rules, f"of {left}")]


def _switches(
    entry: SwitchedRule, names: list[str], document: Document, number: int
) -> dict[str, frozenset[int]]:
    switches = {}
    for key in ("reversed_by", "added_by", "dropped_by"):
        for name in getattr(entry, key):
            if name not in names:
                message = f"'{name}' is not listed under `switches`. {choices(name, names)}"
                raise document.error(("rules", number, key), message)
        switches[key] = frozenset(map(names.index, getattr(entry, key)))
    if both := set(entry.added_by) & set(entry.dropped_by):
        raise document.error(("rules", number), f"'{min(both)}' both adds and drops this rule. Keep one.")
    return switches
