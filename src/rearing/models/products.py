"""Matrix products by the fastest route that a CPU has: bfloat16, oneDNN, or PyTorch's own.

The route follows from the kind of processor and never from a timing, so that runs repeat to the bit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

# `standard` is PyTorch's own float32. In `bfloat16` the products' operands and results are rounded.
Route = Literal["standard", "onednn", "bfloat16"]
_ROUTE: ContextVar[Route] = ContextVar("route", default="standard")
# In multiplications. On a smaller product, oneDNN's cost for each call outweighs its speed.
LEAST_FOR_ONEDNN = 2**25


def fastest_route(precision: str) -> Route:
    """The route for this processor, in "float32" or "bfloat16"."""
    if precision == "bfloat16":
        return "bfloat16"
    return "onednn" if onednn_wins() else "standard"


@contextmanager
def taking(route: Route) -> Iterator[None]:
    """For a forward pass on a CPU. The backward pass of each product follows it, wherever that is run."""
    before = _ROUTE.set(route)
    try:
        yield
    finally:
        _ROUTE.reset(before)


def current_route() -> Route:
    """The route of the innermost `taking`."""
    return _ROUTE.get()


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """[rows, inner] by [inner, columns] -> [rows, columns], by the current route, with gradients.

    The result has the precision of `right`, so what is in bfloat16 is not widened only to be rounded again.
    """
    if _route_for(left, right) == "standard":
        return left @ right
    return _Product.apply(left, right)


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """As `torch.nn.functional.linear`, for x [rows, inputs], by the current route."""
    if _route_for(x, weight.T) == "standard":
        return torch.nn.functional.linear(x, weight, bias)
    return _Product.apply(x, weight.T).add_(bias)


def operand(x: Tensor) -> Tensor:
    """`x` in the precision of the current route, so that one which is used twice is rounded once."""
    return x.bfloat16() if current_route() == "bfloat16" else x


def product(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    """The float32 product of two matrices from `operand`, by the current route, with no gradients."""
    result = rounded_product(left, right)
    return result.float() if out is None else out.copy_(result)


def rounded_product(left: Tensor, right: Tensor) -> Tensor:
    """As `product`, but left in the precision of its operands."""
    return _onednn_product(left, right) if _route_for(left, right) == "onednn" else torch.mm(left, right)


def batched_product(left: Tensor, right: Tensor) -> Tensor:
    """As `torch.bmm`, with no gradients. For small matrices NumPy's OpenBLAS beats MKL on AMD cores."""
    if left.dtype == torch.bfloat16 or torch.get_num_threads() > 1:
        return torch.bmm(left, right)
    with np.errstate(all="ignore"):  # The caller sees a loss that is not finite.
        return torch.from_numpy(np.matmul(left.numpy(), right.numpy()))


def has_bfloat16() -> bool:
    """Whether this processor has instructions for bfloat16. Without them it is far slower than float32."""
    processor = torch.cpu.get_capabilities()
    return bool(processor.get("avx512_bf16") or processor.get("amx_bf16"))


@cache
def onednn_wins() -> bool:
    """PyTorch's products are MKL's, which leaves AVX-512 unused on AMD cores. Elsewhere MKL is as fast."""
    processor = torch.cpu.get_capabilities()
    is_amd = processor.get("sse4a", False)  # Only AMD has these instructions.
    return bool(is_amd and processor.get("avx512_f", False)) and onednn_works()


def onednn_works() -> bool:
    """Whether PyTorch's private operator for oneDNN's product exists, and agrees with its public one."""
    numbers = torch.arange(24 * 24, dtype=torch.float32).view(24, 24) % 7  # Their products are exact.
    pairs = [(numbers[:5], numbers[:, :9]), (numbers.T[:5], numbers[:9].T)]
    try:
        return all(torch.equal(_onednn_product(left, right), left @ right) for left, right in pairs)
    except (AttributeError, RuntimeError, TypeError):
        return False


def _route_for(left: Tensor, right: Tensor) -> Route:
    if current_route() == "onednn" and left.numel() * right.shape[1] < LEAST_FOR_ONEDNN:
        return "standard"
    return current_route()


def _onednn_product(left: Tensor, right: Tensor) -> Tensor:
    # With gaps between its rows, a matrix would be sent to oneDNN's slow reference code.
    weight = right.T if right.is_contiguous() else right.T.contiguous()
    return torch.ops.mkldnn._linear_pointwise(left, weight, None, "none", [], "")


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor) -> Tensor:
        operands = operand(left), operand(right)
        ctx.route = current_route()
        ctx.save_for_backward(*operands)
        return rounded_product(*operands).to(right.dtype)

    @staticmethod
    def backward(ctx: Any, d_result: Tensor) -> tuple[Tensor, Tensor]:
        left, right = ctx.saved_tensors
        with taking(ctx.route):
            d_result = operand(d_result)  # Autograd gives each gradient the precision of its input.
            return rounded_product(d_result, right.T), rounded_product(left.T, d_result)
