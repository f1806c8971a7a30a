"""Where a network runs, and in what precision."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from rearing.errors import InputError

MEMORY_ADVICE = (
    "training ran out of memory. Raise training.accumulate, which takes each batch in parts and leaves the "
    "updates as they are; or lower training.batch_tokens; or run fewer fits at once, with --jobs."
)
# The CPU's allocator, the CUDA runtime and its libraries have no error type of their own for this.
_NO_MEMORY = re.compile(r"DefaultCPUAllocator|bad_alloc|out of memory|STATUS_ALLOC_FAILED")


def choose_device(name: Literal["auto", "cpu", "cuda"]) -> str:
    """As torch names it. `auto` takes a GPU if there is one."""
    if name == "cpu":
        return "cpu"
    if torch.cuda.is_available():
        return "cuda"
    if name == "cuda":
        cause = "PyTorch finds no GPU" if torch.version.cuda else "this PyTorch was built without CUDA"
        raise InputError(f"the device is cuda, but {cause}. Set the device to auto or cpu.")
    return "cpu"


def device_name(device: str) -> str:
    """The card's name, or "cpu"."""
    return torch.cuda.get_device_name() if device == "cuda" else device


def choose_precision(name: Literal["auto", "float32", "bfloat16"], device: str) -> str:
    native = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    if name == "bfloat16" and device == "cuda" and not native:
        raise InputError(f"this GPU ({device_name(device)}) has no bfloat16. Set training.precision to auto.")
    return name if name != "auto" else "bfloat16" if native else "float32"


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """From pinned memory, a copy to a GPU does not wait for the work that is queued there."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


@contextmanager
def advice_on_memory() -> Iterator[None]:
    """Turns each way of running out of memory into a MemoryError that says what to change."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or _NO_MEMORY.search(str(error)):
            raise MemoryError(MEMORY_ADVICE) from error
        raise
