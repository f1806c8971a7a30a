"""A switch's effect or an interaction as weights over conditions, and what a design confounds it with.

`settings` has a row for each condition, and a column of 0 and 1 for each switch.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

MOST_SWITCHES = 3  # In an interaction that is asked about, or that is named as a confound.
_NOTHING = 1e-9
Switches = tuple[str, ...]  # One switch, or those that interact.


@dataclass(frozen=True)
class Corner:
    """The conditions that set a term's switches in one way. Their mean is added or subtracted."""

    name: str  # such as "base order is 1"
    conditions: list[str]
    sign: int


@dataclass(frozen=True)
class Confounds:
    """The other terms that enter a term's estimate."""

    whole: list[Switches]  # These conditions cannot tell them from it at all.
    partial: list[Switches]


def in_words(term: Sequence[str]) -> str:
    """As in "base order × adposition"."""
    return " × ".join(switch.replace("_", " ") for switch in term)


def varying(settings: pd.DataFrame) -> list[str]:
    """The switches that are not the same in all the conditions."""
    return [str(switch) for switch in settings if settings[switch].nunique() > 1]


def terms_up_to(settings: pd.DataFrame, most: int) -> Iterator[Switches]:
    """Each switch that varies, then each pair of them, and so on."""
    for size in range(1, most + 1):
        yield from combinations(varying(settings), size)


def corners(settings: pd.DataFrame, term: Sequence[str]) -> list[Corner]:
    """One for each way to set the term's switches. The first switch changes fastest, from 1 to 0."""
    found = []
    for backwards in product((1, 0), repeat=len(term)):
        digits = backwards[::-1]
        name = " and ".join(f"{in_words([one])} is {digit}" for one, digit in zip(term, digits, strict=True))
        having = (settings[list(term)].to_numpy() == digits).all(axis=1)
        found.append(Corner(name, list(settings.index[having]), (-1) ** digits.count(0)))
    return found


def weights(settings: pd.DataFrame, term: Sequence[str]) -> np.ndarray | None:
    """By condition: a difference of means, or of such differences. None if some corner has no condition."""
    found = np.zeros(len(settings))
    for corner in corners(settings, term):
        if not corner.conditions:
            return None
        found[settings.index.get_indexer(corner.conditions)] = corner.sign / len(corner.conditions)
    return found


def confounds(settings: pd.DataFrame, term: Sequence[str]) -> Confounds:
    """Among the terms of up to MOST_SWITCHES switches. The term itself must have weights."""
    own, found = weights(settings, term), Confounds([], [])
    assert own is not None
    signs = {switch: 2 * settings[switch].to_numpy(float) - 1 for switch in varying(settings)}
    for other in terms_up_to(settings, MOST_SWITCHES):
        # What an effect of the other term adds to this estimate, as a share of what its own would add.
        leak = abs(own @ np.prod([signs[switch] for switch in other], axis=0)) / 2 ** len(term)
        if set(other) != set(term) and leak > _NOTHING:
            (found.whole if leak > 1 - _NOTHING else found.partial).append(other)
    return found
