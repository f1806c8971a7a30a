"""`objective: causal`"""

from typing import ClassVar, Literal

import numpy as np

from rearing.inputs.yamlfile import Strict
from rearing.models.objectives.posed import Draw, Posed, Way


class Causal(Strict):
    """Every token is predicted from those before it."""

    ways: ClassVar[tuple[Way, ...]] = ("causal",)

    type: Literal["causal"]

    def for_training(
        self, inputs: np.ndarray, targets: np.ndarray, whole_sentences: bool, draw: Draw
    ) -> Posed:
        """The batch as it is."""
        return Posed(inputs, targets)

    def for_validation(
        self, inputs: np.ndarray, targets: np.ndarray, whole_sentences: bool, draw: Draw
    ) -> Posed:
        """The batch as it is."""
        return Posed(inputs, targets)

    def describe(self) -> str:
        """Nothing, since this is what a language model is taken to do."""
        return ""
