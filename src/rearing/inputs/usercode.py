"""A function in a Python file of the user's own, named as FILE.py:FUNCTION."""

import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from rearing.errors import InputError, choices
from rearing.inputs.keyed import Reference
from rearing.inputs.text import read_text, user_path
from rearing.inputs.yamlfile import Strict

MAX_BYTES = 2_000_000
_REFERENCE = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE)


class UserCode(Strict):
    """It holds the file's text, so that settings that include it change whenever the code does."""

    file: Reference  # As it was typed, for messages.
    name: str
    source: str

    def load(self) -> Callable[..., Any]:
        """Runs the file, once in a process. Call the function within `errors()`."""
        with self.errors():
            module = _module(self.file, self.source)
        function = getattr(module, self.name, None)
        if not callable(function):
            own = [k for k, v in vars(module).items() if getattr(v, "__module__", None) == module.__name__]
            raise InputError(f"there is no function '{self.name}'. {choices(self.name, own)}", self.file)
        return function

    def fault(self, message: str) -> InputError:
        """An error at the line where the function starts."""
        found = re.search(rf"^(def|class) +{re.escape(self.name)}\b", self.source, re.MULTILINE)
        return InputError(
            message, self.file, self.source.count("\n", 0, found.start()) + 1 if found else None
        )

    @contextmanager
    def errors(self, doing: str = "") -> Iterator[None]:
        """An exception that passed through the user's file becomes bad input, at the last line there."""
        try:
            yield
        except (Exception, SystemExit) as error:
            lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == self.file]
            cause = str(error)
            if isinstance(error, SyntaxError) and error.filename == self.file:
                lines, cause = [error.lineno], error.msg
            if not lines or isinstance(error, InputError):
                raise
            raise InputError(
                f"{type(error).__name__}: {cause}{doing and f' ({doing})'}", self.file, lines[-1]
            ) from None


def names_code(reference: str) -> bool:
    return _REFERENCE.fullmatch(reference) is not None


def read_code(reference: str, base: Path = Path()) -> UserCode:
    """Reads the file, which is relative to `base`, and runs nothing."""
    found = _REFERENCE.fullmatch(reference)
    if not found or not found[2]:
        raise InputError(f"'{reference}' must name a file and a function in it, as in mine.py:function.")
    source = read_text(base / user_path(found[1]), MAX_BYTES).replace("\r\n", "\n")
    return UserCode(file=found[1], name=found[2], source=source)


@cache
def _module(file: str, source: str) -> ModuleType:
    # Registered, since dataclasses look their module up.
    module = ModuleType(f"rearing_user_code_{len(sys.modules)}")
    sys.modules[module.__name__] = module
    exec(compile(source, file, "exec"), vars(module))
    return module
