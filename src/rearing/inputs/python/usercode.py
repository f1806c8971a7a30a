"""A function in a Python file of the user's own, named as FILE.py:FUNCTION."""

import ast
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer

from rearing.errors import InputError, choices
from rearing.files import current_checksum
from rearing.inputs.keyed import Reference
from rearing.inputs.python.own_modules import (
    imported_modules,
    read_source,
    run_file,
    shown_name,
    syntax_nodes,
)
from rearing.inputs.text import path_from
from rearing.inputs.yamlfile import Strict

_REFERENCE = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE)
_FILE_NAME = re.compile(r"/?([\w. -]{1,50}/){0,10}[\w. -]{1,50}\.\w{1,10}")
_PACKAGE_PREFIX = re.compile(r"rearing_user_code_\d+\.")
_loaded: dict[str, ModuleType] = {}  # By all that decides what running the file gives.


class UserCode(Strict):
    """It holds the file's text, so that settings that include it change whenever the code does."""

    file: Reference  # As it was typed, for messages.
    name: str
    source: str
    modules: dict[str, str] = {}  # The text of each file that it imports from beside it, by relative path.
    reads: list[str] = []  # The checksums of the files that the study says it reads.
    location: Reference = ""  # The file's absolute path, if the code asks for it as `__file__`.

    @model_serializer(mode="wrap")
    def _less_what_is_empty(self, plain: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Stored cache keys hold these settings, so code that stands alone keeps its three fields."""
        unused = [name for name in ("modules", "reads", "location") if not getattr(self, name)]
        return {name: value for name, value in plain(self).items() if name not in unused}

    def load(self) -> Callable[..., Any]:
        """Runs the file, once in a process, and gives the function. Call that within `errors()`."""
        identity = self.model_dump_json(exclude={"name"})
        if identity not in _loaded:
            with self.errors():
                _loaded[identity] = run_file(self.file, self.source, self.modules, self.location or self.file)
        module = _loaded[identity]
        function = getattr(module, self.name, None)
        if not callable(function):
            own = [k for k, v in vars(module).items() if getattr(v, "__module__", None) == module.__name__]
            raise InputError(f"there is no function '{self.name}'. {choices(self.name, own)}", self.file)
        return function

    def fault(self, message: str) -> InputError:
        """An error at the line where the function starts."""
        found = re.search(rf"^(def|class) +{re.escape(self.name)}\b", self.source, re.MULTILINE)
        line = self.source.count("\n", 0, found.start()) + 1 if found else None
        return InputError(message, self.file, line)

    @contextmanager
    def errors(self, doing: str = "") -> Iterator[None]:
        """An exception that passed through the user's files becomes bad input, at the last line there."""
        try:
            yield
        except (Exception, SystemExit) as error:
            own = {self.file, *(shown_name(self.file, relative) for relative in self.modules)}
            frames = traceback.extract_tb(error.__traceback__)
            places = [(frame.filename, frame.lineno) for frame in frames if frame.filename in own]
            cause = _PACKAGE_PREFIX.sub("", str(error))
            if isinstance(error, SyntaxError) and error.filename in own:
                places, cause = [(error.filename, error.lineno)], error.msg
            if not places or isinstance(error, InputError):
                raise
            message = f"{type(error).__name__}: {cause}{doing and f' ({doing})'}"
            raise InputError(message, *places[-1]) from None

    def paths(self, base: Path) -> list[Path]:
        """Its file and those that it imports, given the folder that `read_code` started from."""
        path = path_from(base, self.file)
        return [path, *(path_from(path.parent, relative) for relative in self.modules)]

    def unlisted_files(self, base: Path, reads: Sequence[Path]) -> list[Path]:
        """The files that the code names in quotes, and so may read, but that are not among `reads`."""
        paths = self.paths(base)
        known = {path.resolve() for path in [*paths, *files_within(reads)]}
        folders = dict.fromkeys([*(path.parent for path in paths), Path()])
        unlisted = {}
        for source in [self.source, *self.modules.values()]:
            for node in syntax_nodes(source):
                quoted = node.value if isinstance(node, ast.Constant) else None
                if isinstance(quoted, str) and _FILE_NAME.fullmatch(quoted):
                    named = [folder / quoted for folder in folders if (folder / quoted).is_file()]
                    if named and known.isdisjoint(path.resolve() for path in named):
                        unlisted[quoted] = named[0]
        return list(unlisted.values())


def names_code(reference: str) -> bool:
    """Whether the text is meant as FILE.py:FUNCTION, even if it lacks the function."""
    return _REFERENCE.fullmatch(reference) is not None


def read_code(reference: str, base: Path = Path(), reads: Sequence[Path] = ()) -> UserCode:
    """Reads the file, which is relative to `base`, and the modules that it imports. It runs nothing.

    `reads` are the other files, or folders of them, on which the code's results depend.
    """
    found = _REFERENCE.fullmatch(reference)
    if not found or not found[2]:
        raise InputError(f"'{reference}' must name a file and a function in it, as in mine.py:function.")
    path = path_from(base, found[1])
    source = read_source(path)
    modules = imported_modules(path, source)
    asks_location = any("__file__" in text for text in [source, *modules.values()])
    return UserCode(
        file=found[1],
        name=found[2],
        source=source,
        modules=modules,
        reads=[current_checksum(file) for file in files_within(reads)],
        location=str(path.absolute()) if asks_location else "",
    )


def files_within(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder's files in its place, but for hidden ones and Python's own caches."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        for file in sorted(path.rglob("*")):
            parts = file.relative_to(path).parts
            if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                files.append(file)
    return files
