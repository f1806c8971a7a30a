"""Reads a `.gr` file: on each line a weight, a left side, a right side and perhaps a switch's number."""

import re

from rearing.errors import InputError
from rearing.languages.weighted import limits
from rearing.languages.weighted.reading.weights import NUMBER, read_weight
from rearing.languages.weighted.rules import Rule, Word

START = "ROOT"
_LAYOUT = "A line has a weight, a left side, a right side and perhaps a switch's number, with tabs between."
_ARROWS = ("->", "-->", "→", "::=")
_FAILED_FORMULA = re.compile(r"(#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!))\t")


def read_columns(lines: list[str], file: str) -> list[Rule]:
    """The rules. Whatever is never a left side is a word."""
    rows = {}
    for number, line in enumerate(lines, 1):
        if failed := _FAILED_FORMULA.match(line):  # As a comment, it would drop its rule unseen.
            raise InputError(
                f"the weight is a spreadsheet's error, {failed[1]}. Give a number.", file, number
            )
        if text := line.partition("#")[0].strip():
            rows[number] = _cells(text, file, number)
    symbols = {left for _, left, _, _ in rows.values()}
    rules = []
    for number, (weight, left, right, switch) in rows.items():
        parts = tuple(part if part in symbols else Word(part) for part in right)
        could_be_switch = set(right[:-1]) <= symbols or "\t" not in lines[number - 1]
        if switch is None and len(right) > 2 and right[-1].isdecimal() and could_be_switch:
            fix = "If it is a switch, put tabs between the columns. If it is a word, give it a symbol."
            raise InputError(f"it is not clear what the number {right[-1][:20]} is. {fix}", file, number)
        switches = frozenset() if switch is None else frozenset([switch - 1])
        rules.append(Rule(left, parts, weight, file, number, reversed_by=switches))
    return rules


def _cells(text: str, file: str, line: int) -> tuple[float, str, list[str], int | None]:
    cells = [cell.strip() for cell in text.split("\t") if cell.strip()]
    first = cells[0].split()[0]
    if not NUMBER.fullmatch(first) and not re.fullmatch(r"-?[0-9.]*,[0-9,.]+", first):
        raise InputError(f"this rule has no weight: it starts with '{first[:40]}'. {_LAYOUT}", file, line)
    if len(cells) < 3 or len(cells[0].split()) > 1:  # Spaces stand for some of the tabs.
        has_switch = len(cells) > 1 and cells[-1].isdecimal() and len(text.split()) > 4
        cells = " ".join(cells[:-1]).split(None, 2) + cells[-1:] if has_switch else text.split(None, 2)
    weight = read_weight(cells[0], file, line)
    if len(cells) < 3:
        raise InputError(f"this rule has no right side. {_LAYOUT}", file, line)
    right = cells[2].split()
    if len(cells) > 4 or len(cells[1].split()) > 1 or right[0] in _ARROWS:
        raise InputError(f"this rule is not in its columns. {_LAYOUT} It has no arrow.", file, line)
    if len(cells) == 3:
        return weight, cells[1], right, None
    if cells[3] not in [str(number + 1) for number in range(limits.SWITCHES)]:
        fix = "Between the symbols of a right side, put spaces and no tabs."
        message = f"the fourth column is '{cells[3][:40]}', and a switch is 1 to {limits.SWITCHES}. {fix}"
        raise InputError(message, file, line)
    return weight, cells[1], right, int(cells[3])
