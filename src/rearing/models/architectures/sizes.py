"""The limits on a network's sizes, and the arithmetic that several architectures share."""

import math
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from rearing.errors import InputError

MAX_WIDTH = 4096
Layers = Annotated[int, Field(ge=1, le=48)]
Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
Heads = Annotated[int, Field(ge=1, le=64)]
Dropout = Annotated[float, Field(ge=0, le=0.9)]


def check_heads(width: int, heads: int) -> None:
    """For a validator: each attention head takes an equal share of the width."""
    if width % heads:
        raise ValueError(
            f"a width of {width} cannot be split among {heads} heads. Make it a multiple of heads."
        )


def width_for_budget(budget: int, count: Callable[[int, int], int], vocabulary: int, unit: int = 1) -> int:
    """The multiple of `unit` nearest to the width at which `count(vocabulary, width)` meets the budget."""
    # The count is a quadratic in the width, so three values give its coefficients.
    below, constant, above = (count(vocabulary, width) for width in (-1, 0, 1))
    square, linear = (above + below) / 2 - constant, (above - below) / 2
    spare = max(budget - constant, 0)
    root = (math.sqrt(linear**2 + 4 * square * spare) - linear) / (2 * square)
    if round(root / unit) < 1:
        raise InputError(
            f"a budget of {budget:,} parameters is too small for {vocabulary:,} token types. "
            f"Set `parameters` to at least {count(vocabulary, unit):,}, or give a `width`."
        )
    return unit * round(root / unit)


def in_layers(layers: int) -> str:
    """As in "1 layer" or "3 layers"."""
    return "1 layer" if layers == 1 else f"{layers} layers"
