"""`rearing surprisal`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rearing.cli.scoring import Device, ModelName, Out, RunCode, check_output, write_table
from rearing.errors import InputError


def surprisal(
    model: ModelName,
    sentences: Annotated[Path, typer.Argument(help="A text file with a sentence a line, or a table.")],
    column: Annotated[str | None, typer.Option(metavar="NAME", help="A table's column of sentences.")] = None,
    out: Out = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.pdf|png", help="Draw the first sentences too.")
    ] = None,
    boundary_correction: Annotated[
        bool,
        typer.Option(
            "--boundary-correction", help="Count the end of a word towards it, not towards the next."
        ),
    ] = False,
    device: Device = "auto",
    run_code: RunCode = False,
) -> None:
    """Write the surprisal, in bits, of each word of each sentence."""
    check_output("--out", out, sentences, model)
    check_output("--plot", plot, sentences, model, out)
    if plot and plot.suffix.lower() not in (".pdf", ".png"):
        raise InputError("give --plot a name that ends in .pdf or .png.", plot)
    from rearing.scoring.items.sentences import read_sentences
    from rearing.scoring.measures.surprisal import word_surprisals
    from rearing.scoring.scorers.load import load_model

    texts = read_sentences(sentences, column)
    table = word_surprisals(load_model(model, device, run_code), texts, boundary_correction)
    write_table(table, out)
    if plot:
        from rearing.report.figures.surprisal import plot_surprisal

        for note in plot_surprisal(table, plot, boundary_correction):
            print(note, file=sys.stderr)
