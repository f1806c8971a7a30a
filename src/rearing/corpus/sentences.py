"""The sentences of a file to inject."""

from pathlib import Path

from rearing.corpus.read import read_utterances
from rearing.errors import InputError
from rearing.inputs.table import is_table, read_table


def read_sentences(path: Path, column: str | None) -> list[str]:
    """The lines of a text file, or the cells of one column of a table."""
    if not is_table(path):
        sentences = [utterance.text for utterance in read_utterances([path])]
    elif column is None:
        raise InputError("this is a table. Name the `column` that holds the sentences.", path)
    else:
        sentences = [" ".join(cell.splitlines()) for cell in read_table(path, [column])[column] if cell]
    if not sentences:
        raise InputError("there is no sentence to inject. Give one on each line.", path)
    return sentences
