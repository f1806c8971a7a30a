"""`rearing find`: a concordance of a construction."""

import json
import logging
import sys
from collections.abc import Iterable
from enum import StrEnum
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

import typer

from rearing.cli.searching import (
    DEFAULT_PIPELINE,
    Cache,
    Column,
    ConstructionName,
    ExceptSpeakers,
    Pipeline,
    Speakers,
    SplitSentences,
    Text,
    Where,
    corpus_files,
    reading_from,
    reading_progress,
    warn_of_idle_tagging,
)

if TYPE_CHECKING:
    from rearing.corpus.constructions.detect import Match
    from rearing.corpus.formats.utterances import Utterance

_CONTEXT = 40  # columns on each side of an instance


class Format(StrEnum):
    """How instances are printed."""

    text = "text"
    jsonl = "jsonl"


def find(
    construction: ConstructionName,
    text: Text,
    output: Annotated[Format, typer.Option("--format", help="A concordance, or JSON lines.")] = Format.text,
    pipeline: Pipeline = DEFAULT_PIPELINE,
    split_sentences: SplitSentences = False,
    column: Column = "text",
    speakers: Speakers = None,
    except_speakers: ExceptSpeakers = None,
    where: Where = None,
    cache: Cache = None,
    no_filter: Annotated[
        bool, typer.Option("--no-filter", help="Ignore the construction's filter, to see what it loses.")
    ] = False,
) -> None:
    """Print every instance of a construction, with its slots marked."""
    from dataclasses import replace

    from rearing.corpus.constructions.construction import open_construction
    from rearing.corpus.constructions.detect import checked_detectors
    from rearing.corpus.formats.conllu import read_conllu
    from rearing.corpus.formats.utterances import Utterance, is_treebank

    loaded = open_construction(construction)
    reading = reading_from(column, split_sentences, speakers, except_speakers, where)
    files = corpus_files(text, reading)
    warn_of_idle_tagging([loaded], files, pipeline, cache)
    if no_filter:
        if loaded.filter is None or is_treebank(files):
            logging.getLogger(__name__).warning("--no-filter has no effect, since this search has no filter.")
        loaded = replace(loaded, filter=None)
    with checked_detectors([loaded], files, pipeline, cache) as (detector,), reading_progress() as progress:
        if is_treebank(files):
            # Each sentence is judged by its own tree, even if its text comes again with another.
            sentences = progress.track((file, one) for file in files for one in read_conllu(file))
            found = (
                (Utterance(file, one.line, one.text), detector.matches(one.text, [one.analysis]))
                for file, one in sentences
            )
            summary = _print(found, output)
        else:
            utterances = progress.track(reading.utterances(files))
            summary = _print(detector.search(utterances, attrgetter("text")), output)
    if detector.unannotated:
        summary += f" Not searched, for lack of annotations: {detector.unannotated:,}."
    print(f"{loaded.name}: {summary}", file=sys.stderr)


def _print(found: "Iterable[tuple[Utterance, list[Match]]]", output: Format) -> str:
    show = _json_line if output is Format.jsonl else _concordance_line
    instances = holders = 0
    for utterance, matches in found:
        for match in matches:
            print(show(utterance, match))
        instances, holders = instances + len(matches), holders + bool(matches)
    return f"{instances:,} found, in {holders:,} of the utterances."


def _json_line(utterance: "Utterance", match: "Match") -> str:
    file, line, text = utterance
    slots = {name: text[start:end] for name, (start, end) in match.slots.items()}
    return json.dumps(
        {
            "file": str(file),
            "line": line,
            "text": text,
            "slots": slots,
            "start": match.start,
            "end": match.end,
        }
    )


def _concordance_line(utterance: "Utterance", match: "Match") -> str:
    from rich.cells import cell_len

    from rearing.corpus.constructions.detect import mark_slots

    file, line, text = utterance
    marked = mark_slots(text[: match.end], match.slots.items())[match.start :]
    before, after = text[: match.start][-_CONTEXT:], text[match.end :][:_CONTEXT]
    before = _printable(before)
    while cell_len(before) > _CONTEXT:  # A Chinese character takes two columns.
        before = before[1:]
    return " " * (_CONTEXT - cell_len(before)) + _printable(f"{before}{marked}{after}  ({file}:{line})")


def _printable(text: str) -> str:
    """A corpus may hold control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
