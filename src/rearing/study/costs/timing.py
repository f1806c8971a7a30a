"""Timing a few real steps of each model, in a worker like those that will train it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from typing import Literal

import numpy as np
import psutil
import torch

from rearing.models.architectures import Architecture
from rearing.models.device import advice_on_memory, choose_device, usable_cards
from rearing.models.network import Network
from rearing.models.objectives import Posed
from rearing.models.products import fastest_route
from rearing.scoring.measures.perplexity import sentence_losses
from rearing.study.costs.samples import TOKENS_AN_ITEM, Sample
from rearing.study.engine.store import Store
from rearing.study.steps.runs.precision import in_study_precision
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.run import Run, batch_loss
from rearing.training.schedule import Progress
from rearing.training.settings import Training, for_corpus

_SECONDS = 0.4
_LONGEST_TIMED = 256
# A step costs about 6 operations for each parameter and token. A CPU times a dearer one on part of its batch.
_MAX_OPERATIONS = 1e11


@dataclass(frozen=True)
class Timing:
    """Times are in seconds for each token."""

    parameters: int
    tokens_a_sequence: float
    tokens_a_batch: float
    learning: float
    validation: float
    scoring: float
    memory: int
    products: str  # How they were taken, in words.


def measure(
    fits: list[tuple[Architecture, Training, Sample]],
    asked: Literal["auto", "cpu", "cuda"],
    store: Store | None = None,
) -> tuple[list[Timing], int]:
    """A timing for each of these, on random tokens, and the number of GPUs, of which the first is timed.

    `store` is the study's, whose earlier fits may have settled the precision.
    """
    device, timings = choose_device(asked), []
    for network, training, sample in fits:
        training = for_corpus(training, round(sample.train))
        if store and device == "cpu":
            training = in_study_precision(training, store)
        stream = np.random.default_rng(0).integers(sample.vocabulary, size=sample.lengths.sum())
        with advice_on_memory():
            built = network.build(sample.vocabulary)
            timings.append(_time(built, training, Tokens.of(stream, sample.lengths), sample, device))
    return timings, usable_cards() if device == "cuda" else 0


def _time(network: Network, training: Training, tokens: Tokens, sample: Sample, device: str) -> Timing:
    parameters = sum(parameter.numel() for parameter in network.parameters())
    if training.sequences == "sentences":
        longest = min(_LONGEST_TIMED, network.max_length or _LONGEST_TIMED)
        tokens = Tokens.of(tokens.stored, np.minimum(tokens.lengths, longest))
    run, batches = Run(network, training, Progress(threads=0), device), Batches(tokens, training)
    affordable = max(1, int(_MAX_OPERATIONS / 6 / parameters / batches.counts.mean()))
    # A card's time is not in proportion to the batch, and whether the batch fits is worth knowing.
    if device != "cpu":
        affordable = len(batches.firsts)
    epoch = batches.epoch(0, 0)
    arrays = cycle([batches.arrays(sequences[:affordable]) for sequences in epoch[:50]])

    def update() -> int:
        inputs, targets = next(arrays)
        run.update(inputs, targets, 1e-6)
        return int((targets >= 0).sum())

    @torch.no_grad()
    def validate() -> int:
        inputs, targets = next(arrays)
        for part in Posed(inputs, targets).parts(training.accumulate):
            batch_loss(network, part)
        return int((targets >= 0).sum())

    def score() -> int:
        rows, length = min(100, affordable), min(TOKENS_AN_ITEM, network.max_length or TOKENS_AN_ITEM)
        sentences = Tokens.from_lists([[1] * (length - 1)] * rows)
        sentence_losses(network, sentences, np.zeros(sample.vocabulary - 1, int))
        return sentences.size

    learning = _seconds_a_token(update, device)
    inputs, left_out = batches.arrays(epoch[0][:1])[0], max(0, len(epoch[0]) - affordable)
    left_out //= training.accumulate
    memory = psutil.Process().memory_info().rss + (left_out and left_out * _bytes_a_sequence(network, inputs))
    network.eval()
    return Timing(
        parameters,
        tokens_a_sequence=tokens.size / len(batches.firsts),
        tokens_a_batch=tokens.size / len(batches),
        learning=learning,
        validation=_seconds_a_token(validate, device),
        scoring=_seconds_a_token(score, device),
        memory=memory,
        products=_products(run),
    )


def _products(run: Run) -> str:
    if run.device != "cpu":
        return f"{run.precision} on the GPU"
    if run.settings.products == "fastest" and fastest_route(run.precision) == "onednn":
        return "float32 by oneDNN"
    return run.precision


def _seconds_a_token(step: Callable[[], int], device: str) -> float:
    wait = torch.get_device_module(device).synchronize  # A GPU runs behind the calls that queue its work.
    step()  # The first one compiles kernels and allocates buffers.
    wait()
    started, tokens = time.perf_counter(), 0
    while time.perf_counter() - started < _SECONDS:
        tokens += step()
    wait()
    return (time.perf_counter() - started) / tokens


def _bytes_a_sequence(network: Network, inputs: np.ndarray) -> int:
    """What one more sequence makes the backward pass keep."""

    def kept(copies: int) -> int:
        sizes: dict[int, int] = {}

        def note(tensor: torch.Tensor) -> torch.Tensor:
            sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
            network.features(torch.from_numpy(inputs).repeat(copies, 1))
        return sum(sizes.values())

    return kept(2) - kept(1)
