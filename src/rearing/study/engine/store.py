"""The cache of steps in a study's folder.

steps/KIND-KEY/   a finished step: its files, and step.json with their sizes and checksums
work/KIND-KEY/    one in progress: out/, which is renamed into steps/, its checkpoint and its failure
work/KIND-KEY.lock   held by the process that works on it
"""

import logging
import os
import platform
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock

from rearing.files import checksum, has_checksum, read_json, read_sealed, sync, write_json, write_sealed
from rearing.study import format1
from rearing.study.engine.keys import part_digest, step_key
from rearing.study.engine.own_files import DISCARDED_RECORD, RECORD, delete_work, install_step
from rearing.study.engine.plan import Plan, Step

_PACKAGES = [
    "rearing",
    "torch",
    "transformers",
    "tokenizers",
    "spacy",
    "numba",
    "numpy",
    "pandas",
    "scipy",
    "statsmodels",
]


@cache
def versions() -> dict[str, str]:
    """Those of Python and of the packages on which results depend, by name."""
    return {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}}


@dataclass(frozen=True)
class Result:
    """A finished step."""

    folder: Path
    checksums: dict[str, str]  # Of its files, by their paths within the folder.
    versions: dict[str, str]  # Of the packages that made it.
    _digests: dict[str, str | None] = field(default_factory=dict, compare=False, repr=False)

    def digest(self, part: str) -> str | None:
        """Of the content of one subfolder, or of all. None if there is no file in it."""
        if part not in self._digests:
            self._digests[part] = part_digest(self.checksums, part)
        return self._digests[part]

    def damaged(self, part: str = "") -> Path | None:
        """The first file that is no longer as it was written. This reads them all."""
        for name, expected in self.checksums.items():
            if name.startswith(f"{part}/" if part else "") and not has_checksum(self.folder / name, expected):
                return self.folder / name
        return None

    def discard(self) -> None:
        """Makes the step count as unfinished."""
        with suppress(FileNotFoundError):
            (self.folder / RECORD).replace(self.folder / DISCARDED_RECORD)


@dataclass(frozen=True)
class Store:
    """The cache in one study's folder."""

    folder: Path

    def key(self, step: Step, results: dict[str, Result]) -> str | None:
        """The name of the step's folder. None until all that it needs is among the results.

        Keys follow content, so a step that is redone to the same effect leaves later ones cached.
        """
        if any(name not in results for name, _ in step.needs.values()):
            return None
        if step.former and (key := format1.find_key(step, results, self.folder)):
            return key
        if not step.fingerprint:  # A step of a stored plan of format 1.
            return None
        inputs = {role: results[name].digest(part) for role, (name, part) in step.needs.items()}
        return step_key(step.kind, step.version, step.fingerprint, inputs)

    def result(self, key: str) -> Result | None:
        """None unless the step is finished and each of its files is still there at its full size."""
        folder = self.folder / "steps" / key
        try:
            record = read_sealed(folder / RECORD)
            checksums = {}
            for name, (size, content) in record["files"].items():
                if os.stat(f"{folder}/{name}").st_size != size:  # noqa: PTH116  A Path doubles the time.
                    return None
                checksums[name] = content
            return Result(folder, checksums, record["versions"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError):
            return None

    def checked_result(self, key: str, name: str) -> Result | None:
        """As `result`, but a step whose files do not have their checksums is discarded."""
        result = self.result(key)
        if result and (path := result.damaged()):
            logging.getLogger("rearing").warning("%s is damaged, so '%s' has to be done again.", path, name)
            result.discard()
            return None
        return result

    def results(self, plan: Plan, check: Container[str] = ()) -> dict[str, Result]:
        """The finished steps, by name. The files of those in `check` are read in full."""
        results: dict[str, Result] = {}
        for name, step in plan.steps.items():
            key = self.key(step, results)
            if key and (result := self.checked_result(key, name) if name in check else self.result(key)):
                results[name] = result
        return results

    def checked_results(self, plan: Plan) -> dict[str, Result]:
        """The finished steps whose files all have their checksums, by name. Others are discarded."""
        return self.results(plan, check=plan.steps)

    def work(self, key: str) -> Path:
        """The folder of an unfinished step."""
        return self.folder / "work" / key

    @contextmanager
    def claim(self, key: str) -> Iterator[None]:
        """Waits for any other process at this step: a worker of a killed run, or a job with an equal step."""
        path = self.work(f"{key}.lock")
        path.parent.mkdir(exist_ok=True)
        with FileLock(path):
            yield
            # Only now is that safe: whoever comes later finds the result, whichever file they lock.
            if self.result(key):
                with suppress(OSError):  # Windows deletes no open file.
                    path.unlink()

    def begin(self, key: str) -> Path:
        """An empty folder for the step's files. A checkpoint from an earlier try stays beside it."""
        out = self.work(key) / "out"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        self.forget(key)
        for stale in out.parent.glob(".*.tmp"):
            stale.unlink()
        return out

    def finish(self, key: str, step: Step) -> None:
        """Records the files that the step has written, and moves them into steps/."""
        out, final = self.work(key) / "out", self.folder / "steps" / key
        files = {}
        for path in sorted(path for path in out.rglob("*") if path.is_file()):
            sync(path)
            files[path.relative_to(out).as_posix()] = [path.stat().st_size, checksum(path)]
        write_sealed(
            out / RECORD,
            {
                "name": step.name,
                "settings": step.settings,
                "fingerprint": step.fingerprint,
                "files": files,
                "versions": versions(),
            },
        )
        install_step(out, final, self.folder)
        delete_work(self.work(key))

    def note(self, key: str, name: str, **content: Any) -> None:
        """Leaves word of an unfinished step, its `progress` or its `failure`, if the disk has room."""
        with suppress(OSError):
            self.work(key).mkdir(parents=True, exist_ok=True)
            write_json(self.work(key) / f"{name}.json", content, durable=False)

    def noted(self, key: str, name: str) -> dict[str, Any] | None:
        """What `note` left under this name, or None."""
        try:
            return read_json(self.work(key) / f"{name}.json")
        except (OSError, ValueError):  # Windows reads no file that is just being replaced.
            return None

    def forget(self, key: str) -> None:
        """Drops the notes of an earlier try."""
        for name in ("progress", "failure"):
            (self.work(key) / f"{name}.json").unlink(missing_ok=True)
