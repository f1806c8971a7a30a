"""`rearing audit`: a sheet to label, and from it a detector's precision and recall."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rearing.cli import searching

app = typer.Typer(no_args_is_help=True, help="Measure a detector against a sample that you label.")

_MOST = 100_000  # rows from one stratum


class Unlabelled(StrEnum):
    """What a row with no label means."""

    no = "no"
    skip = "skip"


@app.command()
def draw(
    construction: searching.ConstructionName,
    text: searching.Text,
    out: Annotated[Path, typer.Option(metavar="SHEET", help="A new .xlsx or .csv file.")],
    net: Annotated[
        str | None,
        typer.Option(metavar="CONSTRUCTION", help="A looser construction. By default, the cheap filter."),
    ] = None,
    from_hits: Annotated[int, typer.Option(min=0, max=_MOST, help="Rows from the detector's hits.")] = 100,
    from_net: Annotated[int, typer.Option(min=0, max=_MOST, help="Rows from the rest of the net.")] = 400,
    from_rest: Annotated[int, typer.Option(min=0, max=_MOST, help="Rows from outside the net.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The same seed draws the same sheet.")] = 1,
    pipeline: searching.Pipeline = searching.DEFAULT_PIPELINE,
    split_sentences: searching.SplitSentences = False,
    column: searching.Column = "text",
    speakers: searching.Speakers = None,
    except_speakers: searching.ExceptSpeakers = None,
    where: searching.Where = None,
    cache: searching.Cache = None,
) -> None:
    """Draw a shuffled sheet of utterances to label, and its key."""
    from rearing.corpus.audit.sample import draw_sample, stratify
    from rearing.corpus.audit.sheet import check_new_sheet, key_path, write_audit
    from rearing.corpus.constructions.construction import open_construction
    from rearing.corpus.constructions.detect import checked_detectors

    check_new_sheet(out)
    loaded = [open_construction(name) for name in [construction, *([net] if net else [])]]
    reading = searching.reading_from(column, split_sentences, speakers, except_speakers, where)
    files = searching.corpus_files(text, reading)
    searching.warn_of_idle_tagging(loaded, files, pipeline, cache)
    with (
        checked_detectors(loaded, files, pipeline, cache) as detectors,
        searching.reading_progress() as progress,
    ):
        stratified = stratify(progress.track(reading.utterances(files)), *detectors)
        sample = draw_sample(stratified, {"hits": from_hits, "net": from_net, "rest": from_rest}, seed)
    write_audit(out, sample, loaded[0].name, loaded[1].name if net else None, seed)
    print(
        "Utterances: {hits:,} hits, {net:,} others in the net, {rest:,} outside it.\n".format(**sample.totals)
        + f"In {out}, put yes or no under 'instance' in each of the {len(sample.rows):,} rows. Then run "
        f"`rearing audit score` on it.\nKeep {key_path(out)}, but not where the labeller sees it.",
        file=sys.stderr,
    )


@app.command()
def score(
    sheet: Annotated[Path, typer.Argument(help="The filled sheet.")],
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The sheet's key, if it is in another folder.")
    ] = None,
    unlabelled: Annotated[
        Unlabelled | None,
        typer.Option(help="Needed if rows are blank or deleted: take them as no, or leave them out."),
    ] = None,
) -> None:
    """Print the detector's precision and recall, and how many instances it may have missed."""
    from rearing.corpus.audit.sheet import read_labels
    from rearing.corpus.audit.summary import summarize

    print(summarize(read_labels(sheet, key, unlabelled.value if unlabelled else None)))
