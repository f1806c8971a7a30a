"""Writing what a finished study holds: tables, figures, the page, the manifest and links to its runs."""

import platform
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from filelock import FileLock

from rearing.analysis.analyse import analyse
from rearing.analysis.design import Design
from rearing.errors import InputError
from rearing.files import file_name, read_json, replacing, write_json
from rearing.report.page import write_report
from rearing.study.collect import collect
from rearing.study.status import prepared
from rearing.study.steps import Plan
from rearing.study.store import Result, Store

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
_EXAMPLES = 20


def publish(plan: Plan, store: Store) -> dict[str, pd.DataFrame]:
    """May be called while the study runs. The lock keeps two reports from mixing their files."""
    with FileLock(store.folder / ".report.lock"):
        return _publish(plan, store)


def _publish(plan: Plan, store: Store) -> dict[str, pd.DataFrame]:
    folder, design, results = store.folder, Design(**plan.design), store.results(plan)
    if not prepared(plan, results):
        raise InputError(
            "the corpora are not ready, so there is nothing to report. See `rearing status`.", folder
        )
    tables = collect(plan, store, results)
    tables = {name: table for name, table in (tables | analyse(tables, design)).items() if len(table)}
    withdraw(folder)
    (folder / "results").mkdir(exist_ok=True)
    for name, table in tables.items():
        with replacing(folder / "results" / f"{name}.csv") as temporary:
            table.to_csv(temporary, index=False)
    _link_runs(plan, folder, results)
    others = set(folder.glob("figures/*.pdf"))
    notes = [*filter(None, [plan.settings["description"]]), *plan.warnings]
    write_report(folder, plan.name, tables | _examples(tables), design, notes)
    figures = sorted(path.name for path in set(folder.glob("figures/*.pdf")) - others)
    manifest = {
        "name": plan.name,
        "settings": plan.settings,
        "seeds": design.seeds,
        "inputs": plan.checksums,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES},
        "steps": {name: result.folder.name for name, result in results.items()},
        "files": [
            "report.html",
            *(f"results/{name}.csv" for name in tables),
            *(f"figures/{name}" for name in figures),
        ],
    }
    write_json(folder / "manifest.json", manifest)
    return tables


def withdraw(folder: Path) -> None:
    """Deletes what was last published, and no file of the user's, so that no outdated result is left."""
    with suppress(FileNotFoundError, ValueError):
        written = set(read_json(folder / "manifest.json")["files"])
        for path in [folder / "report.html", *folder.glob("results/*.csv"), *folder.glob("figures/*.pdf")]:
            if path.relative_to(folder).as_posix() in written:
                path.unlink(missing_ok=True)
        (folder / "manifest.json").unlink()
    for link in folder.glob("runs/*/*/seed-*"):
        if link.is_symlink():
            link.unlink()


def _examples(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The page shows a seeded sample of the changed lines. results/changes.csv has them all."""
    if "changes" not in tables:
        return {}
    shuffled = (
        tables["changes"].drop_duplicates(["condition", "action", "text"]).sample(frac=1, random_state=0)
    )
    return {"changes": shuffled.groupby(["condition", "action"]).head(_EXAMPLES).sort_index()}


def _link_runs(plan: Plan, folder: Path, results: dict[str, Result]) -> None:
    for run in plan.runs:
        if result := results.get(run.steps["train"]):
            link = folder / "runs" / file_name(run.condition) / file_name(run.model) / f"seed-{run.number}"
            link.parent.mkdir(parents=True, exist_ok=True)
            # Where the file system has no links, manifest.json still names each run's folder.
            with suppress(OSError):
                link.symlink_to(Path("../../../steps") / result.folder.name, target_is_directory=True)
