"""Training speed of a small OPT, against the Hugging Face Trainer at equal settings.

    python benchmarks/opt_speed.py

Both start from the same weights and train on the same blocks of random tokens, each through its whole loop:
batching, forward, backward, clipping, AdamW and a linear decay. The first updates are not timed, nor are
validation and saving. The two take turns, and each figure is the median over rounds.
"""

import argparse
import statistics
import tempfile
import time

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from rearing.models.architectures import OptSettings
from rearing.tokens import Tokens
from rearing.training.loop import train
from rearing.training.settings import Training

VOCABULARY, BLOCK, BATCH, RATE, UNTIMED = 4096, 64, 16, 3e-3, 3
MODELS = [
    OptSettings(type="opt", width=64, heads=2, dropout=0, positions=BLOCK),
    OptSettings(type="opt", width=128, heads=4, dropout=0.1, positions=BLOCK),
]


def ours(model, stream, tick):
    text, validation = Tokens.of(stream, np.array([len(stream)])), Tokens.from_lists([[1]])
    settings = Training(
        block_length=BLOCK, batch_tokens=BLOCK * BATCH, learning_rate=RATE, validate_every=10**9
    )
    train(lambda: model.build(VOCABULARY), text, validation, settings, 1, on_update=lambda *_: tick())


def trainer(model, stream, tick):
    class Clock(TrainerCallback):
        def on_step_end(self, *_, **__):
            tick()

    torch.manual_seed(1)
    network = model.build(VOCABULARY).causal_lm
    blocks = [{"input_ids": row, "labels": row} for row in torch.from_numpy(stream).view(-1, BLOCK)]
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            per_device_train_batch_size=BATCH,
            learning_rate=RATE,
            num_train_epochs=1,
            use_cpu=True,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        loop = Trainer(network, arguments, train_dataset=blocks, callbacks=[Clock()])
        loop.remove_callback(PrinterCallback)
        loop.train()


def tokens_a_second(contestant, model, updates, clock):
    stream = np.random.default_rng(0).integers(VOCABULARY, size=(UNTIMED + updates + 1) * BATCH * BLOCK)
    ticks = []
    contestant(model, stream, lambda: ticks.append(clock()))
    return updates * BATCH * BLOCK / (ticks[UNTIMED + updates - 1] - ticks[UNTIMED - 1])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--updates", type=int, default=40)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    threadpool_limits(options.threads)
    # On one thread CPU time is the wall time of an idle machine, and is less moved by a busy one.
    clock = time.process_time if options.threads == 1 else time.perf_counter
    print("| width | dropout | tokens/s | the Trainer's | speed-up |\n|--:|--:|--:|--:|--:|")
    for model in MODELS:
        rounds = [
            [tokens_a_second(contestant, model, options.updates, clock) for contestant in (ours, trainer)]
            for _ in range(options.rounds)
        ]
        own, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {model.width} | {model.dropout:g} | {own:,.0f} | {theirs:,.0f} | {own / theirs:.2f}× |")


if __name__ == "__main__":
    main()
