"""Trained networks under the scoring contract."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from rearing.corpus.tokenizer import load_tokenizer
from rearing.errors import InputError
from rearing.files import read_json
from rearing.models.network import Network
from rearing.models.objectives import MASK, Way
from rearing.models.saved import load_network
from rearing.scoring.scorers.contract import Model
from rearing.scoring.scorers.logits import greedy, log_mass, logprobs, read_plainly
from rearing.scoring.scorers.masked import Filler, masked_model
from rearing.scoring.scorers.unigram import unigram_logprobs
from rearing.scoring.scorers.unknown_words import within_rows
from rearing.tokens import BOUNDARY


def load_run(
    folder: Path, network: Network | None = None, device: str = "cpu", way: Way | None = None
) -> Model:
    """`network` is the run's own, if it is loaded already. If it is on a GPU, it stays there.

    It is scored in the `way` that is given, or else in its objective's usual one.
    """
    record = read_json(folder / "run.json")
    training = record.get("read_as") or record["training"]
    blocks = training["block_length"] if training["sequences"] == "blocks" else None
    counts = folder / "counts.npy"  # What a Hugging Face model once read is not known.
    unigram = unigram_logprobs(np.load(counts)) if counts.exists() else None
    tokenizer = load_tokenizer(folder / "tokenizer.json")
    network = network or load_network(folder)
    network = network if device == "cpu" else network.to(device)
    way = way or network.objective.ways[0]
    if way not in network.objective.ways:
        raise InputError(
            f"this run's objective was {network.objective.type}, so it cannot be scored as {way}. "
            "Leave out --scored-as.",
            folder,
        )
    if way == "masked":
        return masked_network_model(network, tokenizer, blocks)
    starts_anywhere = training.get("starts_as", training["sequences"]) == "blocks"
    return network_model(network, tokenizer, blocks, unigram, starts_anywhere)


def masked_network_model(network: Network, tokenizer: Tokenizer, block_length: int | None) -> Model:
    """A text stands between two boundaries, as it did in training."""

    def forward(inputs: Tensor, columns: Tensor) -> Tensor:
        in_view = torch.full((len(inputs),), inputs.shape[1], device=network.device)
        features = network.features_with(inputs.to(network.device), in_view)
        return features[torch.arange(len(inputs)), columns - 1] @ network.output_weight().T

    filler = Filler(forward, (BOUNDARY,), (BOUNDARY,), MASK, network.vocabulary, network.device)
    return masked_model(filler, tokenizer, block_length or network.max_length, line_breaks=False)


def network_model(
    network: Network,
    tokenizer: Tokenizer,
    block_length: int | None,
    unigram: np.ndarray | None = None,
    starts_anywhere: bool | None = None,
) -> Model:
    """`block_length` is None for a network that was trained on one utterance at a time.

    `starts_anywhere` says whether it last learned from blocks, if `block_length` does not.
    """

    def forward(inputs: Tensor, columns: int) -> Tensor:
        return network.logits(inputs.to(network.device))[:, -columns:]

    # A block starts anywhere, so only a boundary that the network reads tells it that an utterance starts.
    starts_anywhere = bool(block_length) if starts_anywhere is None else starts_anywhere
    start = (network.boundary,) * (2 if starts_anywhere and network.own_start else 1)
    # Learned positions beyond a block's length were never trained.
    limit = network.max_length and min(network.max_length, block_length or network.max_length)
    read = partial(read_plainly, forward, network.vocabulary)
    scores, masses = partial(logprobs, read, network.device), partial(log_mass, read, network.device)
    model = Model(tokenizer, scores, start, network.boundary, limit, network.own_start, unigram, masses)
    model = replace(model, greedy=partial(greedy, network.stepper, network.device))
    return within_rows(model, network.vocabulary)
