"""The two stacks over whole sequences: check the arguments, then choose the kernel or plain PyTorch."""

from torch import Tensor

from rearing.stacks import compiled, plain
from rearing.stacks.compiling import kernels_take
from rearing.stacks.memory import move_count


def superposition(actions: Tensor, pushed: Tensor) -> Tensor:
    """Run the superposition stack.

    actions: [batch, steps, 3], the probabilities of push, pop and keep.
    pushed: [batch, steps, width].
    Returns the readings [batch, steps + 1, width]. Index 0 is the reading before any step.
    """
    _check_steps("actions", actions, 3, pushed)
    if kernels_take(actions, pushed):
        return compiled.Superposition.apply(actions, pushed)
    return plain.superposition(actions, pushed)


def nondeterministic(
    logits: Tensor, pushed: Tensor, bottom: Tensor, *, states: int = 3, symbols: int = 3
) -> Tensor:
    """Run the vector nondeterministic stack, with Q states and S symbols.

    logits: [batch, steps, QS(2QS + Q)], log weights. Row qS + x holds the moves from state q with x on top:
        to state r pushing y (column rS + y), replacing x by y (QS + rS + y), or popping (2QS + r).
    pushed: [batch, steps, width]. bottom: [width], the vector of the first cell.
    Returns the readings [batch, steps + 1, Q, S, width]. Index 0 is the reading before any step.
    Raises `underflow.Underflow` if the logits are so far apart that a reading could be wrong.
    """
    if states < 1 or symbols < 1:
        raise ValueError(f"states and symbols must be at least 1, not {states} and {symbols}")
    _check_steps("logits", logits, move_count(states, symbols), pushed)
    if bottom.shape != pushed.shape[2:]:
        raise ValueError(
            f"bottom must be [{pushed.shape[2]}], like a pushed vector, not {list(bottom.shape)}"
        )
    if kernels_take(logits, pushed, bottom):
        readings = compiled.Nondeterministic.apply(logits, pushed, bottom, states, symbols)
        return readings.unflatten(2, (states, symbols, -1))
    return plain.nondeterministic(logits, pushed, bottom, states=states, symbols=symbols)


def _check_steps(name: str, moves: Tensor, count: int, pushed: Tensor) -> None:
    if pushed.ndim != 3:
        raise ValueError(f"pushed must be [batch, steps, width], not {list(pushed.shape)}")
    if moves.shape != (*pushed.shape[:2], count):
        raise ValueError(f"{name} must be {[*pushed.shape[:2], count]}, not {list(moves.shape)}")
