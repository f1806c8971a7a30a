"""Making a corpus's edits, and refilling it."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from rearing.corpus.checked_edit import CheckedEdit, apply_edits
from rearing.corpus.corpus import Corpus
from rearing.corpus.editing.change_table import change_totals, write_changes
from rearing.corpus.editing.draft import Draft
from rearing.corpus.tokenizer import unknown_share
from rearing.files import write_json
from rearing.inputs.yamlfile import Strict
from rearing.study.engine.worker import Job
from rearing.study.steps.corpora.match import aimed_tokens
from rearing.study.steps.corpora.search import Detection, doubts, read_notes, stored_instances
from rearing.tokens import Tokens, read_tokens


class MakeEdits(Strict):
    """Writes corpus/, which models are trained on, and changes.parquet, with each line that went or came.

    known.json has the numbers that `apply_edits` gives. A corpus that is not refilled also has origins.npy,
    by which it can be cut to match. With an `aim`, it is refilled to that many tokens. One in
    another language has originals.npy, as `Draft` has it.
    """

    edits: list[CheckedEdit] = []
    start: int = 0  # How many of them every condition starts with.
    seed: int = 0
    refill: bool = True
    detection: Detection = Detection()

    def run(self, job: Job) -> None:
        unedited = Corpus(job.inputs["tokens"])
        readers = self.detection.readers(job, tokenizer=unedited.tokenizer)
        stored, lengths = job.inputs["text"] / "train.txt", unedited.training.lengths
        draft = Draft(
            stored, lengths, stored_instances(job), readers, job.out / "corpus", self.seed, self.refill
        )
        draft.progress = job.progress
        if "yardstick" in job.inputs:
            draft.removed_elsewhere = tokens_removed(job.inputs["yardstick"])
        notes, known = apply_edits(draft, self.edits, self.start)
        if "aim" in job.inputs:
            draft.editor.grow_to(aimed_tokens(job.inputs["aim"]))
        for name, folder in job.inputs_of("search").items():
            notes += read_notes(folder) + doubts(readers.detectors[name], "the new utterances")
        np.save(job.out / "corpus" / "order.npy", draft.editor.order.astype("<u4"))
        notes += _unknown_words(unedited.tokenizer, read_tokens(job.out / "corpus" / "added"))
        if not self.refill:
            np.save(job.out / "origins.npy", draft.editor.origins.astype("<u4"))
        if any(edit.facts.translates for edit in self.edits):
            np.save(job.out / "originals.npy", draft.originals.astype("<u4"))
        write_changes(job.out / "changes.parquet", draft.changes())
        write_json(job.out / "known.json", {"utterances": known})
        write_json(job.out / "notes.json", {"notes": notes})


def _unknown_words(tokenizer: Tokenizer, added: Tokens) -> list[str]:
    """A tokenizer of words is trained before any edit, so it lacks the words that only an edit brings."""
    share = unknown_share(tokenizer, added)
    if not share:
        return []
    return [
        f"{share:.1%} of the tokens in the new utterances are words that the tokenizer lacks. "
        "To give a new word a token, list it under `tokenizer.tokens`."
    ]


def tokens_removed(edit: Path) -> int:
    """How many tokens the edits of a finished step removed."""
    changes = change_totals(edit / "changes.parquet")
    return int(changes["tokens"][changes["action"] == "removed"].sum())
