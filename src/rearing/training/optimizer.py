"""AdamW with clipping, over one flat buffer: a step is a few operations however many tensors there are."""

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

# One float32 sum over millions of squares loses digits, so the norm is taken over blocks first.
BLOCK = 1024


class Optimizer:
    """Makes the network's parameters and gradients views of its buffers.

    So move the network to its device first, and leave the zeroing of gradients to `step`. Loading a state
    dict into the network copies in place, and is safe at any time.
    """

    def __init__(self, network: nn.Module, weight_decay: float = 0.0, clip: float = 1.0):
        _keep_freed_memory()
        self._weight_decay, self._clip = weight_decay, clip
        parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
        size = sum(parameter.numel() for parameter in parameters)
        self._values = parameters[0].new_zeros(size + -size % BLOCK)
        self._gradient = torch.zeros_like(self._values)
        start = 0
        for parameter in parameters:
            part = slice(start, start + parameter.numel())
            parameter.data = self._values[part].view_as(parameter).copy_(parameter.detach())
            parameter.grad = self._gradient[part].view_as(parameter)
            start = part.stop
        self._views = [(parameter, parameter.grad) for parameter in parameters]
        self._state = {
            "step": self._values.new_zeros((), dtype=torch.float32),
            "exp_avg": torch.zeros_like(self._values),
            "exp_avg_sq": torch.zeros_like(self._values),
        }

    def step(self, learning_rate: float) -> Tensor:
        """Clips, updates and zeroes the gradients. Returns their norm before clipping."""
        if any(parameter.grad is not view for parameter, view in self._views):
            raise RuntimeError("A gradient has left the optimizer's buffer. Do not call zero_grad().")
        blocks = torch.linalg.vector_norm(self._gradient.view(-1, BLOCK), dim=1)
        norm = torch.linalg.vector_norm(blocks)
        if not norm.is_cpu:  # To branch on the norm would be to wait for the GPU.
            self._gradient.mul_(torch.where(norm > self._clip, self._clip / (norm + 1e-6), 1.0))
        elif float(norm) > self._clip:
            self._gradient.mul_(self._clip / (float(norm) + 1e-6))
        adamw(
            params=[self._values],
            grads=[self._gradient],
            exp_avgs=[self._state["exp_avg"]],
            exp_avg_sqs=[self._state["exp_avg_sq"]],
            max_exp_avg_sqs=[],
            state_steps=[self._state["step"]],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=learning_rate,
            weight_decay=self._weight_decay,
            eps=1e-8,
            maximize=False,
        )
        self._gradient.zero_()
        return norm

    def state(self) -> dict[str, Tensor]:
        """A copy, on the CPU, of all but the network's own parameters."""
        return {name: value.to("cpu", copy=True) for name, value in self._state.items()}

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, value in self._state.items():
            value.copy_(state[name])


def _keep_freed_memory() -> None:
    """Spares each step a page fault for every page of its activations.

    glibc gives freed memory back to the system, except for twice the largest block, under 32 MiB, that it has
    seen freed. So free one such block. It is never touched, and costs nothing on other systems.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)
