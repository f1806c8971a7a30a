"""A condition's corpus while it is edited: its utterances' texts, tokens and instances."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from tokenizers import Tokenizer

from rearing.corpus.constructions.detect import Detector
from rearing.corpus.constructions.instance_table import find_instances, join, occurrences
from rearing.corpus.editing.editor import Change, Editor
from rearing.corpus.texts import Texts
from rearing.corpus.tokenizer import tokenize
from rearing.errors import InputError
from rearing.tokens import Tokens

MAX_TEXTS = 10_000  # kept of each change
_COLUMNS = {"action": "string", "reason": "string", "utterance": "int64", "tokens": "int32"}
_COLUMNS |= {"text": "string", "start": "Int64", "end": "Int64", "before": "string"}


class Draft:
    """`instances` are those of the stored utterances, by construction. Detectors search only added ones."""

    def __init__(
        self,
        texts: Texts,
        lengths: np.ndarray,
        tokenizer: Tokenizer,
        instances: Mapping[str, pd.DataFrame],
        detectors: Mapping[str, Detector],
        seed: int,
        refills: bool = True,
    ):
        self.texts, self.instances, self.seed = texts, dict(instances), seed
        self.added: list[Tokens] = []
        self.removed_elsewhere = 0  # Tokens, by the condition that this one must lose as much as.
        self._tokenizer, self._detectors = tokenizer, detectors
        neutral = ~np.isin(np.arange(len(lengths)), self.having(instances))
        self.editor = Editor(lengths, neutral, len(lengths), seed, refills)

    def rng(self) -> np.random.Generator:
        """Starts afresh, so that an edit makes the same choice in every condition that offers it the same."""
        return np.random.default_rng([self.seed, 1])

    def add(self, texts: Sequence[str]) -> np.ndarray:
        """Tokenizes, searches and numbers new utterances. They are not yet in the corpus."""
        first = len(self.editor.lengths)
        if texts:
            parts = list(tokenize(self._tokenizer, texts))
            self.added += parts
            self.texts.added += texts
            self.editor.extend(np.concatenate([part.lengths for part in parts]))
            for name, detector in self._detectors.items():
                self.instances[name] = join([self.instances[name], find_instances(detector, texts, first)])
        return first + np.arange(len(texts))

    def add_rewritten(self, written: dict[int, str]) -> tuple[np.ndarray, np.ndarray]:
        """Adds the new text of each of these rows. Gives the rows, in order, and each one's new number."""
        distinct = list(dict.fromkeys(written.values()))
        numbers = dict(zip(distinct, self.add(distinct).tolist(), strict=True))
        rows = sorted(written)
        return np.array(rows, np.int64), np.array([numbers[written[row]] for row in rows], np.int64)

    def inherit_standing(self, rows: np.ndarray, new: np.ndarray) -> None:
        """A neutral utterance stays so unless it gains an instance, so a whole corpus can be rewritten."""
        editor, old = self.editor, self.editor.order[rows]
        editor.neutral[new] = ~np.isin(new, self.having(self.instances))
        editor.neutral[new[~editor.neutral[old]]] = False
        editor.barred[new[editor.barred[old]]] = True

    def having(self, constructions: Iterable[str]) -> np.ndarray:
        """The utterances with an instance of any of these, whether or not the corpus still holds them."""
        found = (self.instances[name]["utterance"].to_numpy() for name in constructions)
        return np.concatenate([np.zeros(0, np.int64), *found])

    def require(self, construction: str) -> None:
        """Refuses a construction that has no instance at all."""
        if not len(self.instances[construction]):
            raise InputError(f"'{construction}' matches nothing in the training text. Try `rearing find`.")

    def present(self, construction: str) -> pd.DataFrame:
        """The instances that the corpus holds now, of which there must be some."""
        self.require(construction)
        found = occurrences(self.instances[construction], self.editor.order)
        if not len(found):
            raise InputError(f"earlier edits left no instance of '{construction}'. Reorder the edits.")
        return found

    def bar_twins(self, utterances: np.ndarray) -> None:
        """No utterance that reads the same as one of these will be copied."""
        self.editor.barred |= self.texts.among(self.texts.take(utterances))

    def changes(self) -> pd.DataFrame:
        """A row for each line that went or came. See `change_rows`."""
        tables = [pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)]
        for change in self.editor.changes:
            instances = self.instances[change.construction] if change.construction else None
            tables.append(change_rows(change, self.editor.lengths, self.texts, self.rng(), instances))
        return pd.concat(tables, ignore_index=True)


def change_rows(
    change: Change,
    lengths: np.ndarray,
    texts: Texts,
    rng: np.random.Generator,
    instances: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """A row for each utterance of a change: `action`, `reason`, its number as `utterance`, and `tokens`.

    A sample has its `text`, and `before` if it was rewritten. `start` and `end` mark its first instance.
    """
    numbers = change.utterances
    lines = pd.DataFrame({"utterance": numbers, "tokens": lengths[numbers]})
    lines = lines.assign(action=change.action, reason=change.reason)
    shown = np.sort(rng.choice(len(numbers), min(len(numbers), MAX_TEXTS), replace=False))
    for column, source in (("text", numbers), ("before", change.before)):
        if source is not None:
            lines[column] = pd.Series(list(texts.take(source[shown])), shown, dtype="string")
    if instances is not None:
        spans = instances[["utterance", "start", "end"]]
        lines = lines.merge(spans.drop_duplicates("utterance"), "left", "utterance")
    return lines.reindex(columns=list(_COLUMNS)).astype(_COLUMNS)
