"""Muon (Jordan et al. 2024): a matrix moves about as far in each direction in which its gradient points.

`torch.optim.Muon` takes one matrix at a time, and always in bfloat16, which most processors only emulate.
Here the matrices of one shape are a batch, in the run's own precision.
"""

import math

import torch
from torch import Tensor, nn

from rearing.models.network import Network

# The polynomial a x + b x³ + c x⁵, which takes any singular value between 0 and 1 towards 1.
_A, _B, _C = 3.4445, -4.775, 2.0315
STEPS = 4


def inner_matrices(network: Network) -> set[str]:
    """The names of the parameters that Muon trains: all matrices but tables of tokens or positions."""
    tables = set(network.embedding_names())
    for name, module in network.named_modules():
        if isinstance(module, nn.Embedding):
            tables.add(f"{name}.weight")
    matrices = {name for name, each in network.named_parameters() if each.dim() == 2 and min(each.shape) > 1}
    return matrices - tables


def muon_direction(gradient: Tensor, average: Tensor, momentum: float, dtype: torch.dtype) -> Tensor:
    """The step to subtract at a rate of one. All are [matrices, outputs, inputs].

    It brings `average`, the moving average of the gradients, up to date. Products are taken in `dtype`.
    """
    average.lerp_(gradient, 1 - momentum)
    direction = orthogonalize(gradient.lerp(average, momentum), dtype)
    outputs, inputs = gradient.shape[1:]
    return direction * math.sqrt(max(1, outputs / inputs))


def orthogonalize(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """[matrices, rows, columns] with their larger singular values all brought near 1, by Newton-Schulz."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT, dtype).mT
    x = (matrices / (_size(matrices) + 1e-12)).to(dtype)
    for step in range(STEPS):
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
