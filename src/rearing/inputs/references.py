"""What the names in a study file stand for: files, Python code and constructions.

A path never enters a cache key. What it stands for does, so a study can be moved, and an edited file is
noticed.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rearing.errors import InputError, choices
from rearing.files import current_checksum
from rearing.inputs.keyed import Reference
from rearing.inputs.presets import locate, preset_unless_own, presets
from rearing.inputs.published.datasets import data_path, is_data
from rearing.inputs.python.usercode import UserCode, files_within, read_code
from rearing.inputs.text import path_from
from rearing.inputs.yamlfile import Document, Place, Strict


class InputFile(Strict):
    """One of the user's files, as the plan found it."""

    path: Reference
    checksum: str
    # What else about the file decides the result: the format that its name implies, or the name itself.
    label: str = ""


class Resolved(Strict):
    """What the names in one part of a study file stand for, by the key under which each was named."""

    files: dict[str, list[InputFile]] = {}
    code: dict[str, UserCode] = {}
    constructions: dict[str, list[str]] = {}
    made: dict[
        str, str
    ] = {}  # The name of a table that the study's source writes, and that is in no file yet.

    def paths(self, key: str) -> list[Path]:
        """The files that were named under a key, if any."""
        return [Path(file.path) for file in self.files.get(key, [])]

    def all_paths(self) -> list[str]:
        """Every file that was named."""
        return [file.path for files in self.files.values() for file in files]


@dataclass
class Scope:
    """One part of a study file while it is checked. It finds what the part names, and places its errors."""

    document: Document
    folder: Path = Path()  # What the file's relative paths start from.
    typed: frozenset[str] = frozenset()  # Text given by --set. As a path, it starts from the working folder.
    place: Place = ()
    # These four are shared by all the scopes of one study.
    checksums: dict[str, str] = field(default_factory=dict)  # Of every input, by absolute path.
    warnings: list[str] = field(default_factory=list)
    code_reads: list[Path] = field(default_factory=list)  # The files that the study's Python reads.
    # Each gives the tables of prompts that one of the study's sources makes, by name.
    table_makers: list[Callable[[], Mapping[str, Any]]] = field(default_factory=list)
    # These are what this part has named so far.
    files: dict[str, list[InputFile]] = field(default_factory=dict)
    code: dict[str, UserCode] = field(default_factory=dict)
    constructions: dict[str, list[str]] = field(default_factory=dict)
    made: dict[str, str] = field(default_factory=dict)

    def within(self, *keys: str | int) -> "Scope":
        """The scope of a part of this part, which has named nothing yet."""
        return replace(self, place=(*self.place, *keys), files={}, code={}, constructions={}, made={})

    def resolved(self) -> Resolved:
        """All that this part has named, for the step that does its work."""
        return Resolved(files=self.files, code=self.code, constructions=self.constructions, made=self.made)

    def error(self, message: str, *keys: str | int) -> InputError:
        """An error at the line of this part, or of a key within it."""
        return self.document.error((*self.place, *keys), message)

    @contextmanager
    def at(self, *keys: str | int) -> Iterator[None]:
        """Adds this place in the study file to any error in the block."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error), *keys) from None

    def warn(self, message: str) -> None:
        """Says something once, in `plan`, `run` and the report."""
        if message not in self.warnings:
            self.warnings.append(message)

    def base(self, value: str, *keys: str | int) -> Path:
        """The folder that this path starts from: the working one if `--set` gave it, or else the file's."""
        here = [key for key in (*self.place, *keys) if isinstance(key, str)]
        for place in self.document.overridden if value in self.typed else ():
            there = [key for key in place if isinstance(key, str)]
            if here[: len(there)] == there[: len(here)]:
                return Path()
        return self.folder

    def path(self, value: str, *keys: str | int) -> Path:
        """The file or folder that `value` names, which must exist."""
        setting = f"with --set {'.'.join(map(str, (*self.place, *keys)))}=PATH"
        if is_data(value):
            try:
                return data_path(value)
            except InputError as error:
                raise self.error(f"{error} Or give a path {setting}.", *keys) from None
        path = path_from(self.base(value, *keys), value)
        if not path.exists():
            fix = f"Mend the path, or give it {setting}."
            raise self.error(f"there is no file or folder '{path}'. {fix}", *keys)
        return path

    def path_or_preset(self, kind: str, value: str, *keys: str | int) -> Path:
        """As `path`, where `value` may also name a preset of items, or of templates."""
        base = self.base(value, *keys)
        if preset := preset_unless_own(kind, value, base):
            return preset
        if value.replace("-", "").isalnum() and not path_from(base, value).exists():
            fault = f"there is no file or folder '{path_from(base, value)}', and no preset of that name."
            raise self.error(f"{fault} {choices(value, presets(kind))}", *keys)
        return self.path(value, *keys)

    def made_table(self, value: str, key: str) -> Any:
        """A source's table of this name. None if there is such a file, or if no source makes tables."""
        if not self.table_makers or "." in value or path_from(self.base(value, key), value).is_file():
            return None
        tables = self.table_makers[0]()
        if value not in tables:
            fault = f"there is no file '{value}', and the grammar makes no table of prompts of that name."
            raise self.error(f"{fault} {choices(value, tables)}", key)
        self.made[key] = value
        return tables[value]

    def folder_or_name(self, value: str) -> str:
        """For a model or a pipeline: the absolute path of its folder if there is one, or else its name."""
        path = path_from(self.base(value), value)
        return str(path.absolute()) if path.is_dir() else value

    def file_or_preset(self, kind: str, value: str, *keys: str | int) -> Path:
        """The file of a construction or a grammar, which `value` names by its path or as a preset."""
        with self.at(*keys):
            return locate(kind, value, self.base(value, *keys))

    def record(self, key: str, path: Path, label: str = "") -> InputFile:
        """Notes that the result depends on this file's content, and lists the file in the manifest."""
        file = InputFile(path=str(path.absolute()), checksum=current_checksum(path), label=label)
        self.checksums[file.path] = file.checksum
        self.files.setdefault(key, []).append(file)
        return file

    def read_code(self, key: str, value: str) -> UserCode:
        """Reads the FILE.py:FUNCTION that is named under `key`, and runs nothing."""
        with self.at(key):
            self.code[key] = read_code(value, self.base(value, key), self.code_reads)
        self.record_code(self.code[key], self.base(value, key))
        return self.code[key]

    def record_code(self, code: UserCode, base: Path) -> None:
        """Lists the code's files in the manifest, and warns of any that it seems to read unannounced."""
        for path in [*code.paths(base), *files_within(self.code_reads)]:
            self.checksums[str(path.absolute())] = current_checksum(path)
        for path in code.unlisted_files(base, self.code_reads):
            self.warn(
                f"{code.file} names the file {path}. If it reads that file, list it under `code_reads`, "
                "so that a change to it is noticed."
            )
