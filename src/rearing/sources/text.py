"""`text`: files and folders of natural text, split into training and validation text."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path, PurePath

import numpy as np
from pydantic import Field, PositiveInt

from rearing.corpus.annotation.treebank import HELD_OUT, write_treebank
from rearing.corpus.formats.listing import format_of
from rearing.corpus.formats.utterances import Reading, is_treebank, passed_over, text_files
from rearing.corpus.split import MAX_HELD_OUT_SHARE, write_split
from rearing.files import seal
from rearing.inputs.keyed import Reference, keyed_settings
from rearing.inputs.names import Seed
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.scripts import count_words, is_unspaced
from rearing.inputs.yamlfile import OneOrMore, Strict
from rearing.sources.checked import CheckedSource, Sizes

_SAMPLE_UTTERANCES = 20_000
_GLANCE = 200  # Lines.


class TextSource(Strict):
    """Validation text is held out of `text`, unless `validation` names files of its own."""

    text: OneOrMore[Reference] = Field(min_length=1)
    validation: OneOrMore[Reference] = []
    column: str = "text"
    split_sentences: bool = False
    speakers: OneOrMore[str] = []
    except_speakers: OneOrMore[str] = []
    where: dict[str, OneOrMore[str]] = {}
    train_words: PositiveInt | None = None
    validation_words: PositiveInt = 100_000
    seed: Seed = 0

    @property
    def reading(self) -> Reading:
        return Reading.model_validate(self.model_dump(include=set(Reading.model_fields)))

    def check(self, scope: Scope) -> list[CheckedSource]:
        files = self._find(scope, "text", self.text)
        held_out = self._find(scope, "validation", self.validation) if self.validation else []
        named = scope.resolved()
        trained_on = {file.checksum for file in named.files["text"]}
        for file in named.files.get("validation", []):
            if file.checksum in trained_on and Path(file.path).stat().st_size:
                fix = (
                    "Keep the two in separate folders, or leave `validation` out to have some text held out."
                )
                raise scope.error(f"{file.path} is also training text. {fix}", "validation")
        with scope.at("text"):
            treebank = files if is_treebank(files) else []
        for note in self.reading.notes(files + held_out):
            scope.warn(note)
        self._warn_of_long_words(scope, files)
        name = ", ".join(PurePath(path).name or path for path in self.text)
        with scope.at("text"):
            sample_words = self._sample_words(scope, files, name)
        checked = CheckedSource(
            source=self,
            named=named,
            name=name,
            wording=self._wording(name, sample_words),
            sizes=partial(self._sizes, files),
            lines=partial(self._lines, files + held_out),
            validation_id=self._validation_id(named),
            size_asked=f"{self.train_words} words" if self.train_words else "",
            treebank=treebank,
            column=self.column,
            seed=self.seed,
            sample_words=sample_words,
            unsampled=self.model_copy(update={"train_words": None}) if sample_words else None,
        )
        return [checked]

    def write(self, named: Resolved, folder: Path) -> None:
        files, held_out = named.paths("text"), named.paths("validation")
        validation = partial(self._lines, held_out) if held_out else None
        training = partial(self._lines, files)
        write_split(folder, training, validation, self.train_words, self.validation_words, self.seed)
        if is_treebank(files):
            write_treebank(files, folder / "treebank")
            if held_out and all(is_treebank([file]) for file in held_out):
                write_treebank(held_out, folder / "treebank" / HELD_OUT)

    def _lines(self, files: list[Path]) -> Iterator[str]:
        return (utterance.text for utterance in self.reading.utterances(files))

    def _find(self, scope: Scope, key: str, given: list[str]) -> list[Path]:
        paths = [scope.path(value, key) for value in given]
        with scope.at(key):
            files = [file for file in text_files(paths) if not _is_output(file, paths)]
        for note in passed_over(paths):
            scope.warn(note)
        whole_lines = self.reading.model_copy(update={"split_sentences": False})  # Which needs no spaCy.
        if not files or next(whole_lines.utterances(files), None) is None:
            filtered = self.speakers or self.except_speakers or self.where
            fix = (
                "Check the path, and the filters on speakers and columns." if filtered else "Check the path."
            )
            raise scope.error(f"there is no text in {', '.join(given)}. {fix}", key)
        for file in files:
            scope.record(key, file, label=format_of(file))
        return files

    def _warn_of_long_words(self, scope: Scope, files: list[Path]) -> None:
        if not self.train_words and "validation_words" not in self.model_fields_set:
            return
        whole_lines = self.reading.model_copy(update={"split_sentences": False})
        sample = "".join(utterance.text[:200] for utterance in islice(whole_lines.utterances(files), _GLANCE))
        if sum(map(is_unspaced, sample)) > len(sample) / 2 and sample.count(" ") < len(sample) / 10:
            scope.warn(
                f"{files[0].name} has no spaces between its words, so `train_words` and `validation_words` "
                "count a whole line as one word. `train_tokens` sets the size of the training text in tokens."
            )

    def _sample_words(self, scope: Scope, files: list[Path], name: str) -> int | None:
        """`train_words`, unless that takes all the text, in which case no seed has a sample of its own."""
        if not self.train_words:
            return None
        whole_lines = self.reading.model_copy(update={"split_sentences": False})
        # Cutting into sentences gives a line without spaces more words than one.
        count = count_words if self.split_sentences else lambda line: len(line.split())
        held_out, total = 0 if self.validation else self.validation_words, 0
        for utterance in whole_lines.utterances(files):
            total += count(utterance.text)
            if total > self.train_words + held_out:
                return self.train_words
        available = total - min(held_out, int(total * MAX_HELD_OUT_SHARE))
        if available > self.train_words:
            return self.train_words
        scope.warn(
            f"`train_words` is {self.train_words:,}, but {name} has only about {available:,} words to train "
            "on. All of them are taken, so no sample is drawn."
        )
        return None

    def _validation_id(self, named: Resolved) -> str:
        """The held-out sample is drawn first, so it does not depend on how much is trained on."""
        files = named.files.get("validation") or named.files["text"]
        settings = self.model_copy(update={"train_words": None, "text": []})
        return seal([keyed_settings(settings), [keyed_settings(file) for file in files]])

    def _wording(self, name: str, sample_words: int | None) -> str:
        wording = f"the text of {name}"
        if self.speakers:
            wording += f", from the speakers {', '.join(self.speakers)}"
        if self.except_speakers:
            wording += f", without the speakers {', '.join(self.except_speakers)}"
        for column, values in self.where.items():
            wording += f", where {column} is {' or '.join(values)}"
        if sample_words:
            wording = f"a random sample of up to {sample_words:,} words from {wording}"
        if self.validation:
            names = ", ".join(PurePath(path).name or path for path in self.validation)
            return f"{wording}, with validation text from {names}"
        return f"{wording}, with validation text held out before any edit"

    def _sizes(self, files: list[Path]) -> Sizes:
        words = np.fromiter(map(count_words, self._lines(files)), np.int32)
        total = int(words.sum(dtype=np.int64))
        sample = np.random.default_rng(0).choice(words, _SAMPLE_UTTERANCES)
        train = min(total, self.train_words or total)
        return Sizes(sample, train, min(total, self.validation_words), unsampled=total)


def _is_output(file: Path, given: list[Path]) -> bool:
    """A study's folder inside a folder of text holds copies of that text, the held-out part included."""
    for folder in file.parents:
        inside = any(folder.is_relative_to(path) for path in given)
        if inside and (folder / "plan.json").exists() and (folder / "steps").is_dir():
            return True
    return False
