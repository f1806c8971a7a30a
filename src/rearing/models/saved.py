"""A trained network on disk: JSON settings and safetensors weights. Nothing in them is unpickled."""

from itertools import chain
from pathlib import Path

import torch
from torch import Tensor

from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.models.architectures import Architecture, architecture
from rearing.models.network import Network
from rearing.models.tensor_file import Damaged, read_tensors, write_tensors

# In a run's folder:
WEIGHTS_FILE = "model.safetensors"
SNAPSHOTS = "snapshots"


def weights(network: Network) -> dict[str, Tensor]:
    """A copy, on the CPU, of each parameter and lasting buffer, tied ones once."""
    tensors = lasting_tensors(network)
    return {name: value.detach().to("cpu", copy=True).contiguous() for name, value in tensors.items()}


@torch.no_grad()
def set_weights(network: Network, values: dict[str, Tensor]) -> None:
    """Copies what `weights` gave into the network, in place."""
    state = lasting_tensors(network)
    for name in sorted(state.keys() | values.keys()):
        if name not in state or name not in values or state[name].shape != values[name].shape:
            raise InputError(f"the saved weights do not fit the model as it is built: they differ in {name}.")
        state[name].copy_(values[name])


def lasting_tensors(network: Network) -> dict[str, Tensor]:
    """The network's own parameters and the buffers that are saved with them, by name, tied ones once."""
    lasting = network.state_dict()
    buffers = ((name, buffer) for name, buffer in network.named_buffers() if name in lasting)
    return dict(chain(network.named_parameters(), buffers))


def save_network(folder: Path, network: Network, settings: Architecture, vocabulary: int) -> None:
    """Writes model.safetensors and model.json into a run's folder."""
    write_tensors(folder / WEIGHTS_FILE, weights(network))
    write_json(
        folder / "model.json", {"settings": settings.model_dump(mode="json"), "vocabulary": vocabulary}
    )


def load_architecture(folder: Path) -> Architecture:
    """The settings of a run's network. Nothing is built, and no code is run."""
    return architecture(read_json(folder / "model.json")["settings"])


def load_network(folder: Path, run_code: bool = False) -> Network:
    """On the CPU, in eval mode. A user's own model is built by its saved source, so only with `run_code`."""
    saved = read_json(folder / "model.json")
    settings = architecture(saved["settings"])
    if settings.runs_user_code and not run_code:
        raise InputError(
            "this model is built by Python code, which is stored in model.json and would run on this "
            "machine. If you trust it, add --run-code (from Python, run_code=True).",
            folder,
        )
    network = settings.build(saved["vocabulary"])
    load_snapshot(network, folder / WEIGHTS_FILE)
    return network.eval()


def snapshot_path(directory: Path, update: int) -> Path:
    """Where the weights after this update are kept, in a folder of snapshots."""
    return directory / f"{update}.safetensors"


def snapshots(folder: Path) -> dict[int, Path]:
    """A run's snapshots by update, earliest first. As run.json lists them, so that a lost one is noticed."""
    updates = sorted(map(int, read_json(folder / "run.json").get("snapshots", {})))
    return {update: snapshot_path(folder / SNAPSHOTS, update) for update in updates}


def load_snapshot(network: Network, path: Path) -> None:
    """Replaces the network's weights, on whatever device it is."""
    try:
        set_weights(network, read_tensors(path)[0])
    except Damaged:
        raise InputError(
            "the weights are missing, cut short or damaged. Delete this file and run the study again.", path
        ) from None
