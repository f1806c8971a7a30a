"""Time the compiled stacks against their plain PyTorch forms: forward and backward, float32, one thread."""

import time
from functools import partial

import torch

from rearing import stacks
from rearing.stacks import plain
from rearing.stacks.memory import move_count

SHAPES = [(128, 8), (32, 8), (32, 32), (8, 128)]  # (sequences, steps)
ROUNDS = 3


def seconds(function, inputs):
    """Mean CPU time of a call and its backward pass, over a fifth of a second or more."""
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < 0.2:
        readings = function(*inputs)
        torch.autograd.grad(readings, inputs, readings.detach())
        calls += 1
    return spent / calls


def cases():
    for batch, steps in SHAPES:
        inputs = torch.randn(batch, steps, move_count(3, 3)), torch.rand(batch, steps, 5), torch.rand(5)
        forms = [partial(module.nondeterministic, states=3, symbols=3) for module in (plain, stacks)]
        yield "nondeterministic", forms, inputs
    for batch, steps in SHAPES:
        inputs = torch.randn(batch, steps, 3).softmax(2), torch.rand(batch, steps, 50)
        yield "superposition", [plain.superposition, stacks.superposition], inputs


def main():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print("| stack | sequences | steps | PyTorch, ms | kernel, ms | speed-up |\n|---|---|---|---|---|---|")
    for name, forms, inputs in cases():
        inputs = [tensor.requires_grad_() for tensor in inputs]
        rounds = [[seconds(form, inputs) for form in forms] for _ in range(ROUNDS)]
        slow, fast = map(min, zip(*rounds, strict=True))  # The best round, so compiling is left out.
        batch, steps, _ = inputs[0].shape
        print(f"| {name} | {batch} | {steps} | {slow * 1e3:.2f} | {fast * 1e3:.2f} | {slow / fast:.1f}× |")


if __name__ == "__main__":
    main()
