"""The two stacks in plain PyTorch, one step at a time: the check on the kernels, and the path for GPUs."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from rearing.stacks.memory import move_count
from rearing.stacks.underflow import FLOOR, SAFE_GAIN, TOLERANCE, Underflow

# Columns of the chart are joined in panels. One matrix for all, rebuilt at each step and kept by autograd,
# would take memory cubic in the length; no joining would take a quadratic number of calls.
_PANEL_COLUMNS = 8


class SuperpositionStack:
    """A stack of vectors whose every cell is a blend of pushing, popping and keeping. It starts empty."""

    def __init__(self) -> None:
        self._cells: Tensor | None = None  # [batch, depth, width], top first

    def step(self, actions: Tensor, pushed: Tensor) -> Tensor:
        """Probabilities [batch, 3] of (push, pop, keep) and [batch, width] -> the reading [batch, width]."""
        new = pushed[:, None]
        old = new[:, :0] if self._cells is None else self._cells
        below = pad(old, (0, 0, 0, 2))
        push, pop, keep = actions[:, :, None, None].unbind(1)
        self._cells = push * torch.cat([new, old], 1) + pop * below[:, 1:] + keep * below[:, :-1]
        return self._cells[:, 0]


class NondeterministicStack:
    """All runs of a weighted pushdown automaton at once. `bottom` [width] is the first cell's vector.

    `reading` [batch, states, symbols, width] is the latest reading.
    """

    def __init__(self, bottom: Tensor, batch: int, *, states: int, symbols: int) -> None:
        self._states, self._symbols = states, symbols
        self._dtype, self._device = bottom.dtype, bottom.device
        self._vectors = _double(bottom).expand(batch, 1, -1)  # [batch, k, width]
        self._chart = _Chart(self._vectors, states, symbols)
        self._guard = _Guard(_Chart(self._vectors, states, symbols, FLOOR))
        self._read()

    def step(self, logits: Tensor, pushed: Tensor) -> Tensor:
        """Log weights [batch, moves] and [batch, width] -> the reading [batch, states, symbols, width].

        Raises Underflow if the reading could be wrong.
        """
        moves = move_count(self._states, self._symbols)
        if logits.shape[1:] != (moves,):
            raise ValueError(f"logits must be [batch, {moves}], not {list(logits.shape)}")
        logits = _double(logits)
        # Every run makes one move a step, so a factor common to a step's moves changes no reading.
        weights = (logits - logits.detach().amax(1, keepdim=True)).exp()
        weights = weights.unflatten(1, (self._states * self._symbols, -1))
        self._chart.step(weights)
        if not weights.is_meta:  # There, tensors have shapes and no values.
            self._guard.check(weights.detach(), self._chart.total)
        self._vectors = torch.cat([self._vectors, _double(pushed)[:, None]], 1)
        self._read()
        return self.reading

    def _read(self) -> None:
        reading = self._chart.on_top.transpose(1, 2) @ self._vectors
        self.reading = reading.unflatten(1, (self._states, -1)).to(self._dtype).to(self._device)


class _Chart:
    """The weights of the automaton's runs. `like` gives the batch and the device.

    A configuration is a state and a top symbol. `gamma[k][c, d]` is the weight of the moves that start in
    configuration c, push a cell at step k, never pop it, and have it on top now, in configuration d.
    `alpha[k][c]` is the weight of the runs that are in c just before step k. Step 0 pushes the bottom.
    """

    def __init__(self, like: Tensor, states: int, symbols: int, floor: float = 0.0) -> None:
        self._states, self._symbols, self._floor = states, symbols, floor
        configurations = states * symbols
        self._gamma = like.new_zeros(len(like), 1, configurations, configurations)
        self._gamma[:, 0, 0, 0] = 1
        self._alpha = self._gamma[:, :, 0]  # [batch, k, c]
        self._panels: list[Tensor] = []  # Earlier gammas, as [batch, symbol, (k, c), (step, state)].
        self._rescale()

    def step(self, weights: Tensor) -> None:
        """Takes the weights [batch, configurations, moves], and sets `on_top` and `total`."""
        configurations = self._states * self._symbols
        push, replace, pop = self._raised(weights).split([configurations, configurations, self._states], 2)
        before = self._gamma.flatten(1, 2)
        gamma = before @ replace + self._uncovered(before[:, configurations:] @ pop)
        self._remember(before)
        self._gamma = self._raised(torch.cat([gamma, push], 1).unflatten(1, (-1, configurations)))
        self._rescale()

    def _raised(self, weights: Tensor) -> Tensor:
        return weights + self._floor if self._floor else weights

    def _uncovered(self, popped: Tensor) -> Tensor:
        """What popping adds to gamma. popped [batch, (j, u, y), r]: from (u, y), push at j and pop now."""
        batch, rows, states = popped.shape
        symbols = self._symbols
        height = rows + states * symbols
        popped = popped.view(batch, rows // symbols, symbols, states).transpose(1, 2)
        total = popped.new_zeros(batch, symbols, height, states)
        for panel, part in zip(self._panels, popped.split(_PANEL_COLUMNS * states, 2), strict=False):
            total = total + pad(panel @ part, (0, 0, 0, height - panel.shape[2]))
        return total.permute(0, 2, 3, 1).flatten(2)

    def _remember(self, gamma: Tensor) -> None:
        column = gamma.unflatten(2, (self._states, self._symbols)).permute(0, 3, 1, 2)
        if self._panels and self._panels[-1].shape[3] < _PANEL_COLUMNS * self._states:
            panel = self._panels.pop()
            column = torch.cat([pad(panel, (0, 0, 0, column.shape[2] - panel.shape[2])), column], 3)
        self._panels.append(column.contiguous())

    def _rescale(self) -> None:
        on_top = (self._alpha[..., None] * self._gamma).sum(2)
        total = on_top.sum((1, 2), keepdim=True)
        # [batch, k, d]: the share of the runs that are in d with the cell pushed at k on top.
        self.on_top = on_top / total
        scale = total.detach()
        self.total = scale.flatten()  # [batch]: what the step multiplied the weight of all runs by.
        self._gamma = self._gamma / scale[..., None]
        self._alpha = torch.cat([self._alpha, self._raised(on_top.sum(1, keepdim=True) / scale)], 1)


class _Guard:
    """The check that `underflow` describes. The chart with a floor takes its steps only once it is needed."""

    def __init__(self, chart: _Chart) -> None:
        self._chart = chart
        self._waiting: list[Tensor] = []
        self._gain: Tensor | float = 0.0
        self._given_nan: Tensor | bool = False

    def check(self, weights: Tensor, total: Tensor) -> None:
        self._waiting.append(weights)
        self._gain = self._gain + (weights.shape[2] / total).log()
        self._given_nan = self._given_nan | weights.isnan().flatten(1).any(1)  # That shows by itself.
        cleared = (self._gain <= SAFE_GAIN) | self._given_nan
        if cleared.all():
            return
        while self._waiting:
            self._chart.step(self._waiting.pop(0))
        agree = (total / self._chart.total - 1).abs() <= TOLERANCE
        if not (cleared | agree).all():
            raise Underflow


def _double(values: Tensor) -> Tensor:
    """float32 loses runs that matter later. Apple's GPUs have no float64, so there the CPU does the work."""
    return (values.cpu() if values.is_mps else values).double()


def superposition(actions: Tensor, pushed: Tensor) -> Tensor:
    """The plain form of `functions.superposition`."""
    stack = SuperpositionStack()
    readings = [stack.step(*step) for step in zip(actions.unbind(1), pushed.unbind(1), strict=True)]
    return torch.stack([pushed.new_zeros(len(pushed), pushed.shape[2]), *readings], 1)


def nondeterministic(logits: Tensor, pushed: Tensor, bottom: Tensor, *, states: int, symbols: int) -> Tensor:
    """The plain form of `functions.nondeterministic`."""
    stack = NondeterministicStack(bottom, len(logits), states=states, symbols=symbols)
    readings = [stack.reading]
    readings += [stack.step(*step) for step in zip(logits.unbind(1), pushed.unbind(1), strict=True)]
    return torch.stack(readings, 1)
