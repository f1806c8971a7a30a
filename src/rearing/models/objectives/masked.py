"""`objective: masked`, in the form of GPT-BERT (Charpentier and Samuel 2024)."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from rearing.inputs.yamlfile import Strict
from rearing.models.objectives.posed import MASK, Draw, Posed, Way
from rearing.tokens import BOUNDARY, NO_TARGET

MaskRate = Annotated[float, Field(gt=0, lt=1)]
RATE = 0.4
# Whatever the rate in training, so that the losses of runs with different rates can be compared.
VALIDATION_RATE = 0.15


class Masked(Strict):
    """Some tokens are hidden. Each is predicted at the position before it, with all the rest in view."""

    ways: ClassVar[tuple[Way, ...]] = ("masked",)

    type: Literal["masked"]
    rate: MaskRate = RATE

    def for_training(
        self, inputs: np.ndarray, targets: np.ndarray, whole_sentences: bool, draw: Draw
    ) -> Posed:
        """The batch with `rate` of each sequence's tokens hidden."""
        return hide(inputs, targets, whole_sentences, self.rate, draw())

    def for_validation(
        self, inputs: np.ndarray, targets: np.ndarray, whole_sentences: bool, draw: Draw
    ) -> Posed:
        """The batch with VALIDATION_RATE of each sequence's tokens hidden."""
        return hide(inputs, targets, whole_sentences, VALIDATION_RATE, draw())

    def describe(self) -> str:
        """A clause that follows the network's description."""
        return (
            f"which learned to predict masked tokens ({100 * self.rate:g}% of each sequence, and "
            f"{100 * VALIDATION_RATE:g}% in validation), each at the position before it"
        )


def hide(
    inputs: np.ndarray,
    targets: np.ndarray,
    whole_sentences: bool,
    rate: float,
    rng: np.random.Generator,
    masked_rows: np.ndarray | None = None,
) -> Posed:
    """Hides `rate` of the tokens, and at least one, in each of the `masked_rows`, or else in every row.

    A number is drawn for each real token, so how sequences are put into batches changes no choice.
    """
    lengths = (targets != NO_TARGET).sum(1)
    in_view = choices = lengths
    if whole_sentences:
        # The boundary that closes a sentence is read too. Its place gives it away, so it is no target.
        inputs = np.pad(inputs, [(0, 0), (0, 1)], constant_values=BOUNDARY)
        targets = np.pad(targets, [(0, 0), (0, 1)], constant_values=NO_TARGET)
        in_view, choices = lengths + 1, np.maximum(lengths - 1, 1)
    may_hide = np.arange(targets.shape[1]) < choices[:, None]
    lots = np.full(targets.shape, np.inf)
    lots[may_hide] = rng.random(may_hide.sum())
    wanted = np.maximum(1, np.round(rate * choices))
    hidden = lots.argsort(1).argsort(1) < wanted[:, None]

    is_masked = np.ones(len(inputs), bool) if masked_rows is None else masked_rows
    hidden &= is_masked[:, None]
    inputs = inputs.copy()
    inputs[:, 1:][hidden[:, :-1]] = MASK  # A block's last target is not among its inputs.
    targets = np.where(hidden | ~is_masked[:, None], targets, NO_TARGET)
    return Posed(inputs, targets, np.where(is_masked, in_view, 0))
