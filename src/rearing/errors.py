"""The error that users can mend themselves."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class InputError(Exception):
    """Bad input. The message gives the place, what is wrong and the fix; no traceback is shown."""

    def __init__(self, message: str, file: str | PathLike[str] | None = None, line: int | None = None):
        place = "" if file is None else f"{file}: " if line is None else f"{file}, line {line}: "
        super().__init__(place + message)


def choices(wrong: str, valid: Iterable[str]) -> str:
    """The sentence that ends a message about an unknown name."""
    names = list(valid)
    if not names:
        return "There are none to choose from."
    folded = {name.lower(): name for name in names}
    close = get_close_matches(wrong.lower(), folded, n=1)
    guess = f"Did you mean '{folded[close[0]]}'? " if close else ""
    return f"{guess}Choose from: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."


class StudyFailed(Exception):
    """A study could not go on, for a cause other than its input."""


class Interrupted(Exception):
    """A step was asked to stop, and has saved what it needs to go on later."""
