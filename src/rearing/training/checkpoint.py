"""One safetensors file from which a run goes on exactly as if it had never stopped."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from rearing.files import FORMAT, check_format, replacing
from rearing.training.schedule import Progress


@dataclass(frozen=True)
class Checkpoint:
    progress: Progress
    tensors: dict[str, dict[str, Tensor]]  # By group: weights, optimizer and so on.


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    tensors = {
        f"{group}/{name}": tensor.detach().cpu().contiguous().clone()
        for group, named in checkpoint.tensors.items()
        for name, tensor in named.items()
    }
    with replacing(path) as temporary:
        save_file(
            tensors, temporary, {"format": str(FORMAT), "progress": json.dumps(asdict(checkpoint.progress))}
        )


def load_checkpoint(path: Path) -> Checkpoint | None:
    """None if there is none to go on from."""
    if not path.exists():
        return None
    tensors: dict[str, dict[str, Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            check_format(int(file.metadata()["format"]), path)
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, name = key.split("/", 1)
                tensors.setdefault(group, {})[name] = file.get_tensor(key).clone()
            return Checkpoint(Progress(**json.loads(file.metadata()["progress"])), tensors)
    except SafetensorError:
        logging.getLogger("rearing").warning("%s is damaged, so this run starts again.", path)
        return None
