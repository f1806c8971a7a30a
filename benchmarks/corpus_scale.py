"""From text to token files, through a study's own steps, at two sizes. Linux only.

    python benchmarks/corpus_scale.py [TEXT...] [--words 10000000 100000000]

The text is repeated to each size. Each repeat spells its long words by another cipher and ends its lines with
another word, so it shares no line with the others and brings new words for the tokenizer. The study removes a
construction and injects sentences. The pattern tests only words: a tagger's speed is in find_speed.py.
One worker has all the cores. Memory is the peak sum of the resident sets of this process and that one.
"""

import argparse
import os
import random
import re
import string
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rearing.corpus.formats.utterances import read_utterances
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.runner import run_steps
from rearing.study.engine.store import Store
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan
from rearing.study.steps.slow_checks import check_study

FILES = {
    "study.yaml": """\
corpus: {text: text.txt, pipeline: "blank:en", tokenizer: {vocabulary: 16384, lowercase: true}}
conditions:
  original: []
  edited: [{remove: let-alone.yaml}, {inject: extra.txt, times: 1000}]
models: {gram: {type: ngram}}
""",
    "let-alone.yaml": "pattern: [word=let, word=alone]\nexamples: {positive: 'not one, let alone two'}\n",
    "extra.txt": "She would not walk, let alone run.\n",
}
LONG_WORD = re.compile(r"\b[a-z]{8,}")


def write_text(paths, file, words):
    total, written = sum(len(one.text.split()) + 1 for one in read_utterances(paths)), 0
    with file.open("w", encoding="utf-8") as out:
        for repeat in range(-(-words // total)):
            rng, share = random.Random(repeat), words / total - repeat
            cipher = str.maketrans(string.ascii_lowercase, "".join(rng.sample(string.ascii_lowercase, 26)))
            for one in read_utterances(paths):
                if rng.random() < share:
                    line = LONG_WORD.sub(lambda word, cipher=cipher: word[0].translate(cipher), one.text)
                    out.write(f"{line} {repeat}\n")
                    written += len(line.split()) + 1
    return written


def resident():
    size = 0
    for file in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError, KeyError):  # It has just ended.
            status = dict(re.findall(r"(\w+):\s*(\d+)", file.read_text()))
            size += 1024 * int(status["VmRSS"]) if str(os.getpid()) in (status["Pid"], status["PPid"]) else 0
    return size


def prepare(folder):
    study = load_study(folder / "study.yaml")
    plan, store = make_plan(study), Store(folder / "out")
    check_study(study, plan, ())
    store.folder.mkdir()
    steps = {name: step for name, step in plan.steps.items() if KINDS[step.kind].preparation}
    plan = replace(plan, steps=steps, runs=[])
    run_steps(plan, store, jobs=1)
    return pd.read_parquet(store.results(plan)["verify edited"].folder / "sizes.parquet")["tokens_final"][0]


def measure(paths, words):
    with tempfile.TemporaryDirectory() as scratch:
        folder, sizes, done = Path(scratch), [], threading.Event()
        words = write_text(paths, folder / "text.txt", words)
        for name, text in FILES.items():
            (folder / name).write_text(text)

        def watch():
            while not done.wait(0.25):
                sizes.append(resident())

        threading.Thread(target=watch, daemon=True).start()
        start = time.perf_counter()
        tokens = prepare(folder)
        seconds = time.perf_counter() - start
        done.set()
        disk = sum(file.stat().st_size for file in (folder / "out").rglob("*") if file.is_file())
    print(
        f"{words:,} words, {tokens:,} tokens: {seconds:.0f} s, {max(sizes) / 1e9:.2f} GB of memory, "
        f"{disk / 1e9:.2f} GB on disk",
        flush=True,
    )
    return words, seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", nargs="*", type=Path, default=[Path("../shared/data/english")])
    parser.add_argument("--words", nargs=2, type=int, default=[10_000_000, 100_000_000])
    arguments = parser.parse_args()
    os.environ.pop("TOKENIZERS_PARALLELISM", None)
    small, large = (measure(arguments.text, words) for words in arguments.words)
    print(f"{large[0] / small[0]:.1f} times the words took {large[1] / small[1]:.1f} times as long")
