"""Finding and deleting the steps that a study's stored plan no longer uses."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rearing.files import read_sealed
from rearing.study.engine.cluster.queue import refuse_while_active, study_jobs
from rearing.study.engine.plan import Plan
from rearing.study.engine.status import locked
from rearing.study.engine.store import Store

_KEY = re.compile(r"(.+)-[0-9a-f]{20}")


@dataclass(frozen=True)
class Leftover:
    folder: Path
    name: str  # The step's, in the plan that made it. Empty if it never finished.
    size: int
    in_doubt: bool  # A step whose key is not known yet may turn out to be this one.


def clean(folder: Path, delete: bool) -> list[Leftover]:
    """Those in doubt are never deleted."""
    Plan.load(folder)  # So that no lock is made in a folder that is not ours to change.
    with locked(folder):
        refuse_while_active(study_jobs(folder), folder)
        store = Store(folder)
        found = list(_leftovers(Plan.load(folder), store))
        for leftover in found:
            if delete and not leftover.in_doubt:
                # A worker of a killed run may still be on its way out.
                with store.claim(leftover.folder.name):
                    shutil.rmtree(leftover.folder, ignore_errors=not leftover.folder.exists())
                store.work(f"{leftover.folder.name}.lock").unlink(missing_ok=True)
        if delete:
            for path in [*folder.glob("runs/*/*"), *folder.glob("runs/*")]:
                with suppress(OSError):  # Only an empty folder goes.
                    path.rmdir()
    return found


def _leftovers(plan: Plan, store: Store) -> Iterator[Leftover]:
    results = store.results(plan)
    keys = {name: store.key(step, results) for name, step in plan.steps.items()}
    used = {
        "steps": set(keys.values()),
        "work": {key for name, key in keys.items() if name not in results},
    }
    unknown = [plan.steps[name] for name, key in keys.items() if key is None]
    kinds, settings = {step.kind for step in unknown}, {_described(s.kind, s.settings) for s in unknown}
    for place, in_use in used.items():
        for path in sorted(store.folder.glob(f"{place}/*")):
            key = _KEY.fullmatch(path.name)
            if not key or path.name in in_use or path.is_symlink() or not path.is_dir():
                continue
            try:
                record = read_sealed(path / "step.json")
                name, in_doubt = record["name"], _described(key[1], record["settings"]) in settings
            except (FileNotFoundError, ValueError, KeyError):
                name, in_doubt = "", place == "work" and key[1] in kinds
            size = sum(file.lstat().st_size for file in path.rglob("*") if not file.is_dir())
            yield Leftover(path, name, size, in_doubt)


def _described(kind: str, settings: dict[str, Any]) -> str:
    return json.dumps([kind, settings], sort_keys=True)
