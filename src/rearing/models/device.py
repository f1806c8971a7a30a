"""Where a network runs, and in what precision."""

import logging
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from rearing.errors import InputError
from rearing.models.products import fastest_route, has_bfloat16, taking

MEMORY_ADVICE = (
    "training ran out of memory. Raise training.accumulate, which takes each batch in parts and leaves the "
    "updates as they are; or lower training.batch_tokens; or run fewer fits at once, with --jobs."
)
# The CPU's allocator, the CUDA runtime and its libraries have no error type of their own for this.
_NO_MEMORY = re.compile(r"DefaultCPUAllocator|bad_alloc|out of memory|STATUS_ALLOC_FAILED")


def usable_cards() -> int:
    """How many GPUs, from the first, this PyTorch has code for. It warns of one that ends the count.

    CUDA numbers the fastest card first, so an old one comes after those that can be used.
    """
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    for number in range(count):
        if not _has_code_for(number):
            later = " To use those after it, hide it by CUDA_VISIBLE_DEVICES." if number + 1 < count else ""
            logging.getLogger("rearing").warning("GPU %d is not used: %s.%s", number, _no_code(number), later)
            return number
    return count


def _why_no_card() -> str:
    if torch.cuda.is_available():
        return _no_code(0)
    if torch.backends.mps.is_available():
        return "Rearing does not use Apple's GPUs (mps), and runs on a Mac's processor cores"
    return "PyTorch finds no GPU" if torch.version.cuda else "this PyTorch was built without CUDA"


def _has_code_for(number: int) -> bool:
    """By NVIDIA's rules: sm_XY runs on X.Y and later X.Z, compute_XY on all later cards, and XYa on X.Y."""
    built_for = torch.cuda.get_arch_list()
    if torch.version.cuda is None or not built_for:  # AMD's builds name their code otherwise.
        return True
    card = torch.cuda.get_device_capability(number)
    for name in built_for:
        kind, _, version = name.partition("_")
        code = divmod(int(version.rstrip("af")), 10)
        if version.endswith("a"):
            fits = card == code
        elif kind == "sm" or version.endswith("f"):
            fits = card[0] == code[0] and card >= code
        else:
            fits = card >= code
        if fits:
            return True
    return False


def _no_code(number: int) -> str:
    major, minor = torch.cuda.get_device_capability(number)
    return (
        f"this PyTorch has no code for the {torch.cuda.get_device_name(number)}, whose compute capability is "
        f"{major}.{minor}. It was built for {', '.join(torch.cuda.get_arch_list())}; to use the card, "
        "install a build of PyTorch that includes it"
    )


def choose_device(name: Literal["auto", "cpu", "cuda"]) -> str:
    """Gives "cpu" or "cuda". `auto` takes a GPU if one is usable, and names any that it passes over."""
    if name == "cpu":
        return "cpu"
    if usable_cards():
        return "cuda"
    if name == "cuda":
        raise InputError(f"the device is cuda, but {_why_no_card()}. Set the device to auto or cpu.")
    return "cpu"


def device_name(device: str) -> str:
    """The card's name, or "cpu"."""
    return torch.cuda.get_device_name() if device == "cuda" else device


def choose_precision(name: Literal["auto", "float32", "bfloat16"], device: str, fastest: bool = False) -> str:
    """Gives "float32" or "bfloat16".

    `auto` takes bfloat16 on a GPU that has it, and with the `fastest` products also on such a CPU.
    """
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = fastest and has_bfloat16()
    if name == "auto":
        return "bfloat16" if native else "float32"
    if name == "bfloat16" and device == "cuda" and not native:
        raise InputError(f"this GPU ({device_name(device)}) has no bfloat16. Set training.precision to auto.")
    return name


def in_precision(precision: str, device: str, fastest: bool = False) -> AbstractContextManager[object]:
    """For a forward pass of training, in which matrix products may be in bfloat16, or oneDNN's."""
    if fastest and device == "cpu":
        return taking(fastest_route(precision))
    if precision != "bfloat16":
        return nullcontext()
    # With the cache, a weight that is used many times would have its gradients summed in bfloat16.
    return torch.autocast(device, torch.bfloat16, cache_enabled=False)


def without_autocast(device: torch.device) -> AbstractContextManager[object]:
    """For what must stay in float32 within `in_precision`."""
    if not torch.amp.is_autocast_available(device.type):
        return nullcontext()
    return torch.autocast(device.type, enabled=False)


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
