"""A part of a grammar's languages in which the switches are balanced: a fractional factorial design."""

from functools import cache
from itertools import combinations, product

import numpy as np

from rearing.errors import InputError


@cache
def balanced_codes(switches: int, count: int) -> tuple[str, ...]:
    """`count` codes, among them that of all zeros, which confound the switches as little as can be.

    The first switches take all their settings, and each other one is the parity of some of those. Of all such
    designs this is the first with least aberration: the fewest short sets of switches that fix each other.
    """
    sizes = [2**free for free in range(1, switches + 1) if 2**free > switches]
    if count not in sizes:
        if not sizes:
            raise InputError("a grammar without switches has one language, and nothing to balance.")
        listed = ", ".join(map(str, sizes))
        raise InputError(f"{count} languages cannot balance {switches} switches. Choose from: {listed}.")
    free = count.bit_length() - 1
    masks = [1 << place for place in reversed(range(free))] + _parities(free, switches - free)
    return tuple("".join(str((row & mask).bit_count() % 2) for mask in masks) for row in range(count))


def _parities(free: int, bound: int) -> list[int]:
    """For each of the `bound` switches, the free ones whose parity it is, as bits."""
    if not bound:
        return []
    options = [mask for mask in range(2**free) if mask.bit_count() > 1]
    designs = np.array(list(combinations(options, bound)))
    fixed = np.zeros((len(designs), free + bound + 1), np.int16)  # How many sets there are of each size.
    for taken in product((False, True), repeat=bound):
        together = np.bitwise_xor.reduce(designs[:, list(taken)], axis=1)
        fixed[np.arange(len(designs)), np.bitwise_count(together) + sum(taken)] += 1
    return designs[np.lexsort(fixed.T[::-1])[0]].tolist()
