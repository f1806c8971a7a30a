"""What `rearing find` and `rearing audit draw` share: their options, and opening the corpus."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rearing.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress

    from rearing.corpus.constructions.construction import Construction
    from rearing.corpus.formats.utterances import Reading

DEFAULT_PIPELINE = "en_core_web_sm"

ConstructionName = Annotated[
    str, typer.Argument(help="A construction file, a preset's name, or FILE.py:FUNCTION.")
]
Text = Annotated[
    list[Path], typer.Argument(help="Text, CHAT, CSV, TSV, CoNLL-U, JSON lines or Parquet: files or folders.")
]
Pipeline = Annotated[str, typer.Option(help="A spaCy pipeline: its name or folder.")]
SplitSentences = Annotated[
    bool, typer.Option("--split-sentences", help="Cut each line into sentences first.")
]
Column = Annotated[str, typer.Option(help="The column of text, in tables, JSON lines and Parquet.")]
Speakers = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Read only these speakers: codes or roles.")
]
ExceptSpeakers = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Leave out these speakers: codes or roles.")
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=A,B", help="Read only the rows whose column has one of these values."),
]
Cache = Annotated[Path | None, typer.Option(help="A folder that keeps the tags for next time.")]

_log = logging.getLogger(__name__)


def reading_from(
    column: str,
    split_sentences: bool,
    speakers: list[str] | None,
    except_speakers: list[str] | None,
    where: list[str] | None,
) -> "Reading":
    """The options as a study file's keys. Each of the last three may have been given several times."""
    from rearing.corpus.formats.utterances import Reading

    values: dict[str, list[str]] = {}
    for typed in where or []:
        name, equals, listed = typed.partition("=")
        if not equals or not name.strip():
            raise InputError(f"'{typed}' is not COLUMN=VALUE, as in corpus=Brown.", "--where")
        values.setdefault(name.strip(), []).extend(_listed([listed]))
    return Reading(
        column=column,
        split_sentences=split_sentences,
        speakers=_listed(speakers or []),
        except_speakers=_listed(except_speakers or []),
        where=values,
    )


def _listed(options: list[str]) -> list[str]:
    return [value.strip() for option in options for value in option.split(",")]


def corpus_files(text: Sequence[Path], reading: "Reading") -> list[Path]:
    """The files to search, once they are checked and the user is told of all that goes unread."""
    from rearing.corpus.formats.utterances import passed_over, text_files

    files = text_files(text)
    utterances = reading.utterances(files)
    for note in [*passed_over(text), *reading.notes(files)]:
        _log.warning(note)
    if all(file.is_file() for file in files) and next(utterances, None) is None:
        _log.warning("There is no utterance to search. Check the files, and any filter.")
    return files


def warn_of_idle_tagging(
    constructions: Sequence["Construction"], files: Sequence[Path], pipeline: str, cache: Path | None
) -> None:
    """Names --pipeline and --cache, if they were given to a search in which no tagger runs."""
    from rearing.corpus.formats.utterances import is_treebank

    if not any(one.needs_pipeline for one in constructions):
        reason = "a detector in Python is given the text alone"
    elif is_treebank(files):
        reason = "a treebank's own words and annotations are searched"
    else:
        return
    for option, is_given in (("--pipeline", pipeline != DEFAULT_PIPELINE), ("--cache", cache is not None)):
        if is_given:
            _log.warning(f"{option} has no effect on the search, since {reason}.")


def reading_progress() -> "Progress":
    """A count of the utterances read, shown only on a terminal."""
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
