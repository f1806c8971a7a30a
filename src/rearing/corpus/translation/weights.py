"""A table of weights, which says on which side of its head each relation stands, and how far out."""

import math
from pathlib import Path

from rearing.errors import InputError
from rearing.inputs.tables.table import read_table

ZERO = "a weight of 0 is on neither side. Give one below 0 for before the head, or above 0 for after it."


def read_weights(path: Path) -> dict[str, float]:
    """The weights in a table with the columns `relation` and `weight`."""
    table = read_table(path, ["relation", "weight"])
    weights: dict[str, float] = {}
    for line, relation, cell in zip(table.index, table["relation"], table["weight"], strict=True):
        try:
            weight = float(cell.replace("−", "-"))
        except ValueError:
            weight = math.nan
        if not math.isfinite(weight):
            raise InputError(
                f"the weight '{cell}' is not a number. Write it as -1.5, with a point.", path, line
            )
        if not weight:
            raise InputError(ZERO, path, line)
        if not relation or relation in weights:
            raise InputError(
                f"the relation '{relation}' is empty, or is listed twice. Name each once.", path, line
            )
        weights[relation] = weight
    return weights
