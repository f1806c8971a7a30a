"""What the kernels of networks need: the way to compile them, and which tensors they take."""

from typing import TYPE_CHECKING

from rearing.compiling import kernel, subroutine

if TYPE_CHECKING:
    from torch import Tensor

__all__ = ["kernel", "kernels_take", "subroutine"]


def kernels_take(*tensors: "Tensor") -> bool:
    """Whether the tensors are on the CPU, not empty, and all float32 or all float64."""
    dtype = tensors[0].dtype
    wide = dtype.is_floating_point and dtype.itemsize >= 4
    return wide and all(tensor.is_cpu and tensor.dtype == dtype and tensor.numel() for tensor in tensors)
