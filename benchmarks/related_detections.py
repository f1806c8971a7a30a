"""How many of the detections that Misra & Mahowald (2024) published each related preset finds.

    python benchmarks/related_detections.py [FOLDER] [--sentences N] [--misses 10]

FOLDER is `aann/related` in the reference data. A detection counts as found if the preset matches anywhere in
its sentence, since a removal drops the whole sentence. The detections are machine output, not gold labels.
All of them take about half a minute on one core.
"""

import argparse
import csv
import gzip
import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rearing.corpus.constructions.construction import open_construction
from rearing.corpus.constructions.detect import Detector


class Published(NamedTuple):
    preset: str
    file: str
    part: str = "all"
    keep: Callable[[dict[str, str]], bool] = lambda row: True


def papers_rule(row):
    """The authors' code takes an article anywhere below the noun. Their paper states these two places."""
    return (row["article_dep"], row["dep_depth"]) in {("det", "0"), ("quantmod", "1")}


# Two more files in the folder have no text, and so cannot be searched.
SETS = [
    Published("dt-ann", "dtann_sentences"),
    Published("dt-ann", "dtann_spans"),
    Published("a-few", "indef_articles_with_text"),
    Published("a-few", "indef_articles_with_text", "by the paper's rule", papers_rule),
    Published("measure-singular", "measure_nouns_with_text"),
    Published("measure-loose.yaml", "measure_nouns_with_text"),
    # The folder has no detections of article + adjective or numeral, but these phrases are all tagged DT JJ.
    Published("article-adjective", "old_detector_only"),
    # The authors' final detector rejects these, so fewer is better.
    Published("aann", "old_detector_only"),
]


def sentences(folder, published, most=None):
    """Each distinct sentence once; or a seeded sample of them."""
    with gzip.open(folder / f"{published.file}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        texts = sorted({row["sentence"].strip() for row in csv.DictReader(file) if published.keep(row)})
    return random.Random(1).sample(texts, most) if most and most < len(texts) else texts


def missed(preset, texts, cache=None):
    """The texts that the pattern misses, and the others that only the filter loses."""
    construction = open_construction(preset, Path(__file__).parent)
    found = dict(Detector(replace(construction, filter=None), cache=cache).find(texts))
    passes = Detector(construction).passes_filter
    return [t for i, t in enumerate(texts) if i not in found], [
        texts[i] for i in found if not passes(texts[i])
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    default = Path(__file__).parents[2] / "shared/data/aann/related"
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    parser.add_argument("--sentences", type=int, help="a seeded sample of this many from each file")
    parser.add_argument("--misses", type=int, default=0, help="how many misses of each kind to print")
    options = parser.parse_args()

    print("| preset | file | rows | sentences | found | lost by the filter |\n|---|---|---|---|---|---|")
    shown = []
    with TemporaryDirectory() as cache:
        for one in SETS:
            texts = sentences(options.folder, one, options.sentences)
            unmatched, filtered = missed(one.preset, texts, Path(cache))
            found = len(texts) - len(unmatched) - len(filtered)
            figures = f"{len(texts):,} | {found:,} ({found / len(texts):.1%}) | {len(filtered)}"
            print(f"| `{one.preset}` | `{one.file}` | {one.part} | {figures} |", flush=True)
            for cause, lost in (("pattern", unmatched), ("filter", filtered)):
                some = random.Random(1).sample(lost, min(options.misses, len(lost)))
                shown += [f"{one.preset}, {one.file}, {one.part}, {cause}: {text}" for text in some]
    print("", *shown, sep="\n")


if __name__ == "__main__":
    main()
