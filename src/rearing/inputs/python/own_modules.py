"""The modules that a user's Python file imports from beside itself: finding them, and running them.

They run from their stored text, inside a package of their own. So a stored run needs none of its files,
and two studies in one process can each have a module `words`.
"""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from rearing.errors import InputError
from rearing.inputs.text import path_from, read_text

MAX_BYTES = 2_000_000  # Of one file.
MAX_MODULES = 200


def read_source(path: Path) -> str:
    """A Python file's text, with its line endings and its accents in one form."""
    return read_text(path, MAX_BYTES).replace("\r\n", "\n")


def syntax_nodes(source: str) -> list[ast.AST]:
    """Every node of the code's syntax tree. Invalid code has none: its fault is reported when it runs."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(source)))
    except (SyntaxError, RecursionError, MemoryError):
        return []


def imported_modules(path: Path, source: str) -> dict[str, str]:
    """The text of each file that this one imports from its own folder, directly or not, by relative path."""
    found: dict[str, str] = {}
    waiting = [(path.name, source)]
    while waiting:
        importer, text = waiting.pop()
        for name in _imported_names(importer, text):
            for relative in _files_of(name, path.parent):
                # A file regex.py that imports regex means the installed one.
                if relative not in found and not relative == importer == path.name:
                    found[relative] = read_source(path_from(path.parent, relative))
                    waiting.append((relative, found[relative]))
        if len(found) > MAX_MODULES:
            fix = "Install them as a package, or import fewer."
            raise InputError(f"it imports over the limit of {MAX_MODULES} files beside it. {fix}", path)
    return dict(sorted(found.items()))


def _imported_names(importer: str, source: str) -> Iterator[list[str]]:
    """The parts of each dotted name that might be a module of the user's, from the top of the folder."""
    package = list(PurePosixPath(importer).parent.parts)
    for node in syntax_nodes(source):
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package) + 1:
            start = package[: len(package) + 1 - node.level] if node.level else []
            module = node.module.split(".") if node.module else []
            names = [[*start, *module, alias.name] for alias in node.names]
        else:
            continue
        is_relative = isinstance(node, ast.ImportFrom) and node.level > 0
        yield from (name for name in names if is_relative or name[0] not in sys.stdlib_module_names)


def _files_of(name: list[str], folder: Path) -> Iterator[str]:
    """The files that importing the name would run, as far as they are in the folder."""
    for length in range(1, len(name) + 1):
        stem = "/".join(name[:length])
        if path_from(folder, f"{stem}/__init__.py").is_file():
            yield f"{stem}/__init__.py"
        elif path_from(folder, f"{stem}.py").is_file():
            yield f"{stem}.py"
            return
        elif not path_from(folder, stem).is_dir() or (length == 1 and _is_installed(stem, folder)):
            return  # As in Python, a folder with no __init__.py gives way to an installed package.


def _is_installed(name: str, folder: Path) -> bool:
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != folder.resolve()]
    spec = PathFinder.find_spec(name, elsewhere)
    return spec is not None and spec.origin is not None


def shown_name(file: str, relative: str) -> str:
    """How messages name a module beside `file`, which is as the user typed it."""
    return file if relative == Path(file).name else str(Path(file).parent / relative)


def run_file(file: str, source: str, modules: dict[str, str], location: str) -> ModuleType:
    """Runs the text of `file`, which may import `modules`. `location` is its `__file__`."""
    package = _Package(file, source, modules, location)
    sys.meta_path.insert(0, package)
    return import_module(package.main)


class _Package(MetaPathFinder, Loader):
    """Gives Python's import system the user's files from their text."""

    def __init__(self, file: str, source: str, modules: dict[str, str], location: str):
        self.name = f"rearing_user_code_{id(self)}"
        self.main = f"{self.name}.{Path(file).stem.replace('.', '-')}"
        self._file, self._folder = file, Path(location).parent
        self._sources = {**modules, Path(file).name: source}
        self._own_names = {PurePosixPath(relative).parts[0].removesuffix(".py") for relative in modules}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top, _, rest = name.partition(".")
        if top != self.name:
            return None
        stem = rest.replace(".", "/")
        relative = Path(self._file).name if name == self.main else f"{stem}.py"
        if relative in self._sources:
            return ModuleSpec(name, self, origin=relative)
        if not rest or any(other.startswith(f"{stem}/") for other in self._sources):
            return ModuleSpec(name, self, origin=f"{stem}/__init__.py", is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        relative = module.__spec__.origin if module.__spec__ else None
        if relative not in self._sources:
            return  # A folder with no __init__.py.
        module.__file__ = str(self._folder / relative)
        if self._own_names:
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
        exec(compile(self._sources[relative], shown_name(self._file, relative), "exec"), vars(module))

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        """Python's own `__import__`, but that the user's modules are looked for within this package."""
        top = name.partition(".")[0]
        if level or top not in self._own_names:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]
