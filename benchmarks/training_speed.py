"""Training speed of the nine stack models on one thread, against rau and against their plain PyTorch forms.

    python -m venv .venv-peer
    .venv-peer/bin/pip install -c constraints.txt -r benchmarks/peer-requirements.txt
    python benchmarks/training_speed.py

A step is forward, backward, clipping and Adam, with dropout. All contestants take turns, round after round,
and a ratio is the median of the rounds' own ratios, so that a drift in the machine's speed cancels.
Times are CPU time. Tokens count the end of each sentence.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path

from rearing.models.architectures import architecture

HERE = Path(__file__).parent
VOCABULARY, WORDS, BATCHES = 1400, 8, (128, 32)
MODELS = list(product(("rnn", "lstm", "transformer"), ("none", "superposition", "nondeterministic")))
MATRIX = 768
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def settings_of(kind, stack):
    return architecture({"type": kind, "stack": stack})


@cache
def job(fastest, *arguments):
    """A model's training step, or with no arguments one large matrix product."""
    import torch

    from rearing.models.device import choose_precision, in_precision
    from rearing.models.loss import summed_loss
    from rearing.training.optimizer import Optimizer

    torch.manual_seed(1)
    if not arguments:
        left, right, out = torch.randn(3, MATRIX, MATRIX)
        return lambda: torch.mm(left, right, out=out)
    kind, stack, sentences = arguments
    network = settings_of(kind, stack).build(VOCABULARY)
    optimizer = Optimizer(network, clip=10)
    tokens = torch.nn.functional.pad(torch.randint(1, VOCABULARY, (sentences, WORDS)), (1, 1))

    precision = choose_precision(fastest or "float32", "cpu", fastest=True)

    def step():
        with in_precision(precision, "cpu", bool(fastest)):
            loss = summed_loss(network, tokens[:, :-1], tokens[:, 1:])
        (loss / sentences).backward()
        optimizer.step(1e-3)

    return step


def serve(form, fastest):
    if form == "plain":
        from rearing.models.kernels import suitability
        from rearing.stacks import compiling

        suitability.MAX_THREADS = 0
        compiling.kernels_take = lambda *tensors: False  # Before any network's module imports it.
    for line in sys.stdin:
        request = json.loads(line)
        step = job(fastest, *request["arguments"])
        times = []
        for _ in range(request["steps"]):
            start = time.process_time()
            step()
            times.append(time.process_time() - start)
        print(json.dumps(times), flush=True)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def start(*command):
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | ONE_THREAD)


def measure(worker, arguments, steps):
    """The median seconds of some steps, after one more that warms the cache."""
    print(json.dumps({"arguments": arguments, "steps": steps + 1}), file=worker.stdin, flush=True)
    return statistics.median(json.loads(worker.stdout.readline())[1:])


def median_ratio(above, below):
    return statistics.median(first / second for first, second in zip(above, below, strict=True))


def flops(kind, stack, sentences):
    """Of the products with weight matrices: 2 forward and 4 backward for each weight and each use of it.

    Attention scores and the stacks themselves count for nothing, so the share of the rate is understated.
    """
    settings = settings_of(kind, stack)
    width = settings.width_for(VOCABULARY)
    control = (settings.action_count + settings.stack_width) * width * (stack != "none")
    if kind == "transformer":
        mixers = [
            control + settings.reading_width * width if settings.has_stack(n + 1) else 4 * width**2
            for n in range(settings.layers)
        ]
        return 6 * sentences * (WORDS + 1) * (VOCABULARY * width + sum(mixers) + len(mixers) * 4 * width**2)
    gates = width * (4 if kind == "lstm" else 1)
    body = gates * 2 * (settings.layers * width + settings.reading_width) + control
    return 6 * sentences * (WORDS * body + (WORDS + 1) * VOCABULARY * (width + settings.reading_width))


def main(peer, rounds, fastest):
    workers = {
        "fast": start(
            sys.executable, __file__, "--serve", "fast", *(["--fastest", fastest] if fastest else [])
        ),
        "plain": start(sys.executable, __file__, "--serve", "plain"),
    }
    if peer.exists():
        workers["rau"] = start(peer, HERE / "training_speed_peer.py")
    else:
        print(f"{peer} is missing, so every baseline is the plain form.\n")
    baselines = {stack: "rau" if stack == "none" and "rau" in workers else "plain" for _, stack in MODELS}
    times = defaultdict(list)
    for _ in range(rounds):
        for batch, (kind, stack) in product(BATCHES, MODELS):
            times["matrix"].append(measure(workers["fast"], [], 1))
            times["fast", kind, stack, batch].append(measure(workers["fast"], [kind, stack, batch], 3))
            arguments, steps = [kind, stack, batch], 1
            if baselines[stack] == "rau":
                width = settings_of(kind, stack).width_for(VOCABULARY)
                arguments, steps = [kind, width, VOCABULARY, batch, WORDS], 3
            times["baseline", kind, stack, batch].append(measure(workers[baselines[stack]], arguments, steps))
    last_words = {name: worker.communicate()[0] for name, worker in workers.items()}

    median = {key: statistics.median(values) for key, values in times.items()}
    rate = 2 * MATRIX**3 / median["matrix"]
    print("| model | stack | sentences | tokens/s | baseline | its tokens/s | speed-up ", end="")
    print("| time against no stack | share of matrix rate |\n|---|---|--:|--:|---|--:|--:|--:|--:|")
    for batch, (kind, stack) in product(BATCHES, MODELS):
        ours, theirs = median["fast", kind, stack, batch], median["baseline", kind, stack, batch]
        tokens = batch * (WORDS + 1)
        rounds_of_ours = times["fast", kind, stack, batch]
        speed_up = median_ratio(times["baseline", kind, stack, batch], rounds_of_ours)
        stack_cost = median_ratio(rounds_of_ours, times["fast", kind, "none", batch])
        twin = "" if stack == "none" else f"{stack_cost:.2f}×"
        print(
            f"| {kind} | {stack} | {batch} | {tokens / ours:,.0f} | {baselines[stack]} "
            f"| {tokens / theirs:,.0f} | {speed_up:.1f}× | {twin} "
            f"| {flops(kind, stack, batch) / ours / rate:.0%} |"
        )
    print(f"\nMatrix rate: {rate / 1e9:.0f} GFLOP/s (float32 `torch.mm`, {MATRIX} square).")
    print(f"Peak memory of the one worker that trained all nine: {int(last_words['fast']) / 1e6:.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", type=Path, default=HERE.parent / ".venv-peer/bin/python")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--serve", choices=["fast", "plain"], help=argparse.SUPPRESS)
    parser.add_argument(
        "--fastest", choices=["auto", "float32"], help="`products: fastest`, in this precision"
    )
    options = parser.parse_args()
    if options.serve:
        serve(options.serve, options.fastest)
    else:
        main(options.peer, options.rounds, options.fastest)
