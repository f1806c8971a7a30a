"""How well the construction presets find their constructions in plain text.

    python benchmarks/preset_accuracy.py treebank [FILE.conllu] [--cache DIR] [--errors] [--presets NAME ...]
    python benchmarks/preset_accuracy.py sample TEXT [--cache DIR] [--finds N] [--presets NAME ...]

`treebank` searches a treebank twice: in its own trees, and in its bare text as en_core_web_sm parses it. It
measures what the parser and the preset's filter lose or add, and not whether the definition is right.
`sample` prints each preset's first finds in a seeded order of a text's lines, to be read and labelled.
Each line is parsed once, and never again if --cache is given.
"""

import argparse
import random
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from scipy.stats import binomtest

from rearing.corpus.annotation.annotate import Annotator, batches
from rearing.corpus.annotation.treebank import write_treebank
from rearing.corpus.constructions.construction import open_construction
from rearing.corpus.constructions.detect import Detector, mark_slots
from rearing.corpus.formats.utterances import read_utterances

TREEBANK = Path(__file__).resolve().parents[2] / "shared/data/ud/en_ewt-ud-dev.conllu"
PIPELINE = "en_core_web_sm"
LICENSORS = [
    "negation",
    "no",
    "adverb",
    "only",
    "question",
    "conditional",
    "without",
    "comparative",
    "superlative",
]
# Two instances are the same if these slots have just the same words.
SLOTS = {
    "double-object": ["verb", "recipient", "theme"],
    "prepositional-dative": ["verb", "recipient", "theme"],
    "agreement-across-phrase": ["subject", "verb"],
    "agreement-across-clause": ["subject", "verb"],
    "determiner-noun": ["determiner", "noun"],
    "reflexive": ["reflexive"],
    "third-person-verb": ["verb"],
    "filler-gap": ["verb"],
    "npi": ["item"],
    **{f"npi-{licensor}": ["licensor", "item"] for licensor in LICENSORS},
}


def detector_of_text(preset, annotator):
    detector = Detector(open_construction(preset), PIPELINE)
    detector.annotator = annotator  # One pipeline serves all presets.
    return detector


def instances(detector, texts, slots):
    """By the sentence's number and the places of the slots, the instance."""
    found = detector.find(texts)
    return {(row, *(one.slots[slot] for slot in slots)): one for row, matches in found for one in matches}


def share(part, whole):
    """With Wilson's 95% interval."""
    if not whole:
        return "none"
    low, high = binomtest(part, whole).proportion_ci(method="wilson")
    return f"{part} of {whole}, {part / whole:.0%} ({100 * low:.0f} to {100 * high:.0f})"


def precision_and_recall(found, gold):
    both = len(set(found) & set(gold))
    return f"{share(both, len(found))} | {share(both, len(gold))}"


def against_treebank(path, presets, annotator, errors):
    texts = list(dict.fromkeys(utterance.text for utterance in read_utterances([path])))
    print(f"{len(texts):,} distinct sentences\n")
    print("| preset | sentences: precision | recall | instances: precision | recall | lost by the filter |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        write_treebank([path], Path(folder))
        for preset in presets:
            gold = instances(Detector(open_construction(preset), treebank=Path(folder)), texts, SLOTS[preset])
            detector = detector_of_text(preset, annotator)
            found = instances(detector, texts, SLOTS[preset])
            detector.passes_filter = lambda text: True
            lost = len(instances(detector, texts, SLOTS[preset])) - len(found)
            by_sentence = precision_and_recall({key[0] for key in found}, {key[0] for key in gold})
            print(f"| `{preset}` | {by_sentence} | {precision_and_recall(found, gold)} | {lost} |")
            for kind, own, other in [("missed", gold, found), ("added", found, gold)] if errors else []:
                for key in sorted(own.keys() - other.keys()):
                    print(f"    {kind}: {mark_slots(texts[key[0]], own[key].slots.items())}")


def finds(detector, lines):
    """The first instance of each line that has one. Lines are parsed only as far as they are needed."""
    for batch in batches(filter(detector.passes_filter, lines), len, 3_000):
        for row, matches in detector.find(batch):
            yield mark_slots(batch[row], matches[0].slots.items())


def sample(path, presets, annotator, count):
    lines = [utterance.text for utterance in read_utterances([path])]
    random.Random(1).shuffle(lines)
    for preset in presets:
        print(f"\n{preset}")
        for number, marked in enumerate(islice(finds(detector_of_text(preset, annotator), lines), count), 1):
            print(f"{number:3} {marked}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("against", choices=["treebank", "sample"])
    parser.add_argument("text", type=Path, nargs="?", default=TREEBANK)
    parser.add_argument("--presets", nargs="+", choices=SLOTS, default=list(SLOTS), metavar="PRESET")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--errors", action="store_true", help="list the instances that are missed or added")
    parser.add_argument("--finds", type=int, default=20)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        annotator = Annotator(PIPELINE, frozenset({"dep"}), arguments.cache or Path(scratch))
        if arguments.against == "treebank":
            against_treebank(arguments.text, arguments.presets, annotator, arguments.errors)
        else:
            sample(arguments.text, arguments.presets, annotator, arguments.finds)


if __name__ == "__main__":
    main()
