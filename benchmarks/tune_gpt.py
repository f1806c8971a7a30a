"""Trials of a gpt, each with some changes to a base, judged by validation loss and processor time.

    python benchmarks/tune_gpt.py ../shared/data/english "" "optimizer=adamw" "layers=3 width=64"

A change is KEY=VALUE, for a key of the network or of `training`, for `seed`, for `words` (how much text there
is to train on), or for one of the constants that PARTS lists. "" is the base itself. The base is
`size: tiny` on 2M words, under the changes of --base. No test set is ever read.
"""

import argparse
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import yaml
from gpt_trials import add_text_options, one_thread, open_text, processor, settings_of, timed_run

from rearing.models.architectures import GptSettings
from rearing.models.architectures.gpt_sizes import SIZES

PARTS = {
    "embedding_spread": "rearing.models.networks.gpt.EMBEDDING_SPREAD",
    "matrix_spread": "rearing.models.networks.gpt.MATRIX_SPREAD",
    "rotary_base": "rearing.models.networks.gpt.ROTARY_BASE",
    "chunk_rows": "rearing.models.sampled_loss.CHUNK_ROWS",
}
TOKENS_A_WORD = 1.545  # In the pilot's text.


def trial(changes, text):
    keys = {key: yaml.safe_load(value) for key, value in (change.split("=") for change in changes.split())}
    seed, corpus = keys.pop("seed", 1), text["pilot"]
    if "words" in keys:
        lines = np.searchsorted(text["all"].starts, keys.pop("words") * TOKENS_A_WORD)
        corpus = text["all"].edited(text["all"], np.arange(lines))
    network = {"type": "gpt", **SIZES[keys.pop("size", "tiny")]}
    network.update({key: keys.pop(key) for key in GptSettings.model_fields if key in keys})
    with ExitStack() as patches:
        for part in PARTS.keys() & keys.keys():
            patches.enter_context(patch(PARTS[part], keys.pop(part)))
        return timed_run(*settings_of(network, keys), corpus, text["validation"], seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_text_options(parser)
    parser.add_argument("trials", nargs="+", help="the changes of each trial")
    parser.add_argument("--base", default="", help="changes that all the trials share")
    options = parser.parse_args()
    one_thread()
    text = open_text(options.text, options.cache)
    print(f"{processor()}. Base: {options.base or 'tiny'}\n")
    print("| changes | tokens | seconds | validation loss |\n|---|--:|--:|--:|")
    for changes in options.trials:
        outcome = trial(f"{options.base} {changes}", text)
        print(f"| {changes} | {outcome.tokens:,} | {outcome.seconds:.0f} | {outcome.loss:.3f} |", flush=True)


if __name__ == "__main__":
    main()
