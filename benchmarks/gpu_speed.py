"""Training speed on a GPU: each size of gpt, the 97M OPT and the nine small models, against its matrix rate.

    python benchmarks/gpu_speed.py

A step is a whole update of the training loop, with dropout, from token ids on the host. The matrix rate is
the best of a few large products in the precision of training. A step is counted as 6 operations for each
weight and token, plus causal attention for a gpt and OPT. The aim for OPT is 40%.
"""

import argparse
import time
from itertools import product

import numpy as np
import torch

from rearing.models.architectures import OptSettings, architecture
from rearing.models.architectures.gpt_sizes import SIZES
from rearing.models.device import choose_precision, device_name
from rearing.training.run import Run
from rearing.training.schedule import Progress
from rearing.training.settings import Training

OPT = OptSettings(type="opt", layers=12, width=768, heads=12)
SMALL = list(product(("rnn", "lstm", "transformer"), ("none", "superposition", "nondeterministic")))


def seconds_a_call(call, device, seconds):
    wait = torch.get_device_module(device).synchronize
    for _ in range(3):
        call()
    wait()
    started, calls = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        call()
        calls += 1
    wait()
    return (time.perf_counter() - started) / calls


def matrix_rate(size, device, precision):
    left, right, out = torch.randn(3, size, size, device=device, dtype=getattr(torch, precision))

    def multiply():
        torch.mm(left, right, out=out)
        torch.get_device_module(device).synchronize()  # Or thousands would be queued.

    return 2 * size**3 / min(seconds_a_call(multiply, device, 0.3) for _ in range(3))


def measure(settings, vocabulary, shape, options):
    """Tokens a second, and operations a token."""
    network = settings.build(vocabulary)
    training = Training(**settings.default_training(1), precision=options.precision)
    run = Run(network, training, Progress(1), options.device)
    inputs, targets = np.random.default_rng(0).integers(vocabulary, size=(2, *shape))
    seconds = seconds_a_call(lambda: run.update(inputs, targets, 1e-5), options.device, options.seconds)
    run.read_losses()  # Fails if they were not finite.
    named = network.named_parameters()
    operations = 6 * sum(each.numel() for name, each in named if each.ndim > 1 and "positions" not in name)
    if settings.type == "gpt":  # Its input embeddings are only looked up.
        operations -= 6 * network.embedding.numel()
    if settings.type in ("gpt", "opt"):
        operations += 6 * settings.layers * settings.width * shape[1]
    return inputs.size / seconds, operations


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--precision", choices=["auto", "float32", "bfloat16"], default="auto")
    parser.add_argument("--batch", type=int, default=32, help="OPT's blocks in a batch")
    parser.add_argument("--block", type=int, default=256, help="tokens in each")
    parser.add_argument("--matrix", type=int, default=8192, help="the side of the matrices")
    parser.add_argument("--seconds", type=float, default=5, help="for each model")
    parser.add_argument("--sizes", nargs="*", choices=SIZES, default=list(SIZES), help="of gpt")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        print("Skipped: there is no GPU.")
        return
    precision = choose_precision(options.precision, options.device)
    rate = matrix_rate(options.matrix, options.device, precision)
    print(f"{device_name(options.device)}, {precision}: matrix rate {rate / 1e12:.3g} TFLOP/s\n")
    print("| model | batch | tokens/s | share of matrix rate |\n|---|---|--:|--:|")
    jobs = [("opt, 97M", OPT, 16384, (options.batch, options.block))]
    for size in options.sizes:
        gpt = architecture({"type": "gpt", "size": size})
        own = gpt.default_training(1)
        shape = own["batch_tokens"] // own["block_length"], own["block_length"]
        jobs.append((f"gpt, {size}", gpt, 16384 if size == "base" else 4096, shape))
    for kind, stack in SMALL:
        jobs.append((f"{kind}, {stack}", architecture({"type": kind, "stack": stack}), 1400, (128, 9)))
    for name, settings, vocabulary, shape in jobs:
        speed, operations = measure(settings, vocabulary, shape, options)
        print(f"| {name} | {shape[0]} × {shape[1]} | {speed:,.0f} | {speed * operations / rate:.1%} |")


if __name__ == "__main__":
    main()
