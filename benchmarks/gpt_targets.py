"""A gpt beside what it replaces, on one thread, in processor seconds.

    python benchmarks/gpt_targets.py ../shared/data/english pilot step muon trainer

pilot    `tiny` and the OPT of the preset aann-small, each for one pass over 2M words. Five minutes.
step     an update of `small`, against the same network in plain PyTorch with AdamW. A minute.
muon     our Muon against torch.optim.Muon. Seconds with bfloat16, and a minute without.
trainer  how soon a gpt reaches the loss of a 2 × 128 OPT after 12M tokens in the Hugging Face Trainer, at the
         best of three rates. About two hours.

Each gpt is measured in float32, and also in bfloat16 if the processor has it.
"""

import argparse
import resource
import statistics
import tempfile
import time
from unittest.mock import patch

import numpy as np
import torch
from gpt_trials import (
    VOCABULARY,
    add_text_options,
    held_out_loss,
    one_thread,
    open_text,
    processor,
    settings_of,
    timed_run,
)

from rearing.models.products import has_bfloat16
from rearing.training.batches import Batches
from rearing.training.muon import Muon, inner_matrices
from rearing.training.optimizer import Optimizer
from rearing.training.run import Run
from rearing.training.schedule import Progress
from rearing.training.settings import for_corpus

PRECISIONS = ["float32", "bfloat16"] if has_bfloat16() else ["float32"]
TINY, SMALL = {"type": "gpt", "size": "tiny"}, {"type": "gpt", "size": "small"}
OPT = {"type": "opt", "layers": 2, "width": 64, "heads": 2, "dropout": 0, "positions": 64}
OPT_TRAINING = {"block_length": 64, "batch_tokens": 1024, "learning_rate": 3e-3, "warmup": 200}
PRODUCTS = ("aten::mm", "aten::bmm", "aten::baddbmm", "mkldnn::_linear_pointwise")


def pilot(text, scale):
    budget = {"tokens": int(scale * text["pilot"].size)}
    contestants = {"opt": settings_of(OPT, {**OPT_TRAINING, **budget})}
    for precision in PRECISIONS:
        contestants[f"tiny, {precision}"] = settings_of(TINY, {"precision": precision, **budget})
    print("| model | seconds | validation loss |\n|---|--:|--:|")
    for name, (network, training) in contestants.items():
        outcome = timed_run(network, training, text["pilot"], text["validation"])
        print(f"| {name} | {outcome.seconds:.0f} | {outcome.loss:.3f} |", flush=True)


def step(text, scale):
    network, training = settings_of(SMALL, {})
    training = for_corpus(training, text["all"].size)
    batches = Batches(text["all"], training)
    batch = batches.arrays(batches.epoch(0, 0)[0])
    updates = {}
    for precision in PRECISIONS:
        for name, sample in (("sampled", training.output_sample), ("whole", None)):
            settings = training.model_copy(update={"precision": precision, "output_sample": sample})
            updates[f"{precision}, {name} output layer"] = _our_update(network, settings, batch)
    next(iter(updates.values()))()
    print(f"Peak memory after an update: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB\n")
    plain = "plain PyTorch, float32, AdamW alone"
    updates[plain] = _plain_update(network, batch)
    seconds = _median_seconds(updates, max(1, int(9 * scale)))
    print("| an update of small | tokens/s | speed-up | share outside products |\n|---|--:|--:|--:|")
    for name, update in updates.items():
        speed, outside = batch[0].size / seconds[name], _share_outside_products(update)
        print(f"| {name} | {speed:,.0f} | {seconds[plain] / seconds[name]:.2f}× | {outside:.0%} |")


def _our_update(network, training, batch):
    run = Run(network.build(VOCABULARY), training, Progress(1))
    return lambda: run.update(*batch, 1e-3)


