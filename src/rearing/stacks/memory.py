"""Sizes of the nondeterministic stack, as arithmetic that needs neither torch nor Numba."""

LANES = 4  # The kernel works on this many sequences at once, so it rounds a batch up to a multiple.


def move_count(states: int, symbols: int) -> int:
    """Logits per step: from each state and top symbol, the pushes, the replacements and the pops."""
    return states * symbols * (2 * states * symbols + states)


def nondeterministic_bytes(batch: int, length: int, states: int, symbols: int) -> int:
    """The kernel's tables and their gradients, for one stack that takes `length` steps on `batch` sequences.

    The pushed vectors and the readings, which are small and grow only linearly, are counted at width 5.
    """
    configurations = states * symbols
    spans = (length + 1) * (length + 2) // 2
    each_step = move_count(states, symbols) + configurations + 5 * (configurations + 1)
    numbers = spans * configurations**2 + (length + 1) * each_step
    return 2 * 8 * numbers * LANES * -(-batch // LANES)
