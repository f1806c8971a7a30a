"""Finding and deleting the steps that a study's stored plan no longer uses."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rearing.study.engine.cluster.queue import refuse_while_active, study_jobs
from rearing.study.engine.own_files import (
    KEY,
    added_files,
    delete_step,
    delete_work,
    files_in,
    record_of,
    work_files,
)
from rearing.study.engine.plan import Plan
from rearing.study.engine.status import locked
from rearing.study.engine.store import Store


@dataclass(frozen=True)
class Leftover:
    """The folder of a step that the study does not use."""

    folder: Path
    name: str  # The step's, in the plan that made it. Empty if it never finished.
    size: int  # In bytes, of Rearing's own files.
    in_doubt: bool  # A step whose key is not known yet may turn out to be this one.


def clean(folder: Path, delete: bool) -> list[Leftover]:
    """Lists the leftovers in a study's folder. `delete` removes Rearing's files from those not in doubt."""
    with locked(folder):
        refuse_while_active(study_jobs(folder), folder)
        store = Store(folder)
        found = list(_leftovers(Plan.load(folder), store))
        for leftover in found:
            if delete and not leftover.in_doubt:
                _delete(leftover.folder, store)
    return found


def _delete(path: Path, store: Store) -> None:
    with store.claim(path.name):  # A worker of a killed run may still be on its way out.
        if path.parent.name == "steps":
            delete_step(path)
        else:
            delete_work(path)
    store.work(f"{path.name}.lock").unlink(missing_ok=True)


def _leftovers(plan: Plan, store: Store) -> Iterator[Leftover]:
    results = store.results(plan)
    keys = {name: store.key(step, results) for name, step in plan.steps.items()}
    unknown = [plan.steps[name] for name, key in keys.items() if key is None]

    unknown_settings = {_described(step.kind, step.fingerprint) for step in unknown}
    unknown_settings.update(
        _described(one.former["kind"], one.former["settings"]) for one in unknown if one.former
    )
    for path, kind in _step_folders(store.folder / "steps", in_use=set(keys.values())):
        if record := record_of(path):
            own = set(files_in(path)) - set(added_files(path))
            in_doubt = _described(kind, record.get("fingerprint") or record["settings"]) in unknown_settings
            yield Leftover(path, record["name"], _size(list(own)), in_doubt)

    unknown_kinds = {step.kind for step in unknown}
    unfinished = {key for name, key in keys.items() if name not in results}
    for path, kind in _step_folders(store.folder / "work", in_use=unfinished):
        if work := work_files(path):
            yield Leftover(path, "", _size(work), kind in unknown_kinds)


def _step_folders(place: Path, in_use: set[str | None]) -> Iterator[tuple[Path, str]]:
    """Each folder that is named as a step is, and is not in use, with its kind."""
    for path in sorted(place.glob("*")):
        key = KEY.fullmatch(path.name)
        if key and path.name not in in_use and path.is_dir() and not path.is_symlink():
            yield path, key["kind"]


def _size(paths: list[Path]) -> int:
    return sum(_size(files_in(path)) if path.is_dir() else path.lstat().st_size for path in paths)


def _described(kind: str, settings: str | dict[str, Any]) -> str:
    return json.dumps([kind, settings], sort_keys=True)
