"""Muon (Jordan et al. 2024): a matrix moves about as far in each direction in which its gradient points.

`torch.optim.Muon` takes one matrix at a time, and always in bfloat16, which most processors only emulate.
Here the matrices of one shape are a batch, in the run's own precision.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from rearing.models.network import Network

# The polynomial a x + b x³ + c x⁵, which takes any singular value between 0 and 1 towards 1.
_A, _B, _C = 3.4445, -4.775, 2.0315


@dataclass(frozen=True)
class Muon:
    """Muon's part in an optimizer."""

    names: set[str]  # Of the parameters that it trains.
    ratio: float  # Of its rate to the learning rate.
    momentum: float
    steps: int  # Of Newton-Schulz.
    dtype: torch.dtype = torch.float32  # Of its products.

    def step(
        self, values: Tensor, gradient: Tensor, average: Tensor, learning_rate: float, weight_decay: float
    ) -> None:
        """Updates `values` and their gradient's moving `average`. All are [matrices, outputs, inputs]."""
        rate = learning_rate * self.ratio
        average.lerp_(gradient, 1 - self.momentum)
        direction = orthogonalize(gradient.lerp(average, self.momentum), self.steps, self.dtype)
        outputs, inputs = values.shape[1:]
        if weight_decay:
            values.mul_(1 - rate * weight_decay)
        values.sub_(direction, alpha=rate * math.sqrt(max(1, outputs / inputs)))


def inner_matrices(network: Network) -> set[str]:
    """The names of the parameters that Muon trains: all matrices but tables of tokens or positions."""
    tables = set(network.embedding_names())
    for name, module in network.named_modules():
        if isinstance(module, nn.Embedding):
            tables.add(f"{name}.weight")
    matrices = {name for name, each in network.named_parameters() if each.dim() == 2 and min(each.shape) > 1}
    return matrices - tables


def orthogonalize(matrices: Tensor, steps: int, dtype: torch.dtype) -> Tensor:
    """[matrices, rows, columns] with their larger singular values all brought near 1, by Newton-Schulz."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT, steps, dtype).mT
    x = (matrices / (_size(matrices) + 1e-12)).to(dtype)
    for step in range(steps):
        gram = x @ x.mT
        squared = gram @ gram
        if step == 0:
            # This bound on the largest singular value is far closer than x's own size, and saves a step.
            bound = _size(squared).sqrt() + 1e-12
            x, gram, squared = x / bound.sqrt(), gram / bound, squared / bound.square()
        x = torch.baddbmm(x, squared.mul_(_C).add_(gram, alpha=_B), x, beta=_A)
    return x


def _size(matrices: Tensor) -> Tensor:
    return torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True)
