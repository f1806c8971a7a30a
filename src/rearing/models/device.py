"""Where a network runs."""

from typing import Literal

import torch

from rearing.errors import InputError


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
