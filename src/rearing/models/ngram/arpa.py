"""ARPA files, plain, gzip or xz. They hold log10, which becomes nats here and nowhere else."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from rearing.errors import InputError
from rearing.files import replacing
from rearing.inputs.text import ARCHIVE_ERRORS, open_file
from rearing.models.ngram.trie import MAX_ENTRIES, MAX_ORDER, Level, Ngram, first_entries, token_type
from rearing.tokens import BOUNDARY

START, END = "<s>", "</s>"
MAX_LINE_BYTES = 1 << 16
MAX_TITLE_LINES = 1000
_NEVER = -99.0  # How the format writes the log of zero.
_LN10 = math.log(10)
_ENTRIES_AT_ONCE = 1 << 16
_END = -1  # Tells </s> from <s> while a file is read.

_Lines = Iterator[tuple[int, list[bytes]]]


@dataclass(frozen=True)
class _Section:
    grams: np.ndarray  # [entries, length]
    logprobs: np.ndarray
    backoffs: np.ndarray
    lines: np.ndarray


def read_arpa(path: Path) -> tuple[Ngram, list[str]]:
    """The model, and the word for each token. Token 0 is both <s> and </s>, and has the word </s>."""
    numbers = {START.encode(): BOUNDARY, END.encode(): _END}
    try:
        with open_file(path, "rb") as file:
            lines = _lines(path, file)
            counts = _read_counts(path, lines)
            sections = [_read_section(path, lines, counts, n + 1, numbers) for n in range(len(counts))]
    except ARCHIVE_ERRORS:
        raise InputError("the archive is damaged or cut short. Fetch it again.", path) from None
    except OSError as error:
        raise InputError(f"cannot read the file ({error.strerror}). Check the path.", path) from None
    try:
        words = [word.decode() for word in islice(numbers, 1, None)]
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text. Save the file as UTF-8.", path) from None
    return Ngram(_levels(path, sections, len(words))), words


def _lines(path: Path, file: IO[bytes]) -> _Lines:
    """As bytes, which split at ASCII white space only: a word may hold a no-break space."""
    for number, line in enumerate(iter(partial(file.readline, MAX_LINE_BYTES), b""), 1):
        if len(line) == MAX_LINE_BYTES:
            raise InputError(
                f"this is not an ARPA file: a line is over {MAX_LINE_BYTES:,} bytes.", path, number
            )
        if fields := (line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line).split():
            yield number, fields


def _read_counts(path: Path, lines: _Lines) -> list[int]:
    if not any(fields[0].lower() == b"\\data\\" for _, fields in islice(lines, MAX_TITLE_LINES)):
        fix = "Give the UTF-8 text that lmplz or ngram-count writes, not a binary model."
        raise InputError(f"this is not an ARPA file: it has no line \\data\\. {fix}", path)
    counts: list[int] = []
    for number, fields in lines:
        line = b"".join(fields).lower()
        if counts and line == b"\\1-grams:":
            return counts
        declared = re.fullmatch(rb"ngram%d=(\d{1,18})" % (len(counts) + 1), line)
        if not declared:
            raise InputError(f"expected 'ngram {len(counts) + 1}=COUNT' or \\1-grams: here.", path, number)
        counts.append(int(declared[1]))
        if len(counts) > MAX_ORDER or counts[-1] > MAX_ENTRIES:
            limits = f"order {MAX_ORDER}, and {MAX_ENTRIES:,} n-grams of each length"
            raise InputError(f"the model is over the limits, which are {limits}.", path, number)
    raise InputError("the file is cut short: it has no \\1-grams:. Fetch it again.", path)


def _read_section(
    path: Path, lines: _Lines, counts: list[int], length: int, numbers: dict[bytes, int]
) -> _Section:
    """Reads up to the next heading, and that too. The unigrams add their words to `numbers`."""
    heading = "\\end\\" if length == len(counts) else f"\\{length + 1}-grams:"
    grams, logprobs, backoffs, places = array("i"), array("f"), array("f"), array("q")
    for number, fields in lines:
        if fields[0].startswith(b"\\") or len(places) == counts[length - 1]:
            if b"".join(fields).lower() != heading.encode() or len(places) != counts[length - 1]:
                expected = f"{counts[length - 1]:,} {length}-grams, as the header says, and then {heading}"
                raise InputError(
                    f"expected {expected}. Mend the count or write the file again.", path, number
                )
            return _Section(
                np.asarray(grams).reshape(-1, length), *map(np.asarray, (logprobs, backoffs, places))
            )
        try:
            logprob, backoff = _numbers(fields, length)
            if length == 1:
                numbers.setdefault(fields[1], len(numbers) - 1)
            grams.extend([numbers[word] for word in fields[1 : length + 1]])
        except ValueError:
            expected = f"a log10 probability (0 or less), a {length}-gram and an optional back-off weight"
            raise InputError(f"expected {expected}, with white space between.", path, number) from None
        except KeyError as error:
            word = error.args[0].decode(errors="replace")[:40]
            raise InputError(f"'{word}' is not among the 1-grams. Add it there.", path, number) from None
        logprobs.append(logprob * _LN10)
        backoffs.append(backoff * _LN10)
        places.append(number)
    raise InputError(f"the file is cut short: it has no {heading}. Fetch it again.", path)


def _numbers(fields: list[bytes], length: int) -> tuple[float, float]:
    logprob, backoff = float(fields[0]), float(fields[-1]) if len(fields) == length + 2 else 0.0
    if not (length < len(fields) <= length + 2 and logprob <= 0 and backoff < 1e30):
        raise ValueError
    return logprob if logprob > -1e30 else _NEVER, backoff if backoff > -1e30 else _NEVER


def _levels(path: Path, sections: list[_Section], vocabulary: int) -> list[Level]:
    """A pruned file may lack an n-gram that a longer one starts with. That becomes an entry with NaN."""
    sections = [sections[0], *map(_usable, sections[1:])]
    levels = []
    entries = [np.zeros(len(section.grams), np.int64) for section in sections]  # Of their tokens so far.
    backoffs = np.zeros(1, np.float32)
    for column, section in enumerate(sections):
        keys = [
            before * vocabulary + np.maximum(longer.grams[:, column], BOUNDARY)
            for before, longer in zip(entries, sections[column:], strict=True)
        ]
        distinct = np.unique(np.concatenate(keys)) if column else np.arange(vocabulary)
        own, *entries = (distinct.searchsorted(key) for key in keys)
        last = section.grams[:, -1]
        _refuse_repeats(path, np.where(last == BOUNDARY, -1, own), section.lines)
        logprobs = np.full(len(distinct), np.nan if column else -np.inf, np.float32)
        logprobs[own[last != BOUNDARY]] = section.logprobs[last != BOUNDARY]
        tokens = (distinct % vocabulary).astype(token_type(vocabulary))
        levels.append(Level(tokens, logprobs, first_entries(distinct // vocabulary, len(backoffs)), backoffs))
        backoffs = np.zeros(len(distinct), np.float32)
        backoffs[own[last != _END]] = section.backoffs[last != _END]
    return levels


def _usable(section: _Section) -> _Section:
    """Without n-grams that cross the edge of a sentence, which no query reaches."""
    keep = (section.grams[:, 1:] != BOUNDARY).all(1) & (section.grams[:, :-1] != _END).all(1)
    return _Section(section.grams[keep], section.logprobs[keep], section.backoffs[keep], section.lines[keep])


def _refuse_repeats(path: Path, entries: np.ndarray, lines: np.ndarray) -> None:
    repeats = np.delete(lines, np.unique(entries, return_index=True)[1])
    if len(repeats):
        raise InputError("this n-gram is listed twice. Keep one.", path, int(repeats[0]))


def write_arpa(path: Path, ngram: Ngram, words: Sequence[str]) -> None:
    """`words` has one for each token. That of token 0 is not used: it is written as <s> or </s>."""
    if len(words) != ngram.vocabulary:
        raise ValueError(f"{len(words)} words for a vocabulary of {ngram.vocabulary}")
    taken = {START, END}
    for word in words[1:]:
        if word in taken or word.encode().split() != [word.encode()]:
            rule = f"words must differ from each other, {START} and {END}, and hold no white space"
            raise InputError(f"an ARPA file cannot hold the word {word!r}: {rule}.", path)
        taken.add(word)
    # `open_file` chooses the compression by the suffix, which a temporary name would hide.
    with replacing(path) as temporary:
        named = temporary.with_name(temporary.name + path.suffix)
        try:
            with open_file(named, "wt", encoding="utf-8", newline="\n") as file:
                file.writelines(_text(ngram, words))
            named.replace(temporary)
        finally:
            named.unlink(missing_ok=True)


def _text(ngram: Ngram, words: Sequence[str]) -> Iterator[str]:
    yield "\\data\\\n"
    for length, level in enumerate(ngram.levels, 1):
        yield f"ngram {length}={np.isfinite(level.logprobs).sum() + (length == 1)}\n"
    as_context, as_target = np.array([START, *words[1:]], object), np.array([END, *words[1:]], object)
    for length, level in enumerate(ngram.levels, 1):
        yield f"\n\\{length}-grams:\n"
        above = ngram.levels[length] if length < ngram.order else None
        if length == 1:
            yield f"{_NEVER:g}\t{START}" + (f"\t{above.backoffs[BOUNDARY] / _LN10:.8g}\n" if above else "\n")
        for first in range(0, len(level.tokens), _ENTRIES_AT_ONCE):
            entries = first + np.flatnonzero(np.isfinite(level.logprobs[first : first + _ENTRIES_AT_ONCE]))
            *context, last = _tokens(ngram.levels[:length], entries)
            grams = map(
                " ".join, zip(*(as_context[column] for column in context), as_target[last], strict=True)
            )
            columns = [_log10(level.logprobs[entries]), grams]
            if above:
                columns.append(_log10(np.where(last == BOUNDARY, 0, above.backoffs[entries])))
            yield "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True))
    yield "\n\\end\\\n"


def _tokens(levels: list[Level], entries: np.ndarray) -> list[np.ndarray]:
    """The n-grams that these entries of the last level stand for, a column at a time."""
    columns = []
    for level in reversed(levels):
        columns.append(level.tokens[entries])
        entries = level.firsts.searchsorted(entries.astype(level.firsts.dtype), side="right") - 1
    return columns[::-1]


def _log10(nats: np.ndarray) -> Iterator[str]:
    return map("{:.8g}".format, (nats.astype(np.float64) / _LN10).tolist())
