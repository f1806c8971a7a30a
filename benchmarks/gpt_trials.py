"""What tune_gpt.py and gpt_targets.py share: their text, and one timed run of the training loop."""

import lzma
import platform
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from rearing.corpus.tokenizer import tokenize, train_bpe
from rearing.models.architectures import architecture
from rearing.tokens import read_tokens, write_tokens
from rearing.training.batches import Batches
from rearing.training.loop import train
from rearing.training.run import validation_loss
from rearing.training.settings import Training

VOCABULARY, VALIDATION_WORDS, PILOT_WORDS, UNTIMED = 4096, 50_000, 2_000_000, 2


@dataclass(frozen=True)
class Outcome:
    loss: float
    seconds: float
    tokens: int


def add_text_options(parser):
    parser.add_argument("text", type=Path, help="a folder of .txt.xz files, with a sentence on each line")
    parser.add_argument("--cache", type=Path, default=Path("runs/gpt-trials"), help="keeps the text's tokens")


def open_text(folder, cache):
    """Tokens of shuffled lines, in lower case: `validation`, a `pilot` of 2M words, and `all` to train on."""
    if not (cache / "all.lengths").exists():
        lines = []
        for path in sorted(folder.glob("*.txt.xz")):
            lines += filter(str.strip, lzma.decompress(path.read_bytes()).decode().split("\n"))
        lines = [lines[index] for index in np.random.default_rng(0).permutation(len(lines))]
        words = np.cumsum([len(line.split()) for line in lines])
        first, last = np.searchsorted(words, [VALIDATION_WORDS, VALIDATION_WORDS + PILOT_WORDS])
        tokenizer = train_bpe(lines[first:last], VOCABULARY, True)
        cache.mkdir(parents=True, exist_ok=True)
        for name, part in (
            ("validation", lines[:first]),
            ("pilot", lines[first:last]),
            ("all", lines[first:]),
        ):
            write_tokens(cache / name, tokenize(tokenizer, part))
    return {name: read_tokens(cache / name) for name in ("validation", "pilot", "all")}


def one_thread():
    torch.set_num_threads(1)
    threadpool_limits(1)


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(": ")[1] for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {torch.backends.cpu.get_cpu_capability()}"


def settings_of(network_keys, training_keys):
    """The network, and its own training under the keys that are given, as in a study."""
    network = architecture(network_keys)
    own = network.default_training(training_keys.get("epochs", 1))
    if "batch_tokens" in training_keys:
        own.pop("updates_wanted", None)
    return network, Training(**{**own, "validate_every": 10**9, **training_keys})


def held_out_loss(network, validation):
    """Always in blocks of 64, so that networks trained on longer ones do not gain by the measure."""
    return validation_loss(network, Batches(validation, Training(block_length=64, batch_tokens=1024)))


def timed_run(network, training, text, validation, seed=1):
    """Processor seconds are those of the updates. The first load kernels, so they count as any other."""
    ticks, one_line = [], validation.edited(validation, np.arange(1))
    trained = train(
        lambda: network.build(VOCABULARY),
        text,
        one_line,
        training,
        seed,
        on_update=lambda *_: ticks.append(time.process_time()),
    )
    seconds = (ticks[-1] - ticks[UNTIMED]) / (len(ticks) - 1 - UNTIMED) * len(ticks)
    return Outcome(held_out_loss(trained.network, validation), seconds, trained.progress.tokens)
