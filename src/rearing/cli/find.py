"""`rearing find`: a concordance of a construction."""

import json
import sys
from enum import StrEnum
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rearing.corpus.detect import Match
    from rearing.corpus.read import Utterance

_CONTEXT = 40  # characters on each side of an instance


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"


def find(
    construction: Annotated[str, typer.Argument(help="A construction file, or a preset's name.")],
    text: Annotated[list[Path], typer.Argument(help="Text files, or folders of them.")],
    output: Annotated[Format, typer.Option("--format", help="A concordance, or JSON lines.")] = Format.text,
    pipeline: Annotated[str, typer.Option(help="A spaCy pipeline: its name or folder.")] = "en_core_web_sm",
    split_sentences: Annotated[
        bool, typer.Option("--split-sentences", help="Cut each line into sentences first.")
    ] = False,
    cache: Annotated[Path | None, typer.Option(help="A folder that keeps the tags for next time.")] = None,
    no_filter: Annotated[
        bool, typer.Option("--no-filter", help="Ignore the construction's filter, to see what it loses.")
    ] = False,
) -> None:
    """Print every instance of a construction, with its slots marked."""
    from dataclasses import replace

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    from rearing.corpus.construction import load_construction
    from rearing.corpus.detect import Detector
    from rearing.corpus.read import read_utterances
    from rearing.inputs.presets import locate

    loaded = load_construction(locate("construction", construction))
    utterances = read_utterances(text, split_sentences)
    detector = Detector(replace(loaded, filter=None) if no_filter else loaded, pipeline, cache)
    detector.check_examples()

    show = _json_line if output is Format.jsonl else _concordance_line
    instances = holders = 0
    progress = Progress(
        SpinnerColumn(),
        "{task.completed:,.0f} utterances read",
        TimeElapsedColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    )
    with progress:
        for utterance, matches in detector.search(progress.track(utterances), attrgetter("text")):
            for match in matches:
                print(show(utterance, match))
            instances, holders = instances + len(matches), holders + 1
    print(f"{loaded.name}: {instances:,} found, in {holders:,} of the utterances.", file=sys.stderr)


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
    from rearing.corpus.detect import mark_slots

    file, line, text = utterance
    marked = mark_slots(text[: match.end], match.slots.items())[match.start :]
    before, after = text[: match.start][-_CONTEXT:], text[match.end :][:_CONTEXT]
    shown = f"{before:>{_CONTEXT}}{marked}{after}  ({file}:{line})"
    # A corpus may hold control characters, which a terminal would obey.
    return "".join(letter if letter.isprintable() else " " for letter in shown)
