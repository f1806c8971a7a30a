"""AdamW with clipping, over one flat buffer: a step is a few operations however many tensors there are."""

import torch
from torch import Tensor, nn


class Optimizer:
    """Makes the network's parameters and gradients views of its buffers.

    So move the network to its device first, and leave the zeroing of gradients to `step`. Loading a state
    dict into the network copies in place, and is safe at any time.
    """

    def __init__(self, network: nn.Module, weight_decay: float = 0.0, clip: float = 1.0):
        self._clip = clip
        parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        sizes = [parameter.numel() for parameter in parameters]
        self._values = torch.cat([parameter.detach().flatten() for parameter in parameters])
        self._gradient = self._values.grad = torch.zeros_like(self._values)
        parts = zip(parameters, self._values.split(sizes), self._gradient.split(sizes), strict=True)
        for parameter, values, gradient in parts:
            parameter.data = values.view_as(parameter)
            parameter.grad = gradient.view_as(parameter)
        self._adam = torch.optim.AdamW([self._values], weight_decay=weight_decay, fused=True)
        self._state = self._adam.state[self._values] = {
            "step": self._values.new_zeros((), dtype=torch.float32),
            "exp_avg": torch.zeros_like(self._values),
            "exp_avg_sq": torch.zeros_like(self._values),
        }

    def step(self, learning_rate: float) -> float:
        """Clips, updates and zeroes the gradients. Returns their norm before clipping."""
        norm = float(torch.linalg.vector_norm(self._gradient))
        if norm > self._clip:
            self._gradient.mul_(self._clip / (norm + 1e-6))
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        self._gradient.zero_()
        return norm

    def state(self) -> dict[str, Tensor]:
        """A copy, on the CPU, of all but the network's own parameters."""
        return {name: value.to("cpu", copy=True) for name, value in self._state.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, value in self._state.items():
            value.copy_(state[name])
