"""Reads a rule's weight, and gives one to the rules that have none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import isnan

from rearing.errors import InputError
from rearing.languages.weighted.rules import Rule

NUMBER = re.compile(r"[-+−]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?")
_RANGE = (1e-30, 1e30)


def read_weight(text: str, file: str, line: int | None) -> float:
    """A number that is not negative."""
    if not NUMBER.fullmatch(text):
        fix = "Write decimals with a point, and no other marks." if "," in text else "Give one such as 0.5."
        raise InputError(f"the weight '{text[:40]}' is not a number. {fix}", file, line)
    weight = float(text.replace("−", "-"))
    if weight < 0:
        fix = "Give a count or a probability, not its logarithm."
        raise InputError(f"the weight {text[:40]} is negative. {fix}", file, line)
    if weight and not _RANGE[0] <= weight <= _RANGE[1]:
        raise InputError(f"the weight {text[:40]} is not between {_RANGE[0]} and {_RANGE[1]}.", file, line)
    return weight


def all_or_none(rules: Sequence[Rule], whose: str) -> list[Rule]:
    """The rules, all alike if none has a weight. `whose` names them, as in "of NP"."""
    lacking = [rule for rule in rules if isnan(rule.weight)]
    if lacking and len(lacking) < len(rules):
        raise lacking[0].error(
            f"the rule {lacking[0]} has no weight, though other rules {whose} do. End it with one, as in "
            "[0.5], or remove them all."
        )
    return [replace(rule, weight=1.0) for rule in rules] if lacking else list(rules)
