"""Finding a construction with the cheap filter, against tagging every line; and what the filter loses.

    python benchmarks/find_speed.py TEXT... [--construction aann] [--words 1000000]

Both searches run on one core over the same seeded sample of lines, with an empty cache. Loading the pipeline
and reading the files are not timed. Nearly all the time goes on the baseline: about 90 s for a million words.
"""

import argparse
import os
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from rearing.corpus.construction import load_construction
from rearing.corpus.detect import Detector, mark_slots
from rearing.corpus.read import read_utterances
from rearing.inputs.presets import locate


def sample(paths, words, seed):
    lines = [utterance.text for utterance in read_utterances(paths)]
    random.Random(seed).shuffle(lines)
    total = 0
    for count, line in enumerate(lines, 1):
        total += len(line.split())
        if total >= words:
            return lines[:count]
    return lines


def timed(detector, lines):
    detector.check_examples()  # loads the pipeline
    before, start = detector.annotator.lines_annotated, time.process_time()
    found = dict(detector.find(lines))
    return found, time.process_time() - start, detector.annotator.lines_annotated - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "text", nargs="*", type=Path, default=[Path(__file__).parents[2] / "shared/data/english"]
    )
    parser.add_argument("--construction", default="aann")
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    construction = load_construction(locate("construction", options.construction))
    lines = sample(options.text, options.words, options.seed)
    baseline = Detector(replace(construction, filter=None))
    baseline.passes_filter = lambda text: True
    with tempfile.TemporaryDirectory() as cache:
        runs = {
            "tagging every line": timed(baseline, lines),
            "with the filter": timed(Detector(construction, cache=Path(cache)), lines),
            "again, from the cache": timed(Detector(construction, cache=Path(cache)), lines),
        }

    (everything, slowest, _), (filtered, _, _), _ = runs.values()
    print(
        f"{sum(len(line.split()) for line in lines):,} words in {len(lines):,} lines, seed {options.seed}\n"
    )
    print("| search | lines tagged | instances | CPU seconds | times as fast |\n|---|---|---|---|---|")
    for name, (found, seconds, tagged) in runs.items():
        instances = sum(map(len, found.values()))
        print(f"| {name} | {tagged:,} | {instances:,} | {seconds:.1f} | {slowest / seconds:.0f} |")
    lost = [(i, m) for i, matches in everything.items() for m in matches if m not in filtered.get(i, [])]
    print(f"\nMatches that the filter loses: {len(lost)}")
    for index, match in lost:
        print("-", mark_slots(lines[index], match.slots.items()))


if __name__ == "__main__":
    main()
