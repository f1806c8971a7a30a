"""Whether each corpus reader's time grows no faster than its file.

    python benchmarks/corpus_readers_scale.py [--utterances 100000]

Each format is written with that many made-up utterances, and with ten times as many. The time is the least
processor time of three readings, each with the notes that a study asks for too. The script fails
if the larger file takes more than twelve times as long.
"""

import argparse
import bz2
import csv
import json
import random
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from rearing.corpus.formats.utterances import Reading

MOST_TIMES = 12
WORDS = ["the", "a", "cat", "dog", "was", "is", "seen", "here", "café", "well,", "juice", "more"]
NAMES = ["a.txt", "a.txt.bz2", "a.cha", "a.csv", "a.tsv", "a.jsonl", "a.parquet"]


def turns(count):
    generator = random.Random(1)
    for _ in range(count):
        yield generator.choice(["MOT", "CHI"]), " ".join(generator.choices(WORDS, k=generator.randint(2, 12)))


def write(path, count):
    if path.suffix == ".parquet":
        pd.DataFrame(turns(count), columns=["speaker", "text"]).to_parquet(path)
        return
    with (bz2.open if path.suffix == ".bz2" else open)(path, "wt", encoding="utf-8", newline="") as file:
        if path.suffix in (".csv", ".tsv"):
            writer = csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t")
            writer.writerows([("speaker", "text"), *turns(count)])
        elif path.suffix == ".cha":
            file.write("@UTF8\n@Begin\n@Participants:\tMOT Mother, CHI Target_Child\n")
            file.writelines(f"*{speaker}:\t{text} .\n%com:\ta note\n" for speaker, text in turns(count))
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps({"speaker": who, "text": text}) + "\n" for who, text in turns(count))
        else:
            file.writelines(f"{text}\n" for _, text in turns(count))


def seconds(path):
    reading = Reading(except_speakers=["CHI"])
    start = time.process_time()
    reading.notes([path])
    if not sum(1 for _ in reading.utterances([path])):
        sys.exit(f"Nothing was read from {path.name}.")
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--utterances", type=int, default=100_000, help="in the smaller file")
    usual = parser.parse_args().utterances
    print(f"| file | seconds for {usual:,} | for {10 * usual:,} | times as long |\n|---|---|---|---|")
    too_slow = []
    with tempfile.TemporaryDirectory() as folder:
        for name in NAMES:
            path, times = Path(folder) / name, []
            for count in (usual, 10 * usual):
                write(path, count)
                times.append(min(seconds(path) for _ in range(3)))
            print(f"| {name} | {times[0]:.2f} | {times[1]:.2f} | {times[1] / times[0]:.1f} |", flush=True)
            if times[1] > MOST_TIMES * times[0]:
                too_slow.append(name)
    if too_slow:
        sys.exit(f"Over {MOST_TIMES} times as long: {', '.join(too_slow)}.")


if __name__ == "__main__":
    main()
