"""AdamW, Muon and clipping, over one flat buffer: a step is a few operations however many tensors it has."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from rearing.training.muon import Muon

# One float32 sum over millions of squares loses digits, so the norm is taken over blocks first.
BLOCK = 1024
_MOMENTS = ("exp_avg", "exp_avg_sq")


@dataclass(frozen=True)
class _Slot:
    """One parameter's place in the buffers."""

    name: str
    parameter: nn.Parameter
    span: slice
    values: Tensor
    gradient: Tensor


class Optimizer:
    """Makes the network's parameters and gradients views of its buffers. Frozen parameters are left out.

    So move the network to its device first, and leave the zeroing of gradients to `step`. Loading a state
    dict into the network copies in place, and is safe at any time. AdamW trains all that `muon` does not.
    """

    def __init__(
        self,
        network: nn.Module,
        weight_decay: float = 0.0,
        clip: float = 1.0,
        betas: tuple[float, float] = (0.9, 0.999),
        muon: Muon | None = None,
    ):
        _keep_freed_memory()
        self._weight_decay, self._clip, self._betas, self._muon = weight_decay, clip, betas, muon
        parameters = {name: each for name, each in network.named_parameters() if each.requires_grad}
        size = sum(parameter.numel() for parameter in parameters.values())
        self._values = next(iter(parameters.values())).new_zeros(size + -size % BLOCK)
        self._gradient = torch.zeros_like(self._values)
        self._state = {moment: torch.zeros_like(self._values) for moment in _MOMENTS}
        # Muon's matrices come first in the buffers, those of one shape side by side.
        matrices = [name for name in parameters if muon and name in muon.names]
        matrices.sort(key=lambda name: tuple(parameters[name].shape))
        others = [name for name in parameters if name not in matrices]
        self._slots: list[_Slot] = []
        start = 0
        for name in matrices + others:
            parameter = parameters[name]
            span = slice(start, start + parameter.numel())
            values, gradient = self._values[span].view_as(parameter), self._gradient[span].view_as(parameter)
            parameter.data = values.copy_(parameter.detach())
            parameter.grad = gradient
            self._slots.append(_Slot(name, parameter, span, values, gradient))
            start = span.stop
        self._muon_slots, self._adam_slots = self._slots[: len(matrices)], self._slots[len(matrices) :]
        self._group_by_steps([0.0] * len(self._adam_slots))

    def _group_by_steps(self, steps: list[float]) -> None:
        """Cuts the buffers wherever one parameter has had more updates than the next.

        Adam corrects its moments by their age, and a part that was reset is younger than the rest.
        """
        starts: list[int] = []
        counts: list[float] = []
        self._group_of: dict[str, int] = {}
        for slot, count in zip(self._adam_slots, steps, strict=True):
            if not counts or count != counts[-1]:
                starts.append(slot.span.start)
                counts.append(count)
            self._group_of[slot.name] = len(counts) - 1
        self._state["step"] = self._values.new_tensor(counts, dtype=torch.float32)
        self._cuts = starts

    def _in_groups(self, buffer: Tensor) -> list[Tensor]:
        return list(buffer.tensor_split(self._cuts)[1:])

    @torch.no_grad()
    def step(self, learning_rate: float) -> Tensor:
        """Clips, updates and zeroes the gradients. Returns their norm before clipping."""
        if any(slot.parameter.grad is not slot.gradient for slot in self._slots):
            raise RuntimeError("A gradient has left the optimizer's buffer. Do not call zero_grad().")
        # A layer may move its weights, as nn.GRU does on a GPU. It would then never see an update.
        moved = [slot for slot in self._slots if slot.parameter.data_ptr() != slot.values.data_ptr()]
        for slot in moved:
            slot.values.copy_(slot.parameter)
        norm = self._clip_gradient()
        if self._muon:
            self._muon_step(self._muon, learning_rate)
        if self._adam_slots:
            self._adam_step(learning_rate)
        for slot in moved:
            slot.parameter.copy_(slot.values)
        self._gradient.zero_()
        return norm

    def _muon_step(self, muon: Muon, learning_rate: float) -> None:
        for shape, alike in groupby(self._muon_slots, lambda slot: slot.values.shape):
            slots = list(alike)
            span = slice(slots[0].span.start, slots[-1].span.stop)
            buffers = self._values, self._gradient, self._state["exp_avg"]
            values, gradient, average = (buffer[span].view(-1, *shape) for buffer in buffers)
            muon.step(values, gradient, average, learning_rate, self._weight_decay)

    def _adam_step(self, learning_rate: float) -> None:
        adamw(
            params=self._in_groups(self._values),
            grads=self._in_groups(self._gradient),
            exp_avgs=self._in_groups(self._state["exp_avg"]),
            exp_avg_sqs=self._in_groups(self._state["exp_avg_sq"]),
            max_exp_avg_sqs=[],
            state_steps=list(self._state["step"]),
            fused=True,
            amsgrad=False,
            beta1=self._betas[0],
            beta2=self._betas[1],
            lr=learning_rate,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )

    def _clip_gradient(self) -> Tensor:
        blocks = torch.linalg.vector_norm(self._gradient.view(-1, BLOCK), dim=1)
        norm = torch.linalg.vector_norm(blocks)
        if not norm.is_cpu:  # To branch on the norm would be to wait for the GPU.
            self._gradient.mul_(torch.where(norm > self._clip, self._clip / (norm + 1e-6), 1.0))
        elif float(norm) > self._clip:
            self._gradient.mul_(self._clip / (float(norm) + 1e-6))
        return norm

    def updates(self, parameter: Tensor) -> bool:
        """Whether this is one of the parameters that it was made for."""
        return any(slot.parameter is parameter for slot in self._slots)

    def state(self) -> dict[str, Tensor]:
        """A copy, on the CPU, of the flat moments and the counts of updates, for a checkpoint."""
        return {name: value.to("cpu", copy=True) for name, value in self._state.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        """Goes back to a `state()` of an optimizer that was made, and took over, as this one did."""
        for name, value in self._state.items():
            value.copy_(state[name])

    def by_parameter(self) -> dict[str, Tensor]:
        """A copy, on the CPU, of exp_avg/NAME, exp_avg_sq/NAME and step/NAME for each parameter of AdamW's,
        and of momentum/NAME for each of Muon's.
        """
        tensors = {}
        for slot in self._muon_slots:
            tensors[f"momentum/{slot.name}"] = self._state["exp_avg"][slot.span].view_as(slot.values)
        for slot in self._adam_slots:
            for moment in _MOMENTS:
                tensors[f"{moment}/{slot.name}"] = self._state[moment][slot.span].view_as(slot.values)
            tensors[f"step/{slot.name}"] = self._state["step"][self._group_of[slot.name]]
        return {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}

    def take_over(self, earlier: dict[str, Tensor], fresh: Collection[str]) -> None:
        """Starts from another optimizer's `by_parameter()`, except for parameters in `fresh` or not in it."""
        for slot in self._muon_slots:
            if slot.name not in fresh and f"momentum/{slot.name}" in earlier:
                self._state["exp_avg"][slot.span].copy_(earlier[f"momentum/{slot.name}"].flatten())
        steps = []
        for slot in self._adam_slots:
            if slot.name in fresh or f"step/{slot.name}" not in earlier:
                steps.append(0.0)
                continue
            for moment in _MOMENTS:
                self._state[moment][slot.span].copy_(earlier[f"{moment}/{slot.name}"].flatten())
            steps.append(float(earlier[f"step/{slot.name}"]))
        self._group_by_steps(steps)


def _keep_freed_memory() -> None:
    """Spares each step a page fault for every page of its activations.

    glibc gives freed memory back to the system, except for twice the largest block, under 32 MiB, that it has
    seen freed. So free one such block. It is never touched, and costs nothing on other systems.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
