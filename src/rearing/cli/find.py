"""`rearing find`: a concordance of a construction."""

import json
import sys
from collections.abc import Iterable
from enum import StrEnum
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.progress import Progress

    from rearing.corpus.constructions.detect import Match
    from rearing.corpus.formats.utterances import Utterance

_CONTEXT = 40  # characters on each side of an instance


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"


# These are also the arguments of `rearing audit draw`.
ConstructionName = Annotated[
    str, typer.Argument(help="A construction file, a preset's name, or FILE.py:FUNCTION.")
]
Text = Annotated[list[Path], typer.Argument(help="Text, CoNLL-U, JSON lines or Parquet: files or folders.")]
Pipeline = Annotated[str, typer.Option(help="A spaCy pipeline: its name or folder.")]
SplitSentences = Annotated[
    bool, typer.Option("--split-sentences", help="Cut each line into sentences first.")
]
Column = Annotated[str, typer.Option(help="The column of text, in JSON lines and Parquet.")]
Cache = Annotated[Path | None, typer.Option(help="A folder that keeps the tags for next time.")]


def find(
    construction: ConstructionName,
    text: Text,
    output: Annotated[Format, typer.Option("--format", help="A concordance, or JSON lines.")] = Format.text,
    pipeline: Pipeline = "en_core_web_sm",
    split_sentences: SplitSentences = False,
    column: Column = "text",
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
    from rearing.corpus.formats.utterances import Utterance, is_treebank, read_utterances, text_files

    loaded = open_construction(construction)
    if no_filter:
        loaded = replace(loaded, filter=None)
    files = text_files(text)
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
            utterances = progress.track(read_utterances(files, split_sentences, column))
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


def reading_progress() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    return Progress(
        SpinnerColumn(),
        "{task.completed:,.0f} utterances read",
        TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    )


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
    from rearing.corpus.constructions.detect import mark_slots

    file, line, text = utterance
    marked = mark_slots(text[: match.end], match.slots.items())[match.start :]
    before, after = text[: match.start][-_CONTEXT:], text[match.end :][:_CONTEXT]
    shown = f"{before:>{_CONTEXT}}{marked}{after}  ({file}:{line})"
    # A corpus may hold control characters, which a terminal would obey.
    return "".join(letter if letter.isprintable() else " " for letter in shown)
