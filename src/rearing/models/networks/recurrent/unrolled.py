"""The recurrence on a CPU, with back-propagation through time written out.

At these sizes autograd's bookkeeping and torch's elementwise operations cost more than the matrix products.
So each part keeps its whole history in NumPy arrays, and weight gradients are one product at the end.
Index t of a history belongs to the step that reads word t, counted from 0. `d_x` is the gradient of x.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from rearing.models.architectures.recurrent import RecurrentSettings
from rearing.models.networks.recurrent import kernels
from rearing.models.products import current_route, operand, product, taking
from rearing.stacks.nondeterministic_tape import NondeterministicTape
from rearing.stacks.superposition_tape import SuperpositionTape


class _Linear:
    """`inputs` [steps, batch, :] ends in a column of ones, so that the bias is one more row of the matrix."""

    def __init__(self, weight: np.ndarray, bias: np.ndarray, inputs: np.ndarray) -> None:
        self._weight, self._inputs = weight, inputs
        # Small products are up to a third faster if neither operand is transposed.
        self._matrix = np.empty((inputs.shape[2], len(bias)), bias.dtype)
        self._matrix[:-1], self._matrix[-1] = weight.T, bias
        self.outputs = np.empty((*inputs.shape[:2], len(bias)), bias.dtype)

    def forward(self, t: int) -> np.ndarray:
        return np.matmul(self._inputs[t], self._matrix, out=self.outputs[t])

    def start_backward(self) -> None:
        self.d_outputs = np.empty_like(self.outputs)
        self.d_inputs = np.zeros((self.outputs.shape[1], self._weight.shape[1]), self.outputs.dtype)

    def backward(self, t: int) -> None:
        np.matmul(self.d_outputs[t], self._weight, out=self.d_inputs)

    def gradients(self) -> list[np.ndarray]:
        inputs = self._inputs.reshape(-1, len(self._matrix))
        d_outputs = self.d_outputs.reshape(-1, len(self._weight))
        if current_route() == "bfloat16":  # Only this product's rounding is not carried through time.
            left, right = operand(torch.from_numpy(inputs)), operand(torch.from_numpy(d_outputs))
            d_matrix = product(left.T, right).numpy().T
        else:
            d_matrix = d_outputs.T @ inputs
        return [np.ascontiguousarray(d_matrix[:, :-1]), d_matrix[:, -1].copy()]


class _RnnLayer:
    """A row of `inputs` is [what is below; the state before the step; 1]."""

    def __init__(
        self, weight: np.ndarray, bias: np.ndarray, start: np.ndarray, steps: int, batch: int
    ) -> None:
        self.inputs = np.empty((steps + 1, batch, weight.shape[1] + 1), start.dtype)
        self.inputs[:, :, -1] = 1
        self.inputs[0, :, -1 - len(start) : -1] = start
        self.linear = _Linear(weight, bias, self.inputs[:-1])
        self._scratch = np.empty((batch, len(start)), start.dtype)

    def forward(self, t: int, mask: np.ndarray, above: np.ndarray) -> None:
        """Take a step, and write the new state, times the mask, in the first columns of `above`."""
        state = self._activate(t, self.linear.forward(t))
        kernels.send(state, mask, above, self.inputs[t + 1])

    def backward(self, t: int, mask: np.ndarray, d_above: np.ndarray) -> np.ndarray:
        """Returns the gradient of [what is below; the state before the step]."""
        kernels.collect(d_above, mask, self.linear.d_inputs, self._scratch)
        self._deactivate(t, self._scratch)
        self.linear.backward(t)
        return self.linear.d_inputs

    def _activate(self, t: int, gates: np.ndarray) -> np.ndarray:
        kernels.tanh(gates)
        return gates

    def _deactivate(self, t: int, d_state: np.ndarray) -> None:
        kernels.tanh_backward(self.linear.outputs[t], d_state, self.linear.d_outputs[t])


class _LstmLayer(_RnnLayer):
    def __init__(
        self, weight: np.ndarray, bias: np.ndarray, start: np.ndarray, steps: int, batch: int
    ) -> None:
        super().__init__(weight, bias, start, steps, batch)
        self._cells = np.empty((steps + 1, batch, len(start)), start.dtype)
        self._cells[0] = 0
        self._squashed = np.empty_like(self._cells[1:])
        # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one pass of tanh serves all four gates.
        self._slopes = np.array([0.5, 0.5, 1, 0.5], start.dtype).repeat(len(start))

    def _activate(self, t: int, gates: np.ndarray) -> np.ndarray:
        kernels.lstm(
            gates, self._slopes, self._cells[t], self._cells[t + 1], self._squashed[t], self._scratch
        )
        return self._scratch

    def _deactivate(self, t: int, d_state: np.ndarray) -> None:
        if t == len(self._squashed) - 1:
            self._d_cells = np.zeros_like(d_state)
        gates, d_gates = self.linear.outputs[t], self.linear.d_outputs[t]
        kernels.lstm_backward(gates, self._cells[t], self._squashed[t], d_state, self._d_cells, d_gates)


class _Stack:
    """The stack and the linear map that drives it. A row of `states` is [the top layer's new state; 1]."""

    def __init__(
        self,
        settings: RecurrentSettings,
        weight: np.ndarray,
        bias: np.ndarray,
        bottom: Any,
        states: np.ndarray,
    ) -> None:
        steps, batch, size = states.shape
        self.linear = _Linear(weight, bias, states)
        self._width, self._actions = size - 1, settings.action_count
        self._blends = settings.stack == "superposition"
        self.tape: Any = (
            SuperpositionTape(batch, steps, settings.stack_width, bias.dtype)
            if self._blends
            else NondeterministicTape(batch, steps, bottom, settings.states, settings.symbols)
        )

    def forward(self, t: int, out: np.ndarray) -> None:
        """A row of `out` is [the state; the reading]. Writes the reading."""
        controls = self.linear.forward(t)
        kernels.squash(controls, self._actions, self._blends)
        if self._blends:
            self.tape.forward(t, controls, out)
        else:
            self.tape.forward(t, *self._split(controls), out[:, None, self._width :])

    def backward(self, t: int, d_out: np.ndarray) -> None:
        """Adds what comes through the reading to the state's part of `d_out`."""
        d_controls = self.linear.d_outputs[t]
        if self._blends:
            self.tape.backward(t, d_out, d_controls)
        else:
            self.tape.backward(t, d_out[:, None, self._width :], *self._split(d_controls))
        kernels.squash_backward(self.linear.outputs[t], self._actions, self._blends, d_controls)
        self.linear.backward(t)
        kernels.add_columns(self.linear.d_inputs, 0, d_out, 0, self._width)

    def _split(self, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return controls[:, None, : self._actions], controls[:, None, self._actions :]


class _History:
    """One pass over a batch. The arguments are those of `Unrolled`, as arrays."""

    def __init__(
        self,
        settings: RecurrentSettings,
        words: np.ndarray,
        masks: Any,
        start: np.ndarray,
        bottom: Any,
        *rest: Any,
    ) -> None:
        steps, batch, self._embedding = words.shape
        self._width, self._reading, self._bottom = start.shape[1], settings.reading_width, bottom
        kind = _LstmLayer if settings.type == "lstm" else _RnnLayer
        self._layers = [
            kind(rest[2 * i], rest[2 * i + 1], state, steps, batch) for i, state in enumerate(start)
        ]
        self._layers[0].inputs[:-1, :, : self._embedding] = words
        unmasked = [np.ones((batch, self._width), words.dtype)] * steps
        self._masks = [unmasked] * len(start) if masks is None else [*masks, unmasked]
        self._stack = None
        if self._reading:
            states = self._layers[-1].inputs[1:, :, -1 - self._width :]
            self._stack = _Stack(settings, rest[-2], rest[-1], bottom, states)

        self.outputs = np.empty((steps + 1, batch, self._width + self._reading), words.dtype)
        self.outputs[0, :, : self._width] = start[-1]
        self.outputs[0, :, self._width :] = 0
        if bottom is not None:
            self.outputs[0, :, self._width : self._width + len(bottom)] = bottom

    def forward(self) -> None:
        layers, outputs = self._layers, self.outputs
        aboves = [layer.inputs for layer in layers[1:]] + [outputs[1:]]
        readings = layers[0].inputs[:, :, self._embedding : self._embedding + self._reading]
        for t in range(len(outputs) - 1):
            readings[t] = outputs[t, :, self._width :]
            for layer, masks, above in zip(layers, self._masks, aboves, strict=True):
                layer.forward(t, masks[t], above[t])
            if self._stack:
                self._stack.forward(t, outputs[t + 1])

    def backward(self, d_outputs: np.ndarray) -> list[np.ndarray | None]:
        """The gradients of the words, masks, start, bottom and the rest. Overwrites `d_outputs`."""
        width, layers, stack = self._width, self._layers, self._stack
        linears = [layer.linear for layer in layers] + ([stack.linear] if stack else [])
        for linear in linears:
            linear.start_backward()
        d_words = np.empty((len(d_outputs) - 1, d_outputs.shape[1], self._embedding), d_outputs.dtype)
        for t in reversed(range(len(d_words))):
            d_above = d_outputs[t + 1]
            if stack:
                stack.backward(t, d_above)
            for layer, masks in zip(layers[::-1], self._masks[::-1], strict=True):
                d_above = layer.backward(t, masks[t], d_above)
            d_words[t] = d_above[:, : self._embedding]
            if stack:
                kernels.add_columns(d_above, self._embedding, d_outputs[t], width, self._reading)

        d_first = d_outputs[0].sum(0)
        d_start = np.stack([layer.linear.d_inputs[:, -width:].sum(0) for layer in layers])
        d_start[-1] += d_first[:width]
        d_bottom = None
        if stack and self._bottom is not None:
            d_bottom = d_first[width : width + len(self._bottom)] + stack.tape.d_bottom.astype(d_first.dtype)
        return [
            d_words,
            None,
            d_start,
            d_bottom,
            *(each for linear in linears for each in linear.gradients()),
        ]


class Unrolled(torch.autograd.Function):
    """(settings, words, masks, start, bottom, each linear map's weight and bias) -> as `Recurrent._plain`."""

    @staticmethod
    def forward(ctx: Any, settings: RecurrentSettings, *tensors: Tensor | None) -> Tensor:
        """Runs all the steps, and keeps their history."""
        arrays: list[Any] = [None if tensor is None else tensor.detach().numpy() for tensor in tensors]
        ctx.history, ctx.route = _History(settings, *arrays), current_route()
        with np.errstate(all="ignore"):  # As in torch, a diverging run shows in its loss, without warnings.
            ctx.history.forward()
        return torch.from_numpy(ctx.history.outputs)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        """The gradient of each argument of `forward`."""
        with np.errstate(all="ignore"), taking(ctx.route):
            gradients = ctx.history.backward(d_outputs.numpy().copy())
        return None, *(None if each is None else torch.from_numpy(each) for each in gradients)
