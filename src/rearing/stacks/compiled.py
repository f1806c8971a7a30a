"""The kernels as differentiable functions of whole sequences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rearing.stacks.nondeterministic_tape import NondeterministicTape
from rearing.stacks.superposition_tape import SuperpositionTape

Tape = SuperpositionTape | NondeterministicTape


class Superposition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, actions: Tensor, pushed: Tensor) -> Tensor:
        batch, steps, width = pushed.shape
        ctx.tape = SuperpositionTape(batch, steps, width, pushed.detach().numpy().dtype)
        return _play(ctx.tape, actions, pushed, width)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_readings: Tensor) -> tuple[Tensor, ...]:
        return _rewind(ctx.tape, d_readings, 3, d_readings.shape[2])


class Nondeterministic(torch.autograd.Function):
    """Gives the readings flattened, as [batch, steps + 1, states * symbols * width]."""

    @staticmethod
    def forward(
        ctx: Any, logits: Tensor, pushed: Tensor, bottom: Tensor, states: int, symbols: int
    ) -> Tensor:
        batch, steps, width = pushed.shape
        ctx.tape = NondeterministicTape(batch, steps, bottom.detach().numpy(), states, symbols)
        ctx.moves, ctx.width = logits.shape[2], width
        readings = _play(ctx.tape, logits, pushed, states * symbols * width)
        readings[:, 0, :width] = bottom
        return readings

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_readings: Tensor) -> tuple[Tensor | None, ...]:
        d_logits, d_pushed = _rewind(ctx.tape, d_readings, ctx.moves, ctx.width)
        d_bottom = d_readings[:, 0, : ctx.width].sum(0).add_(torch.from_numpy(ctx.tape.d_bottom))
        return d_logits, d_pushed, d_bottom, None, None


def _play(tape: Tape, moves: Tensor, pushed: Tensor, reading_width: int) -> Tensor:
    controls = torch.cat([moves.transpose(0, 1), pushed.transpose(0, 1)], 2).contiguous().numpy()
    steps, batch, _ = controls.shape
    readings = np.zeros((steps + 1, batch, reading_width), controls.dtype)
    for t in range(1, steps + 1):
        tape.forward(t, controls[t - 1], readings[t])
    return torch.from_numpy(np.ascontiguousarray(readings.swapaxes(0, 1)))


def _rewind(tape: Tape, d_readings: Tensor, moves: int, width: int) -> tuple[Tensor, ...]:
    d_out = d_readings.transpose(0, 1).contiguous().numpy()
    steps, batch = len(d_out) - 1, len(d_readings)
    d_controls = np.empty((steps, batch, moves + width), d_out.dtype)
    for t in range(steps, 0, -1):
        tape.backward(t, d_out[t], d_controls[t - 1])
    return torch.from_numpy(d_controls).transpose(0, 1).split([moves, width], 2)
