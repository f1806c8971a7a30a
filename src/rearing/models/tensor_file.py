"""Safetensors files that carry their own checksum, so that a damaged one is never taken for numbers."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from rearing.files import FIRST_FORMAT, check_format, replacing


class Damaged(Exception):
    """The file is missing, cut short or changed."""


def write_tensors(path: Path, tensors: Mapping[str, Tensor], **notes: Any) -> None:
    """The tensors must be contiguous, on the CPU, and share no memory. A failure leaves the old file."""
    notes = {"format": FIRST_FORMAT, **notes}
    # Under one key, since safetensors writes several in a random order and equal runs should be equal files.
    metadata = {"rearing": json.dumps({"notes": notes, "sha256": _checksum(tensors, notes)})}
    # Written from here, so that a full disk is the usual OSError.
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.write(save(dict(tensors), metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and the notes. A plain safetensors file has no notes, and no checksum to fail."""
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            if file.metadata() is None:
                return tensors, {}
            record = json.loads(file.metadata()["rearing"])
        notes, expected = record["notes"], record["sha256"]
    except (SafetensorError, FileNotFoundError, KeyError, ValueError):
        raise Damaged(path) from None
    if _checksum(tensors, notes) != expected:
        raise Damaged(path)
    check_format(notes.pop("format"), path)
    return tensors, notes


def _checksum(tensors: Mapping[str, Tensor], notes: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(notes).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        if tensor.numel():
            digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
