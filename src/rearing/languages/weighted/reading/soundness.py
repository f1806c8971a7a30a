"""Refuses rules that give no distribution over sentences, and names what looks like a slip."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

import numpy as np

from rearing.languages.weighted import limits
from rearing.languages.weighted.rules import Rule, Word

_MOST_NOTES = 5
_MOST_SUSPECTS = 200


def reachable(rules: Sequence[Rule], start: str) -> list[Rule]:
    """The rules that some tree could use."""
    below: dict[str, set[str]] = defaultdict(set)
    for rule in rules:
        below[rule.left].update(rule.symbols)
    reached, waiting = {start}, [start]
    while waiting:
        new = below[waiting.pop()] - reached
        reached |= new
        waiting += new
    return [rule for rule in rules if rule.left in reached]


def check_derives(rules: Sequence[Rule], where: str = "") -> None:
    """Every symbol must derive some words. `where` is as in " in language 01"."""
    defined = dict.fromkeys(rule.left for rule in rules)
    for rule in rules:
        for symbol in rule.symbols:
            if symbol not in defined:
                close = get_close_matches(symbol, defined, n=1)
                guess = f"Did you mean '{close[0]}'? " if close and not where else ""
                fix = "Give it one." if where else "Give it one, or put it in quotes if it is a word."
                raise rule.error(f"'{symbol}' derives nothing{where}, since it has no rule. {guess}{fix}")
    ending: set[str] = set()
    unsettled = list(rules)
    while new := {rule.left for rule in unsettled if ending.issuperset(rule.symbols)}:
        ending |= new
        unsettled = [rule for rule in unsettled if rule.left not in ending]
    if not unsettled:
        return
    # A symbol may only fail through another, so follow them to one that comes back to itself.
    by_left = {rule.left: rule for rule in reversed(unsettled)}
    rule, seen = unsettled[0], set()
    while rule.left not in seen:
        seen.add(rule.left)
        rule = by_left[next(symbol for symbol in rule.symbols if symbol not in ending)]
    raise rule.error(
        f"'{rule.left}' derives nothing{where}: each of its rules needs a symbol that never ends in words. "
        "Give it a rule that does."
    )


def check_ends(rules: Sequence[Rule], where: str = "") -> None:
    """The expected length must be finite. The weights must be probabilities.

    It is finite if, in each group of symbols that lead to each other, the matrix of expected children has no
    eigenvalue of 1 or more.
    """
    from scipy.sparse.csgraph import connected_components

    numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys(rule.left for rule in rules))}
    children = np.zeros((len(numbers), len(numbers)))
    for rule in rules:
        for symbol in rule.symbols:
            children[numbers[rule.left], numbers[symbol]] += rule.weight
    count, groups = connected_components(children > 0, connection="strong")
    for group in range(count):
        members = np.flatnonzero(groups == group)
        growth = np.abs(np.linalg.eigvals(children[np.ix_(members, members)])).max()
        if growth <= limits.GROWTH:
            continue
        inside = {symbol for symbol, number in numbers.items() if groups[number] == group}
        blamed = {
            rule: (sum(symbol in inside for symbol in rule.symbols), rule.weight)
            for rule in rules
            if rule.left in inside
        }
        rule = max(blamed, key=blamed.__getitem__)
        raise rule.error(
            f"the grammar need not end{where}: on average each '{rule.left}' brings {growth:.4g} more, and "
            f"that must be under {limits.GROWTH} for sentences to have a finite mean length. Lower the "
            f"weight of {rule}, or raise those of the rules that end."
        )


def slips(rules: Sequence[Rule], start: str, has_quotes: bool) -> list[str]:
    """Notes on rules that are never used, and on words that may be misspelt symbols."""
    notes = list(islice(_slips(rules, start, has_quotes), _MOST_NOTES + 1))
    if len(notes) > _MOST_NOTES:
        notes[-1] = str(rules[0].error(f"there are more rules like those {_MOST_NOTES}."))
    return notes


def _slips(rules: Sequence[Rule], start: str, has_quotes: bool) -> Iterator[str]:
    for rule in rules:
        if not rule.weight:
            yield str(rule.error(f"the rule {rule} has the weight 0, and is never used."))
    weighty = [rule for rule in rules if rule.weight]
    named = {rule.left for rule in reachable(weighty, start)}
    for rule in weighty:
        if rule.left not in named:
            named.add(rule.left)
            yield str(rule.error(f"'{rule.left}' is never used, since no rule leads to it from '{start}'."))
    if has_quotes:
        return
    suspects: dict[str, Rule] = {}
    for rule in rules:
        for part in rule.right:
            if isinstance(part, Word) and (part.text != part.text.lower() or "_" in part.text):
                suspects.setdefault(part.text, rule)
    for word, rule in islice(suspects.items(), _MOST_SUSPECTS):
        if rule.symbols or get_close_matches(word, named, n=1, cutoff=0.8):
            yield str(rule.error(f"'{word}' has no rule, so it is a word. If it is a symbol, give it one."))
