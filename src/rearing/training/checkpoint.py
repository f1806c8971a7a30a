"""One safetensors file from which a run goes on exactly as if it had never stopped."""

import logging
import math
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from torch import Tensor

from rearing.errors import InputError
from rearing.models.saved import snapshot_path
from rearing.models.tensor_file import Damaged, read_tensors, write_tensors
from rearing.training.schedule import Progress

SECONDS = 60.0
# A large model's checkpoint takes seconds to write, so it is written less often.
_MAX_SHARE_SPENT_SAVING = 0.02
_VARIABLE = "REARING_CHECKPOINT_SECONDS"


@dataclass(frozen=True)
class Checkpoint:
    """All the state of a run after some update."""

    progress: Progress
    tensors: dict[str, dict[str, Tensor]]  # By group: weights, optimizer and so on. Copies, on the CPU.


def seconds_to_next(last_took: float) -> float:
    """How long to train before the next checkpoint."""
    given = os.environ.get(_VARIABLE)
    if not given:
        return max(SECONDS, last_took / _MAX_SHARE_SPENT_SAVING)
    try:
        seconds = float(given)
    except ValueError:
        seconds = math.nan
    if not seconds >= 0:
        raise InputError(f"{_VARIABLE} is '{given}'. Set it to a number of seconds, 0 or more.")
    return seconds


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    """Replaces the file whole, so that a failure leaves the last checkpoint."""
    tensors = {}
    for group, named in checkpoint.tensors.items():
        for name, tensor in named.items():
            tensors[f"{group}/{name}"] = tensor
    write_tensors(path, tensors, progress=asdict(checkpoint.progress))


def load_checkpoint(path: Path, snapshots: Path | None = None) -> Checkpoint | None:
    """None if there is none to go on from. It is of no use without the snapshots taken before it."""
    if not path.exists():
        return None
    try:
        flat, notes = read_tensors(path)
        if "progress" not in notes:
            raise Damaged(path)
        progress = Progress(**notes["progress"])
        if snapshots:
            for update in progress.snapshots:
                read_tensors(snapshot_path(snapshots, int(update)))
    except Damaged as file:
        logging.getLogger("rearing").warning("%s is damaged, so this run starts again.", file)
        path.unlink()
        return None
    tensors: dict[str, dict[str, Tensor]] = {}
    for key, tensor in flat.items():
        group, name = key.split("/", 1)
        tensors.setdefault(group, {})[name] = tensor
    return Checkpoint(progress, tensors)
