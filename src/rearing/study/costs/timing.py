"""Timing a few real steps of each model, in a worker like those that will train it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import torch

from rearing.corpus.formats.utterances import read_utterances
from rearing.languages.categorial.sampling.generate import generate
from rearing.models.build import build
from rearing.models.device import advice_on_memory, choose_device
from rearing.models.loss import summed_loss
from rearing.models.network import Network
from rearing.scoring.measures.perplexity import sentence_losses
from rearing.study.engine.plan import Plan
from rearing.study.file.corpus import GrammarCorpus, TextCorpus
from rearing.study.file.load import Study
from rearing.study.planning.languages import study_grammar
from rearing.study.planning.text import READ_TEXT
from rearing.tokens import Tokens
from rearing.training.batches import Batches
from rearing.training.run import Run, batch_parts
from rearing.training.schedule import Progress
from rearing.training.settings import Training

_SECONDS = 0.4
_TOKENS_A_WORD = 1.45  # English, under a BPE of some thousands of types.
_TOKENS_AN_ITEM = 12
_LONGEST_TIMED = 256
_SAMPLE_UTTERANCES = 20_000
# A step costs about 6 operations for each parameter and token. A CPU times a dearer one on part of its batch.
_MAX_OPERATIONS = 1e11


@dataclass(frozen=True)
class CorpusCost:
    seconds: float  # To make one condition.
    disk: int
    item_rows: int


@dataclass(frozen=True)
class Timing:
    """Times are in seconds."""

    parameters: int
    sequences: int  # In an epoch.
    batches: int
    epoch: float
    validation: float
    scoring: float
    memory: int


@dataclass(frozen=True)
class _Sample:
    """Random tokens in utterances of real lengths, and the sizes of what they stand for."""

    vocabulary: int
    lengths: np.ndarray
    train: float
    validation: float
    tested: float
    cost: CorpusCost


def measure(
    study: Study, plan: Plan, settings: dict[str, Training]
) -> tuple[CorpusCost, dict[str, Timing], int]:
    """The last is the number of GPUs that the study would use. The first of them is timed."""
    corpus, device = study.settings.corpus, choose_device(study.settings.device)
    assert corpus is not None
    rows = sum(test["items"] * test["alternatives"] for test in plan.tests.values())
    sample = (
        _text(corpus, plan, rows) if isinstance(corpus, TextCorpus) else _language(study, corpus, plan, rows)
    )
    stream = np.random.default_rng(0).integers(sample.vocabulary, size=sample.lengths.sum())
    tokens = Tokens.of(stream, sample.lengths)
    with advice_on_memory():
        timings = {
            model: _time(build(study.network(model), sample.vocabulary), training, tokens, sample, device)
            for model, training in settings.items()
        }
    return sample.cost, timings, torch.cuda.device_count() if device == "cuda" else 0


def _language(study: Study, corpus: GrammarCorpus, plan: Plan, rows: int) -> _Sample:
    started = time.perf_counter()
    grammar = study_grammar(study, corpus)
    data = generate(grammar.language(next(iter(plan.conditions))), corpus.seed)
    sizes = {
        name: int(sentences.lengths.sum()) + len(sentences.lengths) for name, sentences in data.sets.items()
    }
    cost = CorpusCost(time.perf_counter() - started, 11 * sum(sizes.values()) * len(plan.conditions), rows)
    train, validation = sizes.pop("train"), sizes.pop("validation")
    lengths = data.sets["train"].lengths[:_SAMPLE_UTTERANCES] + 1
    tested = sum(sizes.values()) + _TOKENS_AN_ITEM * rows
    return _Sample(len(grammar.vocabulary) + 1, lengths, train, validation, tested, cost)


def _text(corpus: TextCorpus, plan: Plan, rows: int) -> _Sample:
    files = [Path(path) for path in plan.steps[READ_TEXT].files["text"]]
    words = np.fromiter(
        (
            len(utterance.text.split())
            for utterance in read_utterances(files, corpus.split_sentences, corpus.column)
        ),
        np.int32,
    )
    total = int(words.sum(dtype=np.int64))
    train = min(total, corpus.train_words or total) * _TOKENS_A_WORD
    validation = min(total, corpus.validation_words) * _TOKENS_A_WORD
    lengths = np.ceil(np.random.default_rng(0).choice(words, _SAMPLE_UTTERANCES) * _TOKENS_A_WORD).astype(int)
    cost = CorpusCost(0.0, int(8 * train + 4 * train / lengths.mean() * len(plan.conditions)), rows)
    return _Sample(corpus.tokenizer.vocabulary, lengths, train, validation, _TOKENS_AN_ITEM * rows, cost)


def _time(network: Network, training: Training, tokens: Tokens, sample: _Sample, device: str) -> Timing:
    parameters = sum(parameter.numel() for parameter in network.parameters())
    if training.sequences == "sentences":
        longest = min(_LONGEST_TIMED, network.max_length or _LONGEST_TIMED)
        tokens = Tokens.of(tokens.stored, np.minimum(tokens.lengths, longest))
    run, batches = Run(network, training, Progress(threads=0), device), Batches(tokens, training)
    affordable = max(1, int(_MAX_OPERATIONS / 6 / parameters / batches.counts.mean()))
    if (
        device != "cpu"
    ):  # A card's time is not in proportion to the batch, and whether it fits is worth knowing.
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
        for part in batch_parts(inputs, targets, training.accumulate, network.device):
            summed_loss(network, *part)
        return int((targets >= 0).sum())

    def score() -> int:
        rows, length = min(100, affordable), min(_TOKENS_AN_ITEM, network.max_length or _TOKENS_AN_ITEM)
        sentences = Tokens.from_lists([[1] * (length - 1)] * rows)
        sentence_losses(network, sentences, np.zeros(sample.vocabulary - 1, int))
        return sentences.size

    learning = _seconds_a_token(update, device)
    inputs, left_out = batches.arrays(epoch[0][:1])[0], max(0, len(epoch[0]) - affordable)
    left_out //= training.accumulate
    memory = psutil.Process().memory_info().rss + (left_out and left_out * _bytes_a_sequence(network, inputs))
    network.eval()
    scale = sample.train / tokens.size
    return Timing(
        parameters,
        sequences=max(1, round(len(batches.firsts) * scale)),
        batches=max(1, round(len(batches) * scale)),
        epoch=learning * sample.train,
        validation=_seconds_a_token(validate, device) * sample.validation,
        scoring=_seconds_a_token(score, device) * sample.tested,
        memory=memory,
    )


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
