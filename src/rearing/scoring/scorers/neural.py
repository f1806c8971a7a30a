"""Trained networks under the scoring contract."""

from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from rearing.corpus.tokenizer import load_tokenizer
from rearing.files import read_json
from rearing.models.network import Network
from rearing.models.saved import load_network
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.logits import log_mass, logprobs, read_plainly
from rearing.scoring.scorers.unigram import unigram_logprobs
from rearing.scoring.scorers.unknown_words import within_rows
from rearing.tokens import BOUNDARY


def load_run(folder: Path, network: Network | None = None, device: str = "cpu") -> Model:
    """`network` is the run's own, if it is loaded already. If it is on a GPU, it stays there."""
    training = read_json(folder / "run.json")["training"]
    blocks = training["block_length"] if training["sequences"] == "blocks" else None
    unigram = unigram_logprobs(np.load(folder / "counts.npy"))
    tokenizer = load_tokenizer(folder / "tokenizer.json")
    network = network or load_network(folder)
    return network_model(network if device == "cpu" else network.to(device), tokenizer, blocks, unigram)


def network_model(
    network: Network, tokenizer: Tokenizer, block_length: int | None, unigram: np.ndarray | None = None
) -> Model:
    """`block_length` is None for a network that was trained on one utterance at a time."""

    def forward(inputs: Tensor, columns: int) -> Tensor:
        return network.logits(inputs.to(network.device))[:, -columns:]

    # A block starts anywhere, so only a boundary that the network reads tells it that an utterance starts.
    start = (BOUNDARY,) * (2 if block_length and network.own_start else 1)
    # Learned positions beyond a block's length were never trained.
    limit = network.max_length and min(network.max_length, block_length or network.max_length)
    read = partial(read_plainly, forward, network.vocabulary)
    scores, masses = partial(logprobs, read, network.device), partial(log_mass, read, network.device)
    model = Model(tokenizer, scores, start, BOUNDARY, limit, network.own_start, unigram, masses)
    return within_rows(model, network.vocabulary)
