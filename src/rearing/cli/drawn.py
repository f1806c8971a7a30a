"""What `rearing grammar sample` prints and writes for weighted rules and formal languages."""

import csv
import io
import logging
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.cells import cell_len, set_cell_size

from rearing.files import file_names
from rearing.languages.drawn import TRAIN, VALIDATION, Sample
from rearing.languages.opening import Opened
from rearing.languages.sample_folder import write_sample

log = logging.getLogger(__name__)
PROBABILITIES = "logprobs.tsv"
_MOST_SCORED = 100_000  # Training sentences. Their floor takes longer than they do, and is seldom wanted.


def print_set(opened: Opened, name: str, seed: int, glosses: bool) -> None:
    """A sentence a line, or else the table of a set of pairs."""
    language = opened.language
    sample = language.sample(seed)
    if name not in sample.sets:
        print(sample.tables[name].to_csv(index=False, lineterminator="\n"), end="")
        return
    lines = sample.sets[name].lines(language.vocabulary)
    if glosses:
        classes = dict(zip(language.vocabulary, language.classes, strict=True))
        print("\n\n".join(_glossed(line.split(), classes) for line in lines))
    else:
        sys.stdout.writelines(line + "\n" for line in lines)


def write_sets(opened: Opened, seed: int, folder: Path) -> None:
    """Writes every set and table, and each test sentence's probability. Prints a line on each file."""
    vocabulary = opened.language.vocabulary
    sample = opened.language.sample(seed, scores_training=opened.sizes.get(TRAIN, 0) <= _MOST_SCORED)
    stems = file_names([*sample.sets, *sample.tables])  # `Test` and `test` must be two files on a Mac too.
    texts = {}
    for name, sentences in sample.sets.items():
        texts[f"{stems[name]}.txt"] = "".join(line + "\n" for line in sentences.lines(vocabulary))
    for name, table in sample.tables.items():
        texts[f"{stems[name]}.csv"] = table.to_csv(index=False, lineterminator="\n")
    if sample.sets.keys() - {TRAIN, VALIDATION}:
        texts[PROBABILITIES] = _probabilities(sample)
    if left := write_sample(folder, texts):
        log.warning(f"{folder} still holds {', '.join(left)} from an earlier sample, with other sets.")
    for name, facts in _facts(sample, vocabulary):
        print(f"{stems[name]}.txt: {facts}")
    for name, table in sample.tables.items():
        print(f"{stems[name]}.csv: {len(table):,} items")


def _facts(sample: Sample, vocabulary: list[str]) -> Iterator[tuple[str, str]]:
    for name, sentences in sample.sets.items():
        facts = f"{len(sentences):,} sentences"
        if sentences.logprob is not None:
            facts += f", floor {'' if sentences.exact else 'at most '}{sentences.floor:.2f}"
        if name != TRAIN and TRAIN in sample.sets:
            lines = list(sentences.lines(vocabulary))
            unseen = set(lines).difference(sample.sets[TRAIN].lines(vocabulary))
            facts += f"; {sum(line not in unseen for line in lines):,} are in training too"
        yield name, facts


def _probabilities(sample: Sample) -> str:
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerow(["set", "sentence", "words", "logprob"])
    for name, sentences in sample.sets.items():
        if name not in (TRAIN, VALIDATION) and sentences.logprob is not None:
            rows = zip(sentences.lengths.tolist(), sentences.logprob.tolist(), strict=True)
            table.writerows([name, number, *row] for number, row in enumerate(rows, 1))
    return text.getvalue()


def _glossed(words: list[str], classes: dict[str, str]) -> str:
    widths = [max(cell_len(word), cell_len(classes[word])) for word in words]
    rows = [words, [classes[word] for word in words]]
    return "\n".join(" ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)
