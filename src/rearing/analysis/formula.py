"""Users' formulas. patsy evaluates what it is given, so it only ever sees names that were made here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rearing.errors import InputError, choices

FUNCTIONS = ["log", "log1p", "sqrt", "center", "standardize", "C"]
LONGEST, MOST_CROSSINGS = 1000, 8

_NAME = r"`[^`]+`|[^\W\d]\w*"
_TOKEN = re.compile(
    rf"\s*(?:(?P<function>\w+)\s*\(\s*(?P<argument>{_NAME})\s*\)|(?P<name>{_NAME})(?!\w|\s*\()"
    r"|(?P<operator>(?:\*\*|\^)\s*[23](?!\w)|[01](?![\w.])|\*(?!\*)|[~+\-:/()]))"
)
_HELP = (
    "A formula holds column names (in `backticks` if they are not plain words), the operators"
    f" ~ + - * : / ( ) **2 **3 0 1, and these functions of one column: {', '.join(FUNCTIONS)}."
)


@dataclass(frozen=True)
class Variable:
    """A column, or a function of one."""

    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function not in ("", "C") else self.column


@dataclass(frozen=True)
class Formula:
    """A checked formula, in which the user's names are replaced by harmless ones."""

    response: Variable
    terms: str  # the right side, in the names below
    variables: dict[str, Variable]  # v0, v1, ...


def quote(column: str) -> str:
    """A column's name as a formula must write it."""
    return column if re.fullmatch(r"[^\W\d]\w*", column) else f"`{column}`"


def parse(text: str, columns: Sequence[str]) -> Formula:
    """Reads a formula over these columns. Raises InputError for anything that is not allowed."""
    if len(text) > LONGEST:
        raise InputError(f"The formula is too long: the limit is {LONGEST} characters.")
    tokens = _tokens(text.strip(), columns)
    if tokens.count("~") != 1 or tokens.index("~") != 1 or not isinstance(tokens[0], Variable):
        raise InputError(
            f"The formula '{text}' needs one column, then ~, then the terms: log(perplexity) ~ model."
        )
    if sum(token[0] in "*/" for token in tokens if isinstance(token, str)) > MOST_CROSSINGS:
        raise InputError(f"The formula crosses too many terms: the limit is {MOST_CROSSINGS} of * and /.")
    variables = dict.fromkeys(token for token in tokens[2:] if isinstance(token, Variable))
    names = {variable: f"v{index}" for index, variable in enumerate(variables)}
    terms = " ".join(names[token] if isinstance(token, Variable) else token for token in tokens[2:])
    # Side by side, two names would be Python to patsy, not a formula.
    if re.search(r"[\d)] [v\d(]", terms):
        raise InputError(f"The formula '{text}' lacks an operator between two terms. {_HELP}")

    import patsy  # slow to import, and most studies have no formula

    try:
        described = patsy.ModelDesc.from_formula(f"~ {terms}")
    except (patsy.PatsyError, RecursionError):
        raise InputError(f"The formula '{text}' has an operator or a bracket out of place. {_HELP}") from None
    if not described.rhs_termlist:
        raise InputError(f"The formula '{text}' has no terms after the ~.")
    return Formula(tokens[0], terms, {name: variable for variable, name in names.items()})


def _tokens(text: str, columns: Sequence[str]) -> list[Variable | str]:
    tokens: list[Variable | str] = []
    at = 0
    while at < len(text):
        match = _TOKEN.match(text, at)
        if match is None:
            raise InputError(f"The formula cannot be read from '{text[at:].strip()}' on. {_HELP}")
        at = match.end()
        if match["operator"]:
            tokens.append(match["operator"].replace("^", "**"))
            continue
        function, column = match["function"] or "", (match["argument"] or match["name"]).strip("`")
        if function and function not in FUNCTIONS:
            raise InputError(f"The formula has no function '{function}'. {choices(function, FUNCTIONS)}")
        if column not in columns:
            odd = any(quote(name) != name and column in name for name in columns)
            hint = " A name that is not a plain word goes in `backticks`." if odd else ""
            raise InputError(f"The formula has no column '{column}'. {choices(column, columns)}{hint}")
        tokens.append(Variable(column, function))
    return tokens
