"""A trained network on disk: JSON settings and safetensors weights, so that opening one runs no code."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.models.build import build
from rearing.models.network import Network
from rearing.models.settings import NetworkSettings, network_settings


def weights(network: Network) -> dict[str, Tensor]:
    """A copy of each parameter, tied ones once."""
    return {name: value.detach().cpu().contiguous().clone() for name, value in network.named_parameters()}


@torch.no_grad()
def set_weights(network: Network, values: dict[str, Tensor]) -> None:
    for name, parameter in network.named_parameters():
        parameter.copy_(values[name])


def save_network(folder: Path, network: Network, settings: NetworkSettings, vocabulary: int) -> None:
    write_json(
        folder / "model.json", {"settings": settings.model_dump(mode="json"), "vocabulary": vocabulary}
    )
    save_file(weights(network), folder / "model.safetensors")


def load_network(folder: Path) -> Network:
    saved = read_json(folder / "model.json")
    network = build(network_settings(saved["settings"]), saved["vocabulary"])
    try:
        set_weights(network, load_file(folder / "model.safetensors"))
    except (SafetensorError, FileNotFoundError):
        raise InputError("the weights are missing or cut short. Run the study again.", folder) from None
    return network.eval()
