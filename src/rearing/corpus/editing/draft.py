"""A condition's corpus while it is edited: its utterances' texts, tokens and instances."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.annotation.annotate import SHARD_CHARACTERS, batches
from rearing.corpus.constructions.instance_table import find_instances, inherited, join, occurrences
from rearing.corpus.editing.change_table import change_rows
from rearing.corpus.editing.editor import Editor
from rearing.corpus.editing.readers import Readers
from rearing.corpus.split import write_lines
from rearing.corpus.texts import Lines, Texts
from rearing.corpus.tokenizer import tokenize
from rearing.errors import InputError
from rearing.tokens import write_tokens


class Draft:
    """`instances` are those of the stored utterances, by construction. Detectors search only added ones.

    New utterances and their tokens go straight into `folder`, as added.txt, added.tokens and added.lengths.
    """

    def __init__(
        self,
        stored: Path,
        lengths: np.ndarray,
        instances: Mapping[str, pd.DataFrame],
        readers: Readers,
        folder: Path,
        seed: int,
        refills: bool = True,
    ):
        folder.mkdir()
        write_lines(folder / "added.txt", [])
        write_tokens(folder / "added", [])
        self.texts = Texts(stored, folder / "added.txt")
        self.instances, self.readers, self.folder, self.seed = dict(instances), readers, folder, seed
        # For an utterance that was put into another language, the one that it was before. For others, itself.
        self.originals = np.arange(len(lengths))
        self.removed_elsewhere = 0  # Tokens, by the condition that this one must lose as much as.
        self.progress: Callable[[int, int], None] = lambda done, total: None
        neutral = ~np.isin(np.arange(len(lengths)), self.having(instances))
        self.editor = Editor(lengths, neutral, len(lengths), seed, refills)

    def rng(self) -> np.random.Generator:
        """Starts afresh, so that an edit makes the same choice in every condition that offers it the same."""
        return np.random.default_rng([self.seed, 1])

    def read(self, numbers: np.ndarray) -> Iterator[str]:
        """These utterances, for work that is long enough to show its progress."""
        for done, text in enumerate(self.texts.take(numbers)):
            if done % 1000 == 0:
                self.progress(done, len(numbers))
            yield text

    def add(self, texts: Iterable[str], originals: np.ndarray | None = None) -> np.ndarray:
        """Tokenizes, searches and numbers new utterances. They are not yet in the corpus.

        Those that are `originals` in another language are not searched, since the patterns are not of that
        language. Each has the instances of its original.
        """
        first = len(self.editor.lengths)
        found = {name: [table] for name, table in self.instances.items()}

        def stored() -> Iterator[str]:
            number = first
            for batch in batches(texts, lambda text: len(text) + 1, SHARD_CHARACTERS):
                write_lines(self.texts.added.path, batch, append=True)
                for name, detector in self.readers.detectors.items() if originals is None else ():
                    found[name].append(find_instances(detector, batch, number))
                number += len(batch)
                yield from batch

        write_tokens(self.folder / "added", tokenize(self.readers.tokenizer, stored()), append=True)
        self.texts.added = Lines(self.texts.added.path)
        lengths = np.fromfile(self.folder / "added.lengths", "<i4")
        self.editor.extend(lengths[first - len(self.texts.stored) :])
        new = np.arange(first, len(self.editor.lengths))
        self.originals = np.append(self.originals, new if originals is None else self.originals[originals])
        for name, tables in found.items():
            if originals is not None:
                tables.append(inherited(tables[0], originals, new, self.texts.take))
            if len(tables) > 1:
                self.instances[name] = join(tables)
        return new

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

    def changes(self) -> Iterator[pd.DataFrame]:
        """A row for each line that went or came, in parts. See `change_rows`."""
        for change in self.editor.changes:
            instances = self.instances[change.construction] if change.construction else None
            yield from change_rows(change, self.editor.lengths, self.texts, self.rng(), instances)
