"""`rearing audit`: a sheet to label, and from it a detector's precision and recall."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(no_args_is_help=True, help="Measure a detector against a sample that you label.")

_MOST = 100_000  # rows from one stratum


class Unlabelled(StrEnum):
    no = "no"
    skip = "skip"


@app.command()
def draw(
    construction: Annotated[
        str, typer.Argument(help="A construction file, a preset's name, or FILE.py:FUNCTION.")
    ],
    text: Annotated[
        list[Path], typer.Argument(help="Text, CoNLL-U, JSON lines or Parquet: files or folders.")
    ],
    out: Annotated[Path, typer.Option(metavar="SHEET", help="A new .xlsx or .csv file.")],
    net: Annotated[
        str | None,
        typer.Option(metavar="CONSTRUCTION", help="A looser construction. By default, the cheap filter."),
    ] = None,
    from_hits: Annotated[int, typer.Option(min=0, max=_MOST, help="Rows from the detector's hits.")] = 100,
    from_net: Annotated[int, typer.Option(min=0, max=_MOST, help="Rows from the rest of the net.")] = 400,
    from_rest: Annotated[int, typer.Option(min=0, max=_MOST, help="Rows from outside the net.")] = 100,
    seed: Annotated[int, typer.Option(min=0, help="The same seed draws the same sheet.")] = 1,
    pipeline: Annotated[str, typer.Option(help="A spaCy pipeline: its name or folder.")] = "en_core_web_sm",
    split_sentences: Annotated[
        bool, typer.Option("--split-sentences", help="Cut each line into sentences first.")
    ] = False,
    column: Annotated[str, typer.Option(help="The column of text, in JSON lines and Parquet.")] = "text",
    cache: Annotated[Path | None, typer.Option(help="A folder that keeps the tags for next time.")] = None,
) -> None:
    """Draw a shuffled sheet of utterances to label, and its key."""
    from tempfile import TemporaryDirectory

    from rearing.cli.find import _progress
    from rearing.corpus.audit.sample import draw_sample, stratify
    from rearing.corpus.audit.sheet import check_new_sheet, key_path, write_audit
    from rearing.corpus.construction import load_construction, load_detector
    from rearing.corpus.detect import Detector
    from rearing.corpus.read import is_treebank, read_utterances, text_files
    from rearing.corpus.treebank import write_treebank
    from rearing.inputs.presets import locate
    from rearing.inputs.usercode import names_code, read_code

    check_new_sheet(out)
    loaded = [
        load_detector(read_code(name))
        if names_code(name)
        else load_construction(locate("construction", name))
        for name in [construction, *([net] if net else [])]
    ]
    files = text_files(text)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        treebank = Path(scratch) if is_treebank(files) else None
        if treebank:
            write_treebank(files, treebank)
        detectors = [Detector(one, pipeline, cache, treebank) for one in loaded]
        for detector in detectors:
            detector.check_examples()
        with _progress() as progress:
            stratified = stratify(progress.track(read_utterances(files, split_sentences, column)), *detectors)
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
        Unlabelled | None, typer.Option(help="Take blank and deleted rows as no, or leave them out.")
    ] = None,
) -> None:
    """Print the detector's precision and recall, and how many instances it may have missed."""
    from rearing.corpus.audit.sheet import read_labels
    from rearing.corpus.audit.summary import summarize

    print(summarize(read_labels(sheet, key, unlabelled.value if unlabelled else None)))
