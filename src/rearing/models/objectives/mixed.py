"""`objective: mixed`, after GPT-BERT (Charpentier and Samuel 2024)."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from rearing.inputs.yamlfile import Strict
from rearing.models.objectives.masked import RATE, MaskRate, hide
from rearing.models.objectives.posed import Draw, Posed, Way


class Mixed(Strict):
    """Each sequence is posed as a masked one with the probability `share`, and otherwise as a causal one."""

    ways: ClassVar[tuple[Way, ...]] = ("causal", "masked")

    type: Literal["mixed"]
    rate: MaskRate = RATE
    share: float = Field(0.5, gt=0, lt=1)

    def for_training(
        self, inputs: np.ndarray, targets: np.ndarray, whole_sentences: bool, draw: Draw
    ) -> Posed:
        """The batch with `rate` of the tokens hidden in some of its sequences."""
        rng = draw()
        return hide(inputs, targets, whole_sentences, self.rate, rng, rng.random(len(inputs)) < self.share)

    def for_validation(
        self, inputs: np.ndarray, targets: np.ndarray, whole_sentences: bool, draw: Draw
    ) -> Posed:
        """The causal batch, whose loss is the logarithm of a perplexity."""
        return Posed(inputs, targets)

    def describe(self) -> str:
        """A clause that follows the network's description."""
        return (
            f"which learned to predict masked tokens in {100 * self.share:g}% of its sequences "
            f"({100 * self.rate:g}% of each, at the position before), and the next token in the others and "
            "in validation"
        )
