"""Sampling weighted rules, and the inside algorithm beside NLTK's InsideChartParser, in CPU time."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from math import log
from pathlib import Path

import nltk
import numpy as np

from rearing.inputs.published.datasets import data_path
from rearing.languages.drawn import Sentences
from rearing.languages.weighted.language import Language
from rearing.languages.weighted.reading.files import read_file
from rearing.languages.weighted.reading.load import make_grammar
from rearing.languages.weighted.rules import Word
from rearing.languages.weighted.sampling.sampler import Sampler


def nltk_parser(language):
    productions = []
    for rule in language.rules:
        right = [part.text if isinstance(part, Word) else nltk.Nonterminal(part) for part in rule.right]
        productions.append(nltk.ProbabilisticProduction(nltk.Nonterminal(rule.left), right, prob=rule.weight))
    return nltk.InsideChartParser(nltk.PCFG(nltk.Nonterminal(language.grammar.start), productions))


def time_inside(path, count, longest):
    """NLTK lists every tree, so it is given short sentences. Each side has its grammar ready."""
    grammar = make_grammar(read_file(path), sentences={"test": count}, lengths=(1, longest))
    language = Language(grammar, grammar.codes[0])
    sampler, parser = Sampler(language), nltk_parser(language)
    sentences = sampler.sample(0).sets["test"]
    language.logprobs(sentences)  # Which loads the compiled code.

    repeated = Sentences.join([sentences] * 100)
    started = time.process_time()
    ours = language.logprobs(repeated)[:count]
    our_time = (time.process_time() - started) / 100
    started = time.process_time()
    lines = sentences.lines(sampler.vocabulary)
    theirs = [log(sum(tree.prob() for tree in parser.parse(line.split()))) for line in lines]
    their_time = time.process_time() - started
    print(
        f"inside, {count} sentences of up to {longest} words: {our_time * 1000:.1f} ms against NLTK's "
        f"{their_time:.1f} s, {their_time / our_time:,.0f} times as fast; "
        f"the log-probabilities differ by at most {np.abs(ours - theirs).max():.0e}"
    )


def time_sampling(path, count):
    """The whole command, from starting Python to the written files."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["grammar", "sample", path, "--count", str(count), "--out", folder]
        subprocess.run([sys.executable, "-m", "rearing", *command], check=True, capture_output=True)
        with (Path(folder) / "train.txt").open() as lines:
            lengths = np.fromiter((line.count(" ") + 1 for line in lines), int)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"sample, {len(lengths):,} sentences of {lengths.mean():.2f} words on average and up to "
        f"{lengths.max()}: {used.ru_utime + used.ru_stime:.1f} s, {used.ru_maxrss / 1024:.0f} MB at peak"
    )


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("rules", nargs="?", type=Path, help="by default data:pcfg/base-grammar.gr")
    options.add_argument("--sentences", type=int, default=1_000_000)
    options.add_argument("--parsed", type=int, default=100)
    options.add_argument("--longest", type=int, default=15)
    arguments = options.parse_args()
    rules = arguments.rules or data_path("data:pcfg/base-grammar.gr")
    time_inside(rules, arguments.parsed, arguments.longest)
    time_sampling(rules, arguments.sentences)
