"""One condition's rows of the tables about corpora: `accounting`, `changes`, `edits` and `unseen`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from rearing.corpus.corpus import Corpus
from rearing.corpus.editing.change_table import change_totals, read_changes
from rearing.corpus.editing.editor import Action
from rearing.study.engine.plan import CorpusFacts, Need
from rearing.study.steps.corpora.search import read_notes


def corpus_tables(
    condition: str, phases: list[CorpusFacts], folders: dict[str, Path]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each table's name and rows. `accounting` is of the corpus that the condition ends on."""
    for number, facts in enumerate(phases, 1):
        changes = None
        if facts.edit:
            changes = change_totals(folders[facts.edit] / "changes.parquet")
            notes = read_notes(folders[facts.edit])
            if len(phases) > 1:
                notes = [f"Phase {number}: {note}" for note in notes]
            for rows in read_changes(folders[facts.edit] / "changes.parquet"):
                # Another language differs in nearly every line, so only the sample with texts is listed.
                is_reworded = rows["action"].isin(["replaced", "rewritten"])
                rows = rows[~(is_reworded & rows["reason"].isin(facts.translations)) | rows["text"].notna()]
                rows = rows.assign(phase=number) if len(phases) > 1 else rows
                if len(rows):
                    yield "changes", rows.assign(condition=condition)
            if notes:
                yield "edits", pd.DataFrame({"condition": condition, "note": notes})
        if facts.unseen and len(unseen := pd.read_parquet(folders[facts.unseen] / "unseen.parquet")):
            yield "unseen", unseen.assign(condition=condition)
        if number == len(phases):
            yield "accounting", pd.DataFrame([{"condition": condition, **_account(facts, changes, folders)}])


def corpus_sizes(facts: CorpusFacts, folders: dict[str, Path]) -> dict[str, Any]:
    """Its `utterances` and `tokens_final`, and for an edited one `tokens_original` too."""
    if facts.verify:
        return dict(pd.read_parquet(folders[facts.verify] / "sizes.parquet").iloc[0])
    tokens = Corpus(_path(facts.tokens, folders)).training
    return {"utterances": len(tokens.lengths), "tokens_final": tokens.size}


def _account(facts: CorpusFacts, changes: pd.DataFrame | None, folders: dict[str, Path]) -> dict[str, Any]:
    row = corpus_sizes(facts, folders)
    if changes is not None:
        for unit in ("tokens", "utterances"):
            row.update({f"{unit}_{action}": _total(changes, action, unit) for action in get_args(Action)})
        row["unreached_share"] = _unreached_share(facts, changes, folders)
    held_out = _path(facts.validation, folders) if facts.validation else None
    if validation := Corpus(_path(facts.tokens, folders), held_out=held_out).validation_facts:
        row["validation_left_out"] = validation.left_out
        if validation.unknown_share is not None:
            row["unknown_share"] = validation.unknown_share
    if facts.source:
        row["source"] = facts.source
    return row


def _unreached_share(facts: CorpusFacts, changes: pd.DataFrame, folders: dict[str, Path]) -> float:
    """The share of the utterances that were reworded by edits with no `reach`, before any copy or cut."""
    unreached = changes if facts.unreached is None else changes[changes["reason"].isin(facts.unreached)]
    before = corpus_sizes(facts, folders)["utterances"] - _total(changes, "copied") + _total(changes, "cut")
    return float(min(1, _total(unreached, "replaced") / max(1, before)))


def _total(changes: pd.DataFrame, action: str, unit: str = "utterances") -> int:
    """From the rows of `change_totals`."""
    return int(changes[unit][changes["action"] == action].sum())


def _path(need: Need, folders: dict[str, Path]) -> Path:
    step, part = need
    return folders[step] / part
