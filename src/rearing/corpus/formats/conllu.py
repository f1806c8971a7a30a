"""CoNLL-U files, streamed as sentences whose words are placed in their text.

The `conllu` library parses the fields. Its own reader gives no line numbers, and accepts short rows.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_comment_line, parse_dict_value, parse_id_value, parse_int_value

from rearing.corpus.annotation.annotate import Annotated
from rearing.corpus.annotation.word_classes import ANNOTATIONS
from rearing.corpus.formats.lines import MAX_LINE, check_line, numbered_lines
from rearing.errors import InputError

_FIELDS = {"lemma": 2, "pos": 3, "tag": 4, "morph": 5, "dep": 7}
_SPACE = re.compile(r"\s")
_GAP = re.compile(" *")


class Analysis(NamedTuple):
    """A sentence's words, with their places in its text, their annotations and their heads."""

    words: list[str]  # those of a multiword token may be spelled otherwise in the text
    annotated: Annotated


class Sentence(NamedTuple):
    """A sentence of a treebank, and the line at which it starts."""

    line: int
    text: str
    analysis: Analysis


class _Row(NamedTuple):
    line: int
    fields: list[str]
    head: int | None


@dataclass
class _Token:
    """What stands in the text: one word, or several."""

    row: _Row
    words: list[_Row] = field(default_factory=list)


def read_conllu(file: Path) -> Iterator[Sentence]:
    """The file's sentences, in order. A fault is refused when it is reached, with its line."""
    block: list[tuple[int, str]] = []
    for number, line in numbered_lines(file):
        if line:
            block.append((number, line))
            if len(block) > MAX_LINE:
                message = f"the sentence is over the limit of {MAX_LINE:,} rows. End each with a blank line."
                raise InputError(message, file, block[0][0])
        elif block:
            yield from _sentence(block, file)
            block = []
    yield from _sentence(block, file)


def _sentence(block: list[tuple[int, str]], file: Path) -> Iterator[Sentence]:
    tokens = _tokens([(number, line) for number, line in block if line[0] != "#"], file)
    if not tokens:
        return
    comments = dict(pair for _, line in block if line[0] == "#" for pair in parse_comment_line(line))
    text = comments.get("text") or "".join(map(_written, tokens)).strip()
    check_line(text, file, block[0][0])
    rows = [row for token in tokens for row in token.words]
    starts, ends = map(list, zip(*_spans(tokens, text, file), strict=True))
    columns = [_column(rows, annotation) for annotation in ANNOTATIONS]
    annotated = Annotated(starts, ends, columns, _heads(rows, file))
    yield Sentence(block[0][0], text, Analysis([row.fields[1] for row in rows], annotated))


def _column(rows: list[_Row], annotation: str) -> list[str]:
    values = [row.fields[_FIELDS[annotation]] for row in rows]
    return ["" if value == "_" else value for value in values]


def _tokens(lines: list[tuple[int, str]], file: Path) -> list[_Token]:
    tokens: list[_Token] = []
    expected, owed = 1, 0  # the next word's ID, and how many words the last token still lacks
    for number, line in lines:
        fields = [value.strip() for value in line.split("\t")]
        if len(fields) != 10 or not all(fields):
            message = f"expected 10 fields with tabs between them, but found {sum(map(bool, fields))}."
            raise InputError(f"{message} Write _ for an empty one.", file, number)
        try:
            identifier, row = parse_id_value(fields[0]), _Row(number, fields, parse_int_value(fields[6]))
        except (ParseException, ValueError):
            message = f"the ID and the head must be numbers, but are '{fields[0]}' and '{fields[6]}'."
            raise InputError(message, file, number) from None
        first, kind, last = identifier if isinstance(identifier, tuple) else (identifier, "", 0)
        if kind == ".":  # an empty node, which is in neither the text nor the basic tree
            continue
        if first != expected or (kind and owed):
            message = f"expected word {expected}, but found {fields[0]}. Is a row or a blank line missing?"
            raise InputError(message, file, number)
        if not owed:
            owed = last - expected + 1 if kind else 1
            tokens.append(_Token(row))
        if not kind:
            tokens[-1].words.append(row)
            expected, owed = expected + 1, owed - 1
    if owed:
        raise InputError(
            "some words of this multiword token are missing. Add them.", file, tokens[-1].row.line
        )
    return tokens


def _written(token: _Token) -> str:
    misc = parse_dict_value(token.row.fields[9]) or {}
    return token.row.fields[1] + ("" if misc.get("SpaceAfter") == "No" else " ")


def _spans(tokens: list[_Token], text: str, file: Path) -> Iterator[tuple[int, int]]:
    """Where each word is. Words that do not spell their token, as zu and dem in zum, each cover all of it."""
    plain, end = _SPACE.sub(" ", text), 0
    fix = "Mend the `# text` line, or delete it."
    for token in tokens:
        form = _SPACE.sub(" ", token.row.fields[1])
        start = end + len(gap[0]) if (gap := _GAP.match(plain, end)) else end
        if not plain.startswith(form, start):
            message = f"the word is '{form}', but the text goes on with '{plain[start : start + 30]}'. {fix}"
            raise InputError(message, file, token.row.line)
        end = start + len(form)
        parts = [row.fields[1] for row in token.words]
        if "".join(parts) == form:
            for part in parts:
                yield start, start + len(part)
                start += len(part)
        else:
            yield from [(start, end)] * len(parts)
    if rest := plain[end:].strip():
        message = f"the words end here, but the text goes on with '{rest[:30]}'. {fix}"
        raise InputError(message, file, tokens[-1].row.line)


def _heads(rows: list[_Row], file: Path) -> list[int]:
    """Empty for a sentence that has no tree."""
    if all(row.head is None for row in rows):
        return []
    heads = []
    for word, row in enumerate(rows):
        if row.head is None or not 0 <= row.head <= len(rows) or row.head == word + 1:
            message = f"the head '{row.fields[6]}' is not another word of the sentence, or 0. Mend it."
            raise InputError(message, file, row.line)
        heads.append(row.head - 1 if row.head else word)
    rooted = {word for word, head in enumerate(heads) if head == word}
    for word in range(len(heads)):
        path = set()
        while word not in rooted:
            if word in path:
                raise InputError("the heads from here lead in a circle. Mend them.", file, rows[word].line)
            path.add(word)
            word = heads[word]
        rooted |= path
    return heads
