"""Columns that are reckoned from an item's others, such as `log(words(recipient)) - log(words(theme))`."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping

from rearing.errors import choices

MAX_CHARACTERS = 300  # in a formula, which also bounds its depth

Reckoner = Callable[[Mapping[str, str]], float]  # From an item's cells, by column.

_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_LENGTHS: dict[str, Callable[[str], int]] = {"words": lambda text: len(text.split()), "characters": len}
_ALLOWED = "Use columns, numbers, + - * /, round brackets, log(), words(COLUMN) and characters(COLUMN)."


class _Empty(Exception):
    """A cell that should hold a number is empty."""


def read_formula(text: str, columns: Collection[str]) -> Reckoner:
    """Raises a ValueError that says what is wrong with the formula. Nothing in it is run as Python."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the formula is over the limit of {MAX_CHARACTERS} characters. Split it in two.")
    try:
        return _reckoner(ast.parse(" ".join(text.lower().split()), mode="eval").body, columns)
    except SyntaxError:
        raise ValueError(f"cannot read the formula '{text}'. {_ALLOWED}") from None


def reckoned(formula: Reckoner, cells: Mapping[str, str]) -> str:
    """The formula's value as a cell, which is empty if it needs a number from an empty one."""
    try:
        value = formula(cells)
    except _Empty:
        return ""
    except ZeroDivisionError:
        raise ValueError("the formula divides by zero") from None
    if not math.isfinite(value):
        raise ValueError("the formula gives no finite number")
    return str(round(value, 6) + 0.0).removesuffix(".0")  # Adding zero turns -0 into 0.


def _reckoner(node: ast.expr, columns: Collection[str]) -> Reckoner:
    match node:
        case ast.Constant(value=int() | float() as number):
            return lambda cells: float(number)
        case ast.Name(id=name):
            _require(name, columns)
            return lambda cells: _number(name, cells[name])
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            negated = _reckoner(operand, columns)
            return lambda cells: -negated(cells)
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            first, second = _reckoner(left, columns), _reckoner(right, columns)
            return lambda cells: _OPERATORS[type(sign)](first(cells), second(cells))
        case ast.Call(func=ast.Name(id="log"), args=[argument], keywords=[]):
            inner = _reckoner(argument, columns)
            return lambda cells: _log(inner(cells))
        case ast.Call(func=ast.Name(id=unit), args=[ast.Name(id=name)], keywords=[]) if unit in _LENGTHS:
            _require(name, columns)
            return lambda cells: _LENGTHS[unit](cells[name])
    raise ValueError(f"a formula cannot have '{ast.unparse(node)}'. {_ALLOWED}")


def _require(name: str, columns: Collection[str]) -> None:
    if name not in columns:
        raise ValueError(f"the items have no column '{name}'. {choices(name, columns)}")


def _number(column: str, cell: str) -> float:
    if not cell:
        raise _Empty
    try:
        return float(cell)
    except ValueError:
        raise ValueError(f"the {column} is '{cell}', and not a number such as 7.5,") from None


def _log(number: float) -> float:
    if number <= 0:
        raise ValueError(f"the formula takes the log of {number:g}")
    return math.log(number)
