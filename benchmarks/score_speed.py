"""Time the scoring of the 2,027 AANN items with GPT-2, against minicons in batches.

We score every item. minicons scores a seeded sample at its best batch size, in order of length so that it
pads little, and its time is scaled by padded tokens. Both have the same threads, and their scores
must agree.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from minicons.scorer import IncrementalLMScorer

from rearing.scoring.items.read import read_test
from rearing.scoring.items.settings import Items
from rearing.scoring.measures.variants import encode_items, score_items
from rearing.scoring.scorers.pretrained.load import load_pretrained

BATCH_SIZES = [32, 64, 128, 256]
TEST = {
    "items": "aann_corruption.csv.gz",
    "id": "idx",
    "good": "construction",
    "bad": ["order_swap", "no_article", "no_modifier", "no_numeral"],
    "sentence": "sentence",
    "join": {
        "slots": {"table": "aanns_good.csv.gz", "on": "idx"},
        "ratings": {"table": "mturk_ratings_20231004.csv.gz", "on": "sentence"},
    },
    "where": {"answer": {"above": 7}},
    "exclude": ["396", "1214"],
}


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def by_minicons(scorer, rows, size):
    scores = []
    for first in range(0, len(rows), size):
        batch = rows[first : first + size]
        # With no prefix there is nothing to join, so no space goes before the target.
        spaces = [" " if prefix else "" for prefix in batch["prefix"]]
        scores += scorer.conditional_score(
            list(batch["prefix"]), list(batch["target"]), spaces, lambda x: x.sum().item(), bos_token=True
        )
    return np.array(scores)


def padded_tokens(rows, size):
    """A sample pads more than the whole does, which must not count against minicons."""
    lengths = np.sort(rows["tokens"])
    return sum(len(batch) * batch[-1] for batch in np.split(lengths, range(size, len(lengths), size)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stimuli", type=Path, default=Path("../shared/data/aann/stimuli"))
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--sample", type=int, default=768, help="variants that minicons scores")
    parser.add_argument("--first", type=int, help="only so many variants in all, for a trial")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    items = read_test(Items.model_validate(TEST), arguments.stimuli.joinpath).items[: arguments.first]

    scorer, their_loading = timed(IncrementalLMScorer, arguments.model)
    model, our_loading = timed(load_pretrained, arguments.model)
    sequences = [model.start + one.prefix + one.target for one in encode_items(model.tokenizer, items)]
    prefixes = {sequence[:end] for sequence in sequences for end in range(1, len(sequence))}
    scores, ours = timed(score_items, model, items)

    items = items.assign(tokens=list(map(len, sequences)), ours=scores["logprob"])
    sample = items.sample(min(arguments.sample, len(items)), random_state=0).sort_values("tokens")
    print(
        f"{items['item'].nunique():,} items, {items['tokens'].sum():,} tokens, "
        f"{len(prefixes):,} prefixes to read; "
        f"{arguments.threads} threads. minicons is timed on {len(sample)} of {len(items):,} variants.\n"
        f"Loading is left out: {our_loading:.1f} s for us, {their_loading:.1f} s for minicons.\n\n"
        "| scorer | seconds for all | largest difference, nats |\n|---|---|---|"
    )
    by_minicons(scorer, sample[:16], 16)  # Its first call is slower.
    times = []
    for size in BATCH_SIZES:
        theirs, seconds = timed(by_minicons, scorer, sample, size)
        difference = np.abs(theirs - sample["ours"]).max()
        assert difference < 1e-3, f"the scores differ by {difference} nats"
        times.append(seconds * padded_tokens(items, size) / padded_tokens(sample, size))
        print(f"| minicons, batches of {size} | {times[-1]:.1f} | {difference:.1e} |", flush=True)
    print(f"| Rearing | {ours:.1f} | |\n\n{min(times) / ours:.1f}× minicons at its best batch size.")


if __name__ == "__main__":
    main()