def _plain_update(network, batch):
    """With no Muon, which flatters it: torch's takes far longer than ours without bfloat16."""
    built, (inputs, targets) = network.build(VOCABULARY), map(torch.from_numpy, batch)
    optimizer = torch.optim.AdamW(built.parameters(), fused=True)

    def update():
        with patch("rearing.models.kernels.suitability.MAX_THREADS", 0):
            logits = built.logits(inputs)
        torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=-1).backward()
        torch.nn.utils.clip_grad_norm_(built.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return update


def _median_seconds(calls, rounds):
    """They take turns, after two rounds that are not counted."""
    times = {name: [] for name in calls}
    for _ in range(2 + rounds):
        for name, call in calls.items():
            start = time.process_time()
            call()
            times[name].append(time.process_time() - start)
    return {name: statistics.median(each[2:]) for name, each in times.items()}


def _share_outside_products(update):
    """NumPy's products, which the profiler cannot see, are marked for it."""
    matmul = np.matmul

    def marked(*arguments, **keywords):
        with torch.profiler.record_function(PRODUCTS[0]):
            return matmul(*arguments, **keywords)

    with patch("numpy.matmul", marked), torch.profiler.profile() as profile:
        start = time.perf_counter()
        update()
        whole = time.perf_counter() - start
    inside = sum(event.self_cpu_time_total for event in profile.key_averages() if event.key in PRODUCTS)
    return 1 - inside / 1e6 / whole


def muon(text, scale):
    network = settings_of(SMALL, {})[0].build(VOCABULARY)
    network.embedding.requires_grad = network.output.requires_grad = False
    dtype = getattr(torch, PRECISIONS[-1])
    ours = Optimizer(network, muon=Muon(inner_matrices(network), 1.0, 0.85, 3, dtype))
    theirs = torch.optim.Muon(network.layers.parameters(), ns_steps=3)

    def on_noise(update):
        for parameter in network.layers.parameters():
            parameter.grad.copy_(noise[: parameter.numel()].view_as(parameter))
        update()

    noise = torch.randn(10**6)
    calls = {"ours": lambda: on_noise(lambda: ours.step(1e-3)), "torch's": lambda: on_noise(theirs.step)}
    for name, seconds in _median_seconds(calls, 1).items():
        print(f"Muon on small, {name}: {1000 * seconds:.0f} ms an update")


def trainer(text, scale):
    tokens = int(12e6 * scale)
    loss, seconds, rate = min(_in_the_trainer(text, tokens, rate) for rate in (1e-3, 2e-3, 4e-3))
    print(f"The Trainer's best rate is {rate:g}: a loss of {loss:.3f} after {seconds:.0f} s.\n")
    print("| model | tokens | seconds | validation loss | times as soon |\n|---|--:|--:|--:|--:|")
    # A run's rate cools towards its own end, so each length is a run of its own.
    shares = [0.33, 0.38, 0.44, 0.52, 0.62, 0.75, 1]
    for precision in reversed(PRECISIONS):
        for share in list(shares):
            settings = settings_of(TINY, {"precision": precision, "tokens": int(share * tokens)})
            ours = timed_run(*settings, text["all"], text["validation"])
            sooner = f"{seconds / ours.seconds:.1f}×" if ours.loss <= loss else "not reached"
            print(
                f"| tiny, {precision} | {ours.tokens:,} | {ours.seconds:.0f} | {ours.loss:.3f} | {sooner} |"
            )
            if ours.loss <= loss:
                break
            shares.remove(share)  # The slower precision need not try it.


def _in_the_trainer(text, tokens, rate):
    from transformers import PrinterCallback, Trainer, TrainingArguments

    torch.manual_seed(1)
    network = settings_of({**OPT, "width": 128, "heads": 4}, {})[0].build(VOCABULARY)
    rows = torch.from_numpy(text["all"].at(np.arange(tokens // 64 * 64))).view(-1, 64)
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            per_device_train_batch_size=32,
            learning_rate=rate,
            warmup_steps=200,
            num_train_epochs=1,
            use_cpu=True,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        loop = Trainer(
            network.causal_lm, arguments, train_dataset=[{"input_ids": r, "labels": r} for r in rows]
        )
        loop.remove_callback(PrinterCallback)
        start = time.process_time()
        loop.train()
        seconds = time.process_time() - start
    loss = held_out_loss(network, text["validation"])
    print(f"The Trainer at a rate of {rate:g}: a loss of {loss:.3f} after {seconds:.0f} s.", flush=True)
    return loss, seconds, rate


def main():
    targets = {target.__name__: target for target in (pilot, step, muon, trainer)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_text_options(parser)
    parser.add_argument("targets", nargs="+", choices=targets)
    parser.add_argument("--scale", type=float, default=1, help="a share of the work, to try the script")
    options = parser.parse_args()
    one_thread()
    text = open_text(options.text, options.cache)
    print(f"{processor()}, {'with' if has_bfloat16() else 'without'} bfloat16")
    for name in options.targets:
        print()
        targets[name](text, options.scale)


if __name__ == "__main__":
    main()
