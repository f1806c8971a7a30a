"""The folder runs/, in which CONDITION/MODEL/seed-N leads to each trained model.

Each is a link to its step's folder, or a copy of that folder where the file system has no links. Copying
a study can also turn a link into a folder, or into a small file that names the link's target.
"""

import logging
import shutil
from pathlib import Path

from rearing.files import file_name, file_names
from rearing.study.engine.own_files import (
    KEY,
    RECORD,
    added_files,
    delete_empty_parents,
    delete_step,
    files_in,
    install_step,
    record_of,
)
from rearing.study.engine.plan import Plan, Run
from rearing.study.engine.store import Result

_STEPS = Path("../../../steps")  # As seen from a link.
_LONGEST_TARGET = 100  # Bytes.
_log = logging.getLogger("rearing")


def run_paths(plan: Plan) -> dict[Path, Run]:
    """Each run that has a trained model, by its place in the study's folder."""
    trained = [run for run in plan.runs if "train" in run.steps]
    conditions = file_names(run.condition for run in trained)
    models = file_names(run.model for run in trained)
    return {_path(conditions[run.condition], models[run.model], run): run for run in trained}


def link_runs(plan: Plan, folder: Path, results: dict[str, Result]) -> None:
    """Makes runs/ lead to the model of each finished run, and to no other."""
    unlink_outdated(plan, plan, folder, results)
    for path, result in _finished(plan, results).items():
        if not _leads_to(folder / path, result):
            _link(folder / path, result, folder)


def unlink_outdated(earlier: Plan, plan: Plan, folder: Path, results: dict[str, Result]) -> None:
    """Removes what stands for a run of the `earlier` plan, unless it is still that run's model in `plan`."""
    finished = _finished(plan, results)
    paths = set(run_paths(earlier))
    # Format 1 added no hash to names that differ only by case.
    paths.update(_path(file_name(run.condition), file_name(run.model), run) for run in earlier.runs)
    for path in sorted(paths):
        if path not in finished or not _leads_to(folder / path, finished[path]):
            _unlink(folder / path, folder)


def _path(condition: str, model: str, run: Run) -> Path:
    return Path("runs", condition, model, "model" if run.number is None else f"seed-{run.number}")


def _finished(plan: Plan, results: dict[str, Result]) -> dict[Path, Result]:
    steps = {path: run.steps["train"] for path, run in run_paths(plan).items()}
    return {path: results[step] for path, step in steps.items() if step in results}


def _leads_to(path: Path, result: Result) -> bool:
    if path.is_symlink():
        return _linked_step(path) == result.folder.name
    record = record_of(path)
    if record is None:
        return False
    checksums = {name: value for name, (_, value) in record["files"].items()}
    return checksums == result.checksums and Result(path, checksums, {}).damaged() is None


def _linked_step(path: Path) -> str | None:
    """The key of the step that one of Rearing's links names. None for anything else."""
    if path.is_symlink():
        target = path.readlink()
    elif path.is_file() and path.stat().st_size < _LONGEST_TARGET:
        target = Path(path.read_text(encoding="utf-8", errors="replace").strip())
    else:
        return None
    return target.name if target.parent == _STEPS and KEY.fullmatch(target.name) else None


def _unlink(path: Path, folder: Path) -> None:
    if key := _linked_step(path):
        step = folder / "steps" / key
        if record_of(step) and (added := added_files(step)):
            _log.warning("What you saved in %s, such as %s, stays in %s.", path, added[0].name, step)
        path.unlink()
    elif not path.is_symlink() and record_of(path):
        delete_step(path)
        if left := files_in(path):
            _log.warning("%s stays, but the model beside it was out of date, and has been removed.", left[0])
    else:
        return
    delete_empty_parents(path, up_to=folder / "runs")


def _link(path: Path, result: Result, folder: Path) -> None:
    if path.is_symlink() or path.is_file():
        _log.warning("%s is not Rearing's, so it stays. That run's model is in %s.", path, result.folder)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(_STEPS / result.folder.name, target_is_directory=True)
    except (OSError, NotImplementedError):  # There are no links here, or a user's files are in the way.
        _copy(result, path, folder)


def _copy(result: Result, path: Path, folder: Path) -> None:
    draft = folder / "work" / ".run.tmp"
    shutil.rmtree(draft, ignore_errors=True)
    for name in [*result.checksums, RECORD]:
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(result.folder / name, draft / name)
    install_step(draft, path, folder)
