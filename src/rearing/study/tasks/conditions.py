"""Searching a corpus, editing it, and checking the result."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.corpus.constructions.detect import Detector
from rearing.corpus.constructions.instance_table import find_instances, join, occurrences
from rearing.corpus.editing.draft import Draft
from rearing.corpus.editing.editor import ARRIVALS
from rearing.corpus.editing.positions import token_spans
from rearing.corpus.editing.recheck import recheck_instances, recheck_tokens
from rearing.corpus.edits import interventions
from rearing.corpus.edits.rewrite import rewriter
from rearing.corpus.split import read_lines, write_lines
from rearing.corpus.texts import Texts
from rearing.corpus.tokenizer import load_tokenizer
from rearing.errors import InputError
from rearing.files import read_json, write_json
from rearing.inputs.usercode import UserCode
from rearing.study.engine.worker import Job
from rearing.study.tasks.stored import (
    condition_texts,
    condition_tokens,
    injected_sentences,
    step_constructions,
)
from rearing.tokens import read_tokens, write_tokens


def search(job: Job) -> None:
    (detector,) = _detectors(job).values()
    found = find_instances(detector, read_lines(job.inputs["text"] / "train.txt"))
    found.to_parquet(job.out / "matches.parquet")
    if notes := _doubts(detector, "the corpus's utterances"):
        write_json(job.out / "notes.json", {"notes": notes})


def _doubts(detector: Detector, which: str) -> list[str]:
    """What a treebank left open."""
    name = detector.construction.name
    notes = {
        f"Of {which}, {detector.unannotated:,} lack the annotations to be searched for {name}, and count "
        "as having none.": detector.unannotated,
        f"Of {which}, {detector.ambiguous:,} have several analyses that disagree on {name}, and count as "
        "having it.": detector.ambiguous,
    }
    return [note for note, count in notes.items() if count]


def edit(job: Job) -> None:
    """corpus/ is what models are trained on. changes.parquet has each line that went or came, and why.

    known.json says how many utterances had a number once each edit was made.
    """
    edits, start = list(enumerate(job.settings["edits"])), job.settings["start"]
    detectors = _detectors(job)
    draft = Draft(
        Texts(job.inputs["text"] / "train.txt", []),
        read_tokens(job.inputs["tokens"] / "train").lengths,
        load_tokenizer(job.inputs["tokens"] / "tokenizer.json"),
        _stored_instances(job),
        detectors,
        job.settings["seed"],
    )
    notes, known = [], []
    # The edits that all conditions start with are finished first, so that their result is the same in each.
    for stage in filter(None, (edits[:start], edits[start:])):
        injected = {
            index: injected_sentences(job.step, index) for index, one in stage if one["kind"] == "inject"
        }
        if injected:
            draft.editor.neutral &= ~draft.texts.among(text for some in injected.values() for text in some)
        for index, one in stage:
            notes += _apply(job, draft, one, injected.get(index, []))
            known.append(len(draft.editor.lengths))
        notes += interventions.refill(draft)
    for name, first in {name: first for name, _, first in _removals(job, known)}.items():
        notes += interventions.brought_back(draft, name, first)
    for name, path in job.inputs_of("search").items():
        notes += read_json(path / "notes.json")["notes"] if (path / "notes.json").exists() else []
        notes += _doubts(detectors[name], "the new utterances")
    corpus = job.out / "corpus"
    corpus.mkdir()
    write_lines(corpus / "added.txt", draft.texts.added)
    write_tokens(corpus / "added", draft.added)
    np.save(corpus / "order.npy", draft.editor.order.astype("<u4"))
    draft.changes().to_parquet(job.out / "changes.parquet")
    write_json(job.out / "known.json", {"utterances": known})
    write_json(job.out / "notes.json", {"notes": notes})


def _apply(job: Job, draft: Draft, edit: dict[str, Any], sentences: list[str]) -> list[str]:
    arguments = dict(edit)
    kind = arguments.pop("kind")
    if kind == "inject":
        return interventions.inject(draft, sentences, edit["times"], edit["name"])
    if kind == "rewrite":
        code = UserCode(**edit["code"])
        return interventions.rewrite(draft, rewriter(code), code.name, edit["where"])
    if kind == "remove_as_much":
        arguments["total"] = _tokens_removed(job.inputs["yardstick"])
    notes: list[str] = getattr(interventions, kind)(draft, **arguments)
    return notes


def _removals(job: Job, known: list[int]) -> Iterable[tuple[str, list[str], int]]:
    """Each construction that must be gone, what spares it, and the first utterance made after that edit."""
    for one, first in zip(job.settings["edits"], known, strict=True):
        if one["kind"] == "remove" or (one["kind"] == "reorder" and one["count"] is one["share"] is None):
            yield one["construction"], one.get("sparing", []), first


def verify(job: Job) -> None:
    """Checks the corpus that models will get, and lists its instances by their place in the token stream.

    Added lines are searched. Stored ones are looked up in the searches, which a sample must bear out.
    """
    folder = job.inputs["edit"]
    tokens = condition_tokens(job.inputs["tokens"], folder / "corpus")
    original = read_tokens(job.inputs["tokens"] / "train")
    if tokens.size != original.size:
        raise RuntimeError(f"the edited corpus has {tokens.size} tokens, and the original {original.size}.")
    texts, order = condition_texts(job.inputs["text"], folder / "corpus")
    stored, tables = len(original.lengths), _stored_instances(job)
    _check_account(job, order, stored, len(texts.added))
    detectors = _detectors(job)
    for name, detector in detectors.items() if texts.added else ():
        tables[name] = join([tables[name], find_instances(detector, texts.added, stored)])
    found = {name: occurrences(table, order) for name, table in tables.items()}
    for name, detector in detectors.items():
        recheck_instances(detector, found[name], texts, order)
    for name, sparing, first in _removals(job, read_json(folder / "known.json")["utterances"]):
        left = found[name]["utterance"]
        for other in sparing:
            left = left[~left.isin(found[other]["utterance"])]
        if (left < first).any():
            raise InputError(f"'{name}' should be gone, but is still in: {texts[left.min()]}")
    sizes = {"utterances": len(order), "tokens_original": original.size, "tokens_final": tokens.size}
    if own := job.inputs.get("own tokens"):
        tokens = read_tokens(own / "train")
        sizes["tokens_own"] = tokens.size
    pd.DataFrame([sizes]).to_parquet(job.out / "sizes.parquet")
    tokenizer = load_tokenizer((own or job.inputs["tokens"]) / "tokenizer.json")
    recheck_tokens(tokenizer, tokens, texts, order)
    in_order = (table.sort_values(["row", "start"]) for table in found.values())
    spans = [token_spans(table, tokens, tokenizer, texts) for table in in_order]
    instances = pd.DataFrame(np.concatenate([np.zeros((0, 2), np.int64), *spans]), columns=["start", "end"])
    names = np.repeat(np.arange(len(found)), list(map(len, spans)))
    instances.insert(0, "construction", pd.Categorical.from_codes(names, pd.Index(list(found), dtype=str)))
    instances.to_parquet(job.out / "instances.parquet")


def _check_account(job: Job, order: np.ndarray, stored: int, added: int) -> None:
    """The corpus must be the original with exactly the listed changes."""
    changes = pd.read_parquet(job.inputs["edit"] / "changes.parquet", columns=["action", "utterance"])
    signs = np.where(changes["action"].isin(ARRIVALS), 1, -1)
    expected = np.bincount(changes["utterance"], signs, stored + added) + (np.arange(stored + added) < stored)
    if not np.array_equal(np.bincount(order, minlength=stored + added), expected):
        raise RuntimeError("the edited corpus is not the original with the listed changes.")
    if "yardstick" in job.inputs:
        own, other = (_tokens_removed(job.inputs[role]) for role in ("edit", "yardstick"))
        if own != other:
            raise RuntimeError(f"the condition lost {own} tokens, and should have lost {other}.")


def _tokens_removed(edit: Path) -> int:
    changes = pd.read_parquet(edit / "changes.parquet", columns=["action", "tokens"])
    return int(changes["tokens"][changes["action"] == "removed"].sum())


def _stored_instances(job: Job) -> dict[str, pd.DataFrame]:
    return {name: pd.read_parquet(path / "matches.parquet") for name, path in job.inputs_of("search").items()}


def _detectors(job: Job) -> dict[str, Detector]:
    cache, trees = job.store.folder / "annotations", job.inputs["text"] / "treebank"
    return {
        one.name: Detector(one, job.settings["pipeline"], cache, trees if trees.exists() else None)
        for one in step_constructions(job.step)
    }
