"""Starting a phase: taking over the earlier weights and moments, and freezing parts of the network."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from rearing.errors import InputError
from rearing.models.network import Network
from rearing.models.saved import WEIGHTS_FILE, lasting_tensors
from rearing.models.tensor_file import Damaged, read_tensors
from rearing.training.optimizer import Optimizer
from rearing.training.phases import OPTIMIZER_FILE, Handover, Part


def names_in(network: Network, parts: Sequence[Part]) -> set[str]:
    """The names of the network's parameters and lasting buffers that are in these parts."""
    if "embeddings" not in parts and "body" not in parts:
        return set()  # So a user's network is not asked for its embeddings unless they matter.
    embeddings = network.embedding_names()
    names = set()
    for name in lasting_tensors(network):
        if ("embeddings" if name in embeddings else "body") in parts:
            names.add(name)
    return names


@torch.no_grad()
def take_weights(network: Network, handover: Handover, reset: set[str]) -> None:
    """Gives a fresh network the weights of the phase before, except those that `reset` names."""
    earlier = _read(handover.folder / WEIGHTS_FILE)
    tensors = lasting_tensors(network)
    for name in sorted((tensors.keys() | earlier.keys()) - reset):
        if name not in tensors or name not in earlier or tensors[name].shape != earlier[name].shape:
            raise InputError(
                f"phase {handover.number} cannot take over the weights of the phase before: they differ in "
                f"{name}. Phases may differ in vocabulary only with `reset: [embeddings]`, and the rest of "
                "the network must not depend on the vocabulary."
            )
        tensors[name].copy_(earlier[name])


def take_moments(optimizer: Optimizer, handover: Handover, reset: set[str]) -> None:
    """Gives a fresh optimizer the moments of the phase before, except for the parameters in `reset`."""
    if "optimizer" not in handover.reset:
        optimizer.take_over(_read(handover.folder / OPTIMIZER_FILE), reset)


def _read(path: Path) -> dict[str, Tensor]:
    try:
        return read_tensors(path)[0]
    except Damaged:
        raise InputError(
            "the next phase starts from this file, which is missing or damaged. Run the study again.", path
        ) from None
