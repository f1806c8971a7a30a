"""`rearing surprisal`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rearing.cli.scoring import (
    Device,
    ModelName,
    Out,
    RunCode,
    Separator,
    check_output,
    check_replaceable,
    has_content,
    not_ours,
    warn,
    write_table,
)
from rearing.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MEASURED = ["surprisal_bits", "tokens"]


def surprisal(
    model: ModelName,
    sentences: Annotated[Path, typer.Argument(help="A text file with a sentence a line, or a table.")],
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="A table's column of sentences, or of words.")
    ] = None,
    keep_columns: Annotated[
        bool, typer.Option("--keep-columns", help="Repeat a sentence's other columns beside its words.")
    ] = False,
    words: Annotated[
        bool, typer.Option("--words", help="The table has a word a row, and is one text unless grouped.")
    ] = False,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="With a word a row: rows that share this column are one text."),
    ] = None,
    position: Annotated[
        str | None, typer.Option(metavar="NAME", help="With a word a row: the words' numbers in their text.")
    ] = None,
    separator: Separator = None,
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
    """Write the surprisal, in bits, of each word of each sentence or text."""
    check_output("--out", out, sentences, model)
    check_output("--plot", plot, sentences, model, out)
    if plot:
        _check_plot(plot)
    from rearing.scoring.items.formats.word_rows import read_word_rows
    from rearing.scoring.measures.surprisal import COLUMNS, row_surprisals, word_surprisals
    from rearing.scoring.scorers.load import load_model

    if words or group or position:
        rows = read_word_rows(sentences, column or "word", group or [], position, warn)
        carried = _renamed(rows.table, _MEASURED)
        check_replaceable(out, [COLUMNS, [*carried.columns, *_MEASURED]])
        loaded = load_model(model, device, run_code)
        by_word = row_surprisals(loaded, rows.texts, boundary_correction, separator or "auto")
        table = carried.join(by_word[_MEASURED].iloc[rows.places].set_axis(carried.index))
    else:
        if separator:
            warn("--separator has no effect, since it joins the rows of a table with a word a row.")
        texts, others = _sentences(sentences, column, keep_columns)
        carried = _renamed(others, COLUMNS)
        check_replaceable(out, [COLUMNS, [*COLUMNS, *carried.columns]])
        by_word = word_surprisals(load_model(model, device, run_code), texts, boundary_correction)
        table = by_word.join(carried, on="sentence")
    write_table(table, out)
    if plot:
        from rearing.report.figures.surprisal import plot_surprisal

        for note in plot_surprisal(by_word, plot, boundary_correction):
            print(note, file=sys.stderr)


def _check_plot(plot: Path) -> None:
    from rearing.report.figures.surprisal import is_surprisal_plot

    if plot.suffix.lower() not in (".pdf", ".png"):
        raise InputError("give --plot a name that ends in .pdf or .png.", plot)
    if has_content(plot) and not is_surprisal_plot(plot):
        raise not_ours("--plot", plot)


def _sentences(path: Path, column: str | None, keep_columns: bool) -> "tuple[list[str], pd.DataFrame]":
    """The sentences, and the columns to repeat beside their words, indexed by their numbers from 1."""
    import pandas as pd

    from rearing.inputs.tables.delimited import column_name
    from rearing.scoring.items.formats.sentences import read_sentence_table, read_sentences
    from rearing.scoring.items.spacing import Spacing, is_segmented

    if column is None:
        texts = read_sentences(path)
        others = pd.DataFrame(index=range(len(texts)))
    else:
        others = read_sentence_table(path, column)
        texts = others.pop(column_name(column)).tolist()
        if missing := others.index[[text == "NA" for text in texts]].tolist():
            warn(f"{path}, line {missing[0]}: NA is how R marks a missing value, but is scored as a word.")
    if keep_columns and others.columns.empty:
        warn("--keep-columns has no effect, since the sentences have no other columns.")
    if not keep_columns and not others.columns.empty:
        print(f"Columns left out, which --keep-columns keeps: {', '.join(others.columns)}.", file=sys.stderr)
        others = others[[]]
    if Spacing(segmented=is_segmented(texts)).is_unspaced_text(texts[:1000]):
        warn(
            f"{path}: each row is scored alone, and text without spaces is one word. For surprisals of words "
            "in context, give a table with a word a row, and --words or --group."
        )
    elif len(texts) > 1 and all(len(text.split()) == 1 for text in texts):
        warn(
            f"{path}: each row is one word, and is scored alone. To score the words in context, give a "
            "table, and --group with the column that tells its texts apart, or --words if it is one text."
        )
    return texts, others.set_axis(range(1, len(texts) + 1))


def _renamed(carried: "pd.DataFrame", ours: list[str]) -> "pd.DataFrame":
    """The user's columns, of which those that are named as one of ours gain an underscore."""
    for name in carried.columns:
        free = name
        while free in ours or (free != name and free in carried):
            free += "_"
        if free != name:
            warn(f"The output has its own column '{name}', so yours is written as '{free}'.")
            carried = carried.rename(columns={name: free})
    return carried
