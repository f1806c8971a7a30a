"""Finding a construction in a whole corpus, against tagging every line; and what the cheap filter loses.

    python benchmarks/find_speed.py [TEXT...] [--construction aann] [--words 800000]
    python benchmarks/find_speed.py [TEXT...] --losses

The first times a search of all the text, on one core with an empty cache. Tagging every line of 16.8M words
takes half an hour, so that is timed on a seeded sample of lines, and scaled by words. Both times include
reading the files, and neither includes loading the pipeline.

The second lists every match in all the text that the filter loses, for a token pattern. It needs to tag only
those stopped lines that would match if every word had whatever tags suited the pattern.
"""

import argparse
import os
import random
import re
import tempfile
import time
import unicodedata
from dataclasses import replace
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from rearing.corpus.annotation.word_classes import WordTest, fold
from rearing.corpus.constructions.construction import open_construction
from rearing.corpus.constructions.detect import Detector, mark_slots
from rearing.corpus.constructions.expression import Chain, Either, One
from rearing.corpus.constructions.prefilter import required_words
from rearing.corpus.constructions.reader import annotations_in
from rearing.corpus.formats.utterances import read_utterances


def count_words(lines):
    return sum(len(line.split()) for line in lines)


def sample(lines, words, seed):
    shuffled, total = random.Random(seed).sample(lines, len(lines)), 0
    for count, line in enumerate(shuffled, 1):
        total += len(line.split())
        if total >= words:
            return shuffled[:count]
    return shuffled


def unfiltered(construction):
    detector = Detector(construction)
    detector.passes_filter = lambda text: True
    return detector


def timed(detector, lines):
    detector.check_examples()  # loads the pipeline
    before, start = detector.annotator.lines_annotated, time.process_time()
    found = dict(detector.find(lines))
    return found, time.process_time() - start, detector.annotator.lines_annotated - before


def speed(construction, lines, reading, words, seed):
    with tempfile.TemporaryDirectory() as cache:
        detector = Detector(construction, cache=Path(cache))
        found, seconds, tagged = timed(detector, lines)
    some = sample(lines, words, seed)
    in_sample, sample_seconds, _ = timed(unfiltered(construction), some)
    ours, baseline = reading + seconds, reading + sample_seconds * count_words(lines) / count_words(some)
    print("| search | lines tagged | CPU seconds | times as fast |\n|---|---|---|---|")
    print(f"| tagging every line (scaled) | {len(lines):,} | {baseline:,.0f} | 1 |")
    print(f"| with the filter | {tagged:,} | {ours:.1f} | {baseline / ours:.1f} |\n")
    print(f"Found: {sum(map(len, found.values())):,} instances, in {len(found):,} lines.")
    print(f"The sample: {count_words(some):,} words, seed {seed}, {sample_seconds:.1f} s.")
    lost = [(some[i], matches) for i, matches in in_sample.items() if not detector.passes_filter(some[i])]
    print(f"Its lines with a match: {len(in_sample)}, of which the filter loses {len(lost)}.")
    show(lost)


def each_test(expression, change):
    if isinstance(expression, One):
        return One(tuple(map(change, expression.tests)))
    if isinstance(expression, Chain | Either):
        return replace(expression, parts=tuple(each_test(part, change) for part in expression.parts))
    return replace(expression, part=each_test(expression.part, change))


def under_any_tags(test):
    """A test without annotations, which accepts every word that this one could."""
    unless = tuple(other for other in test.unless if not annotations_in([(other,)]))
    return WordTest(tuple(pair for pair in test.allowed if pair[0] == "word"), test.regex, unless)


def spellings(test):
    """A test whose words are regular expressions, one of which is found in any line with a word that fits."""
    found = tuple(map(re.escape, dict(test.allowed).get("word", ())))
    if not found and test.regex and not re.search(r"[$^]|\\[ABZb\d]|\(\?", test.regex):  # no anchors or flags
        found = (test.regex,)
    return WordTest((("word", found),))


def losses(construction, lines):
    """How many lines had to be tagged to be sure, and each line that the filter loses, with its matches."""
    passes = Detector(construction).passes_filter
    # Even cutting every line into words takes minutes, so lines that lack a needed spelling go first.
    needed = [
        re.compile("|".join(one), re.IGNORECASE)
        for one in required_words(each_test(construction.pattern, spellings))
    ]

    def stopped(line):
        forms = {fold(line), unicodedata.normalize("NFC", line).lower()}
        return all(any(map(one.search, forms)) for one in needed) and not passes(line)

    wide = replace(construction, pattern=each_test(construction.pattern, under_any_tags), filter=None)
    suspects = [line for line, _ in Detector(wide).search(filter(stopped, lines), str)]
    return len(suspects), list(unfiltered(construction).search(suspects, str))


def show(lost):
    for line, matches in lost:
        print("-", mark_slots(line, [slot for match in matches for slot in match.slots.items()]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "text", nargs="*", type=Path, default=[Path(__file__).parents[2] / "shared/data/english"]
    )
    parser.add_argument("--construction", default="aann")
    parser.add_argument("--words", type=int, default=800_000, help="in the baseline's sample")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--losses", action="store_true")
    options = parser.parse_args()

    construction = open_construction(options.construction)
    if not construction.needs_pipeline or (options.losses and construction.tree):
        parser.error("this needs a construction file; and for --losses, one with a `pattern`.")
    start = time.process_time()
    lines = [utterance.text for utterance in read_utterances(options.text)]
    reading = time.process_time() - start
    print(f"{count_words(lines):,} words in {len(lines):,} lines, read in {reading:.1f} s\n", flush=True)
    if options.losses:
        suspects, lost = losses(construction, lines)
        print(f"Stopped lines that some tags would let match: {suspects:,}. Lines lost: {len(lost)}.")
        show(lost)
    else:
        speed(construction, lines, reading, options.words, options.seed)


if __name__ == "__main__":
    main()
