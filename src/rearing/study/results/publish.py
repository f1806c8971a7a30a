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
from rearing.analysis.tables import by_corpus, stack
from rearing.errors import InputError
from rearing.files import write_json
from rearing.report.answers.tables import worded_answers
from rearing.report.methods import methods
from rearing.report.page import write_report
from rearing.report.wording import listing
from rearing.study.engine.plan import Plan
from rearing.study.engine.status import prepared
from rearing.study.engine.store import Result, Store, versions
from rearing.study.results.close_up import close_up_tables
from rearing.study.results.collect import collect, for_analysis
from rearing.study.results.mixed_models import long_batches
from rearing.study.results.published import replace_published, withdraw_published
from rearing.study.results.run_links import link_runs, unlink_outdated
from rearing.study.results.spool import Spool

_EXAMPLES = 20
STAGING = ".report.tmp"  # The folder under work/ in which all is written before any of it is published.
_ONE_TOKENIZER = (
    "All conditions share one tokenizer, which has a token for any text in them: no word is unknown."
)


def publish(
    plan: Plan, store: Store, results: dict[str, Result], every_table: bool = False
) -> dict[str, pd.DataFrame]:
    """Writes the tables, figures and page for the finished steps in `results`. It may be called during a run.

    Gives the tables by name. Those with a row for each item or changed line may not fit in memory, so they
    are given only with `every_table`.
    """
    folder = store.folder
    if not prepared(plan, results):
        raise InputError(
            "the corpora are not ready, so there is nothing to report. See `rearing status`.", folder
        )
    with _lock(folder):
        staged = store.work(STAGING)
        shutil.rmtree(staged, ignore_errors=True)
        (staged / "results").mkdir(parents=True)
        scratch = staged / "spools"
        tables, large = _all_tables(plan, store, results, scratch)
        for name, table in tables.items():
            check_columns(name, table)
            table.to_csv(staged / "results" / f"{name}.csv", index=False)
        for name, spool in large.items():
            check_columns(name, next(spool.batches()))
            spool.write_csv(staged / "results" / f"{name}.csv")
        manifest = _manifest(plan, results)
        _write_page(staged, plan, manifest, tables, large)
        if every_table:
            tables.update({name: spool.whole() for name, spool in large.items()})
        shutil.rmtree(scratch, ignore_errors=True)
        files = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
        write_json(staged / "manifest.json", {**manifest, "files": files})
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


def _all_tables(
    plan: Plan, store: Store, results: dict[str, Result], scratch: Path
) -> tuple[dict[str, pd.DataFrame], dict[str, Spool]]:
    """The raw and derived tables that have rows: the small ones, and the large ones."""
    design = Design(**plan.design)
    tables, large = collect(plan, store, results, scratch)
    large["long"] = Spool(scratch / "long")
    for batch in long_batches(large["items"].batches(), tables, design):
        large["long"].add(batch)
    read = for_analysis(tables, large, design)
    tables.update(analyse(read, design))
    folders = {name: result.folder for name, result in results.items()}
    tables.update(close_up_tables(plan, folders, read, large["scores"], design))
    tables.update(worded_answers(tables, design))
    return (
        {name: table for name, table in tables.items() if len(table)},
        {name: spool for name, spool in large.items() if spool.rows},
    )


def _write_page(
    staged: Path,
    plan: Plan,
    manifest: dict[str, Any],
    tables: dict[str, pd.DataFrame],
    large: dict[str, Spool],
) -> None:
    """With its figures, the methods text and the LaTeX tables."""
    design = Design(**plan.design)
    paragraph = methods(manifest, tables, design)
    (staged / "methods.txt").write_text(paragraph + "\n", encoding="utf-8")
    shown = {**tables, "changes": _examples(large["changes"])} if "changes" in large else tables
    write_report(
        staged, plan.name, shown, design, _notes(plan, tables), plan.settings["description"], paragraph
    )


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
    notes, runs = [], tables["runs"]
    if "accounting" in tables and plan.design["one_tokenizer"] and by_corpus(tables, "unknown_share").empty:
        notes.append(_ONE_TOKENIZER)
    notes += plan.warnings
    noted = runs[runs["note"].notna() & runs["note"].ne("")]
    for (model, note), alike in noted.groupby(["model", "note"], sort=False):
        notes.append(f"'{model}' on {listing(alike['condition'].unique())}: {note}")
    for name, model in plan.settings["models"].items():
        updates = runs["updates"][runs["model"].eq(name)].dropna()
        if "training" in model and updates.lt(model["training"]["warmup"]).any():
            notes.append(f"'{name}' stopped within its warm-up, so it never reached its learning rate.")
            logging.getLogger("rearing").warning(notes[-1])
    return notes


def _examples(changes: Spool) -> pd.DataFrame:
    """The page shows a sample of the changed lines. results/changes.csv has them all."""
    sample = pd.DataFrame()
    for batch in changes.batches():
        lines = stack([sample, batch.dropna(subset="text")]).reindex(columns=batch.columns)
        kind = list(lines.filter(["condition", "phase", "action"]))
        lines = lines.drop_duplicates([*kind, "text"])
        # In the order of their hashes, which is as good as random, and the same however the batches fall.
        shuffled = lines.loc[pd.util.hash_pandas_object(lines["text"], index=False).sort_values().index]
        sample = shuffled.groupby(kind, dropna=False).head(_EXAMPLES).sort_index()
    return sample
