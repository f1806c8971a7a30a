"""Time the pseudo-log-likelihood of BLiMP's pairs under a pretrained masked model, against minicons.

Both score the same sentences on one thread, and their scores must agree. minicons gets them in order of
length, so that it pads little. Times are processor seconds, without loading.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from minicons.scorer import MaskedLMScorer

from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.items.suite import whole_texts
from rearing.scoring.measures.variants import score_items
from rearing.scoring.scorers.pretrained.load import load_pretrained


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def by_minicons(scorer, texts, size):
    scores = []
    for first in range(0, len(texts), size):
        scores += scorer.sequence_score(
            texts[first : first + size], lambda values: values.sum().item(), PLL_metric="within_word_l2r"
        )
    return np.array(scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("items", type=Path, help="a file of BLiMP")
    parser.add_argument("--model", default="distilbert/distilbert-base-uncased")
    parser.add_argument("--pairs", type=int, default=32)
    parser.add_argument("--batches", type=int, nargs="+", default=[2, 8], help="sentences, for minicons")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    items = read_test(Items(items=str(arguments.items)), Path).items[: 2 * arguments.pairs]
    items = items.assign(target=whole_texts(items), prefix="")

    model, scorer = load_pretrained(arguments.model), MaskedLMScorer(arguments.model)
    scorer.tokenizer.batch_encode_plus = scorer.tokenizer.__call__  # Its name before transformers 5.
    by_minicons(scorer, list(items["target"][:1]), 1)  # A first call is slower. Ours is made in loading.
    scores, ours = timed(score_items, model, items)
    scores = scores.assign(text=items["target"]).sort_values("tokens")
    print(
        f"{arguments.model}: {len(scores)} sentences, {scores['tokens'].sum()} tokens. We take {ours:.1f} s."
    )
    for size in arguments.batches:
        theirs, seconds = timed(by_minicons, scorer, list(scores["text"]), size)
        difference = np.abs(theirs - scores["logprob"]).max()
        assert difference < 1e-3, f"the scores differ by {difference} nats"
        print(
            f"minicons in batches of {size}: {seconds:.1f} s, {seconds / ours:.2f}×, within {difference:.0e}."
        )


if __name__ == "__main__":
    main()
