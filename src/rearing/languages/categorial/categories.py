"""Categories, written result first: `A/B` wants a B on its right, and `A\\B` on its left.

Equal categories are one object, so comparing and hashing them costs nothing however deep they are.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from rearing.errors import choices
from rearing.languages.categorial import limits

FORWARD, BACKWARD, GAP = "/", "\\", "^"
APPLIES_ONLY, COMPOSES = "*", "x"
NAME = r"[^\W\dx]\w*"  # an `x` after a slash is its mark, so no name starts with one
_TOKEN = re.compile(rf"([/\\])([*x]?)(?:\{{(\w+)\}})?|{NAME}|\S")
_OPPOSITE = {FORWARD: BACKWARD, BACKWARD: FORWARD, GAP: GAP}


@dataclass(frozen=True, eq=False)
class Atom:
    """A basic category, such as NP. Make one with `atom`."""

    name: str
    arity: int = 0
    depth: int = 0

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return atom, (self.name,)


@dataclass(frozen=True, eq=False)
class Functor:
    """A category that takes an `argument` and gives a `result`. Make one with `functor`."""

    result: "Category"
    slash: str
    mark: str
    argument: "Category"
    arity: int
    depth: int

    def __str__(self) -> str:
        result = f"({self.result})" if self.result.arity else self.result
        argument = f"({self.argument})" if self.argument.arity else self.argument
        return f"{result}{self.slash}{self.mark}{argument}"

    def __reduce__(self) -> tuple[Any, ...]:
        return functor, (self.result, self.slash, self.mark, self.argument)


Category = Atom | Functor
Slot = tuple[str, str, Category]  # slash, mark, argument


@cache
def atom(name: str, /) -> Atom:
    """The one atom of this name."""
    return Atom(name)


@cache
def functor(result: Category, slash: str, mark: str, argument: Category, /) -> Functor:
    """The one functor of these parts."""
    return Functor(result, slash, mark, argument, result.arity + 1, max(result.depth, argument.depth) + 1)


def spine(category: Category) -> tuple[Atom, list[Slot]]:
    """The final result, and the arguments from the innermost to the outermost."""
    slots = []
    while isinstance(category, Functor):
        slots.append((category.slash, category.mark, category.argument))
        category = category.result
    return category, slots[::-1]


def build(result: Category, slots: Iterable[Slot]) -> Category:
    """The inverse of `spine`."""
    for slot in slots:
        result = functor(result, *slot)
    return result


def mirrored(category: Category) -> Category:
    """The category with every slash flipped, those inside its arguments too."""
    if isinstance(category, Atom):
        return category
    slash = _OPPOSITE[category.slash]
    return functor(mirrored(category.result), slash, category.mark, mirrored(category.argument))


def swapped(category: Category) -> Category:
    """The category with its two outermost arguments exchanged, if it has two."""
    result, slots = spine(category)
    return build(result, slots[:-2] + slots[-2:][::-1])


def read_category(
    text: str, names: Mapping[str, Category], switches: Collection[str] = (), on: Collection[str] = ()
) -> Category:
    """The category that `text` spells with the atoms and abbreviations in `names`. Raises ValueError.

    Slashes group to the left. One that is labelled `{switch}` is flipped if that switch is `on`.
    """
    if len(text) > limits.CATEGORY_CHARACTERS:
        raise ValueError(f"the category is over the limit of {limits.CATEGORY_CHARACTERS} characters.")
    tokens = list(_TOKEN.finditer(text))[::-1]

    def malformed(expected: str) -> ValueError:
        found = f"'{tokens[-1][0]}' at character {tokens[-1].start() + 1}" if tokens else "the end"
        return ValueError(f"the category '{text}' is malformed: expected {expected}, but found {found}.")

    def operand() -> Category:
        if tokens and tokens[-1][0] == "(":
            tokens.pop()
            inner = chain()
            if not tokens or tokens[-1][0] != ")":
                raise malformed("a slash or ')'")
            tokens.pop()
            return inner
        if not tokens or not re.fullmatch(NAME, tokens[-1][0]):
            raise malformed("an atom or '('")
        name = tokens.pop()[0]
        if name not in names:
            raise ValueError(
                f"'{name}' in '{text}' is not defined. Add it to `atoms`. {choices(name, names)}"
            )
        return names[name]

    def chain() -> Category:
        category = operand()
        while tokens and (tokens[-1][1] or tokens[-1][0] == GAP):
            slash, mark, switch = tokens.pop().groups()
            if switch and switch not in switches:
                raise ValueError(f"'{switch}' in '{text}' is not a switch. {choices(switch, switches)}")
            slash = _OPPOSITE[slash] if switch in on else slash or GAP
            category = functor(category, slash, mark or "", operand())
        return category

    category = chain()
    if tokens:
        raise malformed("a slash")
    if category.depth > limits.CATEGORY_DEPTH:
        raise ValueError(f"the category '{text}' is nested over the limit of {limits.CATEGORY_DEPTH} levels.")
    return category
