"""Writing what a finished study holds: tables, figures, the page, the manifest and links to its runs."""

import logging
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from rearing.analysis.analyse import analyse
from rearing.analysis.columns import check_columns
from rearing.analysis.design import Design
from rearing.analysis.tables import by_corpus
from rearing.errors import InputError
from rearing.files import write_json
from rearing.report.latex import write_latex
from rearing.report.methods import methods
from rearing.report.page import write_report
from rearing.report.wording import listing
from rearing.study.engine.plan import Plan
from rearing.study.engine.status import prepared
from rearing.study.engine.store import Result, Store, versions
from rearing.study.results.collect import collect
from rearing.study.results.mixed_models import long_table
from rearing.study.results.published import replace_published, withdraw_published
from rearing.study.results.run_links import link_runs, unlink_outdated

_EXAMPLES = 20
STAGING = ".report.tmp"  # The folder under work/ in which all is written before any of it is published.
_ONE_TOKENIZER = (
    "All conditions share one tokenizer, which has a token for any text in them: no word is unknown."
)


def publish(plan: Plan, store: Store, results: dict[str, Result]) -> dict[str, pd.DataFrame]:
    """Writes the tables, figures and page for the finished steps in `results`. Gives the tables by name.

    It may be called while the study runs.
    """
    folder, design = store.folder, Design(**plan.design)
    if not prepared(plan, results):
        raise InputError(
            "the corpora are not ready, so there is nothing to report. See `rearing status`.", folder
        )
    tables = collect(plan, store, results)
    tables |= analyse(tables, design) | {"long": long_table(tables, design)}
    tables = {name: table for name, table in tables.items() if len(table)}
    with _lock(folder):
        staged = store.work(STAGING)
        shutil.rmtree(staged, ignore_errors=True)
        (staged / "results").mkdir(parents=True)
        for name, table in tables.items():
            check_columns(name, table)
            table.to_csv(staged / "results" / f"{name}.csv", index=False)
        manifest = _manifest(plan, results)
        paragraph = methods(manifest, tables, design)
        (staged / "methods.txt").write_text(paragraph + "\n", encoding="utf-8")
        write_latex(staged / "tables", tables, design)
        notes, description = _notes(plan, tables), plan.settings["description"]
        write_report(staged, plan.name, tables | _examples(tables), design, notes, description, paragraph)
        files = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
        write_json(staged / "manifest.json", manifest | {"files": files})
        replace_published(staged, folder)
        shutil.rmtree(staged)
        link_runs(plan, folder, results)
    return tables


def withdraw(earlier: Plan, plan: Plan, folder: Path, results: dict[str, Result]) -> None:
    """Takes away what was published under the `earlier` plan, so that no outdated result is left.

    `results` are the finished steps of the new `plan`. No file or edit of a user's is lost.
    """
    with _lock(folder):
        withdraw_published(folder)
        unlink_outdated(earlier, plan, folder, results)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / ".report.lock")


def _manifest(plan: Plan, results: dict[str, Result]) -> dict[str, Any]:
    used: dict[str, set[str]] = {}
    for found in [versions(), *(result.versions for result in results.values())]:
        for package, version in found.items():
            used.setdefault(package, set()).add(version)
    return {
        "name": plan.name,
        "settings": plan.settings,
        "seeds": plan.design["seeds"],
        "inputs": plan.checksums,
        "versions": {package: sorted(found) for package, found in used.items()},
        "steps": {name: result.folder.name for name, result in results.items()},
    }


def _notes(plan: Plan, tables: dict[str, pd.DataFrame]) -> list[str]:
    runs, knows_every_word = tables["runs"], by_corpus(tables, "unknown_share").empty
    notes = (
        [_ONE_TOKENIZER]
        if "accounting" in tables and plan.design["one_tokenizer"] and knows_every_word
        else []
    )
    notes += plan.warnings
    for (model, note), alike in runs[runs["note"].notna() & (runs["note"] != "")].groupby(
        ["model", "note"], sort=False
    ):
        notes.append(f"'{model}' on {listing(alike['condition'].unique())}: {note}")
    for name, model in plan.settings["models"].items():
        if (
            "training" in model
            and (runs["updates"][runs["model"] == name].dropna() < model["training"]["warmup"]).any()
        ):
            notes.append(f"'{name}' stopped within its warm-up, so it never reached its learning rate.")
            logging.getLogger("rearing").warning(notes[-1])
    return notes


def _examples(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The page shows a seeded sample of the changed lines. results/changes.csv has them all."""
    if "changes" not in tables:
        return {}
    distinct = tables["changes"].dropna(subset="text").drop_duplicates(["condition", "action", "text"])
    shuffled = distinct.sample(frac=1, random_state=0)
    return {"changes": shuffled.groupby(["condition", "action"]).head(_EXAMPLES).sort_index()}
