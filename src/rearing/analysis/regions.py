"""Formulas over the surprisals of regions, such as `end[what, gap] - end[that, gap] < 0`.

SyntaxGym's form, `[(6;%match%) < (6;%mismatch%)] & [(*;%a%) > (*;%b%) + 1]`, is read too.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from rearing.errors import choices

MAX_PARTS = 1_000
MAX_DEPTH = 32
WHOLE = "all"  # What the plain form calls the whole sentence.
_ROUNDS, _DRAWS = 100, 10_000

# A cell, which is a condition of SyntaxGym or levels between commas, and a region or `*` for all of them.
Region = tuple[str, str]
Step = Region | float | str
_Kind = Literal["claim", "regions", "number"]  # What an expression is: a number names no region.

_WORD = r"[^\s\[\]()+\-*/<>=&|,;:%]+"
# `spill-over` and `verb+1` are names, but `1-end` is a difference.
_NAME = rf"(?![0-9.]){_WORD}(?:[ +-]{_WORD})*|{_WORD}(?: {_WORD})*"
_PART = re.compile(
    r"\(\s*(?P<region>[0-9]{1,9}|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    rf"|(?P<name>{_NAME})\s*\[(?P<levels>[^\[\]]*)\]"
    rf"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)|{_WORD}|\S"
)
# From the loosest to the tightest. As in SyntaxGym, & and | are equals and are read from left to right.
_TIERS = [("&", "|"), ("<", ">", "="), ("+", "-"), ("*", "/")]
_CLOSING = {"(": ")", "[": "]"}
# A claim's value is its margin: by how much it holds, or below zero fails. SyntaxGym sets the room for `=`.
_OPERATIONS = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "<": lambda a, b: b - a,
    ">": np.subtract,
    "=": lambda a, b: 1e-3 + 1e-5 * np.abs(b) - np.abs(a - b),
    "&": np.minimum,
    "|": np.maximum,
}


@dataclass(frozen=True)
class Formula:
    """One formula, parsed: a claim, which holds or fails, or a number of bits."""

    steps: tuple[Step, ...]  # Each operator comes after its two operands.
    is_claim: bool = True

    @property
    def regions(self) -> list[Region]:
        """Those that it names."""
        return sorted({step for step in self.steps if isinstance(step, tuple)})

    def margin(self, bits: Mapping[Region, np.ndarray]) -> np.ndarray:
        """Its value in bits, which for a claim is above zero where it holds. A missing region counts as 0."""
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

    def of_table(self, table: pd.DataFrame) -> np.ndarray:
        """The `margin` of each row of a table of surprisals in bits, with a column for each CELL:REGION.

        A region with no column, or with a blank, is empty and counts as 0. But an item gets NaN if it has no
        region at all in some cell that the formula names.
        """
        names = [str(name) for name in table.columns]
        values = table.astype("Float64").to_numpy(float, na_value=np.nan)
        formula, regions = self.spelled_as(names), [_split(name) for name in names]
        filled = np.where(np.isnan(values), 0.0, values)
        margins = np.zeros(len(table)) + formula.margin(dict(zip(regions, filled.T, strict=True)))
        for named in {cell for cell, _ in formula.regions}:
            own = [column for column, (cell, _) in enumerate(regions) if cell == named]
            margins[np.isnan(values[:, own]).all(axis=1)] = np.nan
        return margins

    def spelled_as(self, variants: Iterable[str]) -> "Formula":
        """The formula with its cells and regions in the spelling of these names, where one has them."""
        cells, regions = _cells_and_regions(variants)
        steps = []
        for step in self.steps:
            if isinstance(step, tuple):
                step = (_spelled(step[0], cells), _spelled(step[1], regions))
            steps.append(step)
        return replace(self, steps=tuple(steps))

    def chance(self) -> float:
        """How often it is above zero if regions differ by independent normal noise of one bit, to 0.001."""
        rng, regions, held = np.random.default_rng(0), self.regions, 0
        for _ in range(_ROUNDS):
            # Here `*` stands for the regions that are not named, and `margin` adds the others to it.
            noise = rng.standard_normal((len(regions), _DRAWS), np.float32)
            for signed in (noise, -noise):  # Mirrored draws make an even chance come out at a half.
                held += int((self.margin(dict(zip(regions, signed, strict=True))) > 0).sum())
        return round(held / (2 * _ROUNDS * _DRAWS), 3)


def parse_formula(text: str, variants: Sequence[str] | None = None, claim: bool = True) -> Formula:
    """The formula, which must be a claim unless `claim` is false. A ValueError gives the cause and the fix.

    `variants` are a test's names of the form CELL:REGION. With them, what the test lacks is refused.
    """
    if variants is not None and not (variants and all(":" in name for name in variants)):
        raise ValueError("the test has no regions. Give it `factors` and `regions`, or a SyntaxGym suite.")
    try:
        formula = _parse(text, claim)
    except ValueError as error:
        raise ValueError(f"{error}. Write it as in {_example(variants, claim)}.") from None
    if variants is None:
        return formula
    formula = formula.spelled_as(variants)
    cells, regions = _cells_and_regions(variants)
    for cell, region in formula.regions:
        if region != "*" and region not in regions:
            raise ValueError(f"the test has no region '{region}'. {choices(region, [*regions, WHOLE])}")
        if cell not in cells:
            raise ValueError(_no_such_cell(cell, cells))
    return formula


def is_region_name(name: str) -> bool:
    """Whether a formula can name a region that is called so."""
    return folded(name) != WHOLE and re.fullmatch(_NAME, name) is not None


def folded(name: str) -> str:
    """The form in which a region, a level or a cell is compared with another."""
    return ",".join(_levels(name.replace("\N{MINUS SIGN}", "-").casefold()))


def _levels(cell: str) -> list[str]:
    return [level.strip() for level in cell.split(",")]


def _split(variant: str) -> Region:
    cell, _, region = variant.rpartition(":")
    return cell, region


def _cells_and_regions(variants: Iterable[str]) -> tuple[list[str], list[str]]:
    pairs = [_split(name) for name in variants]
    return list(dict.fromkeys(cell for cell, _ in pairs)), list(dict.fromkeys(region for _, region in pairs))


def _spelled(name: str, known: list[str]) -> str:
    if name in known:  # A suite may have two conditions that differ in letter case alone.
        return name
    return next((other for other in known if folded(other) == folded(name)), name)


def _no_such_cell(cell: str, cells: list[str]) -> str:
    given, known = _levels(cell), [_levels(other) for other in cells]
    if all(len(levels) == len(given) for levels in known):
        factors = [list(dict.fromkeys(levels)) for levels in zip(*known, strict=True)]
        for number, (level, factor) in enumerate(zip(given, factors, strict=True), 1):
            if folded(level) not in map(folded, factor):
                if len(factors) == 1:
                    return f"the test has no cell '{level}'. {choices(level, factor)}"
                fault = f"the test's factor no. {number} has no level '{level}'"
                return f"{fault}. Levels come in the order of the factors. {choices(level, factor)}"
    fault = f"the test has no cell {_bracketed(cell)}. Give one level of each factor."
    return f"{fault} {choices('', map(_bracketed, cells))}"


def _bracketed(cell: str) -> str:
    return f"[{', '.join(_levels(cell))}]"


def _example(variants: Sequence[str] | None, claim: bool) -> str:
    sign = "<" if claim else "-"
    if variants is None:
        return f"verb[good] {sign} verb[bad], or (2;%good%) {sign} (2;%bad%)"
    cells, regions = _cells_and_regions(variants)
    return f"{regions[-1]}{_bracketed(cells[0])} {sign} {regions[-1]}{_bracketed(cells[-1])}"


def _parse(text: str, claim: bool) -> Formula:
    parts: list[Step] = []
    for found in _PART.finditer(text.replace("\N{MINUS SIGN}", "-")):
        if len(parts) == MAX_PARTS:
            raise ValueError(f"it has over {MAX_PARTS:,} parts")
        if found["region"]:
            parts.append((found["condition"], found["region"].lstrip("0") or "0"))
        elif found["name"]:
            region = "*" if folded(found["name"]) == WHOLE else found["name"]
            parts.append((",".join(_levels(found["levels"])), region))
        else:
            parts.append(float(found["number"]) if found["number"] else found[0])
    if np.inf in parts:
        raise ValueError("a number is too large")
    parts.reverse()
    steps: list[Step] = []
    kind = _read(parts, steps, 0, 0)
    if parts:
        raise ValueError(f"an operator was expected before {_shown(parts[-1])}")
    formula = Formula(tuple(steps), kind == "claim")
    if claim and not (formula.is_claim and formula.regions):
        raise ValueError("it must compare regions with <, > or =")
    if not formula.regions:
        raise ValueError("it names no region")
    return formula


def _read(parts: list[Step], steps: list[Step], tier: int, depth: int) -> _Kind:
    """Moves one expression from the end of `parts` to `steps`."""
    if tier == len(_TIERS):
        return _read_signed(parts, steps, depth)
    kind = _read(parts, steps, tier + 1, depth)
    while parts and parts[-1] in _TIERS[tier]:
        operator, start = str(parts.pop()), len(steps)
        right = _read(parts, steps, tier + 1, depth)
        kind = _combined(kind, operator, right)
        if operator == "/" and Formula(tuple(steps[start:])).margin({}) == 0:
            raise ValueError("it divides by zero")
        steps.append(operator)
    return kind


def _combined(left: _Kind, operator: str, right: _Kind) -> _Kind:
    if operator in "&|":
        if {left, right} != {"claim"}:
            raise ValueError(f"'{operator}' needs a comparison on each side")
        return "claim"
    if "claim" in (left, right):
        raise ValueError(f"'{operator}' needs a number on each side")
    if operator in "<>=":
        return "claim"
    if right == "regions" and (operator == "/" or (operator == "*" and left == "regions")):
        raise ValueError("a surprisal may be multiplied or divided by a number, but not by a region")
    return "regions" if "regions" in (left, right) else "number"


def _read_signed(parts: list[Step], steps: list[Step], depth: int) -> _Kind:
    sign = str(parts.pop()) if parts and parts[-1] in ("+", "-") else ""
    kind = _read_operand(parts, steps, depth)
    if sign and kind == "claim":
        raise ValueError(f"'{sign}' needs a number after it")
    if sign == "-":
        steps += [-1.0, "*"]
    return kind


def _read_operand(parts: list[Step], steps: list[Step], depth: int) -> _Kind:
    if not parts:
        raise ValueError("it ends too soon")
    part = parts.pop()
    if not isinstance(part, str):
        steps.append(part)
        return "regions" if isinstance(part, tuple) else "number"
    if part not in _CLOSING:
        raise ValueError(f"a region or a number was expected, not {_shown(part)}")
    if depth == MAX_DEPTH:
        raise ValueError(f"its brackets are nested over {MAX_DEPTH} deep")
    kind = _read(parts, steps, 0, depth + 1)
    if not parts or parts[-1] != _CLOSING[part]:
        raise ValueError(
            f"'{_CLOSING[part]}' was expected before {_shown(parts[-1]) if parts else 'the end'}"
        )
    parts.pop()
    return kind


def _shown(part: Step) -> str:
    if isinstance(part, tuple):
        return f"{WHOLE if part[1] == '*' else part[1]}{_bracketed(part[0])}"
    return f"'{part}'"
