"""Edits of a whole corpus, through a study's own steps. Linux only.

    python benchmarks/edit_scale.py [TEXT...] [--words 10000000] [--parsed 300000]

`permute` is set beside the step that tokenizes the same text, and `linearize` beside the parse that it uses.
The text is repeated as in corpus_scale.py. Memory is the peak of this process and its worker together, over
all the steps that prepare the corpus.
"""

import argparse
import os
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

from corpus_scale import resident, write_text

from rearing.corpus.annotation.parser import Parser
from rearing.corpus.split import read_lines
from rearing.study.engine.kinds import KINDS
from rearing.study.engine.runner import run_steps
from rearing.study.engine.store import Store
from rearing.study.file.load import load_study
from rearing.study.steps.plan import make_plan

STUDY = """\
corpus: {{text: text.txt, validation_words: 1000, tokenizer: {{vocabulary: 16384, lowercase: true}}}}
conditions:
  original: []
  edited: [{edit}]
models: {{gram: {{type: ngram}}}}
"""


def run_through(folder, edit, steps):
    """The seconds that each of the named steps takes, with all before it done, and the peak memory."""
    (folder / "study.yaml").write_text(STUDY.format(edit=edit))
    plan, store = make_plan(load_study(folder / "study.yaml")), Store(folder / "out")
    store.folder.mkdir(exist_ok=True)
    plan = replace(plan, runs=[])
    sizes, done, seconds = [], threading.Event(), {}

    def watch():
        while not done.wait(0.25):
            sizes.append(resident())

    threading.Thread(target=watch, daemon=True).start()
    for name in steps:
        run_steps(plan.part(need for need, _ in plan.steps[name].needs.values()), store, jobs=1)
        start = time.perf_counter()
        run_steps(plan.part([name]), store, jobs=1)
        seconds[name] = time.perf_counter() - start
    run_steps(
        plan.part(name for name, step in plan.steps.items() if KINDS[step.kind].preparation), store, jobs=1
    )
    done.set()
    return seconds, max(sizes) / 1e9


def permute(paths, words, units):
    for unit in units:
        with tempfile.TemporaryDirectory() as scratch:
            written = write_text(paths, Path(scratch) / "text.txt", words)
            edit = f"{{permute: shuffle, unit: {unit}}}"
            seconds, memory = run_through(Path(scratch), edit, ["tokenize text", "edit edited"])
        own, baseline = seconds["edit edited"], seconds["tokenize text"]
        print(
            f"shuffling the {unit} of {written:,} words: {own:.0f} s, {own / baseline:.2f} times the "
            f"tokenizer's step, and {memory:.2f} GB at most",
            flush=True,
        )


def linearize(paths, words):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["REARING_PARSES"] = str(folder / "parses")
        written = write_text(paths, folder / "text.txt", words)
        start = time.perf_counter()
        for _ in Parser("en_core_web_sm", folder / "parses").parse(read_lines(folder / "text.txt")):
            pass
        parsing = time.perf_counter() - start
        cache = sum(file.stat().st_size for file in (folder / "parses").rglob("*.arrow"))
        seconds, _ = run_through(folder, "{linearize: longest-first}", ["edit edited"])
    own = seconds["edit edited"]
    print(
        f"linearizing {written:,} words: {own:.0f} s, {own / parsing:.2f} times their parse, "
        f"whose cache has {cache / written:.0f} bytes a word",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("text", nargs="*", type=Path, default=[Path("../shared/data/english")])
    parser.add_argument("--words", type=int, default=10_000_000, help="to permute")
    parser.add_argument("--units", nargs="+", default=["words", "tokens"])
    parser.add_argument("--parsed", type=int, default=300_000, help="words to linearize, or 0")
    arguments = parser.parse_args()
    permute(arguments.text, arguments.words, arguments.units)
    if arguments.parsed:
        linearize(arguments.text, arguments.parsed)
