"""`examples`: a few sentences, such as those that teach a new word. Every one of them is trained on."""

import shutil
from functools import partial
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from rearing.corpus.editing.injected import read_sentences
from rearing.corpus.split import read_lines, write_lines
from rearing.errors import InputError
from rearing.inputs.keyed import Reference
from rearing.inputs.names import Seed
from rearing.inputs.references import Resolved, Scope
from rearing.inputs.scripts import count_words
from rearing.inputs.yamlfile import Strict
from rearing.sources.checked import CheckedSource, Sizes

MAX_EXAMPLES = 100_000


def _one_line(sentence: str) -> str:
    if not sentence.split():
        raise ValueError("this sentence is empty. Fill it or drop it.")
    return " ".join(sentence.split())


Listed = Annotated[
    list[Annotated[str, AfterValidator(_one_line)]], Field(min_length=1, max_length=MAX_EXAMPLES)
]
ListedOrNamed = Annotated[
    Annotated[Listed, Tag("sentences")] | Annotated[Reference, Tag("file")],
    Discriminator(lambda value: "sentences" if isinstance(value, list | tuple) else "file"),
]


class ExamplesSource(Strict):
    """The sentences in a list, or those of a file that `inject` takes.

    `count` draws so many, and `held_out` so many more as validation text. Without that, training is
    validated on the examples themselves.
    """

    examples: ListedOrNamed
    column: str = "text"
    count: int | None = Field(None, ge=1, le=MAX_EXAMPLES)
    held_out: int = Field(0, ge=0, le=MAX_EXAMPLES)
    seed: Seed = 0

    @model_validator(mode="after")
    def _can_draw(self) -> Self:
        if self.held_out and self.count is None:
            raise ValueError("`held_out` sentences are drawn beside those of `count`. Give a `count` too.")
        if self.count and isinstance(self.examples, list):
            raise ValueError("`count` draws from a file. Name one, or remove `count` to take the whole list.")
        return self

    def check(self, scope: Scope) -> list[CheckedSource]:
        name, origin = "examples", "that the study file lists"
        if isinstance(self.examples, str):
            path = self._path(scope, self.examples)
            scope.record("examples", path, label=path.name)
            name, origin = path.name, f"from {path.name}"
        training, validation = self._split(scope.resolved())
        wording = f"{len(training):,} sentence{'s' * (len(training) > 1)} {origin}"
        if self.held_out:
            wording += f", with {self.held_out:,} more as validation text"
        else:
            wording += ", with no text held out"
        checked = CheckedSource(
            source=self,
            named=scope.resolved(),
            name=name,
            wording=wording,
            sizes=partial(_sizes, training, validation),
            column=self.column,
            seed=self.seed,
            is_few=True,
            examples=tuple(training),
            holds_out=bool(self.held_out),
            redraws=self.count is not None,
        )
        return [checked]

    def write(self, named: Resolved, folder: Path) -> None:
        training, validation = self._split(named)
        write_lines(folder / "train.txt", training)
        write_lines(folder / "validation.txt", validation)

    def regenerate(self, named: Resolved, made: Path, seed: int, barred: set[str], folder: Path) -> None:
        """See `Generating`. Another phase's validation text may bar a few of the `count`.

        With nothing held out, the validation text is this seed's own examples.
        """
        held_out = set(read_lines(made / "validation.txt")) if self.held_out else set()
        drawn = [line for line in self._read(named, seed) if line not in held_out][: self.count]
        lines = [line for line in drawn if line not in barred]
        if not lines:
            raise InputError("all these examples are in another phase's validation text. Write others.")
        write_lines(folder / "train.txt", lines)
        if self.held_out:
            shutil.copy(made / "validation.txt", folder)
        else:
            write_lines(folder / "validation.txt", lines)

    def _path(self, scope: Scope, name: str) -> Path:
        if " " in name and not (scope.base(name, "examples") / name).exists():
            fix = "To give the sentences themselves, put them in a list."
            raise scope.error(f"there is no file '{name}'. {fix}", "examples")
        path = scope.path_or_preset("templates", name, "examples")
        if path.is_dir():
            raise scope.error(f"{path} is a folder. Name one file, or give it as `text`.", "examples")
        return path

    def _split(self, named: Resolved) -> tuple[list[str], list[str]]:
        """The held-out ones are drawn first, so that every `count` has the same."""
        lines = self._read(named, self.seed)
        return lines[self.held_out :], lines[: self.held_out] or lines

    def _read(self, named: Resolved, seed: int) -> list[str]:
        if isinstance(self.examples, list):
            return self.examples
        (path,) = named.paths("examples")
        lines = read_sentences(path, self.column, self.count and self.count + self.held_out, seed)
        if len(lines) > MAX_EXAMPLES + self.held_out:
            raise InputError(
                f"{len(lines):,} sentences are too many for `examples`. Give them as `text`.", path
            )
        return lines


def _sizes(training: list[str], validation: list[str]) -> Sizes:
    lengths = np.array([count_words(line) for line in training])
    return Sizes(lengths, int(lengths.sum()), sum(map(count_words, validation)))
