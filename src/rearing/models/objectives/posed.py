"""A batch as an objective poses it to a network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rearing.tokens import NO_TARGET

MASK = -2  # Among the inputs, it stands for a hidden token. It is in no vocabulary, and is never predicted.
Way = Literal["causal", "masked"]  # Of scoring a text.
Draw = Callable[[], np.random.Generator]


@dataclass(frozen=True)
class Posed:
    """Under every objective, column t predicts the token that belongs in column t + 1."""

    inputs: np.ndarray  # [sequences, time]
    targets: np.ndarray  # [sequences, time]
    # [sequences]: how many of its first columns are in view of all. None if each sees only those up to it.
    in_view: np.ndarray | None = None

    @property
    def predicted(self) -> int:
        """How many targets there are."""
        return int((self.targets != NO_TARGET).sum())

    def parts(self, count: int) -> Iterator["Posed"]:
        """The batch in `count` parts, or one for each sequence if it has fewer."""
        for rows in np.array_split(np.arange(len(self.inputs)), min(count, len(self.inputs))):
            in_view = None if self.in_view is None else self.in_view[rows]
            yield Posed(self.inputs[rows], self.targets[rows], in_view)
