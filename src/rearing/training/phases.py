"""What one phase of training takes over from the phase before. Importing this imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from rearing.errors import InputError

if TYPE_CHECKING:
    from rearing.training.loop import Trained

# `embeddings` are the input and output token embeddings, and any output bias. `body` is all else.
Part = Literal["embeddings", "body", "optimizer"]
OPTIMIZER_FILE = "optimizer.safetensors"  # In a run's folder.


@dataclass(frozen=True)
class Handover:
    """Where a later phase starts from."""

    folder: Path  # The run folder of the phase before. It needs OPTIMIZER_FILE unless `optimizer` is reset.
    number: int  # This phase's, from 2.
    reset: tuple[Part, ...] = ()
    new_words: dict[str, int] = field(default_factory=dict)  # Those to draw, each with its token.


def phase_seed(seed: int, number: int) -> int:
    """The seed of a phase's order of data, its dropout, and whatever it resets. Phases count from 1.

    With the run's own seed, a reset would bring back the very embeddings that the body first learned to read.
    """
    if number == 1:
        return seed
    return int(np.random.SeedSequence(seed, spawn_key=[number]).generate_state(1)[0])


def check_freeze(freeze: Sequence[Part]) -> None:
    """Refuses a list of frozen parts that means nothing, or leaves nothing to train."""
    if "optimizer" in freeze:
        raise InputError(
            "the optimizer cannot be frozen. Freeze `embeddings` or `body`, or write `reset: [optimizer]`."
        )
    if "embeddings" in freeze and "body" in freeze:
        raise InputError("with the embeddings and the body frozen, nothing would learn. Freeze only one.")


def save_optimizer(folder: Path, trained: "Trained") -> None:
    """Writes the optimizer's state at the kept update into a run's folder, for the next phase."""
    from rearing.models.tensor_file import write_tensors

    write_tensors(folder / OPTIMIZER_FILE, trained.optimizer.by_parameter())
