"""Reads rules as NLTK writes them: `S -> NP VP [0.6] | 'word' [0.4]`."""

import re
from collections.abc import Iterator
from math import isnan, nan

from rearing.errors import InputError
from rearing.languages.weighted.reading.weights import all_or_none, read_weight
from rearing.languages.weighted.rules import Rule, Word

SYMBOL = r"[\w/](?:(?!-+>)[^\s'\"‘’“”\[\]|#→,;()])*"
QUOTED = r"'[^']*'|\"[^\"]*\""
ARROW = r"-+>|→"
_LEFT = re.compile(rf"\s*({SYMBOL})\s*(?:{ARROW})")
_PART = re.compile(
    rf"\s*(?:(?P<word>{QUOTED})|\[(?P<weight>[^\]]*)\]|(?P<symbol>{SYMBOL})|(?P<bar>\|)|(?P<end>#.*|$))"
)
_EXAMPLE = "A rule is written as in `NP -> Det N [0.6] | 'she' [0.4]`."


def read_arrows(lines: list[str], file: str) -> tuple[list[Rule], str | None]:
    """The rules of a whole file, and its `%start` if it has one."""
    rules: list[Rule] = []
    start = None
    for number, text in _whole_lines(lines):
        if text.startswith("%"):
            found = re.fullmatch(rf"%\s*start\s+({SYMBOL})\s*(#.*)?", text)
            if not found or start:
                raise InputError("only one line may start with %, as in `%start S`.", file, number)
            start = found[1]
        elif text.startswith("|") and rules:
            rules += read_rule(f"{rules[-1].left} -> {text[1:]}", file, number)
        else:
            rules += read_rule(text, file, number)
    return all_or_none(rules, "in the file"), start


def _whole_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Those that are no comment. A backslash joins a line to the next."""
    begun: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        text = line.strip()
        if not begun and (not text or text.startswith("#")):
            continue
        begun.append(text.removesuffix("\\"))
        if not text.endswith("\\"):
            yield number - len(begun) + 1, " ".join(begun).strip()
            begun = []


def read_rule(text: str, file: str, line: int | None) -> list[Rule]:
    """A rule for each of the line's alternatives. One with no weight has NaN."""
    left = _LEFT.match(text)
    if not left:
        raise InputError(f"'{text[:60]}' does not start with a symbol and an arrow. {_EXAMPLE}", file, line)
    rules: list[Rule] = []
    right: list[str | Word] = []
    weight, position = nan, left.end()
    while True:
        part = _PART.match(text, position)
        if not part:
            raise InputError(_unreadable(text[position:].strip()), file, line)
        position = part.end()
        if part.lastgroup in ("bar", "end"):
            rules.append(Rule(left[1], tuple(right), weight, file, line))
            right, weight = [], nan
            if part.lastgroup == "end":
                return rules
        elif not isnan(weight):
            raise InputError(f"a weight must end its alternative. Is a | missing? {_EXAMPLE}", file, line)
        elif part.lastgroup == "weight":
            weight = read_weight(part["weight"].strip(), file, line)
        else:
            right.append(part["symbol"] or _word(part["word"][1:-1], file, line))


def _word(text: str, file: str, line: int | None) -> Word:
    if text.split() != [text]:
        fix = "Quote each word by itself, or join them by _. For no word at all, write nothing."
        raise InputError(f"'{text[:60]}' is not one word. {fix}", file, line)
    return Word(text)


def _unreadable(rest: str) -> str:
    fix = _EXAMPLE
    if rest[0] in "‘’“”":
        fix = "Its quotes are curly, as a word processor makes them. Type straight ones."
    elif rest[0] in "'\"[":
        fix = "Close the quote or the bracket."
    return f"the rule cannot be read from {rest[:40]!r} on. {fix}"
