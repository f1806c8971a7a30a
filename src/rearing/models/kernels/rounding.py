"""Kernels reckon in float32, and read and write either float32 or bfloat16.

NumPy has no bfloat16, so such an array is one of uint16: the upper half of each float32.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numba import types
from numba.extending import overload
from torch import Tensor


def arrays(*tensors: Tensor) -> list[np.ndarray]:
    """The tensors as a kernel takes them. They share their memory with the arrays."""
    return [(x.view(torch.uint16) if x.dtype == torch.bfloat16 else x).numpy() for x in tensors]


def wide(stored: Any) -> Any:
    """An element of such an array, as a float32."""
    raise TypeError("only a kernel can call this.")


def fitted(value: Any, array: np.ndarray) -> Any:
    """A float32 as an element of the array, to the nearest that it can hold."""
    raise TypeError("only a kernel can call this.")


@overload(wide, jit_options={"forceinline": True}, strict=False)
def _wide(stored: Any) -> Callable[..., Any]:
    if stored == types.uint16:
        return lambda stored: np.uint32(np.uint32(stored) << np.uint32(16)).view(np.float32)
    return lambda stored: stored


@overload(fitted, jit_options={"forceinline": True}, strict=False)
def _fitted(value: Any, array: Any) -> Callable[..., Any]:
    if array.dtype == types.uint16:
        return lambda value, array: np.uint16(np.uint32(np.float32(value).view(np.uint32) + 0x8000) >> 16)
    return lambda value, array: np.float32(value)
