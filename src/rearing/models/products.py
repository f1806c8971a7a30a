"""Matrix products by the fastest route that a CPU has: bfloat16, oneDNN, or PyTorch's own.

The route follows from the kind of processor and never from a timing, so that runs repeat to the bit.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, Literal

import torch
from torch import Tensor

# `standard` is PyTorch's own float32. In `bfloat16` only the products are rounded, and all else is float32.
Route = Literal["standard", "onednn", "bfloat16"]
_ROUTE: ContextVar[Route] = ContextVar("route", default="standard")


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
    """[rows, inner] by [inner, columns] -> [rows, columns], by the current route, with gradients."""
    if current_route() == "standard":
        return left @ right
    return _Product.apply(left, right)


def linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """As `torch.nn.functional.linear`, for x [rows, inputs], by the current route."""
    if current_route() == "standard":
        return torch.nn.functional.linear(x, weight, bias)
    return _Product.apply(x, weight.T).add_(bias)


def operand(x: Tensor) -> Tensor:
    """`x` in the precision of the current route, so that one which is used twice is rounded once."""
    return x.bfloat16() if current_route() == "bfloat16" else x


def product(left: Tensor, right: Tensor, out: Tensor | None = None) -> Tensor:
    """The float32 product of two matrices from `operand`, by the current route, with no gradients."""
    result = _onednn_product(left, right) if current_route() == "onednn" else torch.mm(left, right)
    return result.float() if out is None else out.copy_(result)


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


def _onednn_product(left: Tensor, right: Tensor) -> Tensor:
    # With gaps between its rows, a matrix would be sent to oneDNN's slow reference code.
    weight = right.T if right.is_contiguous() else right.T.contiguous()
    return torch.ops.mkldnn._linear_pointwise(left, weight, None, "none", [], "")


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, left: Tensor, right: Tensor) -> Tensor:
        left, right = operand(left), operand(right)
        ctx.route = current_route()
        ctx.save_for_backward(left, right)
        return product(left, right)

    @staticmethod
    def backward(ctx: Any, d_result: Tensor) -> tuple[Tensor, Tensor]:
        left, right = ctx.saved_tensors
        with taking(ctx.route):
            d_result = operand(d_result)
            return product(d_result, right.T), product(left.T, d_result)
