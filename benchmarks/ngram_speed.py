"""Estimating a Kneser-Ney 4-gram, against nltk.lm; and the time, memory and disk for a whole corpus.

    python benchmarks/ngram_speed.py [TEXT...] [--words 1000000] [--order 4] [--only sample|whole]

On the sample, both start from lists of words, so numbering the words counts in our time. nltk.lm only counts
when it fits, and smooths at each query; our time includes the smoothing. The whole corpus is tokenized by a
byte-level BPE that is trained on the sample, and estimated in a new process, whose peak memory is its own.
"""

import argparse
import gc
import multiprocessing
import random
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

import numpy as np

from rearing.corpus.formats.utterances import read_utterances
from rearing.corpus.tokenizer import tokenize, train_bpe
from rearing.models.ngram import estimate, save_ngram
from rearing.tokens import Tokens, read_tokens, write_tokens


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def ours(sentences, order):
    numbers = {word: token for token, word in enumerate(dict.fromkeys(chain.from_iterable(sentences)), 1)}
    lengths = np.fromiter(map(len, sentences), np.int32)
    words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(sentences)), np.int32)
    tokens = Tokens.of(np.insert(words, np.cumsum(lengths), 0), lengths + 1)
    return timed(estimate, tokens, len(numbers) + 1, order)[1]


def theirs(sentences, order):
    from nltk.lm import KneserNeyInterpolated
    from nltk.lm.preprocessing import padded_everygram_pipeline

    model = KneserNeyInterpolated(order)
    model.fit(*padded_everygram_pipeline(order, sentences))
    return model


def on_sample(lines, order):
    sentences = [line.split() for line in lines]
    alone, fast = timed(ours, sentences, order)
    slow = timed(theirs, sentences, order)[1]
    gc.collect()
    words = sum(map(len, sentences))
    print(f"{words:,} words: nltk.lm {slow:.1f} CPU s, ours {fast:.2f} ({slow / fast:.0f} times)")
    print(f"  from numbered tokens, as in a study: {alone:.2f} ({slow / alone:.0f} times)", flush=True)


def on_whole(folder, vocabulary, order):
    tokens = read_tokens(folder / "corpus")
    ngram, seconds = timed(estimate, tokens, vocabulary, order)
    save_ngram(folder, ngram)
    # Linux only. getrusage would give the parent's peak, which a new process inherits.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    disk = sum(file.stat().st_size for file in folder.glob("*.npy"))
    print(f"{tokens.size:,} tokens, vocabulary {vocabulary:,}: {ngram.size:,} n-grams in {seconds:.1f} CPU s")
    print(f"  peak memory {peak / 1e9:.2f} GB, stored {disk / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "text", nargs="*", type=Path, default=[Path(__file__).parents[2] / "shared/data/english"]
    )
    parser.add_argument("--words", type=int, default=1_000_000)
    parser.add_argument("--order", type=int, default=4)
    parser.add_argument("--vocabulary", type=int, default=16_384)
    parser.add_argument("--only", choices=["sample", "whole"])
    options = parser.parse_args()

    lines = [utterance.text for utterance in read_utterances(options.text)]
    shuffled = random.Random(1).sample(lines, len(lines))
    totals = np.cumsum([len(line.split()) for line in islice(shuffled, options.words)])
    sample = shuffled[: totals.searchsorted(options.words) + 1]
    if options.only != "whole":
        on_sample(sample, options.order)
    if options.only != "sample":
        tokenizer = train_bpe(sample, options.vocabulary, lowercase=True)
        with tempfile.TemporaryDirectory() as folder:
            write_tokens(Path(folder) / "corpus", tokenize(tokenizer, lines))
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                pool.apply(on_whole, (Path(folder), tokenizer.get_vocab_size(), options.order))
                pool.close()
                pool.join()


if __name__ == "__main__":
    main()
