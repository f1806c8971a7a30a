"""Time each reader of items and of words at one size and at ten times that size.

Ten times the input should take no more than about twelve times as long. Times are the process's own, and
the best of three. No model is loaded.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from rearing.inputs.references import Scope
from rearing.inputs.yamlfile import Document
from rearing.scoring.items.formats.word_rows import read_word_rows
from rearing.scoring.measures.item_test import Test
from rearing.scoring.measures.perplexity_set import PerplexitySet

MOST = 12


def pair(number):
    return f"The {number} hens near the gate lay eggs.", f"The {number} hens near the gate lays eggs."


def suite(count):
    items = []
    for number in range(count // 10):
        conditions = []
        for name, sentence in zip("ab", pair(number), strict=True):
            regions = [{"region_number": n, "content": word} for n, word in enumerate(sentence.split(), 1)]
            conditions.append({"condition_name": name, "regions": regions})
        items.append({"item_number": number, "conditions": conditions})
    return json.dumps({"predictions": ["(7;%a%) < (7;%b%)", "(8;%a%) < (8;%b%)"], "items": items})


def lines(header, row):
    return lambda count: header + "".join(row(number) + "\n" for number in range(count))


def as_test(kind=Test, key="items", **keys):
    return lambda path: kind(**{key: path.name}, **keys).check(Scope(Document(""), path.parent))


# A name, a file's name, its text for a number of items, and how it is read.
READERS = [
    (
        "JSON lines without ids",
        "t.jsonl",
        lines("", lambda n: json.dumps(dict(zip(["sentence_good", "sentence_bad"], pair(n), strict=True)))),
        as_test(),
    ),
    ("published names", "t.csv", lines("sen,wrong_sen\n", lambda n: ",".join(pair(n))), as_test()),
    ("Chinese", "t.csv", lines("prefix,good,bad\n", lambda n: f"她养了{n},只猫。,本猫。"), as_test()),
    ("alternating lines", "t.txt", lines("", lambda n: "\n".join(pair(n))), as_test(first="good")),
    ("True and False", "t.txt", lines("", lambda n: "True\t{}\nFalse\t{}".format(*pair(n))), as_test()),
    ("two predictions", "t.json", suite, as_test()),
    (
        "perplexity set",
        "t.txt",
        lines("", lambda n: "\n".join(pair(n))),
        as_test(PerplexitySet, "perplexity"),
    ),
    (
        "a word a row",
        "t.tsv",
        lines("word\ttext\tzone\n", lambda n: f'"hens{n}\t{n // 1000}\t{n % 1000}'),
        lambda path: read_word_rows(path, "word", ["text"], "zone", print),
    ),
]


def seconds(read, path):
    times = []
    for _ in range(3):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000, help="the smaller size")
    small = parser.parse_args().items
    print(f"| reader | {small:,} items, s | {10 * small:,} items, s | ratio |\n|---|---|---|---|")
    slow = []
    with TemporaryDirectory() as folder:
        for name, file, text, read in READERS:
            path, times = Path(folder) / file, []
            for count in (small, 10 * small):
                path.write_text(text(count), encoding="utf-8")
                times.append(seconds(read, path))
            print(f"| {name} | {times[0]:.2f} | {times[1]:.2f} | {times[1] / times[0]:.1f} |", flush=True)
            slow += [name] * (times[1] > MOST * times[0])
    if slow:
        raise SystemExit(f"Over {MOST} times as long: {', '.join(slow)}.")


if __name__ == "__main__":
    main()
