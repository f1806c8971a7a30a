"""The settings that several formal languages have."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

Types = Annotated[int, Field(ge=1, le=30_000)]
Depth = Annotated[int, Field(ge=1, le=250)]
Exponent = Annotated[float, Field(ge=0, le=10)]
Chance = Callable[[], float]  # Gives numbers from 0 up to 1.


def plain_words(types: int) -> dict[str, str]:
    """w1, w2 and so on, all of one class."""
    return {f"w{number + 1}": "word" for number in range(types)}
