"""Paths, which name a structure or a place in a tree: `Subject // NP -> N RC`, or `/ S / VP / Aux`.

Each step is a symbol or a rule. After `/` it is a child of the step before, and after `//` anywhere within
that. A path that starts with `/` starts at the root, and any other starts anywhere. In a symbol, `*` stands
for any characters.
"""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from rearing.errors import InputError, choices
from rearing.languages.weighted import limits
from rearing.languages.weighted.reading.arrows import ARROW, QUOTED
from rearing.languages.weighted.rules import Rule, Word

_TOKEN = re.compile(rf"{QUOTED}|\S+")


@dataclass(frozen=True)
class Step:
    """A node that one of these rules expands."""

    rules: frozenset[Rule]
    is_child: bool  # Or else it is at any depth. The root is the child of what comes before the first step.


@dataclass(frozen=True)
class Path:
    """It finds the nodes of its last step."""

    text: str
    steps: tuple[Step, ...]


def read_path(text: str, rules: Sequence[Rule], start: str) -> Path:
    """A rule in it is written as in the grammar, whatever a switch does to it. Words need no quotes."""
    tokens = _TOKEN.findall(text)
    if tokens[:1] not in (["/"], ["//"]):
        tokens.insert(0, "//")
    written: list[list[str]] = []
    for token in tokens:
        if token in ("/", "//"):
            written.append([token])
        else:
            written[-1].append(token)
    if len(written) > limits.STEPS:
        raise InputError(f"a path has at most {limits.STEPS} steps, and this has {len(written)}.")
    steps = tuple(Step(_rules_named(step, rules), slash == "/") for slash, *step in written)
    if steps[0].is_child and not _fits(written[0][1], start):
        raise InputError(f"a path that starts with / starts at '{start}'. Write that first, or drop the /.")
    return Path(" ".join(text.split()), steps)


def _rules_named(tokens: list[str], rules: Sequence[Rule]) -> frozenset[Rule]:
    if not tokens or (len(tokens) > 1 and not re.fullmatch(ARROW, tokens[1])):
        raise InputError(
            f"'{' '.join(tokens)[:80]}' is neither a symbol nor a rule. Put / or // between steps, with a "
            "space on each side, as in `Subject // NP -> N RC`."
        )
    own = [rule for rule in rules if _fits(tokens[0], rule.left)]
    if not own:
        spaces = " A slash or an arrow needs a space on each side." if re.search("[/>→]", tokens[0]) else ""
        symbols = dict.fromkeys(rule.left for rule in rules)
        raise InputError(f"there is no symbol '{tokens[0][:80]}'.{spaces} {choices(tokens[0], symbols)}")
    if len(tokens) == 1:
        return frozenset(own)
    named = [rule for rule in own if _is_written(rule, tokens[2:])]
    if not named:
        written = " ".join(tokens)[:200]
        raise InputError(f"there is no rule {written}. {choices(written, map(str, own))}")
    return frozenset(named)


def _is_written(rule: Rule, tokens: list[str]) -> bool:
    if len(tokens) != len(rule.right):
        return False
    for token, part in zip(tokens, rule.right, strict=True):
        if isinstance(part, Word) and token not in (part.text, f"'{part.text}'", f'"{part.text}"'):
            return False
        if isinstance(part, str) and not _fits(token, part):
            return False
    return True


def _fits(pattern: str, symbol: str) -> bool:
    return fnmatchcase(symbol, "*".join(map(glob.escape, pattern.split("*"))))


class Finder:
    """Tells from the leaves up whether a tree has some structures, and lacks others.

    What is known of a subtree is a number, with a bit for each step of each path. The bit is set if the
    subtree has the path from that step on: at its top for a step that is a child, and otherwise anywhere.
    """

    def __init__(self, withheld: Sequence[Path], required: Sequence[Path]):
        self._steps: list[tuple[Step, bool]] = []  # Each with whether it is its path's last.
        self._withheld = self._required = self._hopeless = 0
        for number, path in enumerate([*withheld, *required]):
            first = 1 << len(self._steps)
            if number >= len(withheld):
                self._required |= first
            else:
                self._withheld |= first
                self._hopeless |= 0 if path.steps[0].is_child else first
            self._steps += [(step, place == len(path.steps)) for place, step in enumerate(path.steps, 1)]

    def above(self, rule: Rule, children: int) -> int | None:
        """What is known of a node, given the bits of all its children. None if it must not occur."""
        known = 0
        for bit, (step, is_last) in enumerate(self._steps):
            is_here = rule in step.rules and (is_last or children >> (bit + 1) & 1)
            if is_here or (not step.is_child and children >> bit & 1):
                known |= 1 << bit
        return None if known & self._hopeless else known

    def accepts(self, root: int) -> bool:
        """Whether a whole tree has all that is required, and nothing that is withheld."""
        return not root & self._withheld and root & self._required == self._required
