"""SyntaxGym's predictions, such as `[(6;%match%) < (6;%mismatch%)] & [(*;%a%) > (*;%b%) + 1]`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

MAX_PARTS = 1_000
MAX_DEPTH = 32
_ROUNDS, _DRAWS = 100, 10_000

Region = tuple[str, str]  # A condition, and a region's number or `*` for all of them.
Step = Region | float | str

_PART = re.compile(
    r"\(\s*(?P<region>[0-9]{1,9}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|\S"
)
# From the loosest to the tightest. As in SyntaxGym, & and | are equals and are read from left to right.
_LEVELS = [("&", "|"), ("<", ">", "="), ("+", "-")]
_CLOSING = {"(": ")", "[": "]"}
# A claim's value is its margin: by how much it holds, or below zero fails. SyntaxGym sets the room for `=`.
_OPERATIONS = {
    "+": np.add,
    "-": np.subtract,
    "<": lambda a, b: b - a,
    ">": np.subtract,
    "=": lambda a, b: 1e-3 + 1e-5 * np.abs(b) - np.abs(a - b),
    "&": np.minimum,
    "|": np.maximum,
}


@dataclass(frozen=True)
class Formula:
    """One prediction, parsed."""

    steps: tuple[Step, ...]  # Each operator comes after its two operands.

    @property
    def regions(self) -> list[Region]:
        """Those that it names."""
        return sorted({step for step in self.steps if isinstance(step, tuple)})

    def margin(self, bits: Mapping[Region, np.ndarray]) -> np.ndarray:
        """Above zero where the formula holds. A region that has no surprisals counts as 0."""
        stack: list[np.ndarray | float] = []
        for step in self.steps:
            if isinstance(step, str):
                stack[-2:] = [_OPERATIONS[step](*stack[-2:])]  # type: ignore[operator]
            elif isinstance(step, float):
                stack.append(step)
            elif step[1] == "*":
                stack.append(sum((value for key, value in bits.items() if key[0] == step[0]), 0.0))
            else:
                stack.append(bits.get(step, 0.0))
        return np.asarray(stack[0])

    def chance(self) -> float:
        """How often it holds if regions differ by independent normal noise of one bit, to three decimals."""
        rng, regions, held = np.random.default_rng(0), self.regions, 0
        for _ in range(_ROUNDS):
            # Here `*` stands for the regions that are not named, and `margin` adds the others to it.
            noise = rng.standard_normal((len(regions), _DRAWS), np.float32)
            for signed in (noise, -noise):  # Mirrored draws make an even chance come out at a half.
                held += int((self.margin(dict(zip(regions, signed, strict=True))) > 0).sum())
        return round(held / (2 * _ROUNDS * _DRAWS), 3)


def parse_formula(text: str) -> Formula:
    """Raises ValueError with what is wrong."""
    parts: list[Step] = []
    for found in _PART.finditer(text.replace("\N{MINUS SIGN}", "-")):
        if len(parts) == MAX_PARTS:
            raise ValueError(f"it has over {MAX_PARTS:,} parts")
        if found["region"]:
            parts.append((found["condition"], found["region"].lstrip("0") or "0"))
        else:
            parts.append(float(found["number"]) if found["number"] else found[0])
    if np.inf in parts:
        raise ValueError("a number is too large")
    parts.reverse()
    steps: list[Step] = []
    is_claim = _read(parts, steps, 0, 0)
    if parts:
        raise ValueError(f"an operator was expected before {_shown(parts[-1])}")
    formula = Formula(tuple(steps))
    if not (is_claim and formula.regions):
        raise ValueError("it must compare regions with <, > or =")
    return formula


def _read(parts: list[Step], steps: list[Step], level: int, depth: int) -> bool:
    """Moves one expression from the end of `parts` to `steps`. True if it is a claim, and not a number."""
    if level == len(_LEVELS):
        return _read_operand(parts, steps, depth)
    is_claim = _read(parts, steps, level + 1, depth)
    while parts and parts[-1] in _LEVELS[level]:
        operator = parts.pop()
        if {is_claim, _read(parts, steps, level + 1, depth)} != {level == 0}:
            raise ValueError(f"'{operator}' needs a {'number' if level else 'comparison'} on each side")
        steps.append(operator)
        is_claim = level < 2
    return is_claim


def _read_operand(parts: list[Step], steps: list[Step], depth: int) -> bool:
    if not parts:
        raise ValueError("it ends too soon")
    part = parts.pop()
    if part in ("+", "-") and parts and isinstance(number := parts[-1], float):
        parts.pop()
        part = -number if part == "-" else number
    if not isinstance(part, str):
        steps.append(part)
        return False
    if part not in _CLOSING:
        raise ValueError(f"a region or a number was expected, not {_shown(part)}")
    if depth == MAX_DEPTH:
        raise ValueError(f"its brackets are nested over {MAX_DEPTH} deep")
    is_claim = _read(parts, steps, 0, depth + 1)
    if not parts or parts[-1] != _CLOSING[part]:
        raise ValueError(
            f"'{_CLOSING[part]}' was expected before {_shown(parts[-1]) if parts else 'the end'}"
        )
    parts.pop()
    return is_claim


def _shown(part: Step) -> str:
    return f"({part[1]};%{part[0]}%)" if isinstance(part, tuple) else f"'{part}'"
