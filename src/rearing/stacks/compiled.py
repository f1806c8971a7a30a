"""The kernels as differentiable functions of whole sequences."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rearing.stacks.nondeterministic_tape import NondeterministicTape
from rearing.stacks.superposition_tape import SuperpositionTape


class Superposition(torch.autograd.Function):
    """Takes and gives what `functions.superposition` does."""

    @staticmethod
    def forward(ctx: Any, actions: Tensor, pushed: Tensor) -> Tensor:
        """Runs all the steps, and keeps their tape."""
        batch, steps, width = pushed.shape
        controls = torch.cat([actions.transpose(0, 1), pushed.transpose(0, 1)], 2).contiguous().numpy()
        readings = np.zeros((steps + 1, batch, width), controls.dtype)
        ctx.tape = SuperpositionTape(batch, steps, width, controls.dtype)
        for t in range(steps):
            ctx.tape.forward(t, controls[t], readings[t + 1])
        return torch.from_numpy(np.ascontiguousarray(readings.swapaxes(0, 1)))

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_readings: Tensor) -> tuple[Tensor, ...]:
        """The gradients of the actions and the pushed vectors."""
        d_out = d_readings[:, 1:].transpose(0, 1).contiguous().numpy()
        steps, batch, width = d_out.shape
        d_controls = np.empty((steps, batch, 3 + width), d_out.dtype)
        for t in reversed(range(steps)):
            ctx.tape.backward(t, d_out[t], d_controls[t])
        return torch.from_numpy(d_controls).transpose(0, 1).split([3, width], 2)


class Nondeterministic(torch.autograd.Function):
    """Gives the readings flattened, as [batch, steps + 1, states * symbols * width]."""

    @staticmethod
    def forward(
        ctx: Any, logits: Tensor, pushed: Tensor, bottom: Tensor, states: int, symbols: int
    ) -> Tensor:
        """Runs all the steps, and keeps their tape."""
        batch, steps, width = pushed.shape
        readings = pushed.new_zeros(batch, steps + 1, states * symbols * width)
        readings[:, 0, :width] = bottom
        ctx.shapes = logits.shape, pushed.shape
        ctx.tape = NondeterministicTape(batch, steps, bottom.numpy(), states, symbols)
        ctx.tape.forward(0, logits.numpy(), pushed.numpy(), readings.numpy()[:, 1:])
        return readings

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_readings: Tensor) -> tuple[Tensor | None, ...]:
        """The gradients of the logits, the pushed vectors and the bottom."""
        d_logits, d_pushed = (d_readings.new_empty(shape) for shape in ctx.shapes)
        ctx.tape.backward(0, d_readings.numpy()[:, 1:], d_logits.numpy(), d_pushed.numpy())
        d_bottom = d_readings[:, 0, : d_pushed.shape[2]].sum(0).add_(torch.from_numpy(ctx.tape.d_bottom))
        return d_logits, d_pushed, d_bottom, None, None
